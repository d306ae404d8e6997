"""Cells to numbers, as people in any country write them."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MISSING = (
    "",
    "na",
    "n/a",
    "n.a.",
    "nan",
    "null",
    "none",
    "#n/a",
    "-",
    "--",
    "—",
    "–",
    ".",
    "?",
    "nd",
    "#num!",
    "#div/0!",
    "#value!",
)
_PLAIN = r"^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf)$"


def decimal_mark(cells: Iterable[str]) -> str | None:
    """ "," or "." as these cells use them; None if no cell has a comma and dots are plainly decimal.

    1,234 alone could be either. It is a thousand only where no cell has other than three digits after the
    mark, and smaller whole numbers stand beside it without one.
    """
    numbers = [
        cell.lstrip("-+−") for cell in cells if re.fullmatch(r"[-+−]?[\d., '’\u00a0\u202f]*\d([eE][-+]?\d+)?", cell)
    ]
    whole = [number for number in numbers if number.isdigit()]

    def groups_thousands(mark: str, other: str, least: int) -> bool:
        marked = [number for number in numbers if mark in number]
        grouped = rf"[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{other}\d+)?"
        if not marked or not all(re.fullmatch(grouped, number) for number in marked):
            return False
        certain = any(other in number for number in numbers) or any(number.count(mark) > 1 for number in marked)
        small = [number for number in whole if 1 < len(number) <= 3]
        return certain or (len(marked) >= least and len(small) >= len(marked) / 50 and all(len(n) <= 3 for n in whole))

    if any("," in number for number in numbers):
        return "." if groups_thousands(",", ".", 1) else ","
    return "," if groups_thousands(".", ",", 30) else None


class NumberReader:
    """Reads the batches of one table with one decimal mark."""

    def __init__(self, first_cells: Iterable[str]) -> None:
        self.mark = decimal_mark(first_cells)

    def read(self, columns: Sequence[pa.Array]) -> tuple[np.ndarray, np.ndarray | None]:
        """Columns by rows as float32 and, if any cell is a word that does not mean missing, which are."""
        if all(pa.types.is_integer(c.type) or pa.types.is_floating(c.type) for c in columns):
            with np.errstate(over="ignore"):
                return np.array([c.to_numpy(zero_copy_only=False) for c in columns], dtype=np.float32), None
        cells = pa.concat_arrays([column.cast(pa.string()) for column in columns])
        words = None
        try:
            numbers = self._plain(cells).cast(pa.float32())
        except pa.ArrowInvalid:
            cells = pc.utf8_lower(pc.replace_substring_regex(cells, "[\\s\u00a0\u202f'’]", ""))
            self.mark = self.mark or decimal_mark(cells.filter(pc.match_substring(cells, ","))[:5000].to_pylist())
            tidy = self._plain(pc.replace_substring(cells, "−", "-"))
            readable = pc.match_substring_regex(tidy, _PLAIN)
            numbers = pc.if_else(readable, tidy, None).cast(pa.float32())
            unread = pc.and_not(pc.invert(readable), pc.is_in(cells, pa.array(MISSING))).fill_null(False)
            words = unread.to_numpy(zero_copy_only=False).reshape(len(columns), -1)
        return numbers.to_numpy(zero_copy_only=False).reshape(len(columns), -1), words

    def _plain(self, cells: pa.Array) -> pa.Array:
        if self.mark == ".":
            return pc.replace_substring_regex(cells, r",(\d{3})", r"\1")
        if self.mark == ",":
            return pc.replace_substring(pc.replace_substring_regex(cells, r"\.(\d{3})\b", r"\1"), ",", ".")
        return cells
