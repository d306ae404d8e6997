"""Survival endpoints, in months and events, from whatever a sheet holds. Nothing ambiguous is guessed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypedDict

import numpy as np
import pandas as pd

from ..cohort import ENDPOINTS, Cohort
from ..errors import InputError
from ..result import counted, listed
from .cells import as_days, as_numbers, date_order, holds_dates, written_unit
from .endpoint_columns import Candidates, EndpointColumns, pair_columns
from .headings import MONTHS_IN, Unit, heading
from .status import event_values, events_by_time, status_text

Doubt = Literal["time", "status", "start", "event", "unit", "day_first"]


class EndpointChoice(TypedDict, total=False):
    """The user's word on one endpoint. What is not given is worked out."""

    time: str
    status: str
    start: str
    """The column of dates that time runs from, where `time` holds dates."""
    event: str | float | Sequence[str | float]
    """The value, or values, of `status` that mean that the event happened."""
    unit: Unit
    day_first: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class Endpoint:
    """How one endpoint was read. While any `questions` are open it has no `months` or `event`."""

    name: str
    columns: EndpointColumns
    unit: Unit | None = None
    meanings: Mapping[str, bool] = field(default_factory=dict)
    """By value of the status column, whether it is an event."""
    questions: Mapping[Doubt, str] = field(default_factory=dict)
    months: pd.Series | None = None
    event: pd.Series | None = None
    summary: str = ""
    notes: tuple[str, ...] = ()


_EXAMPLE_ANSWERS: dict[Doubt, object] = {
    "time": "COLUMN",
    "status": "COLUMN",
    "start": "COLUMN",
    "event": "VALUE",
    "unit": "months",
    "day_first": True,
}


def read_endpoints(
    table: pd.DataFrame, found: Candidates, choices: Mapping[str, Any], normal: pd.Series
) -> dict[str, Endpoint]:
    """Every endpoint that the sheet holds or that `choices` names. A choice of None leaves one out.

    Samples of `normal` tissue keep their patient's survival, but are not counted.
    """
    pairs = pair_columns(found)
    return {
        name: _read(table, name, pairs.get(name, EndpointColumns()), choices.get(name, {}), normal)
        for name in ENDPOINTS
        if choices.get(name, {}) is not None and (name in pairs or choices.get(name))
    }


def left_out(name: str) -> str:
    """How the note on an endpoint with open questions begins."""
    return f"{ENDPOINTS[name].capitalize()} ({name}) was left out."


def require_endpoint(cohort: Cohort, name: str) -> None:
    """Refuse an endpoint that the cohort lacks, with the reason where it was left out as ambiguous."""
    if name in cohort.endpoints:
        return
    if name not in ENDPOINTS:
        raise InputError(f"There is no endpoint {name}. The endpoints are {listed(ENDPOINTS)}.")
    for note in cohort.notes:
        if note.startswith(left_out(name)):
            raise InputError(note)
    way_out = (
        f"It has {listed(cohort.endpoints)}."
        if cohort.endpoints
        else f"Add a clinical sheet with a time and a status column, such as {name}_months and {name}_event."
    )
    raise InputError(f"{cohort.name} has no {ENDPOINTS[name]}. {way_out}")


def _read(
    table: pd.DataFrame, name: str, columns: EndpointColumns, choice: EndpointChoice, normal: pd.Series
) -> Endpoint:
    columns = _chosen_columns(table, name, columns, choice)
    questions: dict[Doubt, str] = {}
    if not columns.times:
        questions["time"] = f"No column of times was found to go with {columns.status or 'it'}."
    if not columns.status and not columns.follow_up:
        questions["status"] = f"No column was found that says who had the event by {columns.time or 'then'}."
    meanings = _meanings(table[columns.status], name, choice, questions) if columns.status else {}
    times, unit, basis = _times(table, columns, choice, questions)
    endpoint = Endpoint(name=name, columns=columns, unit=unit, meanings=meanings, questions=questions)
    if not questions:
        endpoint = _assembled(table, endpoint, times, basis, normal)
    if not endpoint.questions:
        return endpoint
    answers = {name: {doubt: _EXAMPLE_ANSWERS[doubt] for doubt in endpoint.questions}}
    way_out = f"Settle it on the Upload page or, in Python, with load_cohort(..., choices={answers})."
    return replace(endpoint, notes=(" ".join([left_out(name), *endpoint.questions.values(), way_out]),))


