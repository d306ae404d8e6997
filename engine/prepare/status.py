"""Which values of a status column mean that the event happened."""

import re

import pandas as pd

from .cells import NO_NUMBER, as_numbers, as_text
from .headings import says, words

_YES, _NO = ("1", "yes", "y", "true", "t"), ("0", "no", "n", "false", "f")
_IN_A_KEY = dict.fromkeys(["present", "positive", "failure", "treated"], "yes") | dict.fromkeys(
    ["absent", "negative", "none", "untreated"], "no"
)
_NOT = r"(no|non|not|never|without|free (of|from)|negative for) ?((evidence|signs?|of|for|any|known|further) )*"
_DISEASE = r"(recur\w*|relaps\w*|progress\w*|disease|tumou?r|cancer)"
_NO_DISEASE = rf"ned|{_NOT}{_DISEASE}( (or )?{_DISEASE})*|{_DISEASE} ?free"
_NO_EVENT = (
    rf"alive|living|live|a|censor(ed)?|awd|lost|ltfu|survived|event ?free|{_NOT}(event|death|dead)|{_NO_DISEASE}"
)
_DEATH = r"dead|death|deceased|died|expired|dod|doc|d"
_RELAPSE = r"recur\w*|relaps\w*|progress\w*|(with|of|from) (disease|tumou?r|cancer)|awd|dod"
_OTHER_CAUSE = rf"doc|other|unrelated|intercurrent|not (of|from|due|related)|{_NO_DISEASE}"


def status_text(column: pd.Series) -> pd.Series:
    """A status column as text, with 1.0 written as 1."""
    text, numbers = as_text(column).str.normalize("NFKC"), as_numbers(column)
    return text.where(numbers.isna(), as_text(numbers))


def looks_like_status(column: pd.Series) -> bool:
    """Whether the cells are mostly flags or words for being alive, dead or relapsed."""
    shares = status_text(column).value_counts(normalize=True)
    known = [
        value.lower() in (*_YES, *_NO, "2") or _word(value, "OS") is not None or _word(value, "RFS") is not None
        for value in shares.index
    ]
    return 0 < len(shares) <= 12 and shares[known].sum() > 0.8


def tells_of_death(column: pd.Series) -> bool:
    return any(says(r"alive|living|dead|deceased|died", words(cell)) for cell in as_text(column).dropna().unique())


def events_by_time(column: pd.Series, endpoint: str) -> pd.Series:
    """From a column such as the date of death: 1 where it gives one, 0 where it is blank or says 'alive'."""
    text = as_text(column)
    blank = {*NO_NUMBER, *_NO, "not applicable"} - {"0"}
    meanings = {
        cell: False if cell.lower() in blank else re.search(r"\d", cell) is not None or _word(cell, endpoint)
        for cell in text.dropna().unique()
    }
    return text.map(meanings).astype(float).mask(text.isna(), 0.0)


def event_values(column: pd.Series, endpoint: str) -> dict[str, bool] | None:
    """By value, whether it is an event; None where the column does not settle that.

    A few stray values are left out of the answer, so that their patients can be excluded and counted.
    """
    shares = status_text(column).value_counts(normalize=True)
    name = str(column.name)
    flags = legend(name, endpoint)
    if flags is None:
        flags = _flags(words(name), {value.lower() for value in shares.index})
    meanings = {value: flags.get(value.lower(), _word(value, endpoint)) for value in shares.index}
    settled = {value: meaning for value, meaning in meanings.items() if meaning is not None}
    # Leaving out patients for how they fared would bend the curve.
    if any(
        says(_DEATH, value.lower()) or re.search(rf"\b{re.escape(value)} ?[=:]", name)
        for value in set(meanings) - set(settled)
    ):
        return None
    return settled if shares[list(settled)].sum() >= 0.9 else None


def _word(value: str, endpoint: str) -> bool | None:
    """What the words say. Only where they do not, the code before them, as in '1:DECEASED', decides."""
    text = " ".join(re.findall(r"[a-z]+", value.lower()))
    affirmed = re.sub(rf"\b(?!awd)({_NO_EVENT})\b", "", text)
    if text in ("event", "not censored", "uncensored") or (endpoint not in ("OS", "DSS") and says(_RELAPSE, affirmed)):
        return True
    if not says(_DEATH, affirmed):
        if says(_NO_EVENT, text):
            return False
    elif endpoint in ("DSS", "RFS") and says(_OTHER_CAUSE, text):
        return False
    elif endpoint != "RFS":  # a bare 'dead' does not say whether a relapse came first
        return True
    coded = re.match(r"([01]) ?: ?[A-Za-z]", value)
    return coded[1] == "1" if coded else None


def legend(name: str, endpoint: str) -> dict[str, bool] | None:
    """The key in a name such as 'Status (1=alive, 2=dead)', as far as it is understood; None without one."""
    pairs = re.findall(r"(\d) ?[=:] ?([A-Za-z][A-Za-z -]*)", name)
    pairs = pairs or [(code, word) for word, code in re.findall(r"([A-Za-z][A-Za-z -]*)[=:] ?(\d)", name)]
    if not pairs:
        return None
    answers = _flags(words(re.split(r"[(\[\d]", name)[0]), {"yes", "no"})
    answers |= {word: answers[answer] for word, answer in _IN_A_KEY.items() if answer in answers}
    meanings = {code: answers.get(word.strip().lower(), _word(word, endpoint)) for code, word in pairs}
    key = {code: meaning for code, meaning in meanings.items() if meaning is not None}
    if len(key) == 1 and (code := next(iter(key))) in "01":
        key[str(1 - int(code))] = not key[code]
    return key


def _flags(name: str, values: set[str]) -> dict[str, bool]:
    """What yes, no and the digits mean under this name; nothing where custom differs."""
    reverse = says("censored|cnsr|alive|living|survived", name) and not says("dead|death|event", name)
    worded = not values & {"0", "1", "2"}
    if says(r"cens|censor|censoring|censorship", name) or (says("alive|censored", name) and not reverse):
        return {}
    # 'Disease free: yes' and 'Survival: 1' may be the good outcome; a numbered 'status' is the event.
    hopeful = says("free|surv(ival)?|vital", name) and not says("event|death|dead", name)
    if hopeful and not reverse and (worded or not says("status|stat|overall", name)):
        return {}
    if "2" in values:
        # R's survival package reads 1 as censored and 2 as the event. Under a name that asks
        # a question, such as 'Died', 1 and 2 are as likely to be yes and no.
        plain = not reverse and not says("dead|death|died|deceased|relapsed?|recurrence", name)
        return {"1": False, "2": True} if plain and "0" not in values else {}
    return dict.fromkeys(_YES, not reverse) | dict.fromkeys(_NO, reverse)
