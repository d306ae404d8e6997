"""Summaries of one classifier's calls: the shares of the subtypes, and their marker genes."""

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from ..cohort import Cohort
from ..errors import InputError
from ..grouping import NO_CALL, Grouping
from ..prepare.genes import annotate
from ..stats import standardise_rows
from .accounts import ACCOUNTS, CMS_MIXED_SHARE
from .method import CMS_CLASSES
from .signature import gene_values

MARKERS_PER_CLASS = 8


def subtype_shares(cohort: Cohort, calls: Grouping) -> pd.DataFrame:
    """By subtype and no call: samples, share, its exact 95% interval, and for CMS the share in Guinney 2015."""
    labels = calls.labels.reindex(cohort.tumours.samples.index).fillna(NO_CALL)
    k, n = labels.value_counts().reindex([*calls.levels, NO_CALL], fill_value=0), len(labels)
    shares = pd.DataFrame(
        {
            "samples": k,
            "share": k / n,
            "low": np.nan_to_num(betaincinv(k, n - k + 1, 0.025), nan=0),
            "high": np.nan_to_num(betaincinv(k + 1, n - k, 0.975), nan=1),
        }
    )
    if calls.levels == CMS_CLASSES:
        shares["published"] = [*(ACCOUNTS[name].share for name in CMS_CLASSES), CMS_MIXED_SHARE]
    return shares.rename_axis("subtype")


def surest_first(cohort: Cohort, calls: Grouping) -> pd.Index:
    """The scored samples: by call, the uncalled last by nearest class, and within each by falling margin."""
    table = calls.table.reindex(cohort.samples.index).dropna(subset="nearest")
    keys = pd.DataFrame(
        {
            "uncalled": table["call"].isna(),
            "class": table["nearest"].map(calls.levels.index),
            "doubt": -table["margin"],
        }
    )
    return keys.sort_values(list(keys.columns), kind="stable").index


def marker_values(cohort: Cohort, calls: Grouping) -> pd.DataFrame:
    """Z-scores of a few markers a class: its well-known ones, then the method's genes that are highest in it."""
    samples = surest_first(cohort, calls)
    if len(samples) < 3:
        raise InputError("A heat map compares samples with each other, so it needs at least three.")
    known = pd.Series({gene: name for name in calls.levels if name in ACCOUNTS for gene in ACCOUNTS[name].markers})
    genes = pd.concat([annotate(known.index.astype("str")), calls.genes[["symbol", "entrez"]]]).dropna()
    genes = genes.drop_duplicates("symbol")
    parts = [
        pd.DataFrame(
            standardise_rows(gene_values(part, genes["entrez"])), genes["symbol"].to_numpy(), part.samples.index
        )
        for part in cohort.sources or (cohort,)
        if part.has_values
    ]
    z = pd.concat(parts, axis=1)[samples]
    z = z[z.notna().mean(axis=1) >= 0.9]
    if z.empty:
        raise InputError("None of the method's genes varies across these samples.")
    means = z.T.groupby(calls.table["nearest"]).mean().T
    rows: list[str] = []
    for name in calls.levels:
        own = [gene for gene in known.index[known == name] if gene in z.index]
        if name in means:
            lead = means[name] - means.drop(columns=name).max(axis=1).fillna(0)
            own += list(lead[lead > 0].drop(known.index, errors="ignore").nlargest(MARKERS_PER_CLASS).index)
        rows += own[:MARKERS_PER_CLASS]
    return z.loc[rows].rename_axis("gene")


def coverage_by_class(calls: Grouping) -> pd.DataFrame:
    """How many of the method's genes the matrix has, for each class that they mark and in all."""
    genes = calls.genes
    whole = genes.drop_duplicates("entrez").assign(marks="All")
    counts = pd.concat([genes, whole]).groupby("marks")["present"].agg(genes="size", present="sum", share="mean")
    return counts.reindex([name for name in (*calls.levels, "All") if name in counts.index])
