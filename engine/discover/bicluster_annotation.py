"""What each bicluster is linked to: gene sets, subtypes, clinical columns, mutations and survival."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import ndtr

from ..cohort import Cohort
from ..compare.alterations import layers_of
from ..compare.associations import compare_alterations
from ..compare.enrichment import set_overlaps
from ..compare.follow_up import follow_up
from ..compare.gene_sets import GeneSets, as_sets
from ..compare.kaplan_meier import logrank_each
from ..grouping import MOST_LEVELS, Grouping, as_grouping, is_continuous
from ..result import Result
from ..stats import fdr, overlap_p, rank_columns
from .biclusters import Biclusters

SET_P, OTHER_P = 1e-6, 0.005
UNCLASSIFIED = "Unclassified"
SETS, SUBTYPE, CLINICAL, BATCH, MUTATION, SURVIVAL, WITHIN = KINDS = (
    "gene set", "subtype", "clinical", "batch", "mutation", "survival", "survival in a subtype",
)  # fmt: skip
_BATCH = re.compile(r"batch|plate|platform|cohort|run|lane|cent(er|re)|scan", re.IGNORECASE)


@dataclass(frozen=True, eq=False, kw_only=True)
class Annotation(Result):
    sets: pd.DataFrame
    """Rows that pass the cut-off: bicluster, side (high or low genes), gene set, hits, genes, p, fdr."""
    links: pd.DataFrame
    """Rows that pass the cut-off: bicluster, kind, feature, p, and fdr among all tests of that kind."""
    overview: pd.DataFrame
    """A row a bicluster: its size and bound, and its best link of each kind."""


def enriched_sets(cohort: Cohort, found: Biclusters, sets: GeneSets) -> pd.DataFrame:
    """High and low genes are tested apart: mixed, opposite subtypes would look alike."""
    entrez = cohort.features["entrez"].to_numpy()
    background = pd.Index(entrez[found.rows]).dropna().unique()
    place = np.full(len(entrez), -1)
    place[found.rows] = background.get_indexer(entrez[found.rows])
    lists = [np.setdiff1d(place[b.rows[b.directions == side]], -1) for b in found for side in (1, -1)]
    starts = np.r_[0, np.cumsum([len(genes) for genes in lists])]
    matrix = sparse.csr_array(
        (np.ones(starts[-1]), np.concatenate([*lists, []]).astype(int), starts.astype(int)),
        (len(lists), len(background)),
    )
    table = set_overlaps(matrix, background, sets)
    table["fdr"] = (fdr(table["p"]) * len(lists) * len(sets.names) / max(len(table), 1)).clip(max=1)
    table = table[table["p"] < SET_P].astype({"gene set": "str"}).sort_values("p", ignore_index=True)
    which = table.pop("list")
    table.insert(0, "bicluster", found.members.columns[which // 2])
    table.insert(1, "side", np.where(which % 2, "low", "high"))
    return table


def class_members(cohort: Cohort, by: Grouping) -> pd.DataFrame:
    """Samples by the grouping's levels and then the unclassified: 1 for a member."""
    labels = by.labels.reindex(cohort.samples.index).fillna(UNCLASSIFIED)
    return pd.DataFrame({level: labels == level for level in (*by.levels, UNCLASSIFIED)}, dtype=np.float32)


