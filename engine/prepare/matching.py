"""Match sample names between files: exactly, then as R and Excel rewrite them, then as TCGA barcodes."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pandas as pd

_BARCODE = re.compile(r"TCGA[-._](\w\w)[-._]([A-Z0-9]{4})(?:[-._](\d\d)([A-Z])?|(?![A-Z0-9]))", re.IGNORECASE)
_FILE_ENDING = re.compile(r"(\.(cel|gz|bam|txt|tsv|counts?|idat|sorted))+$", re.IGNORECASE)

EXACT = "exactly"
RESPELT = "ignoring case and punctuation"
BY_SAMPLE = "by TCGA sample barcode"
BY_PATIENT = "by TCGA patient barcode"
CLOSENESS = {EXACT: 1.0, RESPELT: 0.99, BY_SAMPLE: 0.9, BY_PATIENT: 0.5}


@dataclass(frozen=True)
class Barcode:
    patient: str
    kind: str = ""
    """01 to 09 are tumours, 10 to 19 normal tissue; empty in a patient's barcode."""
    vial: str = ""

    @property
    def is_normal(self) -> bool:
        return self.kind.startswith("1")


def barcode(name: str) -> Barcode | None:
    """The parts of a TCGA barcode of any length, written with dashes, dots or underscores."""
    found = _BARCODE.match(name.upper())
    return Barcode(f"TCGA-{found[1]}-{found[2]}", found[3] or "", found[4] or "") if found else None


def match_names(names: Iterable[str], others: Iterable[str], *, across_tissues: bool = True) -> pd.DataFrame:
    """By name, its `match` among `others` and `how` it was found. Names without one are left out.

    A spelling that two of `others` share matches neither. Without `across_tissues`, a patient's
    barcode stands for the tumour alone, as it does in a table of measurements.
    """
    names, others = list(dict.fromkeys(names)), list(dict.fromkeys(others))
    present = set(others)
    matches = {name: (name, EXACT) for name in names if name in present}
    # A name that is taken exactly is no other sample's misspelling.
    free = [other for other in others if other not in matches]
    for key in (_respelt, _without_padding):
        waiting = _by_unique_key([name for name in names if name not in matches], key)
        offered = _by_unique_key(free, key) if waiting else {}
        matches |= {waiting[k]: (offered[k], RESPELT) for k in waiting.keys() & offered.keys()}
        taken = {match for match, _ in matches.values()}
        free = [other for other in free if other not in taken]
    if waiting_codes := {name: code for name in names if name not in matches and (code := barcode(name))}:
        by_patient: dict[str, list[tuple[Barcode, str]]] = {}
        for other in sorted(others):
            if code := barcode(other):
                by_patient.setdefault(code.patient, []).append((code, other))
        for name, code in waiting_codes.items():
            if found := _closest(code, by_patient.get(code.patient, []), across_tissues):
                matches[name] = found
    rows = {name: matches[name] for name in names if name in matches}
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=["match", "how"], dtype="str")


def _closest(code: Barcode, offered: list[tuple[Barcode, str]], across_tissues: bool) -> tuple[str, str] | None:
    if code.kind:
        same = [(other.vial != code.vial, name) for other, name in offered if other.kind == code.kind]
        if same:
            return min(same)[1], BY_SAMPLE
        fits = [name for other, name in offered if not other.kind and (across_tissues or not code.is_normal)]
    else:
        fits = [name for other, name in offered if not other.is_normal]
    return (fits[0], BY_PATIENT) if fits else None


def _by_unique_key(names: list[str], key: Callable[[str], str]) -> dict[str, str]:
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(key(name), []).append(name)
    return {spelling: group[0] for spelling, group in groups.items() if len(group) == 1}


def _respelt(name: str) -> str:
    """The same for a name and for what R's make.names does to it."""
    return re.sub(r"^x(?=[\d.])", "", re.sub(r"[\W_]", ".", name.strip().casefold()))


def _without_padding(name: str) -> str:
    """Also without a file's ending, and without the leading zeros that Excel takes from a number."""
    name = _respelt(_FILE_ENDING.sub("", name))
    return re.sub(r"^0+(?=\d+$)|^(gsm\d+)\..*", r"\1", name)
