"""Choose, for each gene, the rows that behave most alike across cohorts (Guinney 2015, data aggregation)."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..progress import Progress, silent
from ..stats import standardise_rows

REFERENCE_GENES = 5000
LEAST_GENES = 50
MOST_SAMPLES = 600


def choose_probes(cohorts: Sequence[Cohort], progress: Progress = silent) -> tuple[pd.DataFrame, pd.Series]:
    """By Entrez id, each cohort's row position, and the gene's lowest correlation of correlations.

    A row's signature is its correlations with the reference genes in its own cohort. Two rows agree as
    far as their signatures correlate. The largest cohort is the reference, and takes the row that most of
    the others agree with best; each other cohort then takes the row that agrees best with that one.
    """
    probes = [_measured(cohort) for cohort in cohorts]
    genes = reduce(pd.Index.intersection, (pd.Index(found["gene"].unique()) for found in probes))
    if len(genes) < LEAST_GENES:
        raise InputError(
            f"These cohorts have only {len(genes)} recognised genes in common, too few to merge their expression. "
            "Combine their subtypes and clinical rows alone."
        )
    probes = [found[found["gene"].isin(genes)] for found in probes]
    lead = max(range(len(cohorts)), key=lambda i: len(cohorts[i]))
    widest = [
        found.sort_values("spread", ascending=False, kind="stable").drop_duplicates("gene").set_index("gene")
        for found in probes
    ]
    anchors = widest[lead].index[:REFERENCE_GENES]

    def profiles(i: int) -> tuple[np.ndarray, np.ndarray]:
        """Rows scaled so that their signatures have unit length, and the basis that gives a signature."""
        rows = np.nan_to_num(standardise_rows(np.ascontiguousarray(_some_samples(cohorts[i]))))
        basis = rows[widest[i].loc[anchors, "row"]]
        basis -= basis.mean(axis=0)
        lengths = np.einsum("ij,ij->i", rows @ (basis.T @ basis), rows)
        return rows / np.sqrt(lengths.clip(min=1e-12))[:, None], basis

    lead_rows, lead_basis = profiles(lead)
    agreements = {}
    for i in range(len(cohorts)):
        progress(i / len(cohorts), f"Matching the genes of {cohorts[i].name}")
        if i != lead:
            rows, basis = profiles(i)
            # The signatures, rows by 5,000, are never formed: their products pass through the two bases.
            reach = lead_rows @ (lead_basis.T @ basis)
            pairs = probes[lead].merge(probes[i], on="gene", suffixes=("_lead", ""))
            blocks = (pairs.iloc[start : start + 4096] for start in range(0, len(pairs), 4096))
            pairs["c"] = np.concatenate([np.einsum("ij,ij->i", reach[b["row_lead"]], rows[b["row"]]) for b in blocks])
            agreements[i] = pairs.sort_values("c", ascending=False, kind="stable")
    favourites = pd.concat([pairs.drop_duplicates("gene") for pairs in agreements.values()])
    votes = favourites.groupby(["gene", "row_lead"])["c"].agg(["size", "sum"]).reset_index()
    elected = votes.sort_values(["size", "sum"], ascending=False).drop_duplicates("gene").set_index("gene")["row_lead"]
    best = {
        i: pairs[pairs["row_lead"].isin(elected)].drop_duplicates("gene").set_index("gene")
        for i, pairs in agreements.items()
    }
    positions = {cohort.name: elected if i == lead else best[i]["row"] for i, cohort in enumerate(cohorts)}
    lowest = pd.DataFrame({i: pairs["c"] for i, pairs in best.items()}).min(axis=1)
    return pd.DataFrame(positions).loc[genes], lowest[genes]


def _some_samples(cohort: Cohort) -> np.ndarray:
    """Evenly spaced samples, which are enough for correlations and keep the work from growing with their square."""
    return cohort.values.to_numpy()[:, :: (len(cohort) - 1) // MOST_SAMPLES + 1]


def _measured(cohort: Cohort) -> pd.DataFrame:
    """The row, gene and median absolute deviation of every recognised row that is at least half observed."""
    values = _some_samples(cohort)
    rows = np.flatnonzero(cohort.features["entrez"].notna() & (np.isnan(values).mean(axis=1) <= 0.5))
    spread = np.empty(len(rows))
    for start in range(0, len(rows), 4096):
        block = values[rows[start : start + 4096]]
        spread[start : start + 4096] = _medians(np.abs(block - _medians(block)[:, None]))
    return pd.DataFrame({"row": rows, "gene": cohort.features["entrez"].to_numpy()[rows], "spread": spread})


def row_quantiles(values: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """Shares by rows, ignoring missing values. `np.nanquantile` takes rows one at a time, far more slowly."""
    ordered = np.sort(values, axis=1)
    places = np.outer(shares, (~np.isnan(values)).sum(axis=1) - 1).clip(min=0)
    rows = np.arange(len(values))
    low, high = ordered[rows, np.floor(places).astype(int)], ordered[rows, np.ceil(places).astype(int)]
    return low + (high - low) * (places % 1)


def _medians(values: np.ndarray) -> np.ndarray:
    return row_quantiles(values, [0.5])[0].astype(values.dtype)
