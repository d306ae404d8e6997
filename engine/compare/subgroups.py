"""Whether an effect on survival differs between subgroups: cohorts, or treated and untreated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ..cohort import Cohort
from ..errors import InputError
from ..grouping import Grouping, as_grouping
from ..result import Result, p_text
from .cox import fit_cox
from .cox_model import CoxModel, cox_model, risk_sets
from .follow_up import DEFAULT_RULES, NAMES, Rules
from .hazards import cautions, hazard_table


@dataclass(frozen=True, eq=False, kw_only=True)
class Subgroups(Result):
    terms: pd.DataFrame
    """Rows of model, term (the subgroup), level, reference, n, events, and the columns of `hazard_table`."""
    p: float
    """The likelihood-ratio test of one effect for all subgroups against one for each."""


def _effects_within(
    model: CoxModel, effect: str, subgroup: pd.Series, levels: Sequence[str]
) -> tuple[pd.DataFrame, float]:
    """Replace the term `effect` by one for each subgroup."""
    table, x = model.table, model.x
    reference = model.terms.loc[model.terms["term"] == effect, "reference"].iloc[0]
    shared, rest = x[[effect]], x.drop(columns=effect, level=0)
    parts = {name: shared[effect].mul(subgroup == name, axis=0) for name in levels if (subgroup == name).any()}
    apart = pd.concat(parts, axis=1, names=["term", "level"])
    apart = apart.loc[:, apart.any()]
    both = np.c_[apart, rest]
    fit, reduced = fit_cox(risk_sets(table), both, ridge=1e-9), fit_cox(risk_sets(table), x)
    within = both - pd.DataFrame(both).groupby(table["stratum"].to_numpy()).transform("mean").to_numpy()
    df = np.linalg.matrix_rank(within) - x.shape[1]
    terms = hazard_table(replace(fit, coef=fit.coef[: apart.shape[1]], se=fit.se[: apart.shape[1]]), apart.columns)
    terms = terms.reset_index().assign(
        model="", reference=reference, n=apart.sum().to_numpy(int), events=apart[table["event"]].sum().to_numpy(int)
    )
    return terms, float(chdtrc(df, max(0, 2 * (fit.loglik - reduced.loglik)))) if df > 0 else np.nan


def by_cohort(
    cohort: Cohort,
    by: Grouping | str,
    endpoint: str = "OS",
    *,
    column: str = "cohort",
    adjust: Sequence[str] = (),
    reference: str | None = None,
    rules: Rules = DEFAULT_RULES,
) -> Subgroups:
    """The grouping's hazard ratios in each cohort, or each level of another column, with a test of heterogeneity."""
    adjust = [name for name in adjust if name != column]
    model = cox_model(cohort, by, endpoint, adjust=adjust, reference=reference, rules=replace(rules, strata=column))
    split = as_grouping(cohort, column)
    terms, p = _effects_within(model, model.by.name, split.labels[model.x.index], split.levels)
    if np.isnan(p):
        raise InputError(f"Fewer than two levels of {column} have groups to compare.")
    return Subgroups(
        terms=terms,
        p=p,
        headline=f"The link between {model.by.name} and {NAMES[model.patients.endpoint]} "
        f"{'differs' if p < 0.05 else 'does not clearly differ'} by {column} (heterogeneity "
        f"{p_text(p)}).{cautions(model.table)}",
        notes=model.notes,
        method=f"{model.method} Heterogeneity was tested by the likelihood ratio of the interaction with {column}.",
    )


def treatment_interaction(
    cohort: Cohort,
    by: Grouping | str,
    treatment: str,
    endpoint: str = "OS",
    *,
    adjust: Sequence[str] = (),
    rules: Rules = DEFAULT_RULES,
) -> Subgroups:
    """The treatment's hazard ratio within each group, and the test of whether those differ."""
    model = cox_model(cohort, by, endpoint, adjust=list(dict.fromkeys([treatment, *adjust])), rules=rules)
    terms, p = _effects_within(model, treatment, model.table["group"], model.by.levels)
    if np.isnan(p):
        raise InputError(
            f"{treatment} varies within fewer than two {model.by.name} groups, so there is nothing to compare."
        )
    return Subgroups(
        terms=terms,
        p=p,
        headline=f"The link between {treatment} and {NAMES[model.patients.endpoint]} "
        f"{'differs' if p < 0.05 else 'does not clearly differ'} by {model.by.name} (interaction "
        f"{p_text(p)}; {model.patients.events_text(model.table)}).{cautions(model.table)}",
        notes=(
            *model.notes,
            "Unless treatment was randomised, its hazard ratios also reflect who was chosen for it."
            + " Adjust for stage." * ("stage" not in (*adjust, model.patients.strata)),
        ),
        method=f"{model.method} The interaction with {treatment} was tested by the likelihood ratio.",
    )
