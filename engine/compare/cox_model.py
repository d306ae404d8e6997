"""Cox models of a grouping: alone and adjusted, with their checks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ..cohort import Cohort
from ..errors import InputError
from ..grouping import Grouping, as_grouping, level_name
from ..result import Result, counted, listed, p_text
from . import kaplan_meier as km
from .covariates import INCOMPLETE, design, indicators, refuse_collinear
from .cox import CoxFit, RiskSets, fit_cox, hazard_drift
from .discrimination import concordance
from .follow_up import DEFAULT_RULES, NAMES, FollowUp, Rules, follow_up, without_shapers
from .hazards import cautions, choose_reference, hazard_table

ALONE, ADJUSTED = "Alone", "Adjusted"


@dataclass(frozen=True, eq=False, kw_only=True)
class CoxModel(Result):
    by: Grouping
    terms: pd.DataFrame
    """Rows of model, term, level, reference, n, events, and the columns of `hazard_table`."""
    lr_chisq: float
    lr_p: float
    """The likelihood-ratio test of the model with the grouping against the one without."""
    concordance: float
    proportional_hazards: pd.DataFrame
    """By term and GLOBAL: chisq, df, p."""
    patients: FollowUp
    x: pd.DataFrame
    """The patients' covariates, the grouping's first."""

    @property
    def table(self) -> pd.DataFrame:
        return self.patients.table


def risk_sets(table: pd.DataFrame) -> RiskSets:
    return RiskSets(table["time"], table["event"], table["stratum"])


def likelihood_ratio(full: CoxFit, reduced: CoxFit) -> tuple[float, float]:
    statistic = max(0.0, 2 * float(full.loglik - reduced.loglik))
    return statistic, float(chdtrc(len(full.coef) - len(reduced.coef), statistic))


def cox_model(
    cohort: Cohort,
    by: Grouping | str,
    endpoint: str = "OS",
    *,
    adjust: Sequence[str] = (),
    reference: str | None = None,
    rules: Rules = DEFAULT_RULES,
) -> CoxModel:
    """Hazard ratios against a reference group. The crude and the adjusted model use the same patients."""
    grouping = as_grouping(cohort, by)
    patients = without_shapers(cohort, grouping, follow_up(cohort, endpoint, rules, grouping))
    if patients.table.empty:
        raise InputError(
            f"The outcomes of these patients shaped {grouping.name}, so they cannot test it. Use another cohort."
        )
    if grouping.name in adjust:
        raise InputError(f"{grouping.name} is what is being compared, so the model cannot also adjust for it.")
    others = design(cohort, patients.table.index, adjust)
    patients = patients.only(others.x.index, INCOMPLETE)
    table = patients.table
    if table["group"].nunique() < 2 or not table["event"].any():
        raise InputError(
            f"A Cox model needs two groups and some events. There are {counted(table['group'].nunique(), 'group')} "
            f"and {patients.events_text(table)}."
        )
    references = {grouping.name: choose_reference(grouping, table, reference), **others.references}
    own = indicators(table["group"], grouping.name, grouping.levels, references[grouping.name])
    x = pd.concat([own, others.x], axis=1) if adjust else own
    refuse_collinear(x, table["stratum"])
    risk = risk_sets(table)
    fits = {ALONE: (own, fit_cox(risk, own))} | ({ADJUSTED: (x, fit_cox(risk, x))} if adjust else {})
    full = list(fits.values())[-1][1]
    terms = pd.concat([_terms(name, *fit, table, references) for name, fit in fits.items()], ignore_index=True)
    chisq, p = likelihood_ratio(full, fit_cox(risk, others.x))
    drift = _proportional_hazards(table, x, full)

    notes = [*patients.notes, *others.notes]
    if len(lost := terms[terms["coef"].isna()].drop_duplicates(["term", "level"])):
        names = listed(level_name(row.term, row.level).strip() for row in lost.itertuples())
        notes.append(
            f"Not estimable: {names}. That group or its reference has no events, or its events all come first or last."
        )
    if len(drifting := drift.index[drift["p"] < 0.05].drop("GLOBAL", errors="ignore")):
        notes.append(
            f"The effect of {listed(drifting)} changes with time, so its hazard ratio is an average over follow-up."
        )
    if adjust and table["event"].sum() < 5 * x.shape[1]:
        notes.append(
            f"There are only {patients.events_text(table)} for {x.shape[1]} coefficients. Adjust for fewer columns."
        )
    after = f" after adjusting for {listed(adjust, 8)}" * bool(adjust)
    stratified = f", stratified by {patients.strata}" * bool(patients.strata)
    return CoxModel(
        by=grouping,
        terms=terms,
        lr_chisq=chisq,
        lr_p=p,
        concordance=concordance(table, x.to_numpy() @ full.coef),
        proportional_hazards=drift,
        patients=patients,
        x=x,
        headline=f"{grouping.name} is {'' if p < 0.05 else 'not clearly '}linked to {NAMES[patients.endpoint]}{after} "
        f"(likelihood-ratio {p_text(p)}; {patients.events_text(table)}).{cautions(table)}",
        notes=tuple(notes),
        method=f"A Cox model (Efron ties{stratified}) of {NAMES[patients.endpoint]} in "
        f"{counted(len(table), 'patient')} compared {grouping.name} with the reference "
        f"{references[grouping.name]}{after}, by the likelihood-ratio test. Proportional hazards were checked "
        f"by the score test of Grambsch and Therneau on Kaplan-Meier time. {patients.method}".strip(),
    )


def _terms(model: str, x: pd.DataFrame, fit: CoxFit, table: pd.DataFrame, references: dict[str, str]) -> pd.DataFrame:
    rows = hazard_table(fit, x.columns.set_names(["term", "level"])).reset_index()
    members = np.where(rows["level"] == "", True, x.to_numpy() == 1)
    rows.insert(0, "model", model)
    rows.insert(3, "reference", rows["term"].map(references).fillna(""))
    rows.insert(4, "n", members.sum(axis=0))
    rows.insert(5, "events", members[table["event"]].sum(axis=0))
    return rows


def _proportional_hazards(table: pd.DataFrame, x: pd.DataFrame, fit: CoxFit) -> pd.DataFrame:
    steps = km.curve(table)
    by_time = 1 - np.r_[1, steps["survival"]][steps.index.searchsorted(table["time"])]
    score, variance = hazard_drift(risk_sets(table), x.to_numpy(), fit.coef, by_time - by_time[table["event"]].mean())
    terms, estimable = x.columns.get_level_values(0), ~np.isnan(fit.se)
    rows = {}
    for name, block in {**{term: (terms == term) & estimable for term in terms.unique()}, "GLOBAL": estimable}.items():
        if block.any():
            statistic = score[block] @ np.linalg.pinv(variance[np.ix_(block, block)]) @ score[block]
            rows[name] = (statistic, block.sum(), chdtrc(block.sum(), statistic))
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="term"), ["chisq", "df", "p"])
