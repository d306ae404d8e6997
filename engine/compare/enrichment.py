"""Gene sets against groups: the camera test, over-representation, and per-sample scores."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import chdtrc, ndtri, stdtr

from ..cohort import Cohort
from ..errors import InputError
from ..grouping import Grouping, as_grouping
from ..result import Result, counted, listed
from ..stats import fdr, overlap_p, standardise_rows
from .differential import DESCRIBES, contrasts
from .gene_sets import PANEL, GeneSets, as_sets
from .ssgsea import ssgsea

LEAST_GENES = 3
CORRELATION = 0.01
"""The correlation that camera assumes between the genes of a set."""


@dataclass(frozen=True, eq=False, kw_only=True)
class SetTests(Result):
    table: pd.DataFrame
    """Rows of group, gene set, genes, direction, camera_p, p, fdr and signed (log10 p, positive where high).

    Camera assumes too little correlation: with shuffled labels it passes about a third of the Hallmark sets.
    So `p` is the larger of its p and that of a t-test of the samples' mean z-scores."""


def _gene_rows(cohort: Cohort, usable: np.ndarray, sets: GeneSets) -> tuple[np.ndarray, sparse.csr_array]:
    """The usable rows, and the sets over them. Of a gene's several rows, one is in its sets."""
    if cohort.scale == "beta":
        raise InputError(f"Gene sets need gene expression, and {cohort.name} holds methylation.")
    entrez = cohort.features["entrez"]
    chosen = np.zeros(len(entrez), bool)
    chosen[cohort.gene_rows] = True
    rows = np.flatnonzero(usable)
    ids = np.where(chosen[rows], entrez.iloc[rows].fillna("0").astype(np.int64), -1 - rows)
    members = sets.members(pd.Index(ids))
    if np.diff(members.indptr).max() < LEAST_GENES:
        raise InputError(f"{cohort.name} has fewer than {LEAST_GENES} genes of every set in {sets.name}.")
    return rows, members


def _camera(cohort: Cohort, by: Grouping, sets: GeneSets) -> pd.DataFrame:
    found = contrasts(cohort, by)
    rows, members = _gene_rows(cohort, found.complete & np.isfinite(found.t).all(axis=0), sets)
    t, n, sizes = found.t[:, rows], len(rows), np.diff(members.indptr)
    z = -np.sign(t) * ndtri(stdtr(found.df[rows], -np.abs(t)).clip(1e-300))
    kept = (sizes >= LEAST_GENES) & (sizes < n - 2)
    inside, m = (members[kept] @ z.T).T, sizes[kept]
    delta = inside / m - (z.sum(axis=1, keepdims=True) - inside) / (n - m)
    pooled = ((n - 1) * z.var(axis=1, ddof=1, keepdims=True) - delta**2 * m * (n - m) / n) / (n - 2)
    statistic = delta / np.sqrt(pooled.clip(1e-12) * ((1 + CORRELATION * (m - 1)) / m + 1 / (n - m)))
    used = np.unique(members[kept].indices)
    values = cohort.values.iloc[rows[used]][found.labels.index].to_numpy()
    means = members[kept][:, used].astype(np.float32) @ np.nan_to_num(standardise_rows(np.ascontiguousarray(values)))
    across, df = _across_samples(means.astype(float), found.labels)
    sides = {"camera up": stdtr(n - 2, -statistic), "camera down": stdtr(n - 2, statistic)}
    sides |= {
        "up": np.maximum(sides["camera up"], stdtr(df, -across)),
        "down": np.maximum(sides["camera down"], stdtr(df, across)),
    }
    return pd.DataFrame(
        {"genes": np.tile(m, len(z)), **{name: p.ravel() for name, p in sides.items()}},
        pd.MultiIndex.from_product([found.groups, sets.names[kept]], names=["group", "gene set"]),
    )


def _across_samples(scores: np.ndarray, labels: pd.Series) -> tuple[np.ndarray, int]:
    """Groups by sets: t for each group's mean score against the mean of the other groups, and its freedom."""
    members = pd.get_dummies(labels).to_numpy(float)
    sizes, k = members.sum(axis=0), members.shape[1]
    means, contrast = scores @ members / sizes, (k * np.eye(k) - 1) / (k - 1)
    variance = ((scores - means @ members.T) ** 2).sum(axis=1) / (len(labels) - k)
    return contrast @ means.T / np.sqrt(np.outer(contrast**2 @ (1 / sizes), variance).clip(1e-12)), len(labels) - k


