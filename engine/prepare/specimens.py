"""Whose each sample is, and whether it is a tumour."""

import re

import pandas as pd

from .cells import as_text
from .headings import names_patients, says, words
from .matching import barcode

_TISSUE_COLUMN = r"tissue( type| source)?|(sample|specimen) ?(type|class)( samples)?|source name( ch \d)?"
_VAGUE_COLUMN = r"type|group|condition|class|disease( state| status)?|tumou?r( or)? normal|title|status"
_NORMAL = r"(adjacent|solid)?normal(?! like)|healthy|non ?(tumou?r\w*|cancer\w*|malignant|neoplastic)|adjacent"
_TUMOUR = r"tumou?r|cancer|\w*carcinoma|crc|primary|malignant|t"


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


def _is_normal(column: pd.Series) -> pd.Series:
    text = as_text(column)
    return text.isin([c for c in text.dropna().unique() if c.lower() == "n" or says(_NORMAL, words(c))])
