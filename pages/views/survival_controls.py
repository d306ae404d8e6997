"""What the Survival page compares, and under which rules."""

from dataclasses import dataclass

import streamlit as st

from engine.cohort import Cohort
from engine.compare.follow_up import Rules, involves_relapse, offered_endpoints
from engine.compare.gene_sets import as_sets
from engine.compare.splits import split_by_gene, split_by_set
from engine.grouping import Grouping, everyone
from pages import common as ui

GROUPS, GENE, GENE_SET = "Groups", "A gene", "A gene set"
_NO_STRATA = "Nothing"
_ZOOMS, _CENSORS = "Only zooms the figure", "Censors: later events do not count"


@dataclass(frozen=True)
class Question:
    cohort: Cohort
    by: Grouping
    endpoint: str
    rules: Rules
    reference: str | None
    zoom: float | None


def _pick_split(cohort: Cohort, kind: str) -> Grouping:
    if kind == GENE:
        row = ui.pick_gene(cohort, key="survival gene")
        return ui.remember(split_by_gene, cohort, row)
    if kind == GENE_SET:
        sets = ui.pick_gene_sets(key="survival")
        name = ui.pick_stored(
            "Gene set", list(ui.remember(as_sets, sets).names), ui.choices(), "survival set", width=300
        )
        return ui.remember(split_by_set, cohort, sets, name)
    ui.ensure_subtypes()
    return ui.pick_grouping(cohort) if ui.grouping_names(cohort) else ui.remember(everyone, cohort)


def ask(cohort: Cohort) -> Question:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        endpoint = ui.pick_endpoint(cohort, names=offered_endpoints(cohort))
        kind = (
            ui.pick_stored("Split by", [GROUPS, GENE, GENE_SET], ui.choices(), "split by", width=150)
            if cohort.has_values
            else GROUPS
        )
        by = _pick_split(cohort, kind)
        with st.popover("Settings", icon=":material/tune:"):
            levels = list(by.of(cohort).cat.categories)
            reference = ui.pick_stored(
                "Reference group",
                ["", *levels],
                ui.choices(),
                f"reference {by.name}",
                shown=lambda level: (
                    level or (f"The usual ({by.reference})" if by.reference else "The first of a useful size")
                ),
            )
            horizon = ui.stored(ui.choices(), "horizon", None)
            months = st.number_input("Horizon, in months", 1, 600, None, 12, placeholder="All follow-up", **horizon)
            censors = (
                st.radio("The horizon", [_ZOOMS, _CENSORS], **ui.stored(ui.choices(), "censor", _ZOOMS)) == _CENSORS
            )
            columns = [
                name
                for name in ui.grouping_names(cohort)
                if name in cohort.samples and name != by.name and cohort.samples[name].nunique() <= 30
            ]
            merged = "cohort" if len(cohort.sources) > 1 and "cohort" in columns else _NO_STRATA
            hint = "Patients are compared only with others of the same level."
            strata = ui.pick_stored(
                "Stratify by", [_NO_STRATA, *columns], ui.choices(), "strata", default=merged, help=hint
            )
            late = (
                involves_relapse(endpoint) and "stage" in cohort.samples and int(cohort.samples["stage"].eq("IV").sum())
            )
            guinney = not late and _guinney_switch("Guinney's rules")
    if late:
        guinney = _guinney_switch(
            f"Apply Guinney's rules: {late:,} patients are stage IV, and were never free of disease"
        )
    rules = Rules(
        guinney=guinney, censor_at=months if censors else None, strata=None if strata == _NO_STRATA else strata
    )
    return Question(cohort, by, endpoint, rules, reference or None, months)


def _guinney_switch(label: str) -> bool:
    hint = "No follow-up under a month, and only stage I to III for relapse and survival after it."
    return st.toggle(label, help=hint, **ui.stored(ui.choices(), "guinney", False))
