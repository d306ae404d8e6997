"""GEO series matrices."""

import re
from dataclasses import replace

import pandas as pd

from ..errors import InputError
from .grid import Table
from .text import read_text, split

_FIELDS = {
    "!Sample_title": "title",
    "!Sample_source_name_ch1": "source name",
    "!Sample_source_name_ch2": "source name ch2",
}
_KEY_IN_BRACKETS = re.compile(r"[(\[][^()\[\]]*[)\]](?= ?:)")
"""As in 'event (1: dead; 0: alive): 0'."""


def is_series_matrix(content: bytes) -> bool:
    return re.search(rb"(?m)^\"?!(Series_|Sample_|series_matrix)", content[:2000]) is not None


def read_series_matrix(name: str, content: bytes) -> Table:
    begin, end = content.find(b"!series_matrix_table_begin"), content.rfind(b"!series_matrix_table_end")
    if not 0 <= begin < end:
        raise InputError(f"{name} is a GEO series matrix that is cut off before its table ends. Download it again.")
    table = read_text(name, content, start=content.index(b"\n", begin) + 1, end=content.rindex(b"\n", 0, end) + 1)
    lines = split(content[:begin].decode(errors="replace").splitlines(), "\t")
    facts: dict[str, dict[str, str]] = {sample: {} for sample in table.header[1:]}
    for field, *cells in filter(None, lines):
        for known, cell in zip(facts.values(), cells, strict=False):
            if field in _FIELDS:
                known[_FIELDS[field]] = cell
            elif field.startswith("!Sample_characteristics"):
                # Fields shift where a sample lacks one, so each cell goes by its own key.
                text = _KEY_IN_BRACKETS.sub(lambda key: key[0].replace(":", "=").replace(";", ","), cell)
                several = re.split(r"; ?(?=[^;:]+: )", text) if text.count(": ") > 1 else [text]
                for key, _, value in (part.partition(":") for part in several if ":" in part):
                    known[key.strip() + " ch2" * (field.endswith("2") and key.strip() in known)] = value.strip()
    sheet = pd.DataFrame(list(facts.values()), pd.Index(list(facts), name="sample"), dtype="str")
    empty = (
        f"{name} is a GEO series matrix with an empty table, as is usual for sequencing studies. Download the "
        "counts from the supplementary files of its GEO page, and give this file as the clinical sheet."
    )
    return replace(table, labels=1, facts=sheet, notes=() if table.top else (empty,))
