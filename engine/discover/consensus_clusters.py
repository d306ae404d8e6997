"""Consensus clustering (Monti 2003): which tumours stay together when the cohort is resampled."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from ..cohort import Cohort
from ..errors import InputError
from ..grouping import Grouping
from ..prepare.impute import MOST_EMPTY, impute_knn
from ..prepare.methylation_probes import MASKS, Mask
from ..progress import Progress, part, silent
from ..result import Result, counted, listed
from .cluster_features import feature_noun, feature_rows, variable_rows
from .cluster_number import suggest, tightness
from .kmeans import cut_tree, inner_products, kmeans

SHARE = 0.8
FEWEST_SAMPLES, MOST_SAMPLES, MOST_CLUSTERS = 10, 5000, 20
CDF_STEPS = np.linspace(0, 1, 101)


@dataclass(frozen=True, eq=False, kw_only=True)
class ConsensusClusters(Result):
    groupings: Mapping[int, Grouping]
    """By k. Clusters are numbered by size; `table` has each sample's consensus with its cluster."""
    suggested_k: int | None
    """None where the data hold no real clusters."""
    reason: str
    summary: pd.DataFrame
    """By k: area, delta_area, pac, mean_consensus, cv_percent, weakest_consensus, gap, gap_sd, p."""
    cdf: pd.DataFrame
    """The share of pairs at or below each consensus value; a column for each k."""
    cluster_consensus: pd.DataFrame
    """Rows of k, cluster, samples, consensus."""
    values: pd.DataFrame
    """What was clustered: features by samples, gaps filled."""
    runs: Mapping[int, np.ndarray]
    """By k, runs by samples: each run's cluster, or -1 for a sample not drawn."""
    orders: Mapping[int, np.ndarray]
    """By k, the samples' positions, cluster by cluster and along the consensus tree."""

    @property
    def best_k(self) -> int:
        """The suggested k or, without one, the k whose clusters hold together best."""
        return self.suggested_k or int(self.summary["weakest_consensus"].idxmax())

    def matrix(self, k: int) -> pd.DataFrame:
        """For each pair of samples, the share of the runs with both that put them together."""
        runs, names = self.runs[k], self.values.columns
        return pd.DataFrame(_consensus(runs, _times_drawn(runs)), index=names, columns=names)


def consensus_cluster(
    cohort: Cohort,
    *,
    k: Iterable[int] | int = range(2, 11),
    features: int = 1000,
    masks: Iterable[Mask] = MASKS,
    repeats: int = 100,
    seed: int = 0,
    progress: Progress = silent,
) -> ConsensusClusters:
    """Cluster resampled tumours by k-means on their most variable `features`. No outcome is used.

    Follows ConsensusClusterPlus: 80% of the samples a repeat, k-means from random samples, and an
    average-linkage tree of the consensus. Methylation probes on the `masks` take no part, since the most
    variable probes of a whole array otherwise sort patients by sex and genotype.
    """
    cohort = cohort.tumours
    require_clusterable(cohort)
    values = feature_rows(cohort, variable_rows(cohort, masks, features))
    chosen = f"the {counted(len(values), 'most variable ' + feature_noun(cohort))}"
    return cluster_values(values, chosen, k=k, repeats=repeats, seed=seed, progress=progress)


def require_clusterable(cohort: Cohort) -> None:
    cohort.require_values("Clustering")
    if not FEWEST_SAMPLES <= len(cohort) <= MOST_SAMPLES:
        raise InputError(
            f"Consensus clustering takes {FEWEST_SAMPLES} to {MOST_SAMPLES:,} tumours, and {cohort.name} has "
            f"{len(cohort):,}. {'Add samples.' if len(cohort) < FEWEST_SAMPLES else 'Filter the samples first.'}"
        )


