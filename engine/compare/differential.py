"""Differential expression by the moderated t-test (Smyth 2004)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import digamma, polygamma, stdtr

from ..cohort import Cohort
from ..errors import InputError
from ..grouping import Grouping, as_grouping
from ..prepare.specimens import one_for_each_patient
from ..result import Result, counted, listed
from ..stats import fdr, standardise_rows
from .voom import voom

DESCRIBES = "These groups were drawn from the same data, so the p-values describe them and prove nothing."
_LEAST = 2


@dataclass(frozen=True, eq=False, kw_only=True)
class Contrasts:
    """Groups by features."""

    groups: list[str]
    log_fc: np.ndarray
    t: np.ndarray
    df: np.ndarray
    mean: np.ndarray
    complete: np.ndarray
    test: str
    labels: pd.Series

    @property
    def p(self) -> np.ndarray:
        return 2 * stdtr(self.df, -np.abs(self.t))


@dataclass(frozen=True, eq=False, kw_only=True)
class Differential(Result):
    table: pd.DataFrame
    """Rows of group, gene, log_fc, t, p, fdr, mean, id; each group's in the matrix's order."""
    labels: pd.Series


def layer_values(cohort: Cohort, layer: str | None) -> pd.DataFrame:
    if layer is None:
        cohort.require_values("Differential expression")
        return cohort.values
    if layer not in cohort.layers:
        raise InputError(f"{cohort.name} has no layer {layer}.")
    return cohort.layers[layer].values


def contrasts(cohort: Cohort, by: Grouping, *, against: str | None = None, layer: str | None = None) -> Contrasts:
    """Each group against the unweighted mean of the others, or against one. Counts go through voom."""
    cohort = cohort.tumours
    frame = layer_values(cohort, layer)
    labels = one_for_each_patient(cohort, by.of(cohort).reindex(frame.columns).dropna(), in_each_group=True)
    sizes = labels.value_counts()
    labels = labels.cat.remove_categories(sizes.index[sizes < _LEAST]).dropna()
    levels, codes = list(labels.cat.categories), labels.cat.codes.to_numpy()
    if len(levels) < 2:
        raise InputError(
            f"A comparison needs two {by.name} groups with at least {_LEAST} samples each; there are {len(levels)}."
        )
    if against is not None and against not in levels:
        raise InputError(f"{against} is not among the groups that can be compared: {listed(levels, 10)}.")
    columns = frame.columns.get_indexer(labels.index)
    counts = cohort.counts.to_numpy().T[columns].T if layer is None and cohort.counts is not None else None
    weights = None
    if counts is not None and len(counts) >= 50 and not np.isnan(counts).any():
        (values, weights), columns = voom(counts, codes), np.arange(len(codes))
    else:
        values = np.asfortranarray(frame.to_numpy())

    total, sums = np.zeros((2, len(levels), len(values)))
    squares, n = np.zeros((2, len(values)))
    for sample, (code, column) in enumerate(zip(codes, columns, strict=True)):
        y = values[:, column].astype(float)
        seen = y == y
        y[~seen] = 0
        weight = seen if weights is None else weights(sample)
        weighted = weight * y
        total[code] += weight
        sums[code] += weighted
        squares += weighted * y
        n += seen
    with np.errstate(invalid="ignore", divide="ignore"):
        means, df = sums / total, n - (total > 0).sum(axis=0)
        variance, df = _moderated((squares - np.nansum(sums * means, axis=0)).clip(0) / df, df)
        groups = [level for level in levels if level != against]
        own = np.array([np.array(levels) == group for group in groups], float)
        contrast = own - ((1 - own) / (len(levels) - 1) if against is None else np.array(levels) == against)
        log_fc = np.array([row[row != 0] @ means[row != 0] for row in contrast])
        t = log_fc / np.sqrt(variance * np.array([row[row != 0] ** 2 @ (1 / total[row != 0]) for row in contrast]))
        mean = sums.sum(axis=0) / total.sum(axis=0)
    test = "the moderated t-test (Smyth 2004)" + " with voom weights (Law 2014)" * (weights is not None)
    return Contrasts(
        groups=groups, log_fc=log_fc, t=t, df=df, mean=mean, complete=n == len(codes), test=test, labels=labels
    )


def _moderated(variance: np.ndarray, df: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's variance shrunk towards the others', and its degrees of freedom."""
    usable = (df > 0) & np.isfinite(variance)
    if usable.sum() < 3 or not variance[usable].any():
        return variance, df
    own, half = variance[usable], df[usable] / 2
    logs = np.log(own.clip(1e-5 * (np.median(own) or np.median(own[own > 0])))) - digamma(half) + np.log(half)
    excess = logs.var(ddof=1) - polygamma(1, half).mean()
    if excess <= 1e-9:
        return np.where(usable, own.mean(), np.nan), np.full(len(df), df[usable].sum())
    prior_half = brentq(lambda x: polygamma(1, x) - excess, 1e-6, 1e10, xtol=1e-12)
    prior = np.exp(logs.mean() + digamma(prior_half) - np.log(prior_half))
    return (2 * prior_half * prior + df * variance) / (2 * prior_half + df), np.minimum(
        df + 2 * prior_half, df[usable].sum()
    )


