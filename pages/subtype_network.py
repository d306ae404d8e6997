import streamlit as st

from engine.discover.network import INFLATIONS, choose_consensus, scan_network
from pages import common as ui
from pages.views import network_results, network_systems

ui.start("Subtype network")
cohort = ui.require_cohort(needs="a cohort that several systems can label")
labels = network_systems.pick_labels(cohort)
with ui.settings():
    hint = "How finely the network is cut. Higher gives more and smaller clusters."
    inflation = st.select_slider(
        "Inflation", ["Best", *INFLATIONS.tolist()], "Best", key="inflation", help=hint, **ui.KEEP
    )
    alpha = st.select_slider(
        "A link needs an FDR below",
        [0.0001, 0.001, 0.01, 0.05],
        0.001,
        format_func="{:g}".format,
        key="link fdr",
        **ui.KEEP,
    )

ui.ensure_subtypes()
known = next((calls for calls in ui.saved_calls().values() if calls.reference), None)
scan = ui.run_job(scan_network, labels, alpha=alpha, label="Building the network")
network = ui.remember(
    choose_consensus, scan, inflation=None if isinstance(inflation, str) else inflation, named_by=known
)
ui.show_result(network)
if network.edges.empty:
    st.info("The systems may be unrelated, or the samples too few. Try other systems, or a looser FDR under Settings.")
    st.stop()
if network.consensus.labels.notna().any():
    st.caption(ui.text(f"Every page now offers {ui.save_found(network.consensus).name} as a grouping."))
views = {
    "Network": network_results.show_graph,
    "Samples": network_results.show_samples,
    "Stability": network_results.show_stability,
}
views[ui.pick_view(list(views), key="network")](network)
