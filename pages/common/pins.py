"""Pinning a figure or table to the report."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from engine.project import Pin

from .state import project


def pin_button(
    name: str, *, key: str, figure: go.Figure | None, table: pd.DataFrame | None, source: object
) -> None:
    if st.button("Pin", key=key, type="tertiary", icon=":material/keep:"):
        project().pins.append(
            Pin(
                title=name,
                caption=getattr(source, "headline", ""),
                figure=None if figure is None else figure.to_json(),
                table=table,
                methods=(getattr(source, "method", ""),),
            )
        )
        st.toast("Pinned to the report.")
