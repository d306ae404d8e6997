"""Numbers in place of the names of samples and patients."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from ..cohort import Cohort
from ..figures.theme import plain
from ..prepare.cells import as_text
from ..project import Pin

_NAMING_KEYS = ("x", "y", "text", "hovertext", "ticktext", "name")
"""The parts of a Plotly figure that can hold a sample's name."""
_CODE = re.compile(r"[A-Za-z]{0,3}\d{1,2}[a-c]?|[A-Za-z]")


class Pseudonyms:
    """Samples are numbered in the order of loading, so that a number means the same in every export."""

    def __init__(self, cohorts: Iterable[Cohort], former: Iterable[str] = ()) -> None:
        """`former` names are those of cohorts since removed, which pins may still hold."""
        cohorts = list(cohorts)
        samples = dict.fromkeys(name for cohort in cohorts for name in (*cohort.samples.index, *cohort.excluded))
        patients = dict.fromkeys(name for cohort in cohorts for name in cohort.patients)
        names = {
            name: f"{kind} {i + 1}"
            for kind, own in (("Patient", patients), ("Sample", samples))
            for i, name in enumerate(own)
        }
        names |= {name: f"Sample {len(samples) + i + 1}" for i, name in enumerate(n for n in former if n not in names)}
        self._samples = {plain(name): number for name, number in names.items()} | names
        # A sample T2 may share its name with a stage. Such a name identifies nobody, and changes only among samples.
        levels = {
            level
            for c in cohorts
            for name in c.clinical_columns
            for level in as_text(c.samples[name]).dropna().unique()
        }
        shared = {name for name in names if _CODE.fullmatch(name) and (name in levels or name.startswith("PC"))}
        self.names = {name: number for name, number in self._samples.items() if name not in shared}
        # Inside a sentence, a name such as 12 or A cannot be told from other words and numbers.
        self._within = {name for name in self.names if len(name) >= (5 if name.isdigit() else 2)}
        self._lengths = sorted({len(name) for name in self._within}, reverse=True)

    def text(self, text: str) -> str:
        if text in self.names:
            return self.names[text]
        parts, done = [], 0
        for start in (found.start() for found in re.finditer(r"(?<![A-Za-z0-9])\S", text)):
            for name in (text[start : start + length] for length in self._lengths if start >= done):
                if name in self._within and not re.match(r"[A-Za-z0-9]", text[start + len(name) :]):
                    parts += [text[done:start], self.names[name]]
                    done = start + len(name)
        text = "".join([*parts, text[done:]])
        short = re.search(r"(?:^|(?<=Scores of )|(?<=call of ))(\w{1,4})(?= is \w+, with| has no call|$)", text)
        return (
            text[: short.start()] + self.names.get(short[1], short[1]) + text[short.end() :]
            if short and not parts
            else text
        )

    def _renaming(self, values: Iterable[Any], heading: object = None) -> dict[str, str]:
        """What each text among these becomes."""
        texts = {value for value in values if isinstance(value, str)}
        of_samples = heading in ("sample", "patient") or not texts.isdisjoint(self.names)
        return {text: (of_samples and self._samples.get(text)) or self.text(text) for text in texts}

    def table(self, frame: pd.DataFrame) -> pd.DataFrame:
        rows = frame.index
        names = (
            self._renaming((name for i in range(rows.nlevels) for name in rows.get_level_values(i)), rows.name)
            if rows.name not in ("gene", "gene set", "group")
            else {}
        )
        frame = frame.rename(index=names)
        for i, (name, column) in enumerate(frame.items()):
            if not pd.api.types.is_numeric_dtype(column) and name not in ("gene", "id", "entrez", "symbol", "group"):
                values = column.dropna().unique()
                frame.isetitem(i, column.map({value: value for value in values} | self._renaming(values, name)))
        return frame.rename(columns=self._renaming(frame.columns, frame.columns.name))

    def figure(self, figure: str) -> str:
        def walk(value: Any, naming: bool) -> Any:
            if isinstance(value, dict):
                return {key: walk(item, key in _NAMING_KEYS) for key, item in value.items()}
            if isinstance(value, list):
                names = self._renaming(value) if naming else {}
                return [names.get(item, item) if isinstance(item, str) else walk(item, naming) for item in value]
            return self.text(value) if naming and isinstance(value, str) else value

        return json.dumps(walk(json.loads(figure), False))

    def pin(self, pin: Pin) -> Pin:
        return replace(
            pin,
            title=self.text(pin.title),
            caption=self.text(pin.caption),
            figure=pin.figure and self.figure(pin.figure),
            table=None if pin.table is None else self.table(pin.table),
            methods=tuple(map(self.text, pin.methods)),
            code=tuple(map(self.text, pin.code)),
        )
