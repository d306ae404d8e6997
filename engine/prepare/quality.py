"""The quality of each sample, and which are outliers."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..result import Result, counted, listed
from .pca import centred_rows, most_variable, principal_components

LEAST_FOR_OUTLIERS = 10
PERCENTILES = (5, 25, 50, 75, 95)
_FEATURES = 4000
"""Evenly spaced rows stand for a larger matrix."""
_SHALLOW = 1_000_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Quality(Result):
    samples: pd.DataFrame
    """By sample: outlier, reason, missing (a share), distance, library_size (for counts),
    the percentiles `p5` to `p95` of its values, and PC1 and PC2 where there are enough samples."""
    explained: tuple[float, ...] = ()
    scale: str = "log2"

    @property
    def outliers(self) -> pd.Index:
        return self.samples.index[self.samples["outlier"]]


def check_quality(cohort: Cohort) -> Quality:
    """Describe each tumour's values, and find outliers by the rule of Guinney 2015.

    An outlier has an unusual distribution of values and is also far from the others, gene by gene or on
    the first two principal components. Normalisation can make all distributions alike, so a sample
    at an extreme distance is an outlier too.
    """
    cohort.require_values("A quality check")
    tumours = cohort.tumours if len(cohort.tumours) else cohort
    whole = tumours.values.to_numpy()
    values = np.asfortranarray(whole[:: -(-len(whole) // _FEATURES)])
    ordered = [np.sort(column[~np.isnan(column)]) for column in values.T]
    table = pd.DataFrame(
        [np.percentile(column, PERCENTILES) if len(column) else [np.nan] * len(PERCENTILES) for column in ordered],
        index=tumours.samples.index,
        columns=[f"p{percent}" for percent in PERCENTILES],
    )
    table.insert(0, "missing", np.isnan(whole).mean(axis=0))
    observed = (~np.isnan(values)).sum(axis=0)
    table.insert(1, "distance", np.abs(centred_rows(values)).sum(axis=0) / np.maximum(observed, 1))
    if tumours.counts is not None:
        table.insert(0, "library_size", np.nansum(tumours.counts.to_numpy(), axis=0, dtype=np.float64))
    explained: tuple[float, ...] = ()
    if len(table) >= 3 and len(most_variable(values, 2)) == 2:
        components = principal_components(values, genes=1000)
        table[["PC1", "PC2"]], explained = components.scores, tuple(components.explained.tolist())
    judged = len(table) >= LEAST_FOR_OUTLIERS and bool(explained)
    reason = _reasons(table, ordered) if judged else pd.Series("", index=table.index)
    table.insert(0, "outlier", reason != "")
    table.insert(1, "reason", reason)
    return Quality(
        samples=table,
        explained=explained,
        scale=cohort.scale,
        headline=_headline(table, judged),
        notes=_notes(table, len(whole)),
        method="Outlying samples had an unusual distribution of values (Kolmogorov-Smirnov distance beyond 1.5 "
        "interquartile ranges) and lay far from the others gene by gene or on the first two principal "
        "components (Guinney 2015), or lay beyond 5 interquartile ranges gene by gene.",
    )


def _beyond(values: pd.Series, ranges: float) -> pd.Series:
    low, high = values.quantile([0.25, 0.75])
    return values > high + ranges * (high - low)


def _reasons(table: pd.DataFrame, ordered: list[np.ndarray]) -> pd.Series:
    grid = np.percentile(np.concatenate([column[::8] for column in ordered]), np.arange(1, 100))
    below = np.array([np.searchsorted(column, grid, side="right") / max(len(column), 1) for column in ordered])
    shape = pd.Series(np.abs(below - below.mean(axis=0)).max(axis=1), index=table.index)
    # After quantile normalisation, what is left of a difference in shape is rounding.
    odd = _beyond(shape, 1.5) & (shape > 0.03)
    scores = table[["PC1", "PC2"]]
    apart = _beyond(table["distance"], 1.5) | (((scores / scores.std()) ** 2).sum(axis=1) > 2.5**2)
    extreme = _beyond(table["distance"], 5) & (table["distance"] > 1.5 * table["distance"].median())
    reasons = ["Unusual spread of values, and far from the other samples", "Very far from the other samples"]
    return pd.Series(np.select([odd & apart, extreme], reasons, ""), index=table.index)


def _headline(table: pd.DataFrame, judged: bool) -> str:
    if not judged:
        return (
            f"Outliers can be told only among {LEAST_FOR_OUTLIERS} or more samples that differ; there are {len(table)}."
        )
    outliers = table.index[table["outlier"]]
    if outliers.empty:
        return f"None of the {len(table):,} samples stands out from the rest."
    return (
        f"{len(outliers):,} of {len(table):,} samples {'stands' if len(outliers) == 1 else 'stand'} out from the rest."
    )


def _notes(table: pd.DataFrame, features: int) -> tuple[str, ...]:
    notes = []
    if table["outlier"].any():
        notes.append("Outliers stay in the cohort unless you remove them. An unusual tumour can be a real one.")
    if len(gappy := table.index[table["missing"] > 0.2]):
        notes.append(f"Over a fifth of the values are missing in {counted(len(gappy), 'sample')}: {listed(gappy)}.")
    if "library_size" in table and features > 5000 and len(thin := table.index[table["library_size"] < _SHALLOW]):
        notes.append(f"Under a million reads were counted in {counted(len(thin), 'sample')}: {listed(thin)}.")
    return tuple(notes)


def without_outliers(cohort: Cohort, quality: Quality, *, of: str = "") -> Cohort:
    """The cohort less its outliers, with each one's reason on record. `of` names the source that was checked."""
    if quality.outliers.empty:
        return cohort
    reasons = {name: f"Outlier: {why.lower()}" for name, why in quality.samples["reason"].items() if why}
    return replace(
        cohort.subset(cohort.samples.index.difference(quality.outliers)),
        excluded={**cohort.excluded, **reasons},
        notes=(
            *cohort.notes,
            f"Removed {counted(len(reasons), 'outlier')} from {of or cohort.name}: {listed(reasons)}.",
        ),
    )
