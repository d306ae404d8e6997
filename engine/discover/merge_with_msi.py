"""Merging whole cohorts, with MSI status protected and, where it is unknown, predicted."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ..classifiers.classify import classify
from ..cohort import Cohort
from ..errors import InputError
from ..prepare.alignment import Alignment, usual_column
from ..prepare.merge import Merged, merge_expression
from ..prepare.stack import stack_cohorts
from ..progress import Progress, part, silent
from ..result import counted

MSI = "MSI (known or predicted)"
"""Pass as `protect` to keep the differences between MSI and MSS tumours, as Guinney 2015 did."""


def merge_cohorts(
    cohorts: Sequence[Cohort],
    *,
    alignment: Alignment | None = None,
    count_once: bool = True,
    name: str = "",
    protect: str | None = None,
    remove_outliers: bool = True,
    filter_genes: bool = True,
    progress: Progress = silent,
) -> Merged:
    """Stack the cohorts, and merge their expression. `protect` is `MSI` or a merged clinical column."""
    progress(0, "Aligning the clinical columns")
    stacked = stack_cohorts(cohorts, alignment=alignment, count_once=count_once, name=name)
    if protect == MSI:
        progress(0.1, "Predicting MSI where it is unknown")
        stacked = with_msi(stacked)
    return merge_expression(
        stacked,
        protect=protect,
        remove_outliers=remove_outliers,
        filter_genes=filter_genes,
        progress=part(progress, 0.3, 1),
    )


def with_msi(stacked: Cohort) -> Cohort:
    """Add the column `MSI`: the status on record, or else the nearest class of the `msi` classifier."""
    parts, predicted = [], 0
    for source in stacked.sources:
        known = usual_column(stacked, "MSI") if "MSI" in stacked.samples else usual_column(source, "MSI")
        status = pd.Series(known, dtype="str").reindex(source.samples.index)
        status = status.where(status.isin(["MSI", "MSS"]))
        if status.isna().any():
            try:
                nearest = classify(source, method="msi").table["nearest"]
            except InputError as refusal:
                raise InputError(
                    f"MSI status is not known for all of {source.name}, and could not be predicted. {refusal} You "
                    "can instead protect another column, or none."
                ) from refusal
            predicted += int(nearest[status.isna()].count())
            status = status.fillna(nearest)
        parts.append(status)
    note = f"MSI status was predicted from expression for {counted(predicted, 'sample')}, to protect it in ComBat."
    return replace(
        stacked,
        samples=stacked.samples.assign(**{MSI: pd.concat(parts)}),
        notes=(*stacked.notes, note) if predicted else stacked.notes,
    )
