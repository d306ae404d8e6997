"""Whose each sample is, and whether it is a tumour."""

import re
from collections.abc import Callable

import pandas as pd

from ..cohort import Cohort
from .cells import as_text
from .headings import names_patients, says, words
from .matching import barcode

_TISSUE_COLUMN = r"tissue( type| source)?|(sample|specimen) ?(type|class)( samples)?|source name( ch \d)?|t n|n t"
_VAGUE_COLUMN = r"type|group|condition|class|disease( state| status)?|tumou?r( or)? normal|title|status"
_NORMAL = r"(adjacent|solid)?normal(?! like)|healthy|non ?(tumou?r\w*|cancer\w*|malignant|neoplastic)|adjacent"
_TUMOUR = r"tumou?r|cancer|\w*carcinoma|crc|primary|malignant|t"
_HAS_A_NORMAL = rf"({_TUMOUR}) .*(with|has) (\w+ ){{0,2}}normal.*|.*normal (\w+ )?available"
_LATER = r"mets?|metasta\w+|recurren\w+|relapsed?"


def patient_column(table: pd.DataFrame) -> str | None:
    """The column that names patients. 'Case' holding only case and control does not."""
    for name in sorted((str(name) for name in table if names_patients(str(name))), key=lambda n: n != "patient"):
        ids = as_text(table[name]).dropna()
        if len(ids) and (ids.is_unique or name == "patient" or ids.nunique() > max(2, len(ids) / 20)):
            return name
    return None


def patients(table: pd.DataFrame, column: str | None) -> pd.Series:
    """By sample, the patient by `column` or else by TCGA barcode; missing where neither tells."""
    coded = pd.Series([code and code.patient for code in map(barcode, table.index)], index=table.index, dtype="str")
    return coded if column is None else coded.fillna(as_text(table[column]))


def tissue_column(table: pd.DataFrame) -> str | None:
    """The column that marks some samples as normal tissue."""
    for name in map(str, table):
        plain, vague = (re.fullmatch(pattern, words(name)) for pattern in (_TISSUE_COLUMN, _VAGUE_COLUMN))
        if plain or vague:
            text = as_text(table[name]).dropna().map(words)
            normal = _is_normal(table[name])[text.index]
            others = text[~normal]
            if normal.any() and (plain or (len(others) and others.map(lambda cell: says(_TUMOUR, cell)).all())):
                return name
    return None


def tissues(table: pd.DataFrame, column: str | None) -> pd.Series:
    """By sample, 'tumour' or 'normal' by TCGA barcode or else by `column`; missing where neither tells."""
    codes = pd.Series(
        [code.is_normal if code and code.kind else None for code in map(barcode, table.index)],
        index=table.index,
        dtype=object,
    )
    if column is not None:
        codes = codes.where(codes.notna(), _is_normal(table[column]).where(as_text(table[column]).notna()))
    return codes.map({True: "normal", False: "tumour"}).astype("str")


def _cells_where(column: pd.Series, test: Callable[[str], bool]) -> pd.Series:
    """By row, whether the cell's words pass the test."""
    text = as_text(column)
    return text.isin([cell for cell in text.dropna().unique() if test(words(cell))])


def _is_normal(column: pd.Series) -> pd.Series:
    return _cells_where(column, lambda own: own == "n" or (says(_NORMAL, own) and not re.fullmatch(_HAS_A_NORMAL, own)))


def is_later_tumour(cohort: Cohort) -> pd.Series:
    """By sample, whether its barcode or its type marks a metastasis or a recurrence."""
    sheet = cohort.samples
    later = pd.Series(sheet.index.str.contains(r"^TCGA.{8}.0[2-9]"), sheet.index)
    for name in map(str, sheet):
        if re.fullmatch(rf"({_TISSUE_COLUMN}|(tumou?r )?type|lesion)( as uploaded)?", words(name)):
            later |= _cells_where(sheet[name], lambda own: says(_LATER, own) and not says("primary|non", own))
    return later


def one_for_each_patient(cohort: Cohort, labels: pd.Series, *, in_each_group: bool = False) -> pd.Series:
    """The labels of one sample a patient, the primary tumour if there is one. Further ones are no new evidence."""
    if (patients := cohort.patients[labels.index]).is_unique:
        return labels
    rows = pd.DataFrame({"later": is_later_tumour(cohort)[labels.index], "patient": patients, "group": labels})
    rows = rows.sort_index().sort_values("later", kind="stable")
    return labels[~rows.duplicated(["patient", "group"] if in_each_group else "patient")[labels.index]]
