"""What was understood of the files, each line with its correction."""

import re
from collections.abc import Sequence
from typing import Any

import streamlit as st

from engine.cohort import ENDPOINTS, Cohort
from engine.digest import digest
from engine.prepare.endpoints import Endpoint
from engine.prepare.headings import MONTHS_IN
from engine.prepare.scale import SCALES
from engine.prepare.status import status_text
from pages import common as ui
from pages.views.upload_state import Draft, draft_of, remove, reread, revise

_NONE = "(none)"


def _line(words: Sequence[str], key: str, label: str = "Change") -> Any:
    left, right = st.columns([7, 1], vertical_alignment="center")
    left.markdown(ui.text(" ".join(words)))
    return right.popover(
        label, key=f"change {key}", width="stretch", type="secondary" if label != "Answer" else "primary"
    )


def show(cohort: Cohort) -> None:
    draft, rest = draft_of(cohort), list(cohort.notes)

    def take(pattern: str) -> list[str]:
        taken = [note for note in rest if re.search(pattern, note)]
        rest[:] = [note for note in rest if note not in taken]
        return taken

    if draft.matrix:
        with _line(take(r"^Read |known human genes|^Samples are in rows|^Several tables"), "layout"):
            _edit_layout(cohort, draft)
        with _line(take("^The values are"), "scale"):
            key = f"scale {cohort.name} {cohort.uploaded_scale}"
            st.selectbox(
                "The values are",
                list(SCALES),
                list(SCALES).index(cohort.uploaded_scale),
                format_func=SCALES.__getitem__,
                key=key,
                width=480,
                on_change=ui.on_change(key, cohort.uploaded_scale, lambda scale: revise(cohort, scale=scale)),
            )
    if draft.clinical and draft.clinical.joins:
        with _line(take("^Matched|^Set aside|^Stage was") or [f"The sheet has {len(cohort):,} samples."], "columns"):
            _edit_columns(cohort, draft)
        for name, endpoint in draft.clinical.endpoints.items():
            take(rf"\({name}\)")
            words = (
                [f"{ENDPOINTS[name].capitalize()} needs your answer.", *endpoint.questions.values()]
                if endpoint.questions
                else [endpoint.summary]
            )
            with _line(words, name, "Answer" if endpoint.questions else "Change"):
                _edit_endpoint(cohort, draft, name, endpoint)
        if absent := [name for name in ENDPOINTS if name not in draft.clinical.endpoints]:
            with _line(
                [
                    "Another survival endpoint?"
                    if draft.clinical.endpoints
                    else "No survival time and status were recognised."
                ],
                "other",
                "Add",
            ):
                _edit_endpoint(cohort, draft, st.selectbox("Endpoint", absent, format_func=ENDPOINTS.__getitem__), None)
    elif not cohort.endpoints:
        st.markdown("There is no clinical sheet yet. Drop one above to see survival.")
    ui.show_notes(rest)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        box = f"name of {cohort.name}"
        st.text_input(
            "Name",
            cohort.name,
            key=box,
            width=320,
            max_chars=80,
            on_change=ui.on_change(box, cohort.name, lambda name: revise(cohort, name=name.strip())),
        )
        if draft.sheets and (draft.matrix or draft.base):
            st.button("Remove its sheets", on_click=lambda: revise(cohort, sheets=(), choices={}))
        with st.popover("Remove this cohort", icon=":material/delete:"):
            st.button("Remove it, with its groupings", on_click=remove, args=(cohort,))


def _edit_layout(cohort: Cohort, draft: Draft) -> None:
    if not (draft.files and draft.matrix):
        st.caption("These files are too large to keep. To read them another way, change them and drop them again.")
        return
    turned = draft.matrix.samples_in_rows
    st.button(
        f"Samples are in {'columns' if turned else 'rows'}", on_click=lambda: reread(cohort, samples_in_rows=not turned)
    )
    for name in draft.matrix.other_tables:
        st.button(ui.text(f"Use {name}"), on_click=reread, args=(cohort,), kwargs={"table": name})
    st.caption("For genes that were not recognised, add a column of symbols to the file.")


def _pick(label: str, options: Sequence[str], current: str | None, key: str) -> str | None:
    offered = [_NONE, *options]
    chosen = st.selectbox(
        label, offered, offered.index(current) if current in offered else 0, key=f"{key} {label} {current}", width=420
    )
    return None if chosen == _NONE else chosen


def _edit_columns(cohort: Cohort, draft: Draft) -> None:
    if draft.clinical is None:
        return
    key, columns = f"{cohort.name} columns", list(draft.clinical.table.columns)
    headings = list(dict.fromkeys(str(name) for sheet in draft.sheets for name in sheet.columns if name))
    names = _pick("Sample names", headings, draft.clinical.joins[0].column, key)
    labels = {"patient_column": "Patient", "tissue_column": "Tumour or normal", "stage_column": "Stage"}
    chosen: dict[str, Any] = {
        name: _pick(label, columns, draft.clinical.columns[name], key) for name, label in labels.items()
    }
    st.button(
        "Apply",
        key=key,
        type="primary",
        on_click=lambda: revise(cohort, choices=draft.choices | chosen | {"sample_column": names}),
    )


def _edit_endpoint(cohort: Cohort, draft: Draft, name: str, endpoint: Endpoint | None) -> None:
    if draft.clinical is None:
        return
    table, key = draft.clinical.table, f"{cohort.name} {name} {digest(draft.choices)[:8]}"
    columns = list(table.columns)
    choice: dict[str, Any] = {
        "time": _pick("Time", columns, endpoint.columns.time if endpoint else None, key),
        "status": (status := _pick("Status", columns, endpoint.columns.status if endpoint else None, key)),
    }
    if status:
        values = sorted(status_text(table[status]).dropna().unique())[:50]
        known = [
            value for value in values if endpoint and endpoint.columns.status == status and endpoint.meanings.get(value)
        ]
        choice["event"] = st.multiselect(
            "Which values mean that the event happened?", values, known, key=f"{key} {status}", width=420
        )
    if endpoint and (endpoint.columns.start or "start" in endpoint.questions):
        choice["start"] = _pick("Counted from the date in", columns, endpoint.columns.start, key)
        order = _pick("Dates are written", ["day first", "month first"], None, key)
        choice["day_first"] = order and order == "day first"
    else:
        choice["unit"] = _pick("Unit of time", list(MONTHS_IN), endpoint.unit if endpoint else None, key)
    given = {part: value for part, value in choice.items() if value not in (None, [])}
    with st.container(horizontal=True):
        st.button(
            "Apply",
            key=f"apply {key}",
            type="primary",
            on_click=lambda: revise(cohort, choices=draft.choices | {name: given}),
        )
        if endpoint:
            st.button(
                "Leave it out", key=f"drop {key}", on_click=lambda: revise(cohort, choices=draft.choices | {name: None})
            )