def _chosen_columns(table: pd.DataFrame, name: str, found: EndpointColumns, choice: EndpointChoice) -> EndpointColumns:
    if not isinstance(choice, Mapping) or set(choice) - set(_EXAMPLE_ANSWERS):
        raise InputError(f"The choices for {name} are a dictionary of {listed(_EXAMPLE_ANSWERS, 6)}.")
    if choice.get("unit", "days") not in MONTHS_IN:
        raise InputError(f"The unit of {name} must be one of {listed(MONTHS_IN)}, not {choice['unit']}.")
    named = {key: str(value) for key, value in choice.items() if key in ("time", "status", "start")}
    if absent := [column for column in named.values() if column not in table]:
        raise InputError(f"The clinical sheet has no column {listed(absent)}. It has {listed(table, 12)}.")
    time = named.get("time", found.time)
    same_kind = time == found.time or (time is not None and holds_dates(table[time]) and found.start is not None)
    return EndpointColumns(
        time,
        named.get("status", found.status),
        found.follow_up if same_kind else (),
        named.get("start", found.start if same_kind else None),
    )


def _meanings(column: pd.Series, name: str, choice: EndpointChoice, questions: dict[Doubt, str]) -> dict[str, bool]:
    values = sorted(status_text(column).dropna().unique())
    if "event" in choice:
        chosen = {value.lower() for value in status_text(pd.Series(np.atleast_1d(choice["event"]))).dropna()}
        if chosen & {value.lower() for value in values}:
            return {value: value.lower() in chosen for value in values}
    elif meanings := event_values(column, name):
        return meanings
    questions["event"] = f"{column.name} holds {listed(values)}, and it is not clear which means the event."
    return {}


def _times(
    table: pd.DataFrame, columns: EndpointColumns, choice: EndpointChoice, questions: dict[Doubt, str]
) -> tuple[pd.DataFrame, Unit | None, str]:
    """The time columns in months, their unit, and in a few words how they were understood."""
    cells = table[list(columns.times)]
    if not columns.times:
        return cells, None, ""
    if columns.start or any(holds_dates(cells[name]) or heading(name).says_date for name in columns.times):
        if not columns.start:
            questions["start"] = f"{columns.times[0]} holds dates, but no date of diagnosis or surgery was found."
            return cells, None, ""
        orders = date_order([table[name] for name in (columns.start, *columns.times)])
        if "day_first" not in choice and len(orders) != 1:
            questions["day_first"] = (
                f"It is not clear whether the dates in {columns.times[0]} give the day or the month first."
            )
            return cells, None, ""
        days = table[[columns.start, *columns.times]].apply(as_days, day_first=choice.get("day_first", True in orders))
        return (
            days.iloc[:, 1:].sub(days.iloc[:, 0], axis=0) * MONTHS_IN["days"],
            None,
            f"counted from {columns.start}",
        )
    numbers = cells.apply(as_numbers).apply(_without_codes)
    units = {name: choice.get("unit") or written_unit(cells[name]) or heading(name).unit for name in columns.times}
    unit = next(filter(None, units.values()), None)
    basis = f"in {unit}"
    if unit is None:
        known = numbers.to_numpy()[np.isfinite(numbers.to_numpy())]
        unit = _evident_unit(known)
        if unit is None:
            questions["unit"] = (
                f"{columns.times[0]} runs up to {known.max(initial=0):g}, and does not say if that is days, "
                "months or years."
            )
            return cells, None, ""
        basis = f"in {unit}, as the longest is {known.max():,g}"
    months = numbers * [MONTHS_IN[own or unit] for own in units.values()]
    if "unit" not in choice and (usual := months.max(axis=1).median()) > 600:
        questions["unit"] = (
            f"Read in {unit}, {columns.times[0]} has most patients followed for over {usual / 12:,.0f} years."
        )
    return months, unit, basis


