"""The quality of the samples."""

import streamlit as st

from engine.cohort import Cohort
from engine.figures import quality as figures
from engine.prepare.quality import check_quality, without_outliers
from engine.result import counted
from pages import common as ui
from pages.views.upload_state import amend


def show(cohort: Cohort) -> None:
    quality = ui.remember(check_quality, cohort)
    table = quality.samples
    ui.show_headline(quality.headline)
    ui.show_notes(quality.notes)
    if len(quality.outliers):
        label = f"Remove {counted(len(quality.outliers), 'outlier')} from this cohort"
        st.button(label, on_click=amend, args=(cohort, without_outliers, quality))
    left, right = st.columns(2)
    with left:
        ui.show_figure(figures.distributions(quality), name="Value distributions", data=table, source=quality)
    if quality.explained:
        with right:
            ui.show_figure(figures.outlier_map(quality), name="Outlying samples", data=table, source=quality)
    left, right = st.columns(2)
    with left:
        if "library_size" in table:
            ui.show_figure(figures.by_sample(quality, "library_size"), name="Library size", data=table, source=quality)
        else:
            st.caption("Library sizes are shown only for raw counts.")
    with right:
        if table["missing"].any():
            ui.show_figure(figures.by_sample(quality, "missing"), name="Missing values", data=table, source=quality)
        else:
            st.caption("No value is missing.")
    titles = {
        "reason": "Why it stands out",
        "library_size": "Reads",
        "missing": "Share missing",
        "p50": "Median",
        "distance": "Distance from the average sample",
    }
    shown = table.sort_values(["outlier", "distance"], ascending=False).filter(list(titles)).rename(columns=titles)
    ui.show_table(shown.rename_axis("Sample"), name="Sample quality", source=quality)
