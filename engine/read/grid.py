"""A table of any format, before anything is made of its cells."""

import re
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

import pandas as pd
import pyarrow as pa

from ..errors import InputError
from . import limits

TOP_ROWS = 200
Rows = list[list[str]]
Scan = Callable[[Callable[[pa.RecordBatch], Any]], list[Any]]

_NUMBER = re.compile(r"'?[-+−]?(\d[\d.,'’\s]*|[.,]\d+)([eE][-+]?\d+)?|[-+]?inf", re.IGNORECASE)
_SUBHEADING = re.compile(r"(?i)(time( in \w+)?|status|event|date|censor(ed)?|days|weeks|months|years)( ?\(.*\))?")
_OUTCOME = re.compile(r"(?i)\b(survival|free|os|[dpre]fs|dss|relapse|recurrence|progression|death)\b")
_SUMMARY_ROW = r"(?i)(grand )?totals?:?|sum|mean|average|median"


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    name: str
    header: list[str]
    top: Rows
    """The first rows below the header, as trimmed text."""
    rows: int
    """About how many rows there are."""
    scan: Scan
    """Applies a function to each batch of rows, so that a large file is never held as text cells."""
    labels: int | None = None
    """How many leading columns describe the rows, where the format says."""
    facts: pd.DataFrame | None = None
    """Clinical facts that came in the same file, by sample."""
    notes: tuple[str, ...] = ()

    def without_header(self, header: list[str]) -> "Table":
        """The table with what was taken for its header as its first row."""
        first = text_batch([self.header])
        return replace(self, header=header, top=[self.header, *self.top], scan=lambda f: [f(first), *self.scan(f)])

    def to_frame(self) -> pd.DataFrame:
        """All cells as text, less empty rows and columns, repeated headers, and totals or remarks at the foot."""
        limits.check_cells(self.name, self.rows * len(self.header))
        parts = self.scan(lambda batch: pa.table([text_column(c) for c in batch.columns], names=batch.schema.names))
        if not parts:
            return pd.DataFrame(columns=self.header, dtype="str")
        frame = pa.concat_tables(parts).to_pandas().fillna("").apply(lambda column: column.str.strip())
        filled = (frame != "").sum(axis=1)
        first = frame.iloc[:, 0]
        remark = (filled == 1) & first.str.contains(r" .* |^[#`]|:") & (len(self.header) > 1)
        foot = (remark | (filled == 0) | first.str.fullmatch(_SUMMARY_ROW))[::-1].cummin()[::-1]
        frame = frame[(filled > 0) & ~foot & ~frame.eq(self.header).all(axis=1)]
        used = [bool(name) or (frame.iloc[:, i] != "").any() for i, name in enumerate(self.header)]
        return frame.set_axis(self.header, axis=1).loc[:, used].reset_index(drop=True)


def text_column(column: pa.Array) -> pa.Array:
    return column.cast(pa.string())


def text_batch(rows: Sequence[Sequence[str]]) -> pa.RecordBatch:
    columns = [pa.array(column, pa.string()) for column in zip(*rows, strict=True)]
    return pa.record_batch(columns, names=[str(i) for i in range(len(columns))])


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def padded(row: Sequence[str], width: int) -> list[str]:
    return [*row[:width], *[""] * (width - len(row))]


