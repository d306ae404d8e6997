"""Which columns, levels, units and endpoints of several cohorts are the same thing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ..cohort import ENDPOINTS, Cohort
from ..project import unused_name
from .cells import as_text
from .headings import words

_SAME_COLUMN = {
    "age": r"age( (at )?(initial )?(pathologic )?diag(nosis)?| years?)?",
    "sex": r"sex|gender",
    "MSI": r"(msi|mmr|microsatellite)( status| instability)?",
    "site": r"(primary )?(tumou?r )?(site|location|localisation)",
}
_SAME_LEVEL = {
    "sex": {"female": r"f|female|woman", "male": r"m|male|man"},
    "MSI": {
        "MSI": r"msi|msi ?h(igh)?|high|d ?mmr|mmr ?d|deficient|unstable",
        "MSS": r"mss|msi ?l(ow)?|low|p ?mmr|mmr ?p|proficient|stable",
    },
}
_ANY_LEVEL = {"Yes": r"y|yes|true", "No": r"n|no|false"}
_FIXED = ("patient", "tissue", "stage")


@dataclass(frozen=True, eq=False, kw_only=True)
class Alignment:
    """Four small tables, as the mapping screen shows them. Those left out are suggested."""

    columns: pd.DataFrame | None = None
    """By merged column, each cohort's own column, missing where it has none."""
    levels: pd.DataFrame | None = None
    """Rows of column, cohort, level and what it `becomes`."""
    units: pd.DataFrame | None = None
    """Rows of column, cohort, median and the `factor` to multiply by."""
    endpoints: pd.DataFrame | None = None
    """By merged endpoint, each cohort's own endpoint. Only like ones are suggested."""


def mappable_columns(cohort: Cohort) -> list[str]:
    """The clinical columns to be aligned. Stage, patient and tissue already mean the same everywhere."""
    fixed = {*_FIXED, *["cohort"] * bool(cohort.sources)}
    return [
        name
        for name in map(str, cohort.samples)
        if name not in fixed and not cohort.is_outcome(name) and cohort.samples[name].count()
    ]


def suggest_columns(cohorts: Sequence[Cohort]) -> pd.DataFrame:
    """Columns that two or more cohorts have, by name or by a usual synonym."""
    found: dict[str, dict[str, str]] = {}
    for cohort in cohorts:
        for name in mappable_columns(cohort):
            found.setdefault(concept(name), {}).setdefault(cohort.name, name)
    rows: dict[str, dict[str, str]] = {}
    for key, own in found.items():
        if len(own) > 1 and not _coded_differently([c.samples[own[c.name]] for c in cohorts if c.name in own]):
            rows[unused_name(key if key in _SAME_COLUMN else next(iter(own.values())), rows)] = own
    return _by_cohort(rows, cohorts, "Merged column")


def _coded_differently(parts: list[pd.Series]) -> bool:
    """Whether one cohort writes two levels as 0 and 1, and another as 1 and 2."""
    codes = [set(part.dropna().unique()) for part in parts]
    return {0, 1} in codes and {1, 2} in codes


def suggest_endpoints(cohorts: Sequence[Cohort]) -> pd.DataFrame:
    rows = {name: {cohort.name: name for cohort in cohorts if name in cohort.endpoints} for name in ENDPOINTS}
    return _by_cohort({name: own for name, own in rows.items() if own}, cohorts, "Merged endpoint")


def suggest_levels(cohorts: Sequence[Cohort], columns: pd.DataFrame) -> pd.DataFrame:
    """One spelling for each level of the columns that hold words in any cohort."""
    rows = []
    for name, parts in aligned_parts(cohorts, columns).items():
        if not all_numbers(parts) and all(part.nunique() <= 30 for part in parts.values()):
            spelling: dict[str, str] = {}
            levels = {cohort: sorted(as_text(part).dropna().unique()) for cohort, part in parts.items()}
            flags = {usual_level(name, level) for own in levels.values() for level in own} <= {"Yes", "No", "0", "1"}
            for cohort, own in levels.items():
                for level in own:
                    usual = usual_level(name, {"1": "Yes", "0": "No"}.get(level, level) if flags else level)
                    rows.append((name, cohort, level, spelling.setdefault(usual.casefold(), usual)))
    return pd.DataFrame(rows, columns=["column", "cohort", "level", "becomes"], dtype="str")


def suggest_units(cohorts: Sequence[Cohort], columns: pd.DataFrame) -> pd.DataFrame:
    """Each numeric column's median by cohort. Only an age in days is converted unasked."""
    rows = [
        (name, cohort, part.median(), 1 / 365.25 if name == "age" and part.median() > 1000 else 1.0)
        for name, parts in aligned_parts(cohorts, columns).items()
        if all_numbers(parts)
        for cohort, part in parts.items()
    ]
    return pd.DataFrame(rows, columns=["column", "cohort", "median", "factor"])


def aligned_parts(cohorts: Sequence[Cohort], columns: pd.DataFrame) -> dict[str, dict[str, pd.Series]]:
    """By merged column and then by cohort, the values."""
    samples = {cohort.name: cohort.samples for cohort in cohorts}
    return {
        str(name): {cohort: samples[cohort][own] for cohort, own in row.dropna().items()}
        for name, row in columns.iterrows()
        if row.notna().any()
    }


def all_numbers(parts: dict[str, pd.Series]) -> bool:
    return all(pd.api.types.is_numeric_dtype(part) for part in parts.values())


def concept(name: str) -> str:
    """'sex' for Gender, and so on; for other columns, the name's bare words."""
    text = words(name)
    return next((key for key, pattern in _SAME_COLUMN.items() if re.fullmatch(pattern, text)), text)


def usual_level(column: str, level: str) -> str:
    """'MSI' for dMMR in a column of MSI status, and so on."""
    synonyms = _SAME_LEVEL.get(column, _ANY_LEVEL)
    return next((usual for usual, pattern in synonyms.items() if re.fullmatch(pattern, words(level))), level)


def usual_column(cohort: Cohort, key: str) -> pd.Series | None:
    """A cohort's age, sex, MSI or site, under whatever name, with its levels spelt the usual way."""
    name = next((name for name in cohort.samples if concept(name) == key and cohort.samples[name].count()), None)
    if name is None:
        return None
    column = cohort.samples[name]
    if pd.api.types.is_numeric_dtype(column):
        return column
    return as_text(column).map(lambda level: usual_level(key, level), na_action="ignore")


def _by_cohort(rows: dict[str, dict[str, str]], cohorts: Sequence[Cohort], title: str) -> pd.DataFrame:
    index = pd.Index(list(rows), name=title, dtype="str")
    return pd.DataFrame(list(rows.values()), index, [cohort.name for cohort in cohorts], dtype="str")
