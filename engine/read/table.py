"""Any source to its tables, by what the bytes are and not by the file's name."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import pandas as pd
import pyarrow as pa

from ..errors import InputError
from . import limits, r_objects
from .excel import read_workbook
from .files import File, FileSource, damaged, open_files
from .gct import is_gct, read_gct
from .geo import is_series_matrix, read_series_matrix
from .grid import Table, table_of_frame
from .text import as_utf8, read_text

Source: TypeAlias = FileSource | pd.DataFrame
Sources: TypeAlias = Source | Sequence[Source]

_EXPLAINED = {
    b"version https://git-lfs": "is a Git LFS pointer, not the data. Use the site's download button, or git lfs pull.",
    b"\x89HDF": "is an HDF5 file, such as .h5ad. Export its counts as CSV, with one column for each tumour.",
    b"%%MatrixMarket": "is a sparse matrix, as of single cells. Sum each tumour's cells, and save the sums as CSV.",
    b"%PDF": "is a PDF, not a table. Get the table as Excel or CSV.",
    b"<!DOCTYPE": "is a web page, not a table. The download may have failed.",
    b"<html": "is a web page, not a table. The download may have failed.",
}


def each(sources: Sources | None) -> list[Source]:
    return [] if sources is None else list(sources) if isinstance(sources, list | tuple) else [sources]


def read_tables(sources: Sources) -> Iterator[Table]:
    """Every table of every file, one file in memory at a time."""
    for source in each(sources):
        if isinstance(source, pd.DataFrame):
            limits.check_shape("The table", max(source.shape), min(source.shape))
            yield table_of_frame("The table", source)
        else:
            for file in open_files(source):
                yield from _tables(file)


def read_table(source: Source) -> pd.DataFrame:
    """A source's largest table, as text."""
    tables = list(read_tables(source))
    if not tables:
        raise InputError("The archive holds no table.")
    return max(tables, key=lambda table: table.rows * len(table.header)).to_frame()


def _tables(file: File) -> list[Table]:
    for start, what in _EXPLAINED.items():
        if file.content.startswith(start):
            raise InputError(f"{file.name} {what}")
    if file.content[257:262] == b"ustar":
        raise InputError(f"{file.name} is a tar archive. Unpack it, and give its files loose or as a zip.")
    if file.content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(file)
    if file.content.startswith(r_objects.SIGNATURES):
        return r_objects.read_r_objects(file)
    if file.content.startswith(b"PAR1"):
        return [_parquet(file)]
    content = as_utf8(file)
    reader = read_series_matrix if is_series_matrix(content) else read_gct if is_gct(content) else read_text
    return [reader(file.name, content)]


def _parquet(file: File) -> Table:
    from pyarrow.parquet import ParquetFile

    try:
        parquet = ParquetFile(pa.BufferReader(file.content))
        shape = parquet.metadata.num_rows, parquet.metadata.num_columns - 1
        limits.check_shape(file.name, max(shape), min(shape))
        groups = (parquet.metadata.row_group(i).total_byte_size for i in range(parquet.num_row_groups))
        limits.check_bytes(file.name, sum(groups), unpacked=True)
        return table_of_frame(file.name, parquet.read().to_pandas())
    except InputError:
        raise
    except Exception as error:
        raise damaged(file.name) from error
