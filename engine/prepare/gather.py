"""One matrix from whatever was given: a file, a workbook's sheets, or a file for each sample."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import InputError
from ..read import limits
from ..read.grid import Table
from ..read.table import Sources, each, read_tables
from ..result import counted, listed
from .layout import find_layout, share_of_genes
from .long_table import widened
from .matrix import Matrix, names_from_paths, read_matrix

_NOT_EXPRESSION = r"(?i)z.?score|cna|methyl"


def gather_matrix(sources: Sources, *, table: str | None = None, samples_in_rows: bool | None = None) -> Matrix:
    """`table` names the sheet or object to use, where several hold the same samples."""
    matrices, others, values = [], [], 0
    for found in map(widened, read_tables(sources)):
        _refuse_known_kinds(found)
        if layout := find_layout(found, samples_in_rows=samples_in_rows):
            matrices.append(read_matrix(layout))
            values += matrices[-1].values.size
            limits.check_shape("This upload", len(matrices[-1].values), values // len(matrices[-1].values))
            if len(matrices) > 1 and matrices[-1].values.index.equals(matrices[0].values.index):
                matrices[-1] = replace(matrices[-1], descriptions=matrices[0].descriptions)
                matrices[-1].values.index = matrices[0].values.index  # hundreds of files share one copy
        else:
            others.append(found)
    if not matrices:
        raise _no_matrix(others)
    sheets = [other.to_frame() for other in others if len(other.header) > 1 and other.top]
    singles = [matrix for matrix in matrices if matrix.one_sample]
    headings = {tuple(matrix.values.columns) for matrix in matrices}
    files = {matrix.name.partition(" (")[0] for matrix in matrices}
    if len(files) > 1 and len(headings) == 1 and matrices[0].values.shape[1] == 1:
        singles = matrices  # their one heading, such as raw_count, names no sample
    if singles:
        names = names_from_paths([matrix.name for matrix in singles])
        for matrix, name in zip(singles, names, strict=True):
            matrix.values.columns = pd.Index([name], name="sample")
    samples = pd.Index([sample for matrix in matrices for sample in matrix.values.columns])
    whole = _side_by_side(matrices) if samples.is_unique or singles else _one_of(matrices, table)
    return replace(whole, sheets=(*whole.sheets, *sheets))


def _refuse_known_kinds(table: Table) -> None:
    if table.facts is not None and not table.top:
        raise InputError(table.notes[0] if table.notes else f"{table.name} has a header but no values.")
    if table.header[0] == "Status" and table.top and table.top[0][0] == "Assigned":
        raise InputError(f"{table.name} is featureCounts' summary. The counts are in the file beside it.")


def _no_matrix(tables: list[Table]) -> InputError:
    if not tables:
        return InputError("There is no table in what was given.")
    first = tables[0]
    if len(first.header) < 2:
        return InputError(f"{first.name} has only one column. A matrix has gene names, then a column for each sample.")
    if not first.top:
        return InputError(f"{first.name} has a header but no values.")
    return InputError(
        f"{first.name} does not look like a matrix of genes by samples: its columns are "
        f"{listed(filter(None, first.header))}. If it describes patients, give it as the clinical sheet. "
        "Mutations go under More data."
    )


def _one_of(matrices: list[Matrix], wanted: str | None) -> Matrix:
    def merit(matrix: Matrix) -> tuple[bool, ...]:
        genes = matrix.values.index[:: len(matrix.values) // 200 + 1].tolist()
        return (
            bool(wanted and (matrix.name == wanted or matrix.name.endswith(f"({wanted})"))),
            share_of_genes(genes) > 0.3,
            not re.search(_NOT_EXPRESSION, matrix.name),
            len(matrix.values) > max(len(other.values) for other in matrices) / 2,
            "count" in matrix.name.rpartition("(")[2].lower(),
        )

    chosen = max(matrices, key=merit)
    if wanted and not merit(chosen)[0]:
        raise InputError(f"There is no table {wanted}. There are {listed(matrix.name for matrix in matrices)}.")
    for other in matrices:
        shared = other.values.columns.isin(chosen.values.columns)
        if (
            0 < shared.mean() < 0.5
            and other.values.index.equals(chosen.values.index)
            and not re.search(_NOT_EXPRESSION, other.name)
            and not wanted
        ):
            raise InputError(
                f"{chosen.name} and {other.name} hold different samples, apart from "
                f"{listed(other.values.columns[shared])}. Rename or remove what they share in one of them."
            )
    others = tuple(matrix.name for matrix in matrices if matrix is not chosen)
    note = f"Several tables hold the same samples. Used {chosen.name}, and not {listed(others)}."
    return replace(chosen, other_tables=others, notes=(*chosen.notes, note))


def _side_by_side(matrices: list[Matrix]) -> Matrix:
    first = max(matrices, key=lambda matrix: len(matrix.values))
    if len(matrices) == 1:
        return first
    ids = first.values.index
    columns = []
    for matrix in matrices:
        own = matrix.values
        if not own.index.equals(ids):
            if not (own.index.is_unique and ids.is_unique and len(own) == len(ids) and own.index.isin(ids).all()):
                raise InputError(
                    f"{matrix.name} lists other genes ({len(own):,}) than {first.name} ({len(ids):,}). One may be cut "
                    "off or from another pipeline. Load different cohorts one at a time, then combine them."
                )
            own = own.reindex(ids)
        columns.append(own.to_numpy().T)
    samples = pd.Index([sample for matrix in matrices for sample in matrix.values.columns], dtype="str", name="sample")
    if not samples.is_unique:
        raise InputError(f"Several files name the same sample: {listed(samples[samples.duplicated()].unique())}.")
    return replace(
        first,
        name=counted(len(matrices), "file"),
        values=pd.DataFrame(np.concatenate(columns).T, ids, samples, copy=False),
        sheets=tuple(sheet for matrix in matrices for sheet in matrix.sheets),
        notes=(f"Joined {counted(len(matrices), 'file')} side by side.", *first.notes),
    )


def gather_sheets(sources: Sources | None) -> list[pd.DataFrame]:
    """Clinical sheets. A DataFrame is taken as it is, and a workbook gives each sheet that has rows."""
    sheets = []
    for source in each(sources):
        if isinstance(source, pd.DataFrame):
            sheets.append(source)
            continue
        tables = list(read_tables(source))
        usable = [
            table for table in tables if table.facts is not None or (len(table.header) > 1 and not _is_matrix(table))
        ]
        if not usable:
            name = tables[0].name if tables else "The archive"
            if tables and _is_matrix(tables[0]):
                raise InputError(f"{name} looks like a matrix of genes, not a clinical sheet. Give it as the matrix.")
            raise InputError(
                f"{name} is not a clinical sheet. That has a header, then a row for each sample or patient."
            )
        frames = [table.to_frame() if table.facts is None else table.facts for table in usable]
        for frame, table in zip(frames, usable, strict=True):
            frame.attrs = {"name": table.name, "optional": len(frames) > 1}
        sheets += frames
    return sheets


def _is_matrix(table: Table) -> bool:
    names = [row[0] for row in table.top]
    if share_of_genes(names) < 0.7 or (table.rows < 2000 and all(name.isdigit() for name in names)):
        return False
    return find_layout(table) is not None
