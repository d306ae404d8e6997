"""The clusters: how stable they are, and what marks them."""

import pandas as pd
import streamlit as st

from engine.compare.survival import compare_survival
from engine.discover.cimp import cimp_classes
from engine.discover.cluster_assignment import cluster_model
from engine.discover.cluster_markers import enrichment_map, paired_expression, specific_features
from engine.figures import clusters as figures
from engine.figures.heatmap import grouped_heatmap
from engine.figures.risk import enrichment_graph
from engine.figures.survival import kaplan_meier
from engine.figures.theme import DIVERGING
from engine.grouping import Grouping, is_continuous
from engine.prepare.example import example_cohort
from engine.result import counted
from engine.stats import standardise_rows
from pages import common as ui
from pages.views.clusters_controls import Request, find

_MOST_ROWS = 300


def show_clusters(request: Request) -> None:
    found = find(request)
    clusters = found.clusters
    ui.show_result(found.prognostic or clusters)
    ui.show_notes(
        [
            *[clusters.headline] * bool(found.prognostic),
            clusters.reason,
            f"Every page now offers {found.grouping.name} as a grouping.",
        ]
    )
    if (
        found.prognostic
        and request.endpoint
        and (survival := ui.attempt(compare_survival, request.cohort, by=found.grouping, endpoint=request.endpoint))
    ):
        ui.show_figure(
            kaplan_meier(survival), name="Held-out patients by cluster", data=survival.groups, source=found.prognostic
        )
    left, right = st.columns(2, gap="medium")
    with left:
        ui.show_figure(
            figures.consensus_heatmap(clusters, found.k),
            name="Consensus heat map",
            data=clusters.groupings[found.k].table,
            source=clusters,
        )
    with right:
        ui.show_figure(figures.consensus_cdf(clusters), name="Consensus CDF", data=clusters.cdf, source=clusters)
    ui.show_figure(figures.cluster_number(clusters), name="Number of clusters", data=clusters.summary, source=clusters)
    ui.show_table(clusters.cluster_consensus.query(f"k == {found.k}"), name="Cluster consensus", source=clusters)
    if found.prognostic:
        with st.expander("The features that passed the screen"):
            ui.show_table(found.prognostic.screen, name="Screen of the training patients", source=found.prognostic)
    model = (
        found.prognostic.model
        if found.prognostic
        else ui.remember(cluster_model, request.cohort, clusters.values, found.grouping)
    )
    if model:
        ui.offer_model(model, use="Keep, to assign other cohorts to these clusters")


def show_heatmap(request: Request, values: pd.DataFrame, by: Grouping, *, name: str, source: object) -> None:
    sheet, beta = request.cohort.samples, request.cohort.scale == "beta"
    few = [c for c in request.cohort.clinical_columns if not is_continuous(sheet[c]) and sheet[c].nunique() <= 5]
    tracks = {c: sheet[c] for c in few if c.lower() in ("stage", "msi", "side", "sex")}
    shown = values.iloc[:: len(values) // _MOST_ROWS + 1]
    if beta:
        figure = grouped_heatmap(
            shown, by.labels, by.levels, title=name, legend="Beta", limits=(0, 1), colorscale=DIVERGING, tracks=tracks
        )
    else:
        figure = grouped_heatmap(
            pd.DataFrame(standardise_rows(shown.to_numpy()), shown.index, shown.columns),
            by.labels,
            by.levels,
            title=name,
            tracks=tracks,
        )
    ui.show_figure(figure, name=name, data=values, source=source)


def show_markers(request: Request) -> None:
    found, cohort = find(request), request.cohort
    values = found.clusters.values
    markers = ui.remember(specific_features, cohort, found.grouping, values.index)
    if markers.empty:
        ui.show_headline("No feature clearly sets one cluster apart.")
        return
    counts = markers["cluster"].value_counts()
    ui.show_headline(
        f"{counted(len(markers), str(markers.index.name))} set a cluster apart; {counts.index[0]} has most "
        f"({counts.iloc[0]:,})."
    )
    ui.show_notes(["The clusters were drawn from these same values, so the FDR describes them and proves nothing."])
    ordered = values.loc[markers.sort_values(["cluster", "direction"], kind="stable").index]
    names = markers["row"].map(cohort.symbols.__getitem__)
    show_heatmap(
        request, ordered.rename(index=names), found.grouping, name="What sets each cluster apart", source=found.clusters
    )
    ui.show_table(
        markers.drop(columns="row").assign(**({} if cohort.scale == "beta" else {"symbol": names})),
        name="Cluster-specific features",
        source=markers,
    )
    expression = {
        other.name: other
        for other in (example_cohort(), *ui.project().cohorts.values())
        if other.has_values and other.scale != "beta" and other.patients.isin(cohort.patients).any()
    }
    if cohort.scale == "beta" and expression:
        st.markdown("#### Their genes' expression")
        other = expression[st.selectbox("In the same patients of", list(expression), width=320)]
        if (paired := ui.attempt(paired_expression, cohort, markers, other)) is not None:
            st.markdown(
                f"For {(paired['correlation'] < -0.3).sum():,} of {len(paired):,} sites, more methylation goes with "
                "clearly less expression (r < −0.3)."
            )
            ui.show_table(paired, name="Methylation against expression")
    st.markdown("#### Their gene sets")
    if enriched := ui.attempt(enrichment_map, cohort, markers, ui.pick_gene_sets(key="markers", default="Pathways")):
        st.markdown(ui.text(enriched.headline))
        ui.show_figure(enrichment_graph(enriched), name="Enrichment map", data=enriched.sets, source=enriched)


def show_preparation(request: Request) -> None:
    if prepared := request.prepared:
        ui.show_result(prepared)
        ui.show_figure(
            figures.filter_steps(prepared), name="Methylation filters", data=prepared.removed, source=prepared
        )


def show_cimp(request: Request) -> None:
    found = ui.run_job(cimp_classes, request.cohort, label="Finding CIMP classes")
    ui.save_found(found.grouping)
    ui.show_result(found)
    show_heatmap(
        request,
        found.values.loc[found.values.mean(axis=1).sort_values().index],
        found.grouping,
        name="CIMP classes",
        source=found,
    )
    ui.show_table(found.classes, name="Tumours by CIMP class", source=found)
