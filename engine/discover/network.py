"""A consensus among classification systems, from the network of their subtypes (Guinney 2015, section 4)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..grouping import MOST_LEVELS, Grouping, natural_order
from ..prepare.cells import as_text
from ..progress import Progress, silent
from ..result import Result, counted, listed
from ..stats import fdr, overlap_p
from .markov import markov_clusters

INFLATIONS = np.round(np.arange(1.6, 10.01, 0.2), 1)
LEAST_SAMPLES, MOST_NODES = 30, 80
CORE_P = 0.05
ALONE = "Unconnected"


@dataclass(frozen=True, eq=False, kw_only=True)
class NetworkScan:
    """All that does not depend on the inflation chosen."""

    labels: pd.DataFrame
    nodes: pd.DataFrame
    edges: pd.DataFrame
    partitions: np.ndarray
    together: np.ndarray
    """By inflation, how often each pair of nodes shared a cluster."""
    alpha: float
    repeats: int
    seed: int


@dataclass(frozen=True, eq=False, kw_only=True)
class SubtypeNetwork(Result):
    nodes: pd.DataFrame
    """A row a subtype: system, subtype, samples, cluster, major, stability."""
    edges: pd.DataFrame
    """first and second (rows of `nodes`), shared samples, jaccard and fdr."""
    consensus: Grouping
    """Core samples by cluster; its `table` has the p-value of each."""
    inflation: float
    silhouettes: pd.DataFrame
    """By inflation: the stability-weighted mean silhouette, and the clusters of two or more nodes."""
    together: np.ndarray
    labels: pd.DataFrame


def _members(labels: pd.DataFrame, nodes: pd.DataFrame) -> np.ndarray:
    return np.array(
        [labels[system] == subtype for system, subtype in zip(nodes["system"], nodes["subtype"], strict=True)],
        np.float32,
    ).T


def _links(shared: np.ndarray, same_system: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Jaccard indices and adjusted p-values, by graph and pair, over the samples that both systems label."""
    sizes, (first, second) = shared @ same_system, np.nonzero(np.triu(1 - same_system))
    hits, a, b, total = (
        shared[:, first, second],
        sizes[:, first, second],
        sizes[:, second, first],
        (same_system @ sizes)[:, first, second],
    )
    p = overlap_p(hits, total, a, b)
    return hits / np.maximum(a + b - hits, 1), np.array([fdr(row) for row in p])


