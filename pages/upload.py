from importlib import import_module

import streamlit as st

from engine.result import counted
from pages import common as ui
from pages.views import upload_drop

ui.start("Upload")
cohort = ui.whole_cohort()
with st.empty():  # holds the place: were the boxes below to move, the browser would drop an upload under way
    if cohort is None:
        ui.show_headline("Drop in tumour data and a clinical sheet. Get molecular subtypes and their survival.")
upload_drop.show()
if cohort is None:
    st.stop()

st.divider()
with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
    st.subheader(
        ui.text(f"{cohort.name} is ready, with {counted(len(cohort.tumours), 'tumour')}."),
        anchor=False,
        width="content",
    )
    if cohort.scale == "beta":
        label, page = "Find clusters", "clusters_and_risk"
    else:
        label, page = (
            ("See the subtypes", "classification")
            if cohort.has_values or cohort.sources
            else ("See survival", "survival")
        )
    if st.button(label, type="primary", icon=":material/arrow_forward:", icon_position="right"):
        st.switch_page(ui.page_path(page))
views = {
    "What was understood": "upload_understood",
    "Samples": "upload_samples",
    "Quality": "upload_quality",
    "More data": "upload_layers",
    "Combine cohorts": "upload_combine",
}
# Views are imported when chosen, which keeps the first page quick.
import_module(f"pages.views.{views[ui.pick_view(list(views), key='upload')]}").show(cohort)