def find_header(name: str, rows: Rows) -> tuple[int, list[str]]:
    """The position of the header below any titles and comments, and its cells, as wide as the rows."""
    filled = [i for i, row in enumerate(rows) if any(row)]
    if not filled:
        raise InputError(f"{name} is empty.")
    cells = {i: sum(map(bool, rows[i])) for i in filled}
    body = [i for i in filled if not rows[i][0].startswith("#") or rows[i][0] == "#"]
    if len(body) < len(filled) / 2 and len(filled) > 10:  # names such as #12 are no comments
        body = filled
    body = body or filled
    typical = statistics.median_high(cells[i] for i in body[len(body) // 2 :])
    widths = [len(rows[i]) for i in body[len(body) // 2 :]]
    width = max(statistics.multimode(widths))

    def has_numbers(i: int) -> bool:
        return any(map(is_number, rows[i][1:]))

    wide = [i for i in body if cells[i] >= max(min(2, typical), typical - 1, 1) or (not rows[i][0] and typical == 2)]
    position = wide[0] if wide else body[0]
    for later in wide[1:6]:
        if cells[later] <= cells[position] or has_numbers(later) or not rows[position][0]:
            break
        if len(rows[position]) == width - 1 and cells[position] == width - 1 and later == position + 1:
            break
        position = later
    above = position - 1
    if above in cells and above not in body and cells[above] == cells[position] > 1 and has_numbers(position):
        return above, padded([rows[above][0].lstrip("# "), *rows[above][1:]], max(width, len(rows[above])))
    if position > 1 and has_numbers(position) and _is_split_header(rows[position - 2], rows[position - 1], width):
        position -= 1
        rows = [*rows]
        rows[position] = [own or upper for upper, own in zip_longest(*rows[position - 1 : position + 1], fillvalue="")]
    header = _under_groups(rows[position - 1], rows[position]) if position else rows[position]
    below = [rows[i] for i in body if i > position]
    if len(header) == width - 1 and header[0] and any(len(row) == width and row[-1] for row in below):
        header = ["", *header]  # R's write.table gives the row names no heading
    return position, padded(header, max(width, len(header)))


def _is_split_header(upper: list[str], lower: list[str], width: int) -> bool:
    """Whether two rows of words head every column between them."""
    pairs = list(zip(padded(upper, width), padded(lower, width), strict=True))
    return any(upper[1:]) and any(lower) and all(map(any, pairs)) and not any(map(is_number, upper + lower))


def _under_groups(upper: list[str], header: list[str]) -> list[str]:
    """Headings such as 'Months' and 'Event', or repeated ones, with the name of the merged cell above them."""
    if not any(upper[1:]) or upper[0].startswith("#") or any(map(is_number, header)):
        return header
    uses, group, named = Counter(header), "", []
    for above, own in zip(padded(upper, len(header)), header, strict=True):
        group = above or group
        vague = own and own != above and (uses[own] > 1 or (_SUBHEADING.fullmatch(own) and _OUTCOME.search(group)))
        named.append(f"{group} {own}".strip() if vague else own)
    return named


def table_of_rows(name: str, rows: Rows) -> Table:
    position, header = find_header(name, rows[:TOP_ROWS])
    body = [padded(row, len(header)) for row in rows[position + 1 :] if any(row)]
    return Table(
        name=name,
        header=header,
        top=body[:TOP_ROWS],
        rows=len(body),
        scan=lambda function: [function(text_batch(body))] if body else [],
    )


def table_of_frame(name: str, frame: pd.DataFrame) -> Table:
    """Row names, unless they are pandas' own numbering, become the first columns."""
    numbered = frame.index.name is None and isinstance(frame.index, pd.RangeIndex)
    names = [] if numbered else [frame.index.get_level_values(i) for i in range(frame.index.nlevels)]
    header = [*(str(level.name or "") for level in names), *(str(c).strip() for c in frame.columns.get_level_values(0))]
    columns = [pa.array(level.astype("str")) for level in names]
    for _, column in frame.items():
        plain = column.dtype.kind in "iuf" and not isinstance(column.dtype, pd.CategoricalDtype)
        columns.append(pa.array(column if plain else column.astype("str"), from_pandas=True))
    if not columns or not len(frame):
        raise InputError(f"{name} is empty.")
    whole = pa.table(columns, names=[str(i) for i in range(len(columns))]).combine_chunks()
    top = [text_column(column).fill_null("").to_pylist() for column in whole.slice(0, top_rows(len(header))).columns]
    return Table(
        name=name,
        header=header,
        top=[[cell.strip() for cell in row] for row in zip(*top, strict=True)],
        rows=len(frame),
        scan=lambda function: [function(batch) for batch in whole.to_batches(max(1, 20_000_000 // len(header)))],
    )


def top_rows(width: int) -> int:
    """Enough rows to judge a table by, and few enough to be quick when it is wide."""
    return min(TOP_ROWS, max(12, 20_000 // width))
