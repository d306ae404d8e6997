"""Adding mutations, copy number and other measurements to a cohort."""

import pandas as pd
import streamlit as st

from engine.cohort import Cohort, LayerKind
from engine.errors import InputError
from engine.prepare.layers import KINDS, attach_layer, without_layer
from engine.read.table import read_table
from pages import common as ui
from pages.views.upload_state import amend

_AUTOMATIC = "Work it out"


def _attach(cohort: Cohort, table: pd.DataFrame, kind: LayerKind | None, name: str) -> Cohort:
    return attach_layer(cohort, table, kind=kind, name=name)


def show(cohort: Cohort) -> None:
    st.markdown(
        "Add mutations, copy number, protein, miRNA, methylation or drug response. The Biology page compares them "
        "by subtype."
    )
    kind = st.selectbox("Kind of data", [_AUTOMATIC, *KINDS], width=260)
    if files := ui.take_files("A MAF, or a table with a row or a column for each sample", key="layer"):
        with st.spinner("Reading…"):
            for file in files:
                try:
                    amend(
                        ui.cohort_in_force(), _attach, read_table(file), None if kind == _AUTOMATIC else kind, file.name
                    )
                except InputError as refusal:
                    st.session_state["upload refusal"] = str(refusal)
        st.rerun()
    for name, layer in cohort.layers.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                ui.text(
                    f"{name}: {len(layer.values):,} features in {layer.values.shape[1]:,} of {len(cohort):,} samples."
                ),
                width="content",
            )
            st.button(
                "Remove",
                key=f"remove layer {name}",
                type="tertiary",
                on_click=amend,
                args=(cohort, without_layer, name),
            )
