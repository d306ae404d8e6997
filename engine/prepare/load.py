"""Loading a cohort."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..read.files import stem
from ..read.table import Sources
from ..result import counted, listed
from .clinical import Choices, Clinical, read_clinical
from .gather import gather_matrix, gather_sheets
from .identify import identify_genes, refuse_other_kinds
from .joining import join_sheets
from .matrix import Matrix
from .scale import named_scale, recognise_scale, to_analysis_scale
from .stray_values import refuse_mixed_scales, without_missing_codes


def load_cohort(
    matrix: Sources | None = None,
    *,
    clinical: Sources | None = None,
    scale: str | None = None,
    name: str | None = None,
    choices: Choices | None = None,
    table: str | None = None,
    samples_in_rows: bool | None = None,
) -> Cohort:
    """Load a matrix, clinical sheets or both: paths, open files or DataFrames, or lists of them.

    `scale` (one of `scale.SCALES`), `table` (a workbook's sheet) and `samples_in_rows` are worked out unless
    given. `choices` settles what the sheets leave open; see `clinical.Choices`.
    """
    sheets = gather_sheets(clinical)
    measured = None
    if matrix is not None:
        found = gather_matrix(matrix, table=table, samples_in_rows=samples_in_rows)
        measured, sheets = measure(found, sheets, scale=scale)
    cohort = describe(measured, sheets, choices=choices).cohort
    return replace(cohort, name=name) if name else cohort


def measure(
    matrix: Matrix, sheets: Sequence[pd.DataFrame], *, scale: str | None = None
) -> tuple[Cohort, list[pd.DataFrame]]:
    """The matrix as a cohort without clinical facts, and all the sheets that are to be joined to it."""
    refuse_other_kinds(matrix)
    own = [sheet.copy(deep=False) for sheet in matrix.sheets]
    for sheet in own:
        sheet.attrs = {"optional": True}
    raw, sheets, notes = _named_by_gdc_sheet(matrix.values, [*own, *sheets])
    features, gene_notes = identify_genes(matrix)
    empty = raw.columns[[not np.nan_to_num(column).any() for column in raw.to_numpy().T]]
    if len(empty) == raw.shape[1]:
        raise InputError(f"Every value in {matrix.name} is zero or missing.")
    if len(empty):
        raw = raw.drop(columns=empty)
        notes.append(f"Left out {counted(len(empty), 'sample')} with only zeros or no values: {listed(empty)}.")
    raw, code_notes = without_missing_codes(raw)
    uploaded = named_scale(scale) if scale else matrix.scale or recognise_scale(raw, features)
    if not scale:
        refuse_mixed_scales(raw, uploaded, matrix.name)
    scaled = to_analysis_scale(raw.to_numpy(), uploaded)

    def framed(values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values, raw.index, raw.columns, copy=False)

    size = (
        f"Read {counted(len(raw), 'row')} and {counted(raw.shape[1], 'sample')} from "
        f"{matrix.name.replace('The table', 'the table')}."
    )
    cohort = Cohort(
        name="Cohort" if matrix.name == "The table" else stem(matrix.name.partition(" (")[0]),
        samples=pd.DataFrame(index=raw.columns),
        values=framed(scaled.values),
        features=features,
        scale=scaled.scale,
        uploaded_scale=uploaded,
        counts=None if scaled.counts is None else framed(scaled.counts),
        excluded=dict.fromkeys(empty, "Only zeros or no values"),
        notes=(size, *matrix.notes, *notes, *code_notes, *gene_notes, scaled.note),
    )
    return cohort, sheets


def describe(cohort: Cohort | None, sheets: Sequence[pd.DataFrame], *, choices: Choices | None = None) -> Clinical:
    """Join the sheets. Of a workbook's several sheets, those about something else are passed over."""
    optional = [sheet for sheet in sheets if sheet.attrs.get("optional")]
    kept = [sheet for sheet in sheets if not sheet.attrs.get("optional")]
    if cohort is None and optional and not kept:
        kept = [max(optional, key=lambda sheet: sheet.size)]
    for _ in range(2):  # a sheet may be linked through a later one
        for sheet in optional:
            if not any(sheet is other for other in kept) and _joins(cohort, [*kept, sheet]):
                kept.append(sheet)
    unused = [sheet for sheet in optional if not any(sheet is other for other in kept)]
    if not kept and (asked := [sheet for sheet in unused if "name" in sheet.attrs]):
        kept = [max(asked, key=lambda sheet: sheet.size)]  # so that the refusal names the cause
    clinical = read_clinical(
        cohort, [sheet for sheet in sheets if any(sheet is other for other in kept)], choices=choices
    )
    if not unused:
        return clinical
    note = f"Passed over {counted(len(unused), 'other sheet')} in which none of the samples appears."
    return replace(clinical, cohort=replace(clinical.cohort, notes=(*clinical.cohort.notes, note)))


def _joins(cohort: Cohort | None, sheets: list[pd.DataFrame]) -> bool:
    try:
        join_sheets(None if cohort is None else cohort.samples, sheets)
    except InputError:
        return False
    return True


def _named_by_gdc_sheet(
    values: pd.DataFrame, sheets: list[pd.DataFrame]
) -> tuple[pd.DataFrame, list[pd.DataFrame], list[str]]:
    """GDC names its files by UUID; its sample sheet gives their barcodes."""
    for position, sheet in enumerate(sheets):
        if {"File Name", "Sample ID"} <= set(sheet.columns):
            files = sheet["File Name"].astype("str").map(stem)
            for key in (files, sheet.get("File ID", files)):
                if len(rows := sheet.set_axis(key)[key.isin(values.columns).to_numpy() & ~key.duplicated().to_numpy()]):
                    barcodes = rows["Sample ID"].astype("str").str.split(",").str[0]
                    copy = barcodes.groupby(barcodes).cumcount()
                    names = barcodes + copy.map(lambda n: f"-{n + 1}" if n else "")
                    facts = rows.drop(columns=["File ID", "File Name", "Sample ID"], errors="ignore")
                    facts = facts.set_axis(pd.Index(names, name="sample"))
                    note = f"The GDC sample sheet named {len(rows):,} of {counted(values.shape[1], 'file')}."
                    return (
                        values.rename(columns=names.to_dict()),
                        [*sheets[:position], facts, *sheets[position + 1 :]],
                        [note],
                    )
    return values, sheets, []