def cluster_values(
    values: pd.DataFrame,
    chosen: str,
    *,
    k: Iterable[int] | int,
    repeats: int = 100,
    seed: int = 0,
    progress: Progress = silent,
) -> ConsensusClusters:
    """Cluster the columns of `values`. `chosen` describes its rows, as in 'the 50 most variable genes'."""
    if repeats < 10:
        raise InputError("Consensus clustering needs at least 10 repeats; 100 is usual.")
    values, notes = _complete(values)
    n = values.shape[1]
    ks, skipped = _numbers_to_try(k, n)
    resampling, reference = np.random.default_rng(seed).spawn(2)
    gram = inner_products(values.to_numpy())
    runs = _resample(gram, ks, repeats, resampling, part(progress, 0, 0.5))
    drawn = _times_drawn(runs[ks[0]])
    method = (
        f"{n:,} tumours were clustered on {chosen} by consensus clustering (Monti 2003): Euclidean k-means on "
        f"{repeats} draws of {SHARE:.0%} of them ({counted(_starts(n), 'random start')} each), then average linkage "
        f"of the consensus (seed {seed})."
    )

    groupings, orders, cdf, clusters, rows = {}, {}, {}, [], {}
    for done, number in enumerate(ks):
        progress(0.5 + 0.25 * done / len(ks), f"Summarising {number} clusters")
        consensus = _consensus(runs[number], drawn)
        pairs = squareform(consensus, checks=False)
        labels, orders[number] = _cut(pairs, number)
        groupings[number] = grouping = _grouping(values.columns, labels, consensus, method, seed)
        within = grouping.table.groupby("call")["confidence"].agg(samples="size", consensus="mean")
        within = within.loc[list(grouping.levels)].rename_axis("cluster")
        clusters.append(within.reset_index().assign(k=number))
        cdf[number] = np.searchsorted(np.sort(pairs), (CDF_STEPS + 1e-6).astype(np.float32)) / len(pairs)
        rows[number] = {"area": cdf[number][1:].mean(), **_stability(pairs, within)}

    summary = pd.DataFrame.from_dict(rows, orient="index").rename_axis("k")
    summary.insert(1, "delta_area", summary["area"].pct_change().fillna(summary["area"]))
    summary = summary.join(tightness(gram, ks, reference, part(progress, 0.75, 1)))
    suggested, reason = suggest(summary)
    return ConsensusClusters(
        groupings=groupings,
        suggested_k=suggested,
        reason=reason,
        summary=summary,
        cdf=pd.DataFrame(cdf, index=pd.Index(CDF_STEPS, name="consensus")),
        cluster_consensus=pd.concat(clusters, ignore_index=True)[["k", "cluster", "samples", "consensus"]],
        values=values,
        runs=runs,
        orders=orders,
        headline=f"The {n:,} tumours form {suggested} stable clusters on {chosen}."
        if suggested
        else f"The {n:,} tumours hold no real clusters on {chosen}: any split of them is arbitrary.",
        notes=(*notes, *skipped),
        method=f"{method} Each k ({listed(ks, 20)}) was compared with random rotations of the principal "
        "components by the gap statistic (Tibshirani 2001).",
    )


