"""The views of the Survival page."""

import numpy as np
import streamlit as st

from engine.compare.cox_model import ADJUSTED, ALONE, CoxModel, cox_model
from engine.compare.cox_screen import cox_screen
from engine.compare.discrimination import cross_validated_auc
from engine.compare.follow_up import NAMES
from engine.compare.subgroups import Subgroups, by_cohort, treatment_interaction
from engine.compare.survival import compare_survival, survival_facets
from engine.figures import charts
from engine.figures import survival as figures
from engine.grouping import is_continuous
from pages import common as ui
from pages.views.survival_controls import Question

_CHOOSE = "Choose a column"


def show_curves(q: Question) -> None:
    state = st.session_state
    times = sorted(12.0 * years for years in state.get("survival years", [1, 3, 5]))
    options = {
        "rules": q.rules,
        "reference": q.reference,
        "times": times,
        "horizon": q.zoom,
        "show_uncalled": state.get("show uncalled", False),
    }
    result = ui.remember(compare_survival, q.cohort, by=q.by, endpoint=q.endpoint, **options)
    ui.show_result(result)
    figure = figures.kaplan_meier(
        result, zoom=q.zoom, bands=state.get("bands", True), dashed=state.get("dashed", False)
    )
    ui.show_figure(
        figure, name=f"{NAMES[q.endpoint].capitalize()} by {q.by.name}", data=figures.curve_table(result), source=result
    )
    with st.container(horizontal=True):
        st.checkbox("95% bands", True, key="bands", **ui.KEEP)
        st.checkbox("Dashed lines, for print", key="dashed", **ui.KEEP)
        st.checkbox("Also draw samples with no group", key="show uncalled", **ui.KEEP)
    medians = result.groups.filter(like="median").map(
        lambda months: "not reached" if np.isnan(months) else f"{months:.1f}"
    )
    groups = result.groups.assign(**medians).rename(
        columns={"median_months": "median (months)", "median_low": "95% from", "median_high": "to"}
    )
    ui.show_table(groups, name="Survival by group", source=result)
    ui.show_notes(
        [f"The restricted mean is the average number of event-free months within the first {result.horizon:.3g}."]
    )
    left, right = st.columns(2, gap="medium")
    with left:
        st.multiselect("Survival after these years", range(1, 21), [1, 3, 5], key="survival years", **ui.KEEP)
        ui.show_table(
            result.at_times.rename(columns={"at_risk": "at risk"}).reset_index(),
            name="Survival at chosen times",
            source=result,
        )
    if len(result.pairs) > 1:
        with right:
            st.markdown("Log-rank tests of each pair, adjusted for their number")
            ui.show_table(result.pairs, name="Pairwise log-rank tests", source=result)


def _adjustment(q: Question) -> list[str]:
    return ui.pick_columns(q.cohort, "Adjust for", name="adjust", without=[q.by.name, q.rules.strata or ""])


def _show_forest(result: CoxModel | Subgroups, name: str, title: str) -> None:
    ui.show_result(result)
    if result.terms["hazard_ratio"].isna().all():
        st.stop()
    ui.show_figure(figures.forest(result.terms, title=title), name=name, data=result.terms, source=result)


def show_cox(q: Question) -> None:
    adjust = _adjustment(q)
    model = ui.remember(cox_model, q.cohort, q.by, q.endpoint, adjust=adjust, reference=q.reference, rules=q.rules)
    _show_forest(
        model,
        f"Cox model of {q.by.name}",
        f"{NAMES[q.endpoint].capitalize()} (n = {len(model.x):,}; concordance {model.concordance:.2f})",
    )
    ui.show_table(model.terms.drop(columns=["coef", "se"]), name="Hazard ratios", source=model)
    left, right = st.columns(2, gap="medium")
    with left:
        models = {ALONE: model.x[[q.by.name]]} | (
            {"Only the other columns": model.x.drop(columns=q.by.name, level=0), ADJUSTED: model.x} if adjust else {}
        )
        if (auc := ui.attempt(cross_validated_auc, model.table, models)) is not None:
            figure = charts.lines(
                auc,
                "months",
                "auc",
                "model",
                title=f"Cross-validated AUC; 0.5 is guessing (n = {len(model.x):,})",
                rule=0.5,
                yaxis_title="AUC",
                height=400,
            )
            ui.show_figure(figure, name="Time-dependent AUC", data=auc, source=model)
    with right:
        st.markdown("**Are the hazards proportional?**")
        st.caption(
            "Grambsch and Therneau's score test, as R's cox.zph. A small p means that an effect changes over time."
        )
        ui.show_table(model.proportional_hazards, name="Proportional hazards", source=model)


