"""Merge the expression of several cohorts, as in the data aggregation of Guinney 2015."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..grouping import is_continuous
from ..progress import Progress, part, silent
from ..result import Result, counted, listed
from .combat import combat
from .pca import centred_rows, principal_components
from .probe_choice import LEAST_GENES, REFERENCE_GENES, choose_probes, row_quantiles
from .quality import LEAST_FOR_OUTLIERS, check_quality, without_outliers

LEAST_AGREEMENT = 0.5
LEAST_RANGE = 0.75


@dataclass(frozen=True, eq=False, kw_only=True)
class Merged(Result):
    cohort: Cohort
    maps: pd.DataFrame
    """Rows of sample, cohort, step ("Before" or "After" ComBat), PC1 and PC2."""
    between_cohorts: dict[str, float]
    """By step, the share of all variance that lies between the cohorts."""
    genes: pd.DataFrame
    """By gene in common: each cohort's chosen row, agreement, range, and whether it was kept."""


def merge_expression(
    stacked: Cohort,
    *,
    protect: str | None = None,
    remove_outliers: bool = True,
    filter_genes: bool = True,
    progress: Progress = silent,
) -> Merged:
    """Give stacked cohorts one matrix: outliers out, a row a gene, ComBat, and the consistent genes.

    Differences that go with the column `protect` are kept. Classifiers still run on the sources.
    """
    _check(stacked, protect)
    cohort = stacked
    for i, source in enumerate(stacked.sources if remove_outliers else ()):
        progress(0.2 * i / len(stacked.sources), f"Looking for outliers in {source.name}")
        cohort = without_outliers(cohort, check_quality(source), of=source.name)
    sources = cohort.sources
    rows, agreement = choose_probes(sources, part(progress, 0.2, 0.7))
    before = np.hstack([source.values.to_numpy()[rows[source.name]] for source in sources])
    batches = np.repeat([source.name for source in sources], [len(source) for source in sources])
    progress(0.7, "Removing the differences between cohorts")
    after = combat(before, batches, covariates=None if protect is None else _covariates(cohort.samples[protect]))
    # ComBat leaves a gene alone if it is constant in any cohort, so such a gene would still mark its cohort.
    ranges = np.min([np.subtract(*row_quantiles(after[:, batches == s.name], [0.95, 0.05])) for s in sources], axis=0)
    keep = (
        (ranges > LEAST_RANGE) & (agreement.to_numpy() > LEAST_AGREEMENT)
        if filter_genes
        else (after != before).any(axis=1, where=~np.isnan(before))
    )
    if keep.sum() < LEAST_GENES:
        raise InputError(
            f"Only {int(keep.sum())} of the {len(keep):,} genes in common behave alike in these cohorts. They may be "
            "different tissues, or too small. Merge without the gene filter, or combine subtypes and clinical rows "
            "alone."
        )
    progress(0.85, "Mapping the samples")
    steps = {"Before": before[keep], "After": after[keep]}
    between = {step: _share_between(values, batches) for step, values in steps.items()}
    names = cohort.samples.index
    maps = pd.concat(
        pd.DataFrame(principal_components(values).scores, columns=["PC1", "PC2"]).assign(
            sample=names, cohort=batches, step=step
        )
        for step, values in steps.items()
    )
    features = sources[0].features.iloc[rows[sources[0].name]]
    features = features.set_axis(pd.Index(features["symbol"].fillna(features["entrez"]), name="gene"))
    genes = pd.DataFrame({s.name: s.values.index[rows[s.name]] for s in sources}, index=features.index)
    scales = {source.scale for source in sources}
    values = steps["After"] if len(scales) == 1 else steps["After"] - np.nanmean(steps["After"], axis=1, keepdims=True)
    method = _method(len(stacked) - len(cohort), remove_outliers, protect, filter_genes, keep)
    notes = [method]
    if protect is not None and (unknown := int(cohort.samples[protect].isna().sum())):
        notes.append(f"{protect} is unknown for {counted(unknown, 'sample')}, taken as average for ComBat.")
    scale = sources[0].scale if len(scales) == 1 else "centred"
    merged = replace(
        cohort,
        values=pd.DataFrame(values, features.index[keep], names),
        features=features[keep],
        scale=scale,
        uploaded_scale=scale,
        notes=(*cohort.notes, *notes),
    )
    return Merged(
        cohort=merged,
        maps=maps[["sample", "cohort", "step", "PC1", "PC2"]].reset_index(drop=True),
        between_cohorts=between,
        genes=genes.assign(agreement=agreement.to_numpy(), range=ranges, kept=keep),
        headline=f"Merged {len(merged):,} tumours on {int(keep.sum()):,} genes. The cohort of origin explained "
        f"{between['Before']:.0%} of the variation before, and {between['After']:.1%} after.",
        notes=merged.notes,
        method=method,
    )


def _check(stacked: Cohort, protect: str | None) -> None:
    if len(stacked.sources) < 2:
        raise InputError("Merging expression needs two or more cohorts, stacked first.")
    way_out = "Combine subtypes and clinical rows alone, or leave that cohort out."
    for source in stacked.sources:
        if not source.has_values or source.scale == "beta":
            raise InputError(f"{source.name} has no gene expression to merge. {way_out}")
        if len(source) < LEAST_FOR_OUTLIERS:
            raise InputError(
                f"{source.name} has {counted(len(source), 'tumour')}, and a cohort's own bias can be measured only "
                f"from {LEAST_FOR_OUTLIERS} or more. {way_out}"
            )
    if protect is not None and protect not in stacked.clinical_columns:
        raise InputError(f"There is no column {protect} to protect. There are {listed(stacked.clinical_columns, 12)}.")


def _covariates(column: pd.Series) -> pd.DataFrame:
    """Numbers for a clinical column, with unknown values at the mean so that they pull no way."""
    coded = (
        column.to_frame()
        if is_continuous(column)
        else pd.get_dummies(column.astype("str"), drop_first=True, dtype=float)
    )
    coded = coded.mask(column.isna(), axis=0)
    return coded.fillna(coded.mean())


def _share_between(values: np.ndarray, batches: np.ndarray) -> float:
    centred = centred_rows(values)
    between = sum(
        np.square(centred[:, batches == name].sum(axis=1, dtype=float)).sum() / n
        for name, n in zip(*np.unique(batches, return_counts=True), strict=True)
    )
    return float(between / np.square(centred).sum(dtype=float))


def _method(outliers: int, screened: bool, protect: str | None, filtered: bool, keep: np.ndarray) -> str:
    sentences = [
        "Expression was aggregated after Guinney 2015.",
        f"Outliers were removed from each cohort ({outliers:,} in all)." if screened else "",
        f"For each of {len(keep):,} genes in common, rows were chosen by their correlation of correlations with up "
        f"to {REFERENCE_GENES:,} variable genes.",
        f"Cohort effects were removed with ComBat (Johnson 2007){f', protecting {protect}' if protect else ''}.",
        f"The {int(keep.sum()):,} genes kept had a correlation of correlations above {LEAST_AGREEMENT} and a 5th to "
        f"95th percentile range above {LEAST_RANGE} in every cohort."
        if filtered
        else f"The {int(keep.sum()):,} genes that vary in every cohort were kept.",
    ]
    return " ".join(filter(None, sentences))
