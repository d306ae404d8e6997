"""Building a risk score, and applying saved scores and clusters."""

import streamlit as st

from engine.cohort import Cohort
from engine.compare.survival import compare_survival
from engine.discover import cluster_assignment, risk_model
from engine.discover.risk_model import PUBLISHED_SCORE, RiskScores, apply_risk_score
from engine.discover.risk_score import build_risk_score, score_evidence
from engine.figures import charts
from engine.figures.risk import ranked_risk
from engine.figures.survival import kaplan_meier
from pages import common as ui
from pages.views.clusters_controls import Request, find
from pages.views.clusters_results import show_heatmap

_MOST = "The cluster with most, in training"


def _show_evidence(cohort: Cohort, scored: RiskScores, endpoint: str) -> None:
    ui.save_found(scored.grouping)
    if not (evidence := ui.attempt(score_evidence, cohort, scored, endpoint)):
        return
    ui.show_result(evidence)
    survival = ui.remember(compare_survival, cohort, by=scored.grouping, endpoint=endpoint)
    ui.show_figure(kaplan_meier(survival), name="High against low risk", data=survival.groups, source=evidence)
    left, right = st.columns(2, gap="medium")
    with left:
        ui.show_figure(ranked_risk(evidence, scored.cut_off), name="Ranked risk", data=evidence.table, source=evidence)
    if len(evidence.roc):
        with right:
            roc = evidence.roc.assign(by=evidence.roc["months"].map("{} months".format))
            ui.show_figure(
                charts.roc_curves(roc, "by", title=f"Time-dependent ROC (n = {len(evidence.table):,})"),
                name="Time-dependent ROC",
                data=evidence.roc,
                source=evidence,
            )


def show_score(request: Request) -> None:
    found, cohort = find(request), request.cohort
    with st.container(horizontal=True):
        endpoint = request.endpoint or ui.pick_endpoint(cohort)
        cluster = ui.pick_stored(
            "On the specific features of", [_MOST, *found.grouping.levels], ui.choices(), "risk cluster", width=320
        )
    built = ui.remember(
        build_risk_score,
        cohort,
        found.grouping,
        found.clusters.values.index,
        endpoint,
        cluster=None if cluster == _MOST else cluster,
    )
    _show_evidence(cohort, ui.remember(apply_risk_score, cohort, built.model), endpoint)
    st.markdown("#### The score")
    ui.show_notes(built.notes)
    ui.offer_model(built.model, use="Keep, to apply to other cohorts")
    show_heatmap(request, built.values, built.halves, name="Training tumours on the score's features", source=built)
    ui.show_table(built.weights, name="Weights of the risk score", source=built)


def show_saved(cohort: Cohort) -> None:
    """Saved models read the matrix as it was loaded, before any filter."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        place = st.container(width="content")
        with st.popover("Open a saved file", icon=":material/add:"):
            for model in ui.take_models("A risk score or clusters saved here", key="score"):
                ui.keep_model(model)
        models = {
            name: m for name, m in ui.project().models.items() if m.kind in (risk_model.KIND, cluster_assignment.KIND)
        }
        models[PUBLISHED_SCORE.name] = PUBLISHED_SCORE
        with place:
            model = models[name := ui.pick_stored("Apply", list(models), ui.choices(), "applied", width=420)]
        rescale = st.checkbox(
            "Match the scale",
            help="For another platform: gives each feature its training mean and spread.",
            disabled=model is PUBLISHED_SCORE,
            **ui.stored(ui.choices(), f"match the scale of {name}", False),
        )
    if model.kind == cluster_assignment.KIND:
        assigned = ui.remember(cluster_assignment.assign_clusters, cohort, model, rescale=rescale)
        ui.save_found(assigned)
        ui.show_result(assigned)
        ui.show_table(assigned.table.rename_axis("sample"), name="Assigned clusters", source=assigned)
        return
    scored = ui.remember(apply_risk_score, cohort, model, rescale=rescale)
    if cohort.endpoints:
        _show_evidence(cohort, scored, ui.pick_endpoint(cohort))
    else:
        ui.save_found(scored.grouping)
        ui.show_result(scored)
    ui.show_table(
        scored.grouping.table.assign(risk=scored.grouping.labels).rename_axis("sample"),
        name="Risk scores",
        source=scored,
    )