def scan_network(
    labels: pd.DataFrame, *, alpha: float = 0.001, repeats: int = 1000, seed: int = 0, progress: Progress = silent
) -> NetworkScan:
    """Cluster the network, and those of `repeats` draws of 80% of the samples, at every inflation."""
    labels = labels.apply(as_text).rename(columns=str).dropna(how="all", axis=1)
    if not labels.columns.is_unique:
        raise InputError("Two of the systems have the same name. Give each its own.")
    if crowded := [name for name in labels if labels[name].nunique() > MOST_LEVELS]:
        raise InputError(f"{listed(crowded)} has more than {MOST_LEVELS} labels, so it is no system of subtypes.")
    labels = labels.loc[:, labels.nunique() > 1].dropna(how="all")
    if labels.shape[1] < 3:
        raise InputError(
            f"A consensus needs at least three systems with two or more subtypes each; there are {labels.shape[1]}."
        )
    if (usable := int((labels.count(axis=1) > 1).sum())) < LEAST_SAMPLES:
        raise InputError(
            f"A network needs at least {LEAST_SAMPLES} samples with labels from several systems, and about 100 to be "
            f"reliable; there are {usable}."
        )
    nodes = pd.DataFrame(
        [(system, level) for system in labels for level in natural_order(labels[system].dropna())],
        columns=["system", "subtype"],
    )
    if len(nodes) > MOST_NODES:
        raise InputError(f"These systems have {len(nodes)} subtypes in all; the limit is {MOST_NODES}. Choose fewer.")
    members, random = _members(labels, nodes), np.random.default_rng(seed)
    nodes["samples"] = members.sum(axis=0).astype(int)
    same_system = (nodes["system"].to_numpy()[:, None] == nodes["system"].to_numpy()).astype(float)
    shared = [members.T @ members]
    for _ in range(repeats):
        drawn = members[random.permutation(len(members))[: int(0.8 * len(members))]]
        shared.append(drawn.T @ drawn)
    jaccard, adjusted = _links(np.array(shared, float), same_system)
    first, second = np.nonzero(np.triu(1 - same_system))
    edges = pd.DataFrame(
        {
            "first": first,
            "second": second,
            "shared": shared[0][first, second].astype(int),
            "jaccard": jaccard[0],
            "fdr": adjusted[0],
        }
    )
    weights = np.zeros((repeats + 1, len(nodes), len(nodes)), np.float32)
    weights[:, first, second] = weights[:, second, first] = jaccard * (adjusted < alpha)

    partitions, together = [], []
    for done, inflation in enumerate(INFLATIONS):
        progress(done / len(INFLATIONS), f"Clustering {repeats:,} resamples at inflation {inflation}")
        clusters = np.concatenate(
            [markov_clusters(some, inflation) for some in np.array_split(weights, weights.size // 100_000 + 1)]
        )
        partitions.append(clusters[0])
        together.append((clusters[1:, :, None] == clusters[1:, None]).mean(axis=0))
    return NetworkScan(
        labels=labels,
        nodes=nodes,
        edges=edges[edges["fdr"] < alpha].reset_index(drop=True),
        partitions=np.array(partitions),
        together=np.array(together),
        alpha=alpha,
        repeats=repeats,
        seed=seed,
    )


def _stability(partition: np.ndarray, together: np.ndarray) -> tuple[np.ndarray, float]:
    """Each node's stability, and the weighted mean silhouette, in which a lone node scores 0."""
    clusters = partition[:, None] == np.unique(partition)
    mates = (partition[:, None] == partition) & ~np.eye(len(partition), dtype=bool)
    alone = ~mates.any(axis=1)
    stability = np.where(
        alone,
        1 - (together - np.eye(len(together))).max(axis=1),
        (together * mates).sum(axis=1) / mates.sum(axis=1).clip(1),
    )
    weights = stability.clip(1e-6)
    if clusters.shape[1] < 2:
        return stability, 0.0
    within = ((1 - together) * mates) @ weights / (mates @ weights).clip(1e-12)
    nearest = np.where(clusters, np.inf, (1 - together) @ (clusters * weights[:, None]) / (weights @ clusters)).min(
        axis=1
    )
    silhouette = np.where(alone, 0, (nearest - within) / np.maximum(nearest, within).clip(1e-12))
    return stability, float(np.average(silhouette, weights=weights))


def core_p(members: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Samples by clusters: the chance of so many of a sample's labels falling in the cluster."""
    return overlap_p(members @ clusters, len(clusters), clusters.sum(axis=0), members.sum(axis=1, keepdims=True))


def _names(core: pd.Series, major: list[int], named_by: Grouping | None) -> dict[int, str]:
    """A cluster takes a known subtype's name where each is mostly the other."""
    names = {cluster: f"Cluster {i + 1}" for i, cluster in enumerate(major)}
    if named_by is not None and (counts := pd.crosstab(core, named_by.labels.reindex(core.index))).size:
        for cluster, row in counts.iterrows():
            if row.max() >= 0.7 * row.sum() and row.max() > 0.5 * counts[row.idxmax()].sum():
                names[int(cluster)] = row.idxmax()
    return names


def choose_consensus(
    scan: NetworkScan, *, inflation: float | None = None, named_by: Grouping | None = None
) -> SubtypeNetwork:
    """The clusters and core samples at one inflation: by default, the lowest with the best silhouette."""
    measures = [_stability(*pair) for pair in zip(scan.partitions, scan.together, strict=True)]
    silhouettes = pd.DataFrame(
        {
            "silhouette": [score for _, score in measures],
            "clusters": [(np.bincount(p) > 1).sum() for p in scan.partitions],
        },
        pd.Index(INFLATIONS, name="inflation"),
    )
    position = int(
        silhouettes["silhouette"].round(3).argmax() if inflation is None else np.abs(INFLATIONS - inflation).argmin()
    )
    partition, labels = scan.partitions[position], scan.labels
    sizes = scan.nodes.groupby(partition).agg(
        systems=("system", "nunique"), nodes=("system", "size"), samples=("samples", "sum")
    )
    sizes = sizes.sort_values("samples", ascending=False, kind="stable")
    major = list(sizes.index[sizes["systems"] > labels.shape[1] / 2])
    p = pd.DataFrame(
        core_p(_members(labels, scan.nodes), (partition[:, None] == major).astype(float)), labels.index, major
    )
    best = p.min(axis=1)
    clear = (best < CORE_P) & (p.le(best * (1 + 1e-9), axis=0).sum(axis=1) == 1)
    core = p[clear].idxmin(axis=1) if clear.any() else pd.Series(dtype=int)
    names = _names(core, major, named_by)
    levels = natural_order(names.values())
    names |= {cluster: f"Minor {i + 1}" for i, cluster in enumerate(sizes.index[sizes["nodes"] > 1].drop(major))}
    calls = core.map(names).reindex(labels.index).astype("str")
    method = (
        f"The subtypes of {listed(labels.columns, 12)} were linked by Jaccard indices where they overlapped "
        f"(hypergeometric FDR < {scan.alpha:g}), and grouped by Markov clustering at inflation "
        f"{INFLATIONS[position]}, with {scan.repeats:,} resamples of 80% (seed {scan.seed}; after Guinney 2015). "
        f"Core samples had p < {CORE_P} for one cluster."
    )
    if scan.edges.empty:
        headline = (
            f"There is no consensus: no two subtypes share more samples than chance allows (FDR < {scan.alpha:g})."
        )
    elif not major:
        headline = "There is no consensus: no group of subtypes spans more than half of the systems."
    else:
        headline = (
            f"The {labels.shape[1]} systems agree on {counted(len(major), 'consensus subtype')}, and "
            f"{calls.count():,} of {len(labels):,} samples ({calls.notna().mean():.0%}) are core members of one."
        )
    notes = ["With under 100 samples, real links often fail the test. Read this network with care."] * (
        len(labels) < 100
    )
    notes += ["A minor cluster spans no more than half of the systems, and has no core samples."] * (
        len(names) > len(major)
    )
    return SubtypeNetwork(
        nodes=scan.nodes.assign(
            cluster=[names.get(c, ALONE) for c in partition],
            major=np.isin(partition, major),
            stability=measures[position][0],
        ),
        edges=scan.edges,
        consensus=Grouping(
            name="Network consensus",
            labels=calls,
            levels=levels,
            reference="CMS2" if "CMS2" in levels else None,
            table=pd.DataFrame({"call": calls, "p": best}),
            from_expression=True,
            method=method,
        ),
        inflation=float(INFLATIONS[position]),
        silhouettes=silhouettes,
        together=scan.together[position],
        labels=labels,
        headline=headline,
        notes=tuple(notes),
        method=method,
    )


def subtype_network(
    labels: pd.DataFrame,
    *,
    inflation: float | None = None,
    alpha: float = 0.001,
    repeats: int = 1000,
    seed: int = 0,
    named_by: Grouping | None = None,
    progress: Progress = silent,
) -> SubtypeNetwork:
    """From samples by systems. Clusters that clearly match a group of `named_by`, such as CMS calls, take its name."""
    scan = scan_network(labels, alpha=alpha, repeats=repeats, seed=seed, progress=progress)
    return choose_consensus(scan, inflation=inflation, named_by=named_by)
