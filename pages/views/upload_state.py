"""What each uploaded cohort was made from, so that it can be read again with a correction."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
import streamlit as st

from engine.cohort import Cohort
from engine.errors import InputError
from engine.prepare.clinical import Clinical
from engine.prepare.gather import gather_matrix, gather_sheets
from engine.prepare.load import describe, measure
from engine.prepare.matrix import Matrix
from engine.read.files import File
from pages import common as ui
from pages.views.upload_memory import before_its_sheets, remembered, sheets_of

_MOST_KEPT_BYTES = 100_000_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Draft:
    matrix: Matrix | None = None
    files: tuple[File, ...] = ()
    """The matrix's files, if small enough to keep."""
    base: Cohort | None = None
    """In place of a matrix: a cohort that was opened, not uploaded."""
    sheets: tuple[pd.DataFrame, ...] = ()
    scale: str | None = None
    choices: dict[str, Any] = field(default_factory=dict)
    amendments: tuple[tuple[Callable[..., Cohort], tuple[Any, ...]], ...] = ()
    clinical: Clinical | None = None


def _drafts() -> dict[str, Draft]:
    return st.session_state.setdefault("drafts", {})


def draft_of(cohort: Cohort) -> Draft:
    if cohort.name not in _drafts() and (memory := ui.choices().get("upload")):
        base, sheets = before_its_sheets(cohort, memory), sheets_of(memory)
        clinical = ui.outcome(describe, base, sheets, choices=memory["answers"]).value
        _drafts()[cohort.name] = Draft(base=base, sheets=sheets, choices=memory["answers"], clinical=clinical)
    return _drafts().get(cohort.name) or Draft(base=cohort)


def _adopt(draft: Draft, old: Cohort | None, name: str = "") -> None:
    measured, sheets = (
        measure(draft.matrix, draft.sheets, scale=draft.scale) if draft.matrix else (draft.base, list(draft.sheets))
    )
    clinical = describe(measured, sheets, choices=draft.choices)
    cohort = clinical.cohort
    for function, arguments in draft.amendments:
        cohort = function(cohort, *arguments)
    if old is not None:
        _drafts().pop(old.name, None)
    cohort = ui.add_cohort(replace(cohort, name=name or cohort.name), replacing=None if old is None else old.name)
    _drafts()[cohort.name] = replace(draft, clinical=clinical)
    if draft.base is None or "upload" in ui.choices():
        ui.choices()["upload"] = remembered(measured, sheets, clinical, draft.choices)
    for other in ui.project().cohorts.values() if old is not None and old.name == name else ():
        if any(source.name == name for source in other.sources):
            st.toast(ui.text(f"{other.name} still holds {name} as it was. Combine them again."), duration="long")


def revise(cohort: Cohort, *, name: str = "", **changes: Any) -> None:
    """Read the cohort again with these parts of its draft changed. A refusal leaves it as it was."""
    try:
        _adopt(replace(draft_of(cohort), **changes), cohort, name or cohort.name)
    except InputError as refusal:
        st.session_state["upload refusal"] = str(refusal)


def reread(cohort: Cohort, **options: Any) -> None:
    try:
        revise(cohort, matrix=gather_matrix(draft_of(cohort).files, **options), scale=None)
    except InputError as refusal:
        st.session_state["upload refusal"] = str(refusal)


def amend(cohort: Cohort, function: Callable[..., Cohort], *arguments: Any) -> None:
    revise(cohort, amendments=(*draft_of(cohort).amendments, (function, arguments)))


def remove(cohort: Cohort) -> None:
    _drafts().pop(cohort.name, None)
    ui.remove_cohort(cohort.name)


def open_waiting_sheets() -> None:
    try:
        _adopt(Draft(sheets=st.session_state.pop("waiting sheets", ())), None)
    except InputError as refusal:
        st.session_state["upload refusal"] = str(refusal)


def receive(matrix_files: list[File], sheet_files: list[File]) -> None:
    """A matrix makes a new cohort; a sheet joins the cohort in force. Either may come first."""
    current, sheets = ui.whole_cohort(), tuple(gather_sheets(sheet_files))
    if not matrix_files:
        try:
            draft = Draft() if current is None else draft_of(current)
            again = {sheet.attrs["name"] for sheet in sheets}  # a corrected file replaces its earlier self
            earlier = [sheet for sheet in draft.sheets if sheet.attrs.get("name") not in again]
            _adopt(replace(draft, sheets=(*earlier, *sheets)), current, current.name if current else "")
            st.session_state.pop("waiting sheets", None)
        except InputError:
            if current is not None:
                st.session_state["waiting sheets"] = sheets
            raise
        return
    small = sum(len(file.content) for file in matrix_files) <= _MOST_KEPT_BYTES
    draft = Draft(matrix=gather_matrix(matrix_files), files=tuple(matrix_files) * small)
    alone = current if current is not None and not current.has_values and draft_of(current).base is None else None
    waiting = sheets or st.session_state.pop("waiting sheets", ())
    try:
        if waiting or alone is None:
            _adopt(replace(draft, sheets=waiting), None)
        else:
            _adopt(replace(draft, sheets=draft_of(alone).sheets, choices=draft_of(alone).choices), alone)
    except InputError:
        _adopt(draft, None)  # the matrix is of use without a sheet that does not fit it
        raise
