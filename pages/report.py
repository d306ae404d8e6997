import streamlit as st

from engine.project import Pin
from engine.share.story import standard_story
from pages import common as ui
from pages.common.cache import calls
from pages.common.pins import pseudonyms
from pages.views import report_export, report_slides

PROJECT = "Save or open a project"


def story() -> list[Pin]:
    cohort, held = ui.require_cohort(), ui.project()
    ui.ensure_subtypes()
    name = ui.choices().get("grouping")
    by = ui.named_grouping(cohort, name) if name in ui.grouping_names(cohort) else None
    key = (cohort.digest, by and by.digest)
    if st.session_state.get("story", (None,))[0] != key:
        with st.spinner("Writing the standard story…"):
            st.session_state["story"] = key, standard_story(cohort, by, held, list(calls().values()))
    st.caption("Nothing is pinned yet, so this is the standard story. Pin any figure or table to make your own.")
    return st.session_state["story"][1]


ui.start("Report")
project = ui.project()
with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
    view = (
        ui.pick_view(["Present", "Order and captions", "Export", PROJECT], key="report")
        if project.cohorts or project.pins
        else PROJECT
    )
    hint = "In every figure, download and export. A saved project keeps the real names."
    st.toggle("Numbers for sample names", help=hint, **ui.stored(project.settings, "anonymous", False))
if view == PROJECT:
    report_export.show_project()
    if not project.cohorts:
        ui.require_cohort(needs="something to report")
    st.stop()

pins = list(project.pins) or story()
numbers = pseudonyms()
shown = [numbers.pin(pin) for pin in pins] if numbers else pins
if view == "Present":
    report_slides.show_slides(shown)
elif view == "Export":
    report_export.show_exports(shown)
else:
    report_slides.show_list(pins)
