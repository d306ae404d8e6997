"""Tables as CSV that a spreadsheet shows without running any cell."""

import re

import pandas as pd

_FORMULA = re.compile(r"[=@\t\r]|[+-](?!$|[\d.]+$)")


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def to_csv(frame: pd.DataFrame) -> str:
    """An index is kept if it has a name or holds text. Text that starts like a formula gains an apostrophe."""
    keep_index = any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index)
    table = frame.reset_index(allow_duplicates=True, drop=not keep_index).rename(columns=_inert)
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            table.isetitem(position, table.iloc[:, position].astype(object).map(_inert))
    return table.to_csv(index=False, lineterminator="\n")
