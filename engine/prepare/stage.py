"""Tumour stage, from its usual spellings to I < II < III < IV."""

import re

import pandas as pd

from .cells import as_text
from .headings import says, words

STAGES = pd.CategoricalDtype(["I", "II", "III", "IV"], ordered=True)

_NAME = r"stag(e|ing)|tumou?rstage|dukes?|ajcc|uicc|figo|tnm|[pc]stage"
_ONE_PART = r"[pc]?[tnm]|grade|sub|edition|version"
"""T, N and M categories and grades are also numbered 1 to 4."""
_SPELLING = re.compile(r"(?:ajcc|uicc|figo)? ?(?:stage|st\.?)?[ _]?(?:y?[pc])?(iv|i{1,3}|[1-4])(?:\.0)? ?(?:[a-c]\d?)?")
_DUKES = re.compile(r"(?:dukes?'?s?)? ?(?:stage)? ?([a-d])\d?")


def as_stage(column: pd.Series) -> pd.Series:
    """'Stage IIIB', '3b', 'pIII' and Dukes' C are all III. Stage 0 and anything else is missing."""
    text = as_text(column).str.normalize("NFKC").str.lower()
    dukes = says("dukes?", words(str(column.name))) or text.str.contains("duke").any()
    dukes = dukes or (text.isin(["a", "d"]).any() and text.dropna().str.fullmatch(r"[a-d]\d?").all())
    return text.map({cell: _stage(cell, dukes) for cell in text.dropna().unique()}).astype(STAGES)


def stage_column(table: pd.DataFrame) -> str | None:
    """The column that gives the stage: one named just so, then the fullest, pathological before clinical."""
    ranks = {}
    for name in map(str, table):
        text = words(name)
        if says(_NAME, text) and not says(_ONE_PART, text):
            read = as_stage(table[name]).count()
            if read > as_text(table[name]).count() / 2:
                ranks[name] = (text == "stage", not says("clinical|cstage", text), read)
    return max(ranks, key=ranks.__getitem__, default=None)


def _stage(cell: str, dukes: bool) -> str | None:
    if found := _SPELLING.fullmatch(cell):
        return STAGES.categories[int(found[1]) - 1] if found[1].isdigit() else found[1].upper()
    if dukes and (found := _DUKES.fullmatch(cell)):
        return STAGES.categories["abcd".index(found[1])]
    return None
