import streamlit as st

from engine.discover.biclusters import find_biclusters
from pages import common as ui
from pages.views import biclusters_browser, biclusters_drugs, biclusters_map

MAP = "Pie map"

ui.start("Biclusters")
cohort = ui.require_cohort(values=True, sources=True, needs="a matrix of gene expression")
ui.ensure_subtypes()
views = {
    "Browse": biclusters_browser.show_list,
    "Overview": biclusters_browser.show_overview,
    "Survival model": biclusters_browser.show_model,
    "Drug resistance": biclusters_drugs.show,
}
controls = st.container(horizontal=True, vertical_alignment="bottom")
view = ui.pick_view([MAP, *views], key="biclusters")
with controls:
    grouping = ui.pick_grouping(cohort, width=200) if ui.grouping_names(cohort) else None
    parts, related = biclusters_map.pick_data_sets(cohort, grouping) if view == MAP else ([], False)
    sets = ui.pick_gene_sets(key="biclusters", default="Hallmark")
    with st.popover("Settings", icon=":material/tune:"):
        st.caption("A bicluster is a set of genes that are high or low together in some of the tumours.")
        settings = {
            "levels": st.slider("Levels that each gene is cut into", 2, 5, 3, key="levels", **ui.KEEP),
            "consistency": st.slider(
                "Consistency: how well each gene must fit", 0.55, 1.0, 0.7, 0.05, key="consistency", **ui.KEEP
            ),
            "overlap": st.slider("Overlap allowed between biclusters", 0.0, 1.0, 0.25, 0.05, key="overlap", **ui.KEEP),
        }
        st.slider("Rows of the map", 10, 50, 24, key="map rows", **ui.KEEP)
        st.checkbox("Leave out mutations that go with MSI", True, key="without msi", **ui.KEEP)

if view == MAP:
    biclusters_map.show(parts, related, sets, settings)
    st.stop()
ui.require_cohort(values=True, needs="one matrix of gene expression, except for the pie map")
if len(found := ui.run_job(find_biclusters, cohort, **settings, label="Finding biclusters")):
    views[view](cohort, found, grouping, sets)
else:
    ui.show_result(found)