def gene_set_tests(cohort: Cohort, by: Grouping | str, sets: GeneSets | str = PANEL) -> SetTests:
    """Camera (Wu 2012) for each group against the rest. A merged cohort's sources are combined by Fisher's method."""
    grouping, sets = as_grouping(cohort, by), as_sets(sets)
    parts, notes = [], [DESCRIBES] * grouping.from_expression
    for source in cohort.sources or (cohort,):
        try:
            parts.append(_camera(source, grouping, sets))
        except InputError as refusal:
            if not cohort.sources:
                raise
            notes.append(f"{source.name} was left out. {refusal}")
    if not parts or not len(parts[0]):
        raise InputError(f"No cohort has the genes and the groups for this test. {notes[-1] if notes else ''}")
    stacked = pd.concat(parts)
    logs = np.log(stacked.drop(columns="genes").clip(lower=1e-300)).groupby(level=[0, 1], sort=False)
    sides = chdtrc(2 * logs.count(), -2 * logs.sum())
    p, camera = ((2 * sides[[f"{kind}up", f"{kind}down"]].min(axis=1)).clip(1e-300, 1) for kind in ("", "camera "))
    up = sides["camera up"] < sides["camera down"]
    table = pd.DataFrame(
        {
            "genes": stacked["genes"].groupby(level=[0, 1], sort=False).max(),
            "direction": np.where(up, "Up", "Down"),
            "camera_p": camera,
            "p": p,
        }
    )
    table["fdr"] = p.groupby(level=0).transform(fdr)
    table["signed"] = np.where(up, -1, 1) * np.log10(p)
    table = table.reset_index()
    best = (
        table[(table["fdr"] < 0.05) & (table["direction"] == "Up")]
        .sort_values("p")
        .drop_duplicates("group")
        .set_index("group")
    )
    found = [f"{best.loc[level, 'gene set']} in {level}" for level in grouping.levels if level in best.index]
    fisher = f" The one-sided p-values of {len(parts)} cohorts were combined by Fisher's method." * (len(parts) > 1)
    return SetTests(
        table=table,
        headline=f"The gene sets most raised are {listed(found, 6)}."
        if found
        else f"No gene set is clearly raised in any {grouping.name} group.",
        notes=(*notes, *[fisher.strip()] * bool(fisher)),
        method=f"Gene sets ({sets.name}) were tested in each {grouping.name} group against the rest by camera (Wu "
        f"2012), with an inter-gene correlation of {CORRELATION}; the p-value is the larger of camera's and "
        f"that of a t-test of the samples' mean z-scores.{fisher}",
    )


def set_scores(cohort: Cohort, sets: GeneSets | str = PANEL, *, normalise: bool = True) -> pd.DataFrame:
    """ssGSEA, sets by samples. The sources of a merged cohort are scored apart, and each z-scored."""
    sets = as_sets(sets)
    if cohort.sources:
        parts = [set_scores(source, sets) for source in cohort.sources]
        return pd.concat([pd.DataFrame(standardise_rows(p.to_numpy()), p.index, p.columns) for p in parts], axis=1)
    cohort.require_values("Scoring gene sets")
    values = cohort.values.to_numpy()
    rows, members = _gene_rows(cohort, ~np.isnan(values).any(axis=1), sets)
    kept = np.diff(members.indptr) >= LEAST_GENES
    scores = ssgsea(
        values if len(rows) == len(values) else values.T.take(rows, axis=1).T, members[kept], normalise=normalise
    )
    return pd.DataFrame(scores, sets.names[kept], cohort.samples.index)


def set_overlaps(lists: sparse.csr_array, background: pd.Index, sets: GeneSets) -> pd.DataFrame:
    """For lists by background genes: rows of list (its position), gene set, hits, genes and the hypergeometric p.

    Overlaps of under two genes are left out.
    """
    members = sets.members(background)
    shared = (lists @ members.T).tocoo()
    kept = shared.data >= 2
    row, column, hits = shared.row[kept], shared.col[kept], shared.data[kept].astype(int)
    sizes = np.diff(members.indptr)[column]
    p = overlap_p(hits, len(background), sizes, np.diff(lists.indptr)[row])
    return pd.DataFrame(
        {"list": row, "gene set": pd.Categorical.from_codes(column, sets.names), "hits": hits, "genes": sizes, "p": p}
    )


def over_representation(
    genes: Iterable[str], background: Iterable[str], sets: GeneSets | str = "Hallmark"
) -> pd.DataFrame:
    """By gene set, best first: hits, genes, p and fdr, for Entrez ids drawn from a background."""
    sets, universe = as_sets(sets), pd.Index(list(background)).dropna().unique()
    chosen = universe.isin(list(genes))
    if chosen.sum() < LEAST_GENES:
        raise InputError(
            f"Over-representation needs at least {LEAST_GENES} known genes, and there are "
            f"{counted(int(chosen.sum()), 'gene')}."
        )
    table = set_overlaps(sparse.csr_array(chosen[None].astype(float)), universe, sets).drop(columns="list")
    table["fdr"] = fdr(np.r_[table["p"], np.ones(len(sets.names) - len(table))])[: len(table)]
    return table.astype({"gene set": "str"}).sort_values("p").set_index("gene set")
