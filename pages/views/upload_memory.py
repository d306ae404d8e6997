"""What a project remembers of a cohort's sheets, so that a corrected file can replace one after reopening."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from engine.cohort import Cohort
from engine.prepare.clinical import without_columns
from engine.prepare.joining import with_row_names

Memory = Mapping[str, Any]
"""`columns` by the name of each sheet, the `notes` that reading them added, and the `answers` given."""


def remembering(earlier: Memory, sheets: Sequence[pd.DataFrame], notes: Sequence[str], answers: Mapping) -> Memory:
    columns = {sheet.attrs.get("name", ""): list(with_row_names(sheet.head(0))) for sheet in sheets}
    return {
        "columns": {**earlier.get("columns", {}), **columns},
        "notes": [*earlier.get("notes", ()), *notes],
        "answers": {**earlier.get("answers", {}), **answers},
    }


def without_sheets(cohort: Cohort, memory: Memory, names: set[str]) -> tuple[Cohort | None, Memory]:
    """The cohort and the memory less those sheets. Nothing is left of a cohort that they alone made."""
    kept = {name: columns for name, columns in memory["columns"].items() if name not in names}
    if not (kept or cohort.has_values or cohort.sources or cohort.layers):
        return None, {}
    gone = {column for name in names for column in memory["columns"].get(name, ())}
    bare = without_columns(cohort, gone, keep={column for columns in kept.values() for column in columns})
    return replace(bare, notes=tuple(n for n in cohort.notes if n not in memory.get("notes", ()))), {"columns": kept}