def _complete(values: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    notes = []
    empty = values.isna().mean() > MOST_EMPTY
    if empty.any():
        notes.append(f"Left out, as over {MOST_EMPTY:.0%} of their values are missing: {listed(empty.index[empty])}.")
        values = values.loc[:, ~empty]
    if values.shape[1] < FEWEST_SAMPLES:
        raise InputError(f"Clustering needs {FEWEST_SAMPLES} tumours with values; there are {values.shape[1]}.")
    if gaps := int(values.isna().to_numpy().sum()):
        notes.append(f"{counted(gaps, 'missing value')} took the mean of the 10 most similar features.")
    filled = impute_knn(values.to_numpy(), fallback="feature")
    return pd.DataFrame(filled, index=values.index, columns=values.columns), notes


def _numbers_to_try(k: Iterable[int] | int, n: int) -> tuple[list[int], list[str]]:
    asked = sorted({int(number) for number in (k if isinstance(k, Iterable) else [k])})
    most = min(MOST_CLUSTERS, n // 2)
    ks = [number for number in asked if number <= most]
    if not ks or ks[0] < 2:
        raise InputError(f"With {n:,} tumours, the number of clusters must be from 2 to {most}.")
    return ks, [f"With {n:,} tumours, at most {most} clusters were tried."] * (ks != asked)


def _resample(
    gram: np.ndarray, ks: list[int], repeats: int, rng: np.random.Generator, progress: Progress
) -> dict[int, np.ndarray]:
    """Draws come in fives that leave each sample out once, and each draw is clustered from several starts.

    Neither changes the consensus to expect; both make it depend less on the seed.
    """
    n, starts = len(gram), _starts(len(gram))
    runs = {k: np.full((repeats, starts, n), -1, dtype=np.int8) for k in ks}
    streams = rng.spawn(MOST_CLUSTERS + 1)  # one for each k, so that its answer does not depend on the others
    for repeat in range(repeats):
        progress(repeat / repeats, f"Clustering resample {repeat + 1} of {repeats}")
        if repeat % 5 == 0:
            shuffled = rng.permutation(n)
        drawn = np.sort(np.roll(shuffled, repeat % 5 * n // 5)[: int(SHARE * n)])
        products = gram.take(drawn, axis=0).take(drawn, axis=1)
        for k in ks:
            runs[k][repeat][:, drawn] = [kmeans(products, k, streams[k])[0] for _ in range(starts)]
    return {k: labels.reshape(-1, n) for k, labels in runs.items()}


def _starts(n: int) -> int:
    """Five up to 1,000 samples, and fewer beyond, where a run is costly and depends less on its start."""
    return min(5, MOST_SAMPLES // n)


def _times_drawn(runs: np.ndarray) -> np.ndarray:
    """How often each pair was drawn together, and 1 for a pair that never was."""
    drawn = (runs >= 0).astype(np.float32)
    return np.maximum(drawn.T @ drawn, 1)


def _consensus(runs: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    members = np.concatenate([runs == cluster for cluster in range(runs.max() + 1)], dtype=np.float32)
    consensus = members.T @ members / drawn
    np.fill_diagonal(consensus, 1)
    return consensus


def _cut(pairs: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Labels from 0, largest cluster first, and the samples' order for display."""
    tree = hierarchy.linkage(1 - pairs, "average")
    labels = pd.factorize(cut_tree(tree, k))[0]
    labels = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]
    leaves = hierarchy.leaves_list(tree)
    return labels, leaves[np.argsort(labels[leaves], kind="stable")]


def _grouping(names: pd.Index, labels: np.ndarray, consensus: np.ndarray, method: str, seed: int) -> Grouping:
    k = int(labels.max()) + 1
    levels = np.array([f"Cluster {number + 1}" for number in range(k)])
    members = np.eye(k, dtype=np.float32)[labels]
    others = members.sum(axis=0) - members
    scores = np.divide(consensus @ members - members, others, out=np.full(others.shape, np.nan), where=others > 0)
    calls = pd.Series(levels[labels], index=names)
    return Grouping(
        name=f"Consensus clusters (k = {k})",
        labels=calls,
        table=pd.DataFrame({"call": calls, "confidence": scores[np.arange(len(names)), labels]}),
        from_expression=True,
        provenance={"method": "consensus clustering", "k": k, "seed": seed},
        method=f"{method} The tree was cut into {k} clusters.",
    )


def _stability(pairs: np.ndarray, clusters: pd.DataFrame) -> dict[str, float]:
    """A few outliers neither make a cluster nor spoil the others, so they do not count as the weakest."""
    consensus = clusters["consensus"]
    sizeable = consensus[clusters["samples"] >= max(3, 0.02 * clusters["samples"].sum())]
    return {
        "pac": float(np.mean((pairs > 0.1) & (pairs < 0.9))),
        "mean_consensus": consensus.mean(),
        "cv_percent": 100 * consensus.std() / consensus.mean(),
        "weakest_consensus": sizeable.min() if len(sizeable) > 1 else 0.0,
    }