def _pick_column(q: Question, label: str, likely: str) -> str:
    sheet = q.cohort.samples
    names = [
        name
        for name in q.cohort.clinical_columns
        if name != q.by.name and not is_continuous(sheet[name]) and sheet[name].nunique() <= 16
    ]
    if not names:
        st.info("This needs a clinical column with a few levels, such as stage or treatment.")
        st.stop()
    default = next(iter(sheet[names].filter(regex=likely)), _CHOOSE)
    name = ui.pick_stored(label, [_CHOOSE, *names], ui.choices(), f"survival {label}", default=default, width=260)
    if name == _CHOOSE:
        st.info(
            "No column was recognised for this. Choose one with two or more known levels, such as treated and "
            "untreated."
        )
        st.stop()
    return name


def show_subgroups(q: Question) -> None:
    with st.container(horizontal=True):
        column, adjust = _pick_column(q, "Within each", "^cohort$|^stage$"), _adjustment(q)
    found = ui.attempt(
        by_cohort, q.cohort, q.by, q.endpoint, column=column, adjust=adjust, reference=q.reference, rules=q.rules
    )
    if found:
        ui.show_result(found)
    if panels := ui.attempt(survival_facets, q.cohort, q.by, column, q.endpoint, rules=q.rules):
        ui.show_figure(
            figures.facets(panels, zoom=q.zoom),
            name=f"Survival by {q.by.name} and {column}",
            data=figures.facet_table(panels),
            source=found,
        )
    if found:
        figure = figures.forest(found.terms, title=f"Hazard ratios within each level of {column}")
        ui.show_figure(figure, name=f"Hazard ratios by {column}", data=found.terms, source=found)


def show_treatment(q: Question) -> None:
    with st.container(horizontal=True):
        column, adjust = _pick_column(q, "Treatment", "(?i)chemo|therapy|treat|drug|adjuvant"), _adjustment(q)
    found = ui.remember(treatment_interaction, q.cohort, q.by, column, q.endpoint, adjust=adjust, rules=q.rules)
    _show_forest(found, f"{column} by {q.by.name}", f"The hazard ratio of {column} within each {q.by.name} group")


def show_screen(q: Question) -> None:
    table = ui.run_job(
        cox_screen, q.cohort, q.endpoint, adjust=_adjustment(q), rules=q.rules, label="Testing every gene"
    )
    found = int((table["fdr"] < 0.05).sum())
    ui.show_headline(
        f"{f'{found:,}' if found else 'None'} of {table['p'].count():,} genes go with {NAMES[q.endpoint]} at a false "
        f"discovery rate of 5% ({table.attrs['events']})."
    )
    ui.show_notes(
        [*table.attrs["notes"], "A gene picked from this list looks better in these patients than it will in others."]
    )
    z = table["coef"] * q.cohort.values.std(axis=1).to_numpy()
    figure = charts.volcano(
        table["symbol"],
        z,
        table["p"],
        table["fdr"],
        title=f"One Cox model for each gene (n = {table['n'].max():,.0f})",
        axis="Log hazard ratio per standard deviation (right is worse)",
    )
    ranked = table.sort_values("p").rename_axis("id")
    ui.show_figure(figure, name="Cox screen volcano", data=ranked, source=table)
    ui.show_table(ranked, name="Cox screen", source=table)
