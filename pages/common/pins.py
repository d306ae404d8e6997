"""Pinning a figure or table to the report."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from engine.project import Pin
from engine.share.anonymity import Pseudonyms
from engine.share.recipe import Recipe

from .cache import calls, outcome
from .state import project


def pseudonyms() -> Pseudonyms | None:
    """The numbers that stand for the samples' names, where the visitor has asked for them."""
    held = project()
    if not held.settings.get("anonymous"):
        return None
    return outcome(Pseudonyms, list(held.cohorts.values()), held.settings.get("former names", [])).value


def pin_button(name: str, *, key: str, figure: go.Figure | None, table: pd.DataFrame | None, source: object) -> None:
    if st.button("Pin", key=key, type="tertiary", icon=":material/keep:", help="Keep this for the Report page"):
        recipe = Recipe(table if source is None else source, calls().values(), project())
        project().pins.append(
            Pin(
                title=name,
                caption=" ".join([getattr(source, "headline", ""), *getattr(source, "notes", ())[:1]]).strip(),
                figure=None if figure is None else figure.to_json(),
                table=table,
                methods=recipe.methods,
                code=recipe.code,
            )
        )
        st.toast("Pinned. You can edit its caption on the Report page.")
