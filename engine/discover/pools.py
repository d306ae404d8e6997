"""The consensus pie map: which gene sets the biclusters of each pool hit, in each data set (BC-CRC, Figure 3)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..compare.follow_up import follow_up
from ..compare.gene_sets import GeneSets, as_sets
from ..compare.kaplan_meier import logrank_each
from ..errors import InputError
from ..grouping import Grouping, as_grouping, level_name
from ..progress import Progress, part, silent
from ..result import Result, counted, listed
from .bicluster_annotation import OTHER_P, UNCLASSIFIED, class_members, enriched_sets, enrichment_p, outcome_endpoints
from .biclusters import LEAST_SAMPLES, Biclusters, find_biclusters

TOP, RECURRENCE, OVERALL = "Most significant", "Recurrence", "OS"
MOST_DATA_SETS, MOST_CLASSES = 8, 8
PERMUTATIONS = 99
DARKEST = 30.0
"""The -log10 p at which a sector's shade stops deepening."""


@dataclass(frozen=True, eq=False, kw_only=True)
class DataSet:
    cohort: Cohort
    by: Grouping | None
    found: Biclusters


@dataclass(frozen=True, eq=False, kw_only=True)
class PieMap(Result):
    pools: pd.DataFrame
    """By data set and pool: biclusters, expected by chance, p and `beyond chance`. A missing pool has no row."""
    sectors: pd.DataFrame
    """Rows of row, pool, data set, bicluster, hits, genes, share and p, from the pool's best bicluster."""
    rows: pd.Series
    """The gene sets shown, in order, each with its category."""
    columns: tuple[str, ...]
    data_sets: tuple[str, ...]


def split_cohort(cohort: Cohort, column: str) -> list[Cohort]:
    """The levels of a column that are large enough, as cohorts."""
    labels = as_grouping(cohort, column).of(cohort.tumours)
    sizes = labels.value_counts(sort=False)
    if not (sizes >= LEAST_SAMPLES).any():
        raise InputError(f"No level of {column} has the {LEAST_SAMPLES} tumours that biclusters need.")
    return [
        replace(cohort.subset(labels.index[labels == level]), name=level_name(column, level))
        for level in sizes.index[sizes >= LEAST_SAMPLES]
    ]


def search_each(cohorts: Sequence[Cohort], *, progress: Progress = silent, **settings: float) -> list[Biclusters]:
    if not 1 <= len(cohorts) <= MOST_DATA_SETS:
        raise InputError(f"The map takes one to {MOST_DATA_SETS} data sets, not {len(cohorts)}.")
    parts = (part(progress, i / len(cohorts), (i + 1) / len(cohorts)) for i in range(len(cohorts)))
    return [find_biclusters(cohort, progress=own, **settings) for cohort, own in zip(cohorts, parts, strict=True)]  # type: ignore[arg-type]


def _pools(data: DataSet) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """By pool: which biclusters are in it, and how many are when the labels or the outcomes are shuffled."""
    cohort, inside, random = data.cohort.tumours, data.found.members, np.random.default_rng(0)
    draws: dict[str, np.ndarray] = {}  # the first row of each is unshuffled

    def orders(n: int) -> list[np.ndarray]:
        return [np.arange(n), *(random.permutation(n) for _ in range(PERMUTATIONS))]

    if data.by is not None:
        classes = class_members(cohort, data.by)
        marks = np.hstack([classes.to_numpy()[order] for order in orders(len(classes))])
        passed = (enrichment_p(inside.to_numpy(), marks) < OTHER_P).T.reshape(PERMUTATIONS + 1, classes.shape[1], -1)
        draws |= {name: passed[:, i] for i, name in enumerate(classes)}
    by_class = dict(draws)
    for endpoint in outcome_endpoints(cohort):
        table, name = follow_up(cohort, endpoint).table, OVERALL if endpoint == "OS" else RECURRENCE
        members = inside.loc[table.index].to_numpy()
        draws[name] = np.array([logrank_each(table, members[order])[1] < OTHER_P for order in orders(len(table))])
        draws |= {f"{name} and {level}": draws[name] & own[0] for level, own in by_class.items()}
    top = np.arange(inside.shape[1]) < np.ceil(inside.shape[1] / 5)
    return {TOP: top} | {name: own[0] for name, own in draws.items()}, {
        name: own[1:].sum(axis=1) for name, own in draws.items()
    }