def compare_expression(
    cohort: Cohort, by: Grouping | str, *, against: str | None = None, layer: str | None = None
) -> Differential:
    grouping = as_grouping(cohort, by)
    found, ids = contrasts(cohort, grouping, against=against, layer=layer), layer_values(cohort, layer).index
    genes, copies, p = (
        cohort.symbols if layer is None else ids,
        np.tile(np.arange(len(ids)), len(found.groups)),
        found.p,
    )
    table = pd.DataFrame(
        {
            "group": pd.Index(found.groups, dtype="str").repeat(len(ids)),
            "gene": genes[copies],
            "log_fc": found.log_fc.ravel(),
            "t": found.t.ravel(),
            "p": p.ravel(),
            "fdr": np.concatenate([fdr(row) for row in p]),
            "mean": found.mean[copies],
            "id": ids[copies],
        }
    )
    hits = int((table["fdr"] < 0.05).to_numpy().reshape(p.shape).any(axis=0).sum())
    noun, other = (
        "gene" if layer is None and cohort.scale != "beta" else "feature",
        against or "the mean of the other groups",
    )
    notes = [DESCRIBES] * (grouping.from_expression and layer is None)
    if left := len(cohort.tumours) - len(found.labels):
        repeats = " A patient counts once in each group." * (not cohort.tumours.patients.is_unique)
        notes.append(f"Left out {counted(left, 'sample')} with no group, alone in its group, or not measured.{repeats}")
    return Differential(
        table=table,
        labels=found.labels,
        headline=f"{f'{hits:,}' if hits else 'None'} of {counted(len(ids), noun)} differ by {grouping.name} at a "
        f"false discovery rate of 5% ({counted(len(found.labels), 'sample')}).",
        notes=tuple(notes),
        method=f"Each {grouping.name} group was compared with {other} by {found.test}, with Benjamini-Hochberg false "
        "discovery rates.",
    )


def differential_expression(
    cohort: Cohort, by: Grouping | str, *, against: str | None = None, layer: str | None = None
) -> pd.DataFrame:
    """Rows of group, gene, log_fc, t, p, fdr, mean and id: each group against the rest, or `against` one."""
    return compare_expression(cohort, by, against=against, layer=layer).table


def top_markers(cohort: Cohort, result: Differential, *, layer: str | None = None, most: int = 48) -> pd.DataFrame:
    """Z-scores of the features that are most clearly high in each group (and low, for a single contrast)."""
    values, table = layer_values(cohort, layer), result.table
    groups = table["group"].unique()
    each = max(2, most // max(2, len(groups)))
    picks = [table.loc[table["group"] == group, "t"].dropna().nlargest(each).index for group in groups]
    picks += [table["t"].dropna().nsmallest(each).index] * (len(groups) == 1)
    rows = pd.unique(np.concatenate(picks) % len(values))
    z = standardise_rows(values.iloc[rows][result.labels.index].to_numpy())
    return pd.DataFrame(z, pd.Index(table["gene"].iloc[rows], name="gene"), result.labels.index)