def _without_codes(times: pd.Series) -> pd.Series:
    """999 stands for a missing time where all others are far shorter."""
    codes = times.isin((999, 9999, 99999))
    return times.mask(codes & (times > 3 * times[~codes].max()))


def _evident_unit(times: np.ndarray) -> Unit | None:
    """Nobody is followed for 50 years, and no cohort's longest follow-up is a few months."""
    longest = times.max(initial=0)
    if longest > 600:  # unless it is one slip among months
        return "days" if np.quantile(times, 0.9, method="lower") > 300 else None
    return "months" if 40 < longest <= 300 and (len(times) >= 20 or (times % 1 != 0).any()) else None


def _assembled(table: pd.DataFrame, endpoint: Endpoint, times: pd.DataFrame, basis: str, normal: pd.Series) -> Endpoint:
    name, columns = endpoint.name, endpoint.columns
    own = times[columns.time] if columns.time else None
    seen = times[list(columns.follow_up)].max(axis=1)
    faults: dict[str, pd.Series] = {}
    notes = []
    if columns.status:
        status = status_text(table[columns.status])
        event = status.map(endpoint.meanings).astype(float)
        faults["a status that was not understood"] = status.notna() & event.isna()
        sense = f"the event is {columns.status} = " + (
            " or ".join(value for value, happened in endpoint.meanings.items() if happened) or "none of its values"
        )
    else:
        event = events_by_time(table[columns.time], name)
        if event.eq(1).all():  # with no blanks, it is a zero that marks those without the event
            event = event.mask((times[columns.time] == 0) & (seen > 0), 0.0)
        event = event.where((event == 1) | seen.notna())
        sense = f"those with a {columns.time} had the event"
    if own is None:
        months = seen
    elif not columns.follow_up:
        months = own
    elif (own[event == 0] > 0).sum() > (event == 0).sum() / 2:
        months = own.fillna(seen.where(event == 0))
    else:
        months = own.where(event == 1, seen)
        if (contradictory := (own > 0) & (event == 0)).any():
            notes.append(
                f"{name}: {listed(table.index[contradictory])} had no event by {columns.status}, yet a "
                f"{columns.time} is given. They are censored at their last follow-up."
            )
    # Times known for only one side would give a curve that falls to zero, or never falls.
    for side, who in ((0, "without"), (1, "with")):
        if (event == side).sum() >= 3 and not months[event == side].count():
            return replace(endpoint, questions={"time": f"No time is given for any patient {who} the event."})
    faults["a negative time"] = np.isfinite(months) & (months < 0)
    faults["an infinite time"] = np.isinf(months)
    faults["no readable time"] = months.isna() & event.notna()
    usable = np.isfinite(months) & (months >= 0) & event.notna()
    notes += [
        f"{name}: left out {counted(int(rows.sum()), 'sample')} with {fault} ({listed(table.index[rows], 3)})."
        for fault, rows in faults.items()
        if rows.any()
    ]
    if zeros := int((months[usable] == 0).sum()):
        notes.append(f"{name}: kept {counted(zeros, 'sample')} with a time of zero.")
    summary = (
        f"{ENDPOINTS[name].capitalize()} ({name}): {counted(int(event[usable & ~normal].sum()), 'event')} in "
        f"{counted(int((usable & ~normal).sum()), 'sample')}. Time is {listed(columns.times)}, {basis}; {sense}."
    )
    return replace(
        endpoint,
        months=months.where(usable),
        event=event.where(usable),
        summary=summary,
        notes=(summary, *notes),
    )
