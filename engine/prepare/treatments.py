"""Who was given which drug, however it was spelt."""

import difflib
import re

import pandas as pd

from ..cohort import Cohort
from .cells import as_numbers, as_text
from .headings import heading, says, words
from .status import legend

_FU, _OX, _IRI = "fluorouracil", "oxaliplatin", "irinotecan"
_SPELLINGS = {
    **dict.fromkeys(
        [_FU, "fu", "fluoruracil", "adrucil", "fufol", "lv5fu2", "capecitabine", "xeloda", "floxuridine", "fudr"],
        (_FU,),
    ),
    **dict.fromkeys([_OX, "eloxatin", "oxa", "oxali"], (_OX,)),
    **dict.fromkeys([_IRI, "camptosar", "campto", "cpt"], (_IRI,)),
    **dict.fromkeys(["leucovorin", "folinic", "folinate", "folinatum", "levoleucovorin"], ("leucovorin",)),
    **dict.fromkeys(["bevacizumab", "avastin"], ("bevacizumab",)),
    **dict.fromkeys(["cetuximab", "erbitux"], ("cetuximab",)),
    **dict.fromkeys(["panitumumab", "vectibix"], ("panitumumab",)),
    **dict.fromkeys(["folfox", "mfolfox", "xelox", "capox"], (_FU, _OX)),
    "folfiri": (_FU, _IRI),
    **dict.fromkeys(["folfirinox", "folfoxiri"], (_FU, _OX, _IRI)),
}
FOLFOX = "fluorouracil with oxaliplatin (FOLFOX)"
_TREATMENT = r"drugs?|chemo\w*|therapy|treat\w*|regimen|adjuvant|ctx"


def drugs_in(text: str) -> frozenset[str]:
    """The usual names of the drugs in a cell. Capecitabine and floxuridine count as fluorouracil."""
    found: set[str] = set()
    for word in re.findall(r"lv5fu2|[a-z]+", text.lower()):
        close = [word] if word in _SPELLINGS else difflib.get_close_matches(word, _SPELLINGS, 1, 0.8) * (len(word) > 5)
        found.update(*(_SPELLINGS[name] for name in close))
    return frozenset(found)


def _was_given(name: str, cells: pd.Series) -> pd.Series:
    """Who a column says was treated. Nobody, where it only lists drugs or its codes are not explained."""
    if key := legend(name, "OS"):
        return cells.map(key).eq(True)
    if (numbers := as_numbers(cells)).count() == cells.count():  # a flag, or a count of cycles
        return (numbers > 0) & ((numbers.eq(0).any() or numbers.max() == 1) and not heading(name).says_time)
    yes = cells.str.fullmatch(r"(?i)y|yes|true|1|treated")
    return yes.any() & (yes | cells.isin([cell for cell in cells.dropna().unique() if drugs_in(cell)]))


def treatment_starts(cohort: Cohort, records: pd.DataFrame | None = None) -> pd.DataFrame:
    """Samples by treatments: the month that each began (0 if not recorded), or missing if there is no record of it.

    Treatments come from `records` (patient, drug, start_days) and from columns that list drugs or say yes.
    """
    starts: dict[str, pd.Series] = {}
    lists = (
        [] if records is None else [records.assign(month=(as_numbers(records["start_days"]) * 12 / 365.25).fillna(0))]
    )
    for name in cohort.samples:
        if says(_TREATMENT, words(name)):
            cells = as_text(cohort.samples[name])
            starts[name] = pd.Series(0.0, cells.index).where(_was_given(name, cells))
            lists.append(pd.DataFrame({"patient": cohort.patients, "drug": cells, "month": 0.0}))
    if lists:
        rows = pd.concat(lists).dropna(subset="drug")
        rows = rows.assign(
            drug=rows["drug"].map({cell: sorted(drugs_in(cell)) for cell in rows["drug"].unique()})
        ).explode("drug")
        first = rows.dropna(subset="drug").pivot_table("month", "patient", "drug", "min")
        if {_FU, _OX} <= set(first.columns):
            first[FOLFOX] = first[[_FU, _OX]].max(axis=1, skipna=False)
        starts = {drug: cohort.patients.map(months) for drug, months in first.items()} | starts
    table = pd.DataFrame(starts, cohort.samples.index)
    return table[table.count().loc[lambda n: n > 0].sort_values(ascending=False, kind="stable").index]
