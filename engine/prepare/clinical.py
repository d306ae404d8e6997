"""Clinical sheets become a cohort's sample table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ..cohort import ENDPOINTS, Cohort
from ..errors import InputError
from ..project import unused_name
from ..result import counted, listed
from . import specimens
from .cells import as_text, finite, typed
from .endpoint_columns import Candidates, candidates, pair_columns
from .endpoints import Endpoint, read_endpoints
from .headings import OTHER_ENDPOINT, heading, names_patients, names_samples
from .joining import Join, join_sheets, with_row_names
from .stage import as_stage, stage_column

Choices = Mapping[str, Any]
"""The user's word, where the sheets do not speak for themselves. All keys are optional:

- `sample_column`: the column of sample names, or a list of them for several sheets
- `patient_column`, `tissue_column`, `stage_column`: a column, or None for no such column
- `OS`, `RFS`, `DFS`, `PFS`, `DSS`: an `endpoints.EndpointChoice`, or None to leave the endpoint out
"""

_DERIVED = {"patient", "tissue", "stage", *(f"{e}_{part}" for e in ENDPOINTS for part in ("months", "event"))}
_FINDERS = {
    "patient_column": specimens.patient_column,
    "tissue_column": specimens.tissue_column,
    "stage_column": stage_column,
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Clinical:
    """A cohort with its sheets, and how they were understood."""

    cohort: Cohort
    table: pd.DataFrame
    """The joined sheets, before anything was derived from them."""
    joins: tuple[Join, ...]
    columns: Mapping[str, str | None]
    """The `patient_column`, `tissue_column` and `stage_column` that were used."""
    endpoints: Mapping[str, Endpoint]


def attach_clinical(cohort: Cohort | None, sheets: Sequence[pd.DataFrame], *, choices: Choices | None = None) -> Cohort:
    """Join sheets to a cohort, type their columns, and derive patients, tissue, stage and endpoints.

    Sheets hold text or typed columns, with the sample names in the index or in any column.
    Without a cohort, the sheets alone make one.
    """
    return read_clinical(cohort, sheets, choices=choices).cohort


def read_clinical(cohort: Cohort | None, sheets: Sequence[pd.DataFrame], *, choices: Choices | None = None) -> Clinical:
    """As `attach_clinical`, keeping how each thing was understood so that it can be corrected."""
    choices = choices or {}
    known = ["sample_column", *_FINDERS, *ENDPOINTS]
    if unknown := set(choices) - set(known):
        raise InputError(f"There is no choice {listed(sorted(unknown))}. The choices are {listed(known, 9)}.")
    if cohort is None and not sheets:
        raise InputError("There is nothing to load. Give a matrix, a clinical sheet or both.")
    chosen = choices.get("sample_column") or ()
    id_columns = [chosen] if isinstance(chosen, str) else chosen
    table, joins = join_sheets(None if cohort is None else cohort.samples, sheets, id_columns)
    columns = {key: choices[key] if key in choices else find(table) for key, find in _FINDERS.items()}
    if absent := [name for name in columns.values() if name is not None and name not in table]:
        raise InputError(f"The clinical sheet has no column {listed(absent)}. It has {listed(table, 12)}.")
    found = candidates(table)
    derived = {
        "patient": specimens.patients(table, columns["patient_column"]),
        "tissue": specimens.tissues(table, columns["tissue_column"]),
    }
    endpoints = read_endpoints(
        table, found, {**_untouched(cohort, sheets, found), **choices}, derived["tissue"].eq("normal")
    )
    if columns["stage_column"]:
        derived["stage"] = as_stage(table[columns["stage_column"]])
    for name, endpoint in endpoints.items():
        if endpoint.months is not None:
            derived |= {f"{name}_months": endpoint.months, f"{name}_event": endpoint.event}
    derived = {name: column for name, column in derived.items() if column.count()}
    uploaded, renamed, typing_notes = _typed_columns(table, derived)
    samples = pd.DataFrame(uploaded | derived, index=table.index)

    outcomes = [
        *found.outcomes,
        *(name for endpoint in endpoints.values() for name in endpoint.columns.names),
    ]
    base = cohort or Cohort(name="Clinical sheet", samples=samples)
    notes = [
        *base.notes,
        *(note for join in joins for note in (join.notes if cohort or len(joins) > 1 else join.notes[1:])),
        *_specimen_notes(samples),
        *_stage_notes(table, samples, columns["stage_column"]),
        *(note for endpoint in endpoints.values() for note in endpoint.notes),
        *_other_endpoint_notes(found, endpoints),
        *typing_notes,
    ]
    attached = replace(
        base,
        samples=samples,
        outcome_columns=tuple(dict.fromkeys([*base.outcome_columns, *(renamed.get(n, n) for n in outcomes)])),
        notes=tuple(dict.fromkeys(notes)),
    )
    return Clinical(cohort=attached, table=table, joins=tuple(joins), columns=columns, endpoints=endpoints)


def _untouched(cohort: Cohort | None, sheets: Sequence[pd.DataFrame], found: Candidates) -> Choices:
    """Endpoints that no new sheet speaks of stay as they are, since the answers that settled them are not at hand."""
    new = {name for sheet in sheets for name in with_row_names(sheet.head(0))}
    spoken_of = {heading(name).endpoint for name in new}
    spoken_of |= {name for name, columns in pair_columns(found).items() if new.intersection(columns.names)}
    return {
        name: {"time": f"{name}_months", "status": f"{name}_event", "unit": "months"}
        for name in (cohort.endpoints if cohort else ())
        if name not in spoken_of
    }


def _typed_columns(
    table: pd.DataFrame, derived: Mapping[str, pd.Series]
) -> tuple[dict[str, pd.Series], dict[str, str], list[str]]:
    """The uploaded columns, typed. One under a name with a fixed meaning moves aside if it says more."""
    columns, renamed, notes = {}, {}, []
    for name in map(str, table):
        column, note = (as_text(table[name]), "") if names_patients(name) or names_samples(name) else typed(table[name])
        if name in derived and column.nunique() <= derived[name].nunique():
            columns[name] = derived[name]
            continue
        if name in _DERIVED:
            renamed[name] = unused_name(f"{name} as uploaded", table.columns)
        columns[renamed.get(name, name)] = finite(column)
        notes += [note] * bool(note)
    return columns, renamed, notes


def _other_endpoint_notes(found: Candidates, endpoints: Mapping[str, Endpoint]) -> list[str]:
    used = {name for endpoint in endpoints.values() for name in endpoint.columns.names}
    others = [name for name, about in found.durations.items() if about.endpoint == OTHER_ENDPOINT and name not in used]
    note = f"Not read, being none of {listed(ENDPOINTS)}: {listed(others)}. You may add it as the nearest of those."
    return [note] * bool(others)


def _specimen_notes(samples: pd.DataFrame) -> list[str]:
    notes = []
    normal = samples.get("tissue", pd.Series("", index=samples.index)).eq("normal")
    if normal.any():
        notes.append(
            f"Set aside {counted(int(normal.sum()), 'sample')} of normal tissue ({listed(samples.index[normal], 3)})."
        )
    if "patient" in samples and (several := int((samples["patient"][~normal].value_counts() > 1).sum())):
        notes.append(
            f"{counted(several, 'patient has', 'patients have')} several tumour samples. Each patient "
            "counts once in survival."
        )
    return notes


def _stage_notes(table: pd.DataFrame, samples: pd.DataFrame, column: str | None) -> list[str]:
    if column is None:
        return []
    written = as_text(table[column])
    unread = written[samples["stage"].isna()].dropna() if "stage" in samples else written.dropna()
    notes = [] if column == "stage" else [f"Stage was read from {column}."]
    if len(unread):
        notes.append(
            f"Stage is unknown for {counted(len(unread), 'sample')} marked {listed(unread.unique())}, which "
            "is not I to IV."
        )
    return notes
