import streamlit as st

from engine.classifiers.performance import train_classifier
from engine.digest import digest
from pages import common as ui
from pages.views import training_results

KINDS = {
    "forest": "Random forest (Guinney 2015)",
    "centroids": "Centroids, for single samples",
    "template": "Template (Eide 2017)",
}

ui.start("Train a classifier")
if ui.pick_view(["Train", "Open a saved classifier or template"], key="training") != "Train":
    training_results.show_saved()
    st.stop()
cohort = ui.require_cohort(values=True, sources=True, needs="a matrix of gene expression with labels to learn")
others = {name: other for name, other in ui.project().cohorts.items() if other.has_values and name != cohort.name}
with st.container(horizontal=True, vertical_alignment="bottom"):
    grouping = ui.pick_grouping(cohort, label="Learn to recognise")
    options = {
        "kind": ui.pick_stored("Kind", list(KINDS), ui.choices(), "classifier kind", shown=KINDS.__getitem__, width=300)
    }
    with st.popover("Settings", icon=":material/tune:"):
        options["name"] = st.text_input("Name", placeholder=f"{grouping.name} {options['kind']}").strip()
        st.caption("For cell lines and organoids, use only the cancer cells' own genes. Load those cohorts first.")
        filters = {
            "cell_lines": others.get(st.selectbox("Keep genes expressed in the cell lines of", others, None) or ""),
            "xenografts": others.get(st.selectbox("Drop genes lost in the xenografts of", others, None) or ""),
        }
    request = digest(cohort, grouping, options, filters)
    if st.button("Train", type="primary"):
        st.session_state["training request"] = request
if st.session_state.get("training request") != request:
    ui.show_headline(f"Train a classifier that finds the {grouping.name} groups in new tumours.")
    st.markdown(
        "It picks marker genes, learns from them, and is tested on patients that it has not seen. This takes a few "
        "seconds."
    )
    st.stop()
training_results.show_performance(
    ui.run_job(train_classifier, cohort, grouping, **options, **filters, label="Training")
)
