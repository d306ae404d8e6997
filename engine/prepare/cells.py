"""From the cells of a clinical sheet to numbers, dates and levels."""

import re

import numpy as np
import pandas as pd

from ..result import counted, listed
from .headings import MONTHS_IN, Unit, heading

_MISSING = re.compile(
    r"|n/?a|n\.a\.|<na>|nan|nat|null|#n/a|#(value|ref|div/0|num)!|'?--+|\?|\.|unknown|missing|not (reported|available)"
    r"|\[(not \w+|unknown|discrepancy|pending)\]",
    re.IGNORECASE,
)
NO_NUMBER = ("-", "–", "—", "none", "None", "ND", "nd", "n.d.")
"""Missing among numbers, but levels in their own right elsewhere."""
_ABBREVIATED = ("male", "female", "yes", "no", "left", "right")
_DATE = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}[- ]?[A-Za-z]{3,9}\.?[- ]?\d{2,4}|[A-Za-z]{3,9}\.? \d{1,2},? \d{4}"


def as_text(column: pd.Series) -> pd.Series:
    """Trimmed text, with the usual words for a missing value made missing."""
    if pd.api.types.is_timedelta64_dtype(column):
        return (column / pd.Timedelta(days=1)).astype("str") + " days"
    text = column.astype("str")
    if pd.api.types.is_float_dtype(column):
        return text.str.removesuffix(".0")
    text = text.str.normalize("NFC").str.replace("[\\s\u00a0\u202f]+", " ", regex=True).str.strip(" \u200b\ufeff")
    return text.mask(text.isin([cell for cell in text.dropna().unique() if _MISSING.fullmatch(cell)]))


def as_numbers(column: pd.Series) -> pd.Series:
    """Floats, missing where a cell is no number. Commas are read as the column as a whole uses them."""
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float)
    text = (
        as_text(column).str.normalize("NFKC").str.replace("−", "-").str.replace(r"^'|[ '’](\d{3})\b", r"\1", regex=True)
    )
    if unit := written_unit(text):
        text = text.str.replace(rf"(?i) ?{unit}?$", "", regex=True)
    with_comma = text[text.str.fullmatch(r"[-+]?[\d.]*,[\d,.]+([eE][-+]?\d+)?")]
    if len(with_comma):
        grouped = with_comma.str.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?").all()
        if grouped and (len(with_comma) < text.count() or with_comma.str.contains(r"\.").any()):
            text = text.str.replace(",", "")
        else:
            text[with_comma.index] = with_comma.str.replace(".", "").str.replace(",", ".")
    elif heading(str(column.name)).unit == "days" and _groups_with_dots(text):
        text = text.str.replace(".", "")
    return pd.to_numeric(text, errors="coerce").astype(float)


def _groups_with_dots(text: pd.Series) -> bool:
    """Beside whole days in the hundreds, 4.339 is in the thousands."""
    dotted = text[text.str.fullmatch(r"\d*\.\d+")]
    if dotted.empty or not dotted.str.fullmatch(r"[1-9]\d?\.\d{3}").all():
        return False
    whole = text[text.str.fullmatch(r"\d+")].astype(float)
    return bool(whole.max() < 1000 and whole[whole > 0].median() >= 100)


def with_digits(column: pd.Series) -> pd.Series:
    """The cells that could be a number or a date, unlike '-' or 'alive'."""
    text = as_text(column)
    return text[text.str.contains(r"\d")]


def written_unit(column: pd.Series) -> Unit | None:
    """The unit of time that the first cell gives after its number, as in '14 months'."""
    first = column.dropna().head(1).astype("str").str.lower()
    return next((unit for unit in MONTHS_IN if any(re.fullmatch(rf"[\d.,]+ ?{unit}?", c) for c in first)), None)


def holds_dates(column: pd.Series) -> bool:
    """Whether most cells with digits are written as dates."""
    return not pd.api.types.is_numeric_dtype(column) and with_digits(column).str.match(_DATE).mean() > 0.5


def date_order(columns: list[pd.Series]) -> set[bool]:
    """The values of `day_first` that the dates allow: both, if 01/02/2020 could be either."""
    parts = pd.concat([as_text(column) for column in columns]).str.extract(r"^(\d{1,2})[-/.](\d{1,2})[-/.]")
    first, second = (parts[i].dropna().astype(int) for i in (0, 1))
    if first.equals(second):
        return {True}
    return {day_first for day_first, month in ((True, second), (False, first)) if month.max() <= 12}


def as_days(column: pd.Series, *, day_first: bool) -> pd.Series:
    """Dates as Excel counts them, in days from 30 December 1899; such numbers pass as they are."""
    text = as_text(column)
    numbers = as_numbers(column)
    year_first = text.str.match(r"\d{4}[-/.]|(19|20)\d{6}$")
    dates = [
        pd.to_datetime(
            cells.str.replace(r"[T ]\d\d?:.*", "", regex=True), format="mixed", dayfirst=flag, errors="coerce"
        )
        for cells, flag in (
            (text.where(year_first), False),
            (text.where(~year_first & numbers.isna()), day_first),
        )
    ]
    days = [(found - pd.Timestamp("1899-12-30")).dt.days for found in dates]
    return days[0].fillna(days[1]).fillna(numbers.where(numbers.between(3000, 80000))).astype(float)


def typed(column: pd.Series) -> tuple[pd.Series, str]:
    """A column as floats or as text, and a note if any cell was lost on the way."""
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
        return column.cat.rename_categories(str), ""
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
        return column.astype(float), ""
    text = as_text(column)
    numbers = as_numbers(text)
    level = text.str.lower().eq("none") & (numbers.nunique() <= 6)
    words = text[numbers.isna() & (level | ~text.isin(NO_NUMBER))].dropna()
    codes = text.str.fullmatch(r"0\d+").any()
    if codes or not numbers.count() or (len(words) and (numbers.nunique() <= 6 or len(words) > text.count() / 5)):
        return _one_spelling(text), ""
    if not len(words):
        return numbers, ""
    lost = f"{counted(len(words), 'cell')} ({listed(words.unique(), 3)})"
    return numbers, f"{column.name} holds numbers, apart from {lost}, taken as missing."


def finite(column: pd.Series) -> pd.Series:
    """The column with infinite numbers made missing."""
    return column.where(np.isfinite(column)) if pd.api.types.is_float_dtype(column) else column


def _one_spelling(text: pd.Series) -> pd.Series:
    """Write 'Male' and 'MALE' as the commoner of the two, and 'M' beside them likewise."""
    usual: dict[str, str] = {}
    spellings = text.value_counts().index
    for spelling in spellings:
        usual.setdefault(spelling.casefold(), spelling)
    if set(usual) <= {*_ABBREVIATED, *(word[0] for word in _ABBREVIATED)}:
        usual |= {word[0]: usual[word] for word in _ABBREVIATED if word in usual and word[0] in usual}
    if len(set(usual.values())) == len(spellings) or len(usual) > 30:
        return text
    return text.str.casefold().map(usual).astype("str")
