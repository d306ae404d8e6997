"""One Cox model for each feature, and stepwise selection among a few."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..progress import Progress, silent
from ..stats import fdr
from .covariates import INCOMPLETE, design, refuse_collinear
from .cox import RiskSets, fit_cox, fit_stack
from .follow_up import DEFAULT_RULES, Rules, follow_up

_BLOCK_VALUES = 60_000
"""Models are fitted in stacks of about this many numbers, which stay in the processor's cache."""
_LEAST_EVENTS = 2


def screen_values(
    values: np.ndarray, table: pd.DataFrame, covariates: np.ndarray | None = None, progress: Progress = silent
) -> pd.DataFrame:
    """coef, se, p and n for each row of `values` (features by the patients of `table`), each on those who have it."""
    covariates = np.empty((len(table), 0)) if covariates is None else covariates
    out = np.full((len(values), 4), np.nan)
    time, event, strata = (table[name].to_numpy() for name in ("time", "event", "stratum"))
    strata = pd.factorize(strata)[0]
    gaps = np.isnan(values)
    gappy = gaps.any(axis=1)
    patterns: dict[bytes, list[int]] = {}
    for row in np.flatnonzero(gappy):
        patterns.setdefault(gaps[row].tobytes(), []).append(int(row))
    done = 0
    for rows in (np.flatnonzero(~gappy), *map(np.array, patterns.values())):
        if not len(rows) or event[(have := np.flatnonzero(~gaps[rows[0]]))].sum() < _LEAST_EVENTS:
            continue
        risk, others = RiskSets(time[have], event[have], strata[have]), covariates[have].T
        start = np.r_[0, fit_cox(risk, others.T).coef] if len(others) else None
        size = max(2, _BLOCK_VALUES // (len(have) * (1 + len(others))))
        for block in np.array_split(rows, len(rows) // size + 1):
            progress(done / len(values), "Fitting a model for each feature")
            x = (values[block] if len(have) == len(table) else values[np.ix_(block, have)])[:, None]
            x = np.concatenate([x, np.broadcast_to(others, (len(block), *others.shape))], axis=1) if len(others) else x
            fit = fit_stack(risk, x, start=start)
            out[block] = np.c_[fit.estimates[:, 0], fit.se[:, 0], fit.p[:, 0], np.full(len(block), len(have))]
            done += len(block)
    return pd.DataFrame(out, columns=["coef", "se", "p", "n"])


def cox_screen(
    cohort: Cohort,
    endpoint: str = "OS",
    *,
    adjust: Sequence[str] = (),
    rules: Rules = DEFAULT_RULES,
    progress: Progress = silent,
) -> pd.DataFrame:
    """By feature, in the matrix's order: symbol, coef (per unit), se, hazard_ratio, Wald p, fdr and n.

    A feature that is constant, or whose model does not converge, has missing values. `attrs` holds the notes.
    """
    cohort.require_values("A screen of every gene")
    patients = follow_up(cohort, endpoint, rules)
    others = design(cohort, patients.table.index, adjust)
    patients = patients.only(others.x.index, INCOMPLETE)
    table = patients.table
    if table["event"].sum() < _LEAST_EVENTS:
        raise InputError(f"A screen needs events to learn from, and there are {patients.events_text(table)}.")
    refuse_collinear(others.x, table["stratum"])
    values = cohort.values.to_numpy()
    values = np.ascontiguousarray(
        values if len(table) == len(cohort) else values[:, cohort.samples.index.get_indexer(table.index)]
    )
    found = screen_values(values, table, others.x.to_numpy(float), progress).set_axis(cohort.values.index)
    found.insert(0, "symbol", cohort.symbols)
    found.insert(3, "hazard_ratio", np.exp(found["coef"].clip(-50, 50)))
    found.insert(5, "fdr", fdr(found["p"]))
    found.attrs = {"notes": (*patients.notes, *others.notes), "events": patients.events_text(table)}
    return found


def stepwise_aic(table: pd.DataFrame, x: pd.DataFrame, *, start_full: bool = True) -> pd.DataFrame:
    """Add or remove the one term that lowers AIC most, until none does. `x` has columns of (term, level).

    Returns the path: rows of step, aic and the terms then in the model.
    """
    risk, values = RiskSets(table["time"], table["event"], table["stratum"]), x.to_numpy(float)
    terms = x.columns.get_level_values(0)

    def aic(chosen: frozenset[str]) -> float:
        used = terms.isin(list(chosen))
        return float(2 * used.sum() - 2 * fit_cox(risk, values[:, used]).loglik)

    chosen = frozenset(terms if start_full else ())
    path = [("start", aic(chosen), chosen)]
    while len(terms):
        best, term = min((aic(chosen ^ {term}), term) for term in terms.unique())
        if best >= path[-1][1] - 1e-7:
            break
        chosen ^= {term}
        path.append((f"{'+' if term in chosen else '-'} {term}", best, chosen))
    return pd.DataFrame(
        [(step, value, [t for t in terms.unique() if t in kept]) for step, value, kept in path],
        columns=["step", "aic", "terms"],
    )