def enrichment_p(inside: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Biclusters by marks (0, 1 or missing): one-sided Fisher p, where over five marked samples are inside."""
    known, marked = (~np.isnan(marks)).astype(np.float32), np.nan_to_num(marks)
    hits = inside.T @ marked
    return np.where(hits > 5, overlap_p(hits, known.sum(axis=0), marked.sum(axis=0), inside.T @ known), 1)


def outcome_endpoints(cohort: Cohort) -> list[str]:
    """The cohort's endpoint of recurrence, if any, and then overall survival."""
    recurrence = [name for name in ("RFS", "DFS", "PFS") if name in cohort.endpoints]
    recurrence.sort(key=lambda name: -cohort.samples[f"{name}_event"].sum())
    return [*recurrence[:1], *["OS"] * ("OS" in cohort.endpoints)]


def _clinical(cohort: Cohort, inside: pd.DataFrame, skip: str) -> Iterator[tuple[str, str, pd.Series]]:
    for name in cohort.clinical_columns:
        column, kind = cohort.samples[name].dropna(), BATCH if _BATCH.search(name) else CLINICAL
        if is_continuous(column):
            ranks, own = rank_columns(column.to_numpy(float)[:, None])[:, 0], inside.loc[column.index]
            size = own.sum().where(lambda n: n > 1)
            z = (ranks - ranks.mean()) @ own / np.sqrt(size * (len(own) - size) * ranks.var() / (len(own) - 1))
            yield kind, name, 2 * ndtr(-z.abs())  # Mann-Whitney
        elif name != skip and column.nunique() <= MOST_LEVELS:
            yield kind, name, compare_alterations(inside.T, as_grouping(cohort, name).of(cohort).dropna())["p"]


def _mutations(
    cohort: Cohort, inside: pd.DataFrame, classes: pd.DataFrame, without_msi: bool
) -> Iterator[tuple[str, str, pd.Series]]:
    for name in layers_of(cohort, "mutation"):
        values = cohort.layers[name].values
        values = values[values.mean(axis=1) > 0.05].reindex(columns=inside.index)
        if without_msi and (unstable := next((c for c in ("CMS1", "MSI") if c in classes and classes[c].any()), None)):
            tied = compare_alterations(values, classes[unstable].astype("category")).query("p < 0.1")
            values = values.drop(tied.index[tied["highest in"] == 1])
        for gene, p in zip(values.index, enrichment_p(inside.to_numpy(), values.T.to_numpy()).T, strict=True):
            yield MUTATION, gene, pd.Series(p, inside.columns)


def _survival(cohort: Cohort, inside: pd.DataFrame, classes: pd.DataFrame) -> Iterator[tuple[str, str, pd.Series]]:
    for endpoint in outcome_endpoints(cohort):
        table = follow_up(cohort, endpoint).table
        parts = {(SURVIVAL, endpoint): table} | {
            (WITHIN, f"{endpoint} in {c}"): table[classes.loc[table.index, c] == 1] for c in classes
        }
        for (kind, name), own in parts.items():
            members = inside.loc[own.index]
            p = pd.Series(logrank_each(own, members.to_numpy())[1], inside.columns)
            yield kind, name, p[members.sum().between(10, len(own) - 10)]


def annotate_biclusters(
    cohort: Cohort,
    found: Biclusters,
    by: Grouping | None = None,
    sets: GeneSets | str = "Hallmark",
    *,
    without_msi: bool = True,
) -> Annotation:
    """`without_msi` leaves out the mutations that go with MSI, since those tumours mutate nearly everything."""
    cohort, inside, sets = cohort.tumours, found.members, as_sets(sets)
    classes = pd.DataFrame(index=inside.index) if by is None else class_members(cohort, by)
    tests = [
        (SUBTYPE, c, pd.Series(p, inside.columns))
        for c, p in zip(classes, enrichment_p(inside.to_numpy(), classes.to_numpy(np.float32)).T, strict=True)
    ]
    tests += [
        *_clinical(cohort, inside, by.name if by else ""),
        *_mutations(cohort, inside, classes, without_msi),
        *_survival(cohort, inside, classes),
    ]
    columns = ["bicluster", "kind", "feature", "p"]
    parts = [
        pd.DataFrame(dict(zip(columns, (p.index, kind, feature, p.to_numpy(float)), strict=True)))
        for kind, feature, p in tests
    ]
    links = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=columns).astype({"p": float})
    links["fdr"] = links.groupby("kind")["p"].transform(fdr)
    links, enriched = (
        links[links["p"] < OTHER_P].sort_values("p", ignore_index=True),
        enriched_sets(cohort, found, sets),
    )

    overview = pd.DataFrame(
        [(len(b.genes), len(b.samples), b.log10_p) for b in found],
        inside.columns.rename("bicluster"),
        ["genes", "samples", "log10 chance"],
    )
    best = enriched.drop_duplicates("bicluster").set_index("bicluster")
    overview[SETS] = best["gene set"].astype("str") + " (" + best["side"].astype("str") + ")"
    for kind in links["kind"].drop_duplicates().sort_values(key=lambda kinds: kinds.map(KINDS.index)):
        overview[kind] = links[links["kind"] == kind].drop_duplicates("bicluster").set_index("bicluster")["feature"]
    notes = [
        f"Links are listed from p < {OTHER_P} (gene sets: {SET_P:g}), as in the paper. Among so many tests, trust "
        "those with a low FDR."
    ]
    if BATCH in overview:
        notes.append(f"{overview[BATCH].count():,} biclusters follow a batch, and may be technical.")
    return Annotation(
        sets=enriched,
        links=links,
        overview=overview,
        headline=found.headline,
        notes=tuple(notes),
        method=f"{found.method} Their high and low genes were tested for {sets.name} gene sets (hypergeometric, p < "
        f"{SET_P:g}), and their samples for subtypes, clinical columns, mutations and survival (Fisher, "
        f"Mann-Whitney and log-rank tests, p < {OTHER_P}).",
    )


def annotated_shares(annotation: Annotation) -> pd.DataFrame:
    """By the top share of biclusters, in percent, the share with a link of each kind."""
    linked = annotation.overview[[kind for kind in KINDS if kind in annotation.overview]].notna()
    return pd.DataFrame(
        {top: linked.head(max(1, len(linked) * top // 100)).mean() for top in range(10, 101, 10)}
    ).T.rename_axis("top percent")
