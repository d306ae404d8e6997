"""From a table to a matrix of features by samples, still on its uploaded scale."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import InputError
from ..read import limits
from ..read.files import stem
from ..read.grid import text_column
from ..read.numbers import NumberReader
from ..result import counted, listed
from .headings import words
from .layout import GENE_HEADING, Layout, is_numbering

_SUMMARY_ROW = (
    r"(?i)__.*|N_(unmapped|multimapping|noFeature|ambiguous)|no_feature|ambiguous|too_low_aQual|not_aligned|"
    r"alignment_not_unique|(grand |column )?(totals?|sum)( reads| counts?)?:?|library size|mean|average|median"
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Matrix:
    name: str
    values: pd.DataFrame
    """Features by samples, float32, under the uploaded ids."""
    descriptions: pd.DataFrame
    """Row for row, any further columns that may name the gene."""
    sheets: tuple[pd.DataFrame, ...] = ()
    """Clinical facts that came with it."""
    scale: str | None = None
    """Where the format says."""
    one_sample: bool = False
    samples_in_rows: bool = False
    other_tables: tuple[str, ...] = ()
    """Matrices of the same samples that came with it and were not used."""
    excluded: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def read_matrix(layout: Layout) -> Matrix:
    table, name = layout.table, layout.table.name
    shape = (table.rows, len(layout.numbers))
    if not layout.labels:
        raise _unnamed(name)
    limits.check_shape(name, *(shape[::-1] if layout.samples_in_rows else shape))
    reader = NumberReader(row[i] for row in table.top for i in layout.numbers[:100])
    parts = table.scan(partial(_read_batch, layout, reader))
    if not parts:
        raise InputError(f"{name} has a header but no values.")
    labels = pd.concat([part[0] for part in parts], ignore_index=True)
    worded = pd.concat([part[2] for part in parts])
    values = np.concatenate([part[1] for part in parts], axis=1).T
    del parts

    columns = pd.Index([table.header[i] for i in layout.numbers], dtype="str")
    id_column = _id_column(labels, table.header, layout)
    ids, notes = labels.pop(id_column), list(table.notes)
    blank = np.isnan(values).all(axis=1)
    summary = ids.str.fullmatch(_SUMMARY_ROW).to_numpy()
    remark = blank & ((ids == "") | ids.str.contains(r"^[#`]| .* |: ")).to_numpy()
    repeated = (ids == table.header[id_column]).to_numpy() & (bool(table.header[id_column]) | blank)
    if (drop := summary | remark | repeated).any():
        notes += [f"Left out the summary rows {listed(ids[summary], 6)}."] * bool(summary.any())
        values, ids, labels = np.asfortranarray(values[~drop]), ids[~drop], labels[~drop]
    labels = labels.set_axis([table.header[i] for i in labels], axis=1)
    sheets = [] if table.facts is None else [table.facts]
    if layout.samples_in_rows:
        notes.append("Samples are in rows, so the table was turned.")
        facts = labels.loc[:, (labels.columns != "") & ~labels.columns.str.lower().isin(["total", "sum", "mean"])]
        sheets += [facts.set_axis(pd.Index(ids, name="sample"))] * bool(facts.size)
        values, samples, genes, labels = np.asfortranarray(values.T), pd.Index(ids), columns, pd.DataFrame()
    else:
        samples, genes = pd.Index([stem(name)] if layout.one_sample else _without_paths(columns)), pd.Index(ids)
        if len(facts := worded[worded.nunique(axis=1) > 1]):
            facts = facts[(facts.to_numpy() != columns.to_numpy()).any(axis=1)].T
            sheets += [facts.set_axis(samples.rename("sample"))] * bool(facts.size)
        if unused := [column for column in labels.columns if column and not layout.one_sample]:
            notes.append(f"Not taken for samples: {listed(unused, 8)}.")
        labels = labels.loc[
            :, [bool(re.search(r"gene|symbol|name|entrez|ensembl|descr|^id|^$", words(c))) for c in labels]
        ]
    if not values.size or np.isnan(values).all():
        raise InputError(f"{name} has a header but no values.")
    if (samples == "").any():
        raise InputError(f"Sample number {(samples == '').argmax() + 1} of {name} has no name. Name it or remove it.")
    if not samples.is_unique:
        twice = samples[samples.duplicated()].unique()
        raise InputError(
            f"{name} has {counted(len(twice), 'sample name')} more than once: {listed(twice)}. Give each its own."
        )
    return Matrix(
        name=name,
        values=pd.DataFrame(
            values, genes.astype("str").rename("gene"), samples.astype("str").rename("sample"), copy=False
        ),
        descriptions=labels.reset_index(drop=True),
        sheets=tuple(sheets),
        scale=layout.scale,
        one_sample=layout.one_sample,
        samples_in_rows=layout.samples_in_rows,
        notes=tuple(notes),
    )


def _read_batch(
    layout: Layout, reader: NumberReader, batch: pa.RecordBatch
) -> tuple[pd.DataFrame, np.ndarray, pd.DataFrame]:
    """The labels, the numbers, and apart from both any rows of words, such as a second header."""
    columns = batch.columns
    labels = pd.DataFrame({i: text_column(columns[i]).to_pandas().fillna("").str.strip() for i in layout.labels})
    cells = [columns[i] for i in layout.numbers]
    values, unread = reader.read(cells)
    if unread is None or not unread.any():
        return labels, values, pd.DataFrame()
    worded = unread.any(axis=0) & np.isnan(values).all(axis=0)
    if len(stray := np.argwhere(unread & ~worded)):
        column, row = stray[0]
        raise InputError(
            f"{layout.table.name} has '{cells[column][row].as_py()}' in row {labels.iloc[row, 0]}, column "
            f"{layout.table.header[layout.numbers[column]]}, where a number should be. Correct it or leave it blank."
        )
    rows = np.flatnonzero(worded)[:100]
    words_by_sample = pd.DataFrame(
        np.transpose([c.take(rows).to_pylist() for c in cells]), labels.iloc[rows, 0], dtype="str"
    )
    return labels[~worded], values[:, ~worded], words_by_sample


def _id_column(labels: pd.DataFrame, header: list[str], layout: Layout) -> int:
    """The first column that names the rows, passing over empty columns and row numbers."""
    filled = [i for i in labels if (labels[i] != "").mean() > 0.3]
    for i in filled:
        placed = i < layout.numbers[0] or GENE_HEADING.fullmatch(words(header[i])) or i == filled[-1]
        distinct = labels[i].nunique() > len(labels) / (2 if layout.samples_in_rows else 100)
        if placed and distinct and not is_numbering(labels[i].head(200).tolist()):
            return int(i)
    if filled and (layout.samples_in_rows or GENE_HEADING.fullmatch(words(header[filled[0]]))):
        return int(filled[0])
    raise _unnamed(layout.table.name)


def _unnamed(name: str) -> InputError:
    return InputError(f"The rows of {name} have no names. Add a first column of gene symbols or ids.")


def _without_paths(names: pd.Index) -> list[str]:
    """featureCounts names each sample by the path of its BAM file."""
    if not names.str.contains(r"(?i)\.(?:bam|sam|cram)$").all():
        return list(names)
    return names_from_paths(list(names))


def names_from_paths(paths: list[str]) -> list[str]:
    """The files' own names or, where those are alike, their folders'."""
    folders = [["", *re.split(r"[/\\]", path)][-2] for path in paths]
    for names in ([stem(path) for path in paths], folders):
        if all(names) and len(set(names)) == len(paths) and not any(name.startswith("Aligned.") for name in names):
            return names
    return paths
