"""What a project remembers of an upload, so that its sheets can be corrected after reopening."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from engine.cohort import Cohort
from engine.prepare.cells import as_text
from engine.prepare.clinical import Clinical
from engine.prepare.joining import with_row_names

Memory = Mapping[str, Any]
"""The `sheets` as text, the `notes` that reading them added, and the `answers` given."""


def remembered(measured: Cohort | None, sheets: Sequence[pd.DataFrame], read: Clinical, answers: Mapping) -> Memory:
    """Rows of people who are not in the cohort are not kept."""
    matched = {name for join in read.joins for name in join.matches["match"]}
    kept = []
    for sheet in sheets:
        cells = with_row_names(sheet).apply(as_text)
        if measured is not None:
            cells = cells[cells.isin(matched).any(axis=1)]
        if len(cells):
            kept.append({"about": dict(sheet.attrs), "cells": cells.to_json(orient="split", index=False)})
    notes = [note for note in read.cohort.notes if measured is None or note not in measured.notes]
    return {"sheets": kept, "notes": notes, "answers": dict(answers)}


def sheets_of(memory: Memory) -> tuple[pd.DataFrame, ...]:
    sheets = tuple(pd.DataFrame(**json.loads(sheet["cells"]), dtype="str") for sheet in memory["sheets"])
    for sheet, saved in zip(sheets, memory["sheets"], strict=True):
        sheet.attrs = saved["about"]
    return sheets


def before_its_sheets(cohort: Cohort, memory: Memory) -> Cohort | None:
    """Nothing is left of a cohort that its sheets alone made."""
    if not (cohort.has_values or cohort.layers):
        return None
    notes = tuple(note for note in cohort.notes if note not in memory["notes"])
    return replace(cohort, samples=cohort.samples[[]], outcome_columns=(), notes=notes)
