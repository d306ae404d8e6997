import streamlit as st

from engine.prepare.methylation import methylation_layers
from pages import common as ui
from pages.views import clusters_controls, clusters_results, clusters_risk

SAVED = "Apply a saved or published model"

ui.start("Clusters and risk")
cohort = ui.require_cohort(values=True, needs="a matrix of methylation or gene expression")
controls = st.container()
views = {
    "Clusters": clusters_results.show_clusters,
    "Markers": clusters_results.show_markers,
    "Risk score": clusters_risk.show_score,
}
if cohort.scale == "beta" or ui.choices().get("cluster data") in methylation_layers(cohort):
    views |= {"Probe filters": clusters_results.show_preparation, "CIMP classes": clusters_results.show_cimp}
view = ui.pick_view([*views, SAVED], key="clusters")
if view == SAVED:
    clusters_risk.show_saved(cohort)
    st.stop()
with controls:
    request = clusters_controls.ask(cohort)
views[view](request)
