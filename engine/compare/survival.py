"""Survival by group: curves, medians and log-rank tests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..grouping import NO_CALL, Grouping, as_grouping, level_name
from ..result import Result, counted, listed, p_text
from ..stats import fdr
from . import kaplan_meier as km
from .cox import RiskSets, fit_cox
from .follow_up import DEFAULT_RULES, NAMES, FollowUp, Rules, follow_up, without_shapers
from .hazards import cautions, choose_reference, hazard_table, ratio_text

MOST_PANELS = 16


@dataclass(frozen=True, eq=False, kw_only=True)
class SurvivalComparison(Result):
    by: Grouping
    endpoint: str
    logrank_p: float
    """Missing where there is no event, one group only, or no patient who can test the groups."""
    logrank_chisq: float
    groups: pd.DataFrame
    """By label: n, events, median_months (missing if not reached) with limits, and the restricted mean."""
    curves: dict[str, pd.DataFrame]
    at_times: pd.DataFrame
    pairs: pd.DataFrame
    """Log-rank tests of each pair, with Benjamini-Hochberg p_adjusted."""
    hazard_ratios: pd.DataFrame
    """By label, against the reference group."""
    horizon: float
    """The months that the restricted mean covers."""
    patients: FollowUp


def compare_survival(
    cohort: Cohort,
    by: Grouping | str,
    endpoint: str = "OS",
    *,
    rules: Rules = DEFAULT_RULES,
    reference: str | None = None,
    times: Sequence[float] = (12, 36, 60),
    horizon: float | None = None,
    show_uncalled: bool = False,
) -> SurvivalComparison:
    """Compare groups, a patient once. Uncalled samples may be drawn, but never enter a test.

    Patients whose outcomes shaped the groups are left out; if that is everyone, the curves come without a test.
    """
    grouping = as_grouping(cohort, by)
    everyone = follow_up(cohort, endpoint, rules, grouping, spare=NO_CALL if show_uncalled else None)
    patients = without_shapers(cohort, grouping, everyone)
    testable = len(patients.table) > 0
    patients = patients if testable else everyone
    table = patients.table
    tested = table[table["group"] != NO_CALL] if show_uncalled else table
    levels = [level for level in dict.fromkeys((*grouping.levels, NO_CALL)) if (table["group"] == level).any()]
    curves = {level: km.curve(table[table["group"] == level]) for level in levels}
    horizon = horizon or min(60.0, *(steps.index[-1] for steps in curves.values()))
    groups = pd.DataFrame({level: _summary(steps, horizon) for level, steps in curves.items()}).T
    compared = [level for level in levels if (tested["group"] == level).any()] if testable else []
    chisq, _, p = km.logrank(tested) if compared else (np.nan, 0, np.nan)
    pairs = pd.DataFrame(
        [(a, b, km.logrank(tested[tested["group"].isin([a, b])])[2]) for a, b in combinations(compared[:10], 2)],
        columns=["first", "second", "p"],
    )
    pairs["p_adjusted"] = fdr(pairs["p"])
    ratios = _ratios(tested, compared, choose_reference(grouping, tested, reference)) if p == p else pd.DataFrame()
    notes = list(patients.notes)
    if p < 0.05 and len(pairs) > 1 and not (pairs["p_adjusted"] < 0.05).any():
        notes.append("The groups differ overall, but no single pair does once the number of pairs is allowed for.")
    notes += [f"{NO_CALL} is drawn, but is in no test."] * (len(tested) < len(table))
    stratified = f", stratified by {patients.strata}" * bool(patients.strata)
    return SurvivalComparison(
        by=grouping,
        endpoint=patients.endpoint,
        logrank_p=p,
        logrank_chisq=chisq,
        groups=groups.astype({"n": int, "events": int}).rename_axis("group"),
        curves=curves,
        at_times=pd.concat(
            {level: km.at_times(s, np.array(times, float)) for level, s in curves.items()}, names=["group"]
        ),
        pairs=pairs,
        hazard_ratios=ratios,
        horizon=horizon,
        patients=patients,
        headline=_headline(grouping, patients, tested, p, ratios, testable),
        notes=(
            *notes,
            *grouping.notes[:1] * grouping.scores.empty,
        ),
        method=f"{NAMES[patients.endpoint].capitalize()} of {counted(len(tested), 'patient')} was compared by "
        f"{grouping.name} with Kaplan-Meier curves (log-log 95% limits) and the log-rank test{stratified}. "
        f"{patients.method}".strip(),
    )


def _summary(steps: pd.DataFrame, horizon: float) -> dict[str, float]:
    mean, error = km.restricted_mean(steps, horizon)
    return {
        "n": steps["at_risk"].iloc[0],
        "events": steps["events"].sum(),
        "median_months": km.median(steps["survival"]),
        "median_low": km.median(steps["low"]),
        "median_high": km.median(steps["high"]),
        "restricted_mean": mean,
        "restricted_mean_se": error,
    }


def _ratios(table: pd.DataFrame, levels: list[str], reference: str) -> pd.DataFrame:
    others = [level for level in levels if level != reference]
    fit = fit_cox(
        RiskSets(table["time"], table["event"], table["stratum"]), table["group"].to_numpy()[:, None] == others
    )
    return hazard_table(fit, others).assign(reference=reference)


def _headline(
    by: Grouping, patients: FollowUp, tested: pd.DataFrame, p: float, ratios: pd.DataFrame, testable: bool
) -> str:
    name, events = NAMES[patients.endpoint], patients.events_text(tested)
    if not testable:
        return (
            f"These curves only describe: the outcomes of these very patients shaped {by.name}, so they cannot test it."
        )
    if len(by.levels) == 1:
        return f"{name.capitalize()} of {counted(len(tested), 'patient')}, with no groups to compare ({events})."
    if tested["group"].nunique() < 2:
        return f"There is nothing to compare: fewer than two {by.name} groups have {name} ({events})."
    if np.isnan(p):
        return f"{name.capitalize()} cannot be compared: there are {events} while more than one group is at risk."
    test = f"(log-rank {p_text(p)}; {events})"
    if p >= 0.05:
        return f"No clear difference in {name} by {by.name} {test}.{cautions(tested)}"
    found = listed((f"{level} {ratio_text(row)}" for level, row in ratios.iterrows()), 9)
    detail = f" Hazard ratio against {ratios['reference'].iloc[0]}: {found}." * (len(ratios) <= 4)
    return f"{name.capitalize()} differs by {by.name} {test}.{detail}{cautions(tested)}"


def survival_facets(
    cohort: Cohort, by: Grouping | str, facet: Grouping | str, endpoint: str = "OS", *, rules: Rules = DEFAULT_RULES
) -> dict[str, SurvivalComparison]:
    """The same comparison within each level of `facet`, such as stage, treatment or cohort."""
    grouping, split = as_grouping(cohort, by), as_grouping(cohort, facet)
    labels = split.of(cohort).dropna()
    if len(labels.cat.categories) > MOST_PANELS:
        raise InputError(f"{split.name} has {len(labels.cat.categories)} levels; at most {MOST_PANELS} make panels.")
    analysed = follow_up(cohort, endpoint, rules, grouping).table.index
    sheet = Cohort(name=cohort.name, samples=cohort.samples)
    if rules.strata == "auto" and len(cohort.sources) > 1:
        rules = replace(rules, strata="cohort")
    return {
        level_name(split.name, level): compare_survival(sheet.subset(names), grouping, endpoint, rules=rules)
        for level in labels.cat.categories
        if len(names := labels.index[labels == level].intersection(analysed))
    }
