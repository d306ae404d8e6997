"""Delimited text."""

import csv
import io
import statistics
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.csv
from charset_normalizer import from_bytes

from ..errors import InputError
from . import limits
from .files import File
from .grid import TOP_ROWS, Rows, Table, find_header, padded

_DELIMITERS = "\t;,| "
"""In order of preference: commas are also decimal marks, and bars and spaces occur in names."""
_HEAD_BYTES = 1_000_000
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "gb18030"]


def as_utf8(file: File) -> bytes:
    """The file as UTF-8 with plain line ends. Plain ASCII, as large matrices are, is not copied."""
    content = file.content
    if not content.isascii() or b"\0" in content[:4096]:
        readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1)
        content = str(
            min(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset, default="\0")
        ).encode()
    if any(byte < 9 for byte in content[:4096]):
        raise InputError(f"{file.name} is not a table. Save it as CSV, tab-separated text, Excel, Parquet or RDS.")
    return content if b"\n" in content[:_HEAD_BYTES] else content.replace(b"\r", b"\n")


def split(lines: list[str], delimiter: str) -> Rows:
    """A row for each line, so that a stray quote in a title cannot swallow the table."""
    try:
        rows = [
            next(csv.reader([line.strip(" \r\n")], delimiter=delimiter, skipinitialspace=True), []) for line in lines
        ]
    except csv.Error:
        return [[line] for line in lines]
    return [[cell.strip() for cell in row] for row in rows]


def _delimiter(lines: list[str]) -> str:
    lines = [line for line in lines if line.strip() and not line.startswith("#")][:40] or lines

    def regular_rows(delimiter: str) -> float:
        widths = [len(row) for row in split(lines, delimiter)]
        usual = max(statistics.multimode(widths))
        share = sum(width > 1 and width >= usual - 1 and width <= usual for width in widths) / len(widths)
        return share + 0.3 * (delimiter == "\t" and share > 0) - 0.3 * (delimiter in "| ")

    return max((d for d in _DELIMITERS if any(d in line for line in lines)), key=regular_rows, default=",")


def read_text(name: str, content: bytes, *, start: int = 0, end: int | None = None) -> Table:
    """The table between two offsets of UTF-8 text."""
    end = len(content) if end is None else end
    stream = io.BytesIO(content)
    raw: list[bytes] = []
    stream.seek(start)
    while len(raw) < TOP_ROWS and stream.tell() < end and (len(raw) < 12 or stream.tell() - start < _HEAD_BYTES):
        raw.append(stream.readline(20 * limits.MOST_FEATURES))
        while raw[-1].count(b'"') % 2 and len(raw) < 3 and raw[-1].count(b"\n") < 4 and _ends_in_quotes(raw[-1]):
            raw[-1] += stream.readline(_HEAD_BYTES) or b'"'
    lines = [line.decode(errors="replace").replace("\r\n", " ").replace("\n", " ") for line in raw]
    if not any(line.strip() for line in lines):
        raise InputError(f"{name} is empty.")
    delimiter = _delimiter(lines)
    rows = split(lines, delimiter)
    position, header = find_header(name, rows)
    start += sum(map(len, raw[: position + 1]))
    body = memoryview(content)[start:end]
    count = content.count(b"\n", start, end) + (not content.endswith(b"\n", start, end))

    def scan(function: Callable[[pa.RecordBatch], Any]) -> list[Any]:
        if not bytes(body[:_HEAD_BYTES]).strip():
            return []
        if delimiter != " " and not any(f'{delimiter} "' in line for line in lines):
            try:
                return [function(batch) for batch in _batches(body, delimiter, len(header))]
            except pa.ArrowInvalid:
                pass  # rows of uneven length
        squared = _squared(name, body, delimiter, len(header), position + 2)
        return [function(batch) for batch in _batches(memoryview(squared), ",", len(header))] if squared else []

    top = [padded(row, len(header)) for row in rows[position + 1 :] if any(row)]
    return Table(name=name, header=header, top=top, rows=count, scan=scan)


def _ends_in_quotes(line: bytes) -> bool:
    """Whether a line stops inside a quoted cell, as a heading wrapped in Excel does."""
    return line[: line.rindex(b'"')][-1:] in (b",", b";", b"\t", b"")


def _batches(body: memoryview, delimiter: str, width: int) -> Iterator[pa.RecordBatch]:
    names = [str(i) for i in range(width)]
    yield from pyarrow.csv.open_csv(
        pa.BufferReader(body),
        pyarrow.csv.ReadOptions(column_names=names, block_size=max(1 << 23, 400 * width), use_threads=False),
        pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), null_values=["", "NA"], strings_can_be_null=True
        ),
    )


def _squared(name: str, body: memoryview, delimiter: str, width: int, first_line: int) -> bytes:
    """The rows as CSV of one width. Short rows are padded, unless the file ends in the middle of one."""
    out = io.StringIO()
    writer = csv.writer(out)
    reader = csv.reader(
        io.StringIO(str(body, "utf-8", "replace"), newline=None), delimiter=delimiter, skipinitialspace=True
    )
    short, row = 0, [""]
    try:
        for row in filter(any, reader):
            line = first_line + reader.line_num - 1
            if any(islice(row, width, None)):
                raise InputError(
                    f"Line {line:,} of {name} has {len(row):,} cells, but the header has {width:,}. Look there for a "
                    "stray separator, or a column without a heading."
                )
            short += len(row) < width
            writer.writerow(padded(row, width))
    except csv.Error as error:
        raise InputError(
            f"{name} has a quotation mark near line {first_line + reader.line_num - 1:,} that is never closed."
        ) from error
    if short == 1 and len(row) < width and body[-1:] != b"\n" and (len(row) > 1 or " " not in row[0]):
        raise InputError(f"{name} stops in the middle of its last row, so it is cut off. Save or download it again.")
    return out.getvalue().encode()
