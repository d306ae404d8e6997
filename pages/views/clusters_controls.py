"""What is clustered, and how."""

from dataclasses import dataclass

import streamlit as st

from engine.cohort import Cohort
from engine.discover.consensus_clusters import ConsensusClusters, consensus_cluster
from engine.discover.prognostic import PrognosticSubtypes, prognostic_subtypes, usual_covariates
from engine.grouping import Grouping, is_continuous
from engine.prepare.methylation import PreparedMethylation, layer_cohort, methylation_layers, prepare_methylation
from engine.prepare.methylation_probes import MASKS, Mask
from pages import common as ui

VARIABLE, PROGNOSTIC = "The most variable features", "Features that go with survival"
_MATRIX, _NONE = "The main matrix", "Nothing"


@dataclass(frozen=True)
class Request:
    cohort: Cohort
    prepared: PreparedMethylation | None
    masks: tuple[Mask, ...]
    features: int
    endpoint: str | None
    """Where features are screened by survival."""
    adjust: list[str]
    k: int | None


@dataclass(frozen=True)
class Found:
    clusters: ConsensusClusters
    k: int
    grouping: Grouping
    prognostic: PrognosticSubtypes | None


def ask(cohort: Cohort) -> Request:
    store, layers = ui.choices(), methylation_layers(cohort)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if (
            layers
            and (layer := ui.pick_stored("Data", [_MATRIX, *layers], store, "cluster data", width=200)) != _MATRIX
        ):
            cohort = ui.remember(layer_cohort, cohort, layer)
        screened = ui.pick_stored("Cluster on", [VARIABLE, PROGNOSTIC], store, "cluster on", width=290) == PROGNOSTIC
        endpoint = ui.pick_endpoint(cohort) if screened else None
        k = ui.pick_stored("Number of clusters", ["Suggested", *map(str, range(2, 11))], store, "k", width=170)
        with st.popover("Settings", icon=":material/tune:"):
            adjust = (
                ui.pick_columns(cohort, "Adjust the screen for", name="screen adjust", default=usual_covariates(cohort))
                if screened
                else []
            )
            features = (
                0
                if screened
                else st.select_slider("Features", [100, 250, 500, 1000, 2000, 5000], 1000, key="features", **ui.KEEP)
            )
            options = _methylation_options(cohort) if cohort.scale == "beta" else None
    prepared = (
        None if options is None else ui.run_job(prepare_methylation, cohort, **options, label="Preparing the probes")
    )
    masks = tuple(options["masks"]) if options else MASKS
    return Request(
        prepared.cohort if prepared else cohort,
        prepared,
        masks,
        features,
        endpoint,
        adjust,
        int(k) if k.isdigit() else None,
    )


def _methylation_options(cohort: Cohort) -> dict:
    arrays = [name for name in cohort.clinical_columns if not is_continuous(cohort.samples[name])]
    batch = st.selectbox(
        "Remove differences between arrays named in", [_NONE, *arrays], key=f"array {cohort.name}", **ui.KEEP
    )
    return {
        "masks": st.multiselect("Drop probes that are", MASKS, MASKS, key="masks", **ui.KEEP),
        "promoters": st.checkbox("Keep only promoters (downloads the manifest)", key="promoters", **ui.KEEP),
        "least_days": 30
        * st.checkbox("Drop patients followed for 30 days or less", True, key="short follow-up", **ui.KEEP),
        "batch": None if batch == _NONE else batch,
    }


def find(request: Request) -> Found:
    """The clusters, saved as a grouping. Where the screen leaves nothing, say so and end the page."""
    if request.endpoint is None:
        clusters = ui.run_job(
            consensus_cluster, request.cohort, features=request.features, masks=request.masks, label="Clustering"
        )
        k = request.k if request.k and request.k in clusters.groupings else clusters.best_k
        found = Found(clusters, k, clusters.groupings[k], None)
    else:
        options = {"adjust": request.adjust, "k": request.k, "masks": request.masks}
        result = ui.run_job(
            prognostic_subtypes, request.cohort, request.endpoint, **options, label="Screening and clustering"
        )
        if result.clusters is None or result.grouping is None:
            ui.show_result(result)
            st.stop()
        found = Found(result.clusters, len(result.grouping.levels), result.grouping, result)
    ui.save_found(
        found.grouping, choose=not ui.saved_calls() and ui.choices().get("last clustered") != found.grouping.digest
    )
    ui.choices()["last clustered"] = found.grouping.digest
    return found