def _choose_rows(
    sectors: pd.DataFrame, sets: GeneSets, categories: Mapping[str, str], data_sets: int, most: int
) -> pd.Series:
    """Each pool in turn offers its most consistent set; one that nearly repeats a row already chosen is folded away."""
    strength = sectors["share"].clip(upper=0.5) * (-np.log10(sectors["p"])).clip(upper=DARKEST)
    cells = (
        strength.groupby([sectors["side"], sectors["gene set"], sectors["pool"]])
        .agg(seen="size", score="sum")
        .reset_index()
    )
    cells = cells.sort_values(["seen", "score"], ascending=False)
    cells["turn"] = cells.groupby("pool").cumcount()
    chosen: dict[tuple[str, str], set[str]] = {}
    for side, name in (
        cells.sort_values(["seen", "turn"], ascending=[False, True], kind="stable")[["side", "gene set"]]
        .drop_duplicates()
        .to_numpy()
    ):
        genes = set(sets.genes(name))
        if not any(
            own == side and len(genes & other) > 0.6 * min(len(genes), len(other)) for (own, _), other in chosen.items()
        ):
            chosen[side, name] = genes
        if len(chosen) == most:
            break
    cells = cells[pd.MultiIndex.from_frame(cells[["side", "gene set"]]).isin(list(chosen))]
    cells = cells.assign(
        row=cells["gene set"] + " (" + cells["side"] + ")",
        category=cells["pool"].map(categories),
        general=cells["pool"] == TOP,
    )
    best = (
        cells.assign(score=(cells["score"] / data_sets).round(6))
        .sort_values(["score", "general"], ascending=[False, True])
        .drop_duplicates("row")
    )
    order = list(dict.fromkeys(categories.values()))
    return best.sort_values("category", key=lambda names: names.map(order.index), kind="stable").set_index("row")[
        "category"
    ]


def pie_map(data_sets: Sequence[DataSet], sets: GeneSets | str = "Hallmark", *, rows: int = 40) -> PieMap:
    """A pool with no more biclusters than shuffling gives is counted, but draws no sectors."""
    sets = as_sets(sets)
    levels = list(dict.fromkeys(level for data in data_sets if data.by is not None for level in data.by.levels))
    if len(levels) > MOST_CLASSES:
        raise InputError(f"The map has columns for at most {MOST_CLASSES} groups, and this grouping has {len(levels)}.")
    levels += [UNCLASSIFIED] * bool(levels)
    categories = {name: name for name in (TOP, *levels)}
    for outcome in (RECURRENCE, OVERALL):
        categories |= {outcome: outcome} | {f"{outcome} and {level}": f"{outcome}, by group" for level in levels}
    counts, parts = {}, []
    for data in (data for data in data_sets if len(data.found)):
        pools, shuffled = _pools(data)
        enriched = enriched_sets(data.cohort.tumours, data.found, sets)
        for pool, members in pools.items():
            null = shuffled.get(pool, np.zeros(PERMUTATIONS))
            p = (1 + (null >= members.sum()).sum()) / (PERMUTATIONS + 1)
            counts[data.cohort.name, pool] = (int(members.sum()), null.mean(), p, p <= 0.02)
            own = enriched[enriched["bicluster"].isin(data.found.members.columns[members]) & (p <= 0.02)]
            parts.append(own.drop_duplicates(["side", "gene set"]).assign(pool=pool, **{"data set": data.cohort.name}))
    if not parts or (sectors := pd.concat(parts, ignore_index=True)).empty:
        raise InputError(
            f"No bicluster of these data sets is enriched for a set of {sets.name}, so there is no map. Try other "
            "gene sets."
        )
    sectors = sectors.assign(
        row=sectors["gene set"] + " (" + sectors["side"] + ")",
        share=sectors["hits"] / sectors["genes"],
        p=sectors["p"].clip(1e-300),
    )
    shown = _choose_rows(sectors, sets, categories, len(data_sets), rows)
    table = pd.DataFrame(
        list(counts.values()),
        pd.MultiIndex.from_tuples(counts, names=["data set", "pool"]),
        ["biclusters", "expected by chance", "p", "beyond chance"],
    )
    agreed = sectors[sectors["pool"].isin(levels) & (sectors["side"] == "high") & sectors["row"].isin(shown.index)]
    agreed = (
        agreed.groupby(["pool", "gene set"])["p"]
        .agg(["size", "max"])
        .query(f"size == {len(data_sets)}")
        .sort_values("max")
        .reset_index()
    )
    leads = agreed.drop_duplicates("pool").set_index("pool")["gene set"]
    found = listed((f"{leads[level]} in {level}" for level in levels if level in leads), 4)
    where = (
        "In this data set"
        if len(data_sets) == 1
        else f"In {'both' if len(data_sets) == 2 else f'all {len(data_sets)}'} data sets"
    )
    recurrence = [
        f"{name} in {d.cohort.name}" for d in data_sets for name in outcome_endpoints(d.cohort) if name != "OS"
    ]
    return PieMap(
        pools=table,
        sectors=sectors.loc[
            sectors["row"].isin(shown.index), ["row", "pool", "data set", "bicluster", "hits", "genes", "share", "p"]
        ],
        rows=shown,
        columns=tuple(categories),
        data_sets=tuple(data.cohort.name for data in data_sets),
        headline=f"{where}, biclusters are high in {found}."
        if found
        else f"{counted(len(shown), 'gene set')} are hit by the biclusters of some pool.",
        notes=(
            "A pool is the biclusters linked to a group or an outcome. One that is no larger than shuffling makes "
            "it draws no sectors.",
            *[f"{RECURRENCE} stands for {listed(recurrence, MOST_DATA_SETS)}."] * bool(recurrence),
        ),
        method=f"{data_sets[0].found.method} Biclusters were pooled by their links to groups and outcomes (p < "
        f"{OTHER_P}); pools had to exceed {PERMUTATIONS} permutations (p ≤ 0.02, seed 0), and were tested for "
        f"{sets.name} gene sets.",
    )
