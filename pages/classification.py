import streamlit as st

from engine.classifiers.classify import headline
from pages import common as ui
from pages.views import classification_calls, classification_compare, classification_method

ui.start("Classification")
cohort = ui.require_cohort(values=True, sources=True, needs="a matrix of gene expression")
method = classification_method.pick_method()
calls = classification_method.call_subtypes(method)

ui.show_headline(headline(calls, cohort.samples.index))
ui.show_notes(calls.notes)
views = {
    "Subtypes": classification_calls.show_subtypes,
    "Marker genes": classification_calls.show_markers,
    "One sample": classification_calls.show_one_sample,
    "Gene coverage": classification_calls.show_coverage,
    "Compare methods": classification_compare.show_comparison,
}
with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
    view = ui.pick_view(list(views), key="classification")
    if cohort.endpoints and calls.labels.notna().any():
        st.page_link(ui.page_path("survival"), label="See their survival", icon=":material/arrow_forward:")
views[view](cohort, calls)
classification_method.show_about(method)
