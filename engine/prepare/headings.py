"""What the name of a clinical column says about it."""

import re
from dataclasses import dataclass
from typing import Literal

Unit = Literal["days", "weeks", "months", "years"]
MONTHS_IN: dict[Unit, float] = {"days": 12 / 365.25, "weeks": 84 / 365.25, "months": 1.0, "years": 12.0}

_UNITS: dict[Unit, str] = {
    "days": "days?|dayst|d",
    "weeks": "weeks?|wks?",
    "months": "months?|mos?|mths?|mons?|m",
    "years": "years?|yrs?|y",
}
OTHER_ENDPOINT = "other"
"""An outcome, such as event-free survival, that must not pass for one of the known endpoints."""
_ENDPOINTS = {
    "DSS": r"dss|css|(disease|cancer) specific",
    "DFS": r"dfs|dfi|disease free|(tumou?r|cancer) free (?=surv)\w+",
    "PFS": r"pfs|pfi|ttp|progress(ion|ed)?",
    "RFS": r"rfs|rfi|ttr|relapsed?|recur(red|rence)?|new tumou?r event|distant metastasis",
    OTHER_ENDPOINT: r"efs|d?mfs|(?!tumou?r)\w+ free (survival|interval|time)",
    "OS": r"os|overall|vital|death|dead|died|deceased|alive|living|surv(ival|ived)?|mortality",
}
_TIME = r"time|delay|duration|interval|length|futime"
_STATUS = r"status|stat|state|events?|ind|indicator|flag|outcome|fustat|cens\w*|cnsr"
_FOLLOW_UP = r"follow ?up|fu|fup|last (contact|known ali[vw]e|seen|visit|news)"
_WHOLE_SPAN = r"[od]s|[dprc][fs][si]|surv(ival)?|free"
_START = r"diagnosis|dx|surgery|operation|resection|randomi[sz]ation|enrol+ment|inclusion|start|entry|baseline"
_FILLER = (
    r"to|of|at|from|or|the|last|first|free|tumou?r|patient|date|since|until|after initial treatment"
    r"|demographics?|diagnoses|in (?=day|week|month|year)"
)
_NOT_AN_OUTCOME = r"age|birth|year of|cause of|lost|(after|post|since) (relapse|recurrence|progression)"
_PATIENT = r"(bcr |unique |tcga |cases )?(patient|case|subject|participant|donor|individual|pt|pat|u?subj)"
_ID = r"ids?|identifier|barcode|name|number|no|nr|code|submitter id"


@dataclass(frozen=True)
class Heading:
    endpoint: str | None = None
    unit: Unit | None = None
    says_time: bool = False
    says_status: bool = False
    says_date: bool = False
    follow_up: bool = False
    """The last time the patient was seen."""
    whole_span: bool = False
    """Time to the event or to censoring, as 'OS months' is and 'days to death' need not be."""
    start: bool = False
    """Where time begins, such as diagnosis or surgery."""
    spare: frozenset[str] = frozenset()
    """Words that are no part of the vocabulary of survival: 'crcsc' in 'crcsc_osMo'."""


def words(name: str) -> str:
    """'crcsc_osMo' as 'crcsc os mo'. GEOquery's ending ':ch1' is no word."""
    name = re.sub(r"[:._]ch1$", "", name)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)|(?<=\d)(?=[A-Za-z])", " ", name).lower()
    spaced = " ".join(re.findall(r"[^\W_]+", spaced))
    return re.sub(r"\b(os|[dpr]f[si]|dss|surv)(?=time|mo|day|year|event|stat|cens)", r"\1 ", spaced)


def says(pattern: str, text: str) -> bool:
    """Whether `pattern` matches whole words of `text`."""
    return re.search(rf"\b({pattern})\b", text) is not None


def _unit(name: str) -> Unit | None:
    """The first unit named, plurals first. In '5-year OS' and 'Y/N' none is."""
    text = re.sub(r"\by n\b", "", words(re.sub(r"(?i)(?<![a-z\d])\d+[-_ ]?(years?|yrs?|y|months?|days?)", "", name)))
    found = [
        (not match[0].endswith("s"), match.start(), unit)
        for unit, pattern in _UNITS.items()
        for match in re.finditer(rf"\b({pattern})\b", text)
    ]
    return min(found)[2] if found else None


def heading(name: str) -> Heading:
    """Read a column's name. What stands in brackets may give the unit, but does not count against it."""
    text, bare = words(name), words(re.sub(r"[(\[].*", "", name))
    if says(_NOT_AN_OUTCOME, bare):
        return Heading(spare=frozenset(bare.split()))
    unit = _unit(name)
    known = [_FOLLOW_UP, *_ENDPOINTS.values(), _FILLER, *_UNITS.values(), _TIME, _STATUS, _START]
    # 'Time to relapse or last follow-up' spans the whole of it, as 'RFS time' does.
    whole_span = says(_WHOLE_SPAN, bare) or (says(_FOLLOW_UP, bare) and says("or", bare))
    return Heading(
        endpoint=next((key for key, pattern in _ENDPOINTS.items() if says(pattern, bare)), None),
        unit=unit,
        says_time=unit is not None or says(_TIME, bare),
        says_status=says(_STATUS, re.sub("new tumou?r event", "", bare)),
        says_date=says("date|dt", text),
        follow_up=says(_FOLLOW_UP, bare) and not whole_span,
        whole_span=whole_span,
        start=says(_START, bare),
        spare=frozenset(re.sub(rf"\b({'|'.join(known)})\b", "", bare).split()),
    )


def names_patients(name: str) -> bool:
    return re.fullmatch(rf"{_PATIENT} ?({_ID})?|pid|mrn", words(name)) is not None


def names_anything(name: str) -> bool:
    """Whether a heading ends as 'Study ID' and 'Tube no' do."""
    return re.search(rf"\b({_ID})$", words(name)) is not None


def names_samples(name: str) -> bool:
    pattern = rf"(tumou?r |bcr )?(samples?|specimen|aliquot|array) ?({_ID})?|id|barcode|gsm|geo accession"
    return re.fullmatch(pattern, words(name)) is not None
