"""Find the columns that each survival endpoint can be read from."""

from dataclasses import dataclass, replace

import pandas as pd

from ..cohort import ENDPOINTS
from .cells import as_numbers, as_text, holds_dates, with_digits
from .headings import Heading, heading
from .status import looks_like_status, tells_of_death


@dataclass(frozen=True)
class EndpointColumns:
    time: str | None = None
    """Time to the event, and unless there is `follow_up`, to censoring."""
    status: str | None = None
    """Without one, those who have a `time` had the event."""
    follow_up: tuple[str, ...] = ()
    """The latest of these is the time of those without the event."""
    start: str | None = None
    """Where the times are dates, the date that they run from."""

    @property
    def times(self) -> tuple[str, ...]:
        return (self.time, *self.follow_up) if self.time else self.follow_up

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.times, self.status) if self.status else self.times


@dataclass(frozen=True)
class Candidates:
    """A sheet's columns by what they could be, the plainest names first."""

    statuses: dict[str, Heading]
    durations: dict[str, Heading]
    dates: dict[str, Heading]

    @property
    def outcomes(self) -> list[str]:
        """All that tell of an outcome, whether or not an endpoint is read from them."""
        found = self.statuses | self.durations | self.dates
        return [name for name, about in found.items() if about.endpoint or about.follow_up]


def candidates(table: pd.DataFrame) -> Candidates:
    found = Candidates({}, {}, {})
    headings = {str(name): heading(str(name)) for name in table}
    for name, about in sorted(headings.items(), key=lambda item: (len(item[1].spare), not item[1].says_status)):
        named = about.endpoint or about.follow_up or about.start
        if not (named or (not about.spare and (about.says_time or about.says_status))) or not table[name].count():
            continue
        numbers = as_numbers(table[name])
        numeric = numbers.count() >= max(1, 0.8 * len(with_digits(table[name])))
        if holds_dates(table[name]) or (about.says_date and numeric and numbers.median() > 3000):
            found.dates[name] = about
        elif (about.says_status or not about.says_time) and looks_like_status(table[name]):
            if not about.endpoint and as_text(table[name]).str.contains("(?i)relaps|recur").any():
                about = replace(about, endpoint="RFS")
            if about.endpoint or about.says_status:
                found.statuses[name] = about
        elif numeric and about.says_status and not about.says_time:
            if numbers.nunique() <= 12:
                found.statuses[name] = about
        elif numeric and (about.says_time or about.whole_span or about.follow_up):
            found.durations[name] = about
        elif about.endpoint and about.says_status and table[name].nunique() <= 12:
            found.statuses[name] = about
    _give_deaths_to_os(found, table)
    _share_out_plain_statuses(found, list(headings))
    return found


def _give_deaths_to_os(found: Candidates, table: pd.DataFrame) -> None:
    """A 'Status' of dead and alive is overall survival's. One that also tells of disease is so if OS has a time."""
    timed = any(about.endpoint in (None, "OS") for about in (found.durations | found.dates).values())
    for name, about in found.statuses.items():
        of_disease = as_text(table[name]).str.contains("(?i)disease|cancer|tumou?r").any()
        if not about.endpoint and tells_of_death(table[name]) and (timed or not of_disease):
            found.statuses[name] = replace(about, endpoint="OS")


def _share_out_plain_statuses(found: Candidates, order: list[str]) -> None:
    """Several columns named just 'Status' each belong to the time beside them. If they have none, none is used."""
    plain = [name for name, about in found.statuses.items() if not (about.endpoint or about.spare)]
    if len(plain) < 2:
        return
    for names in (order, order[::-1]):
        before = dict(zip(names[1:], names, strict=False))
        owners = [found.durations.get(before.get(name, ""), Heading()).endpoint for name in plain]
        if all(owners):
            for name, owner in zip(plain, owners, strict=True):
                found.statuses[name] = replace(found.statuses[name], endpoint=owner)
            return
    if len({about.endpoint for about in found.durations.values()}) > 1:
        for name in plain:
            del found.statuses[name]


def pair_columns(found: Candidates) -> dict[str, EndpointColumns]:
    """The best columns for each endpoint that the sheet seems to hold. One half may be lacking."""
    pairs = {name: columns for name in ENDPOINTS if (columns := _pair(found, name))}
    # A column named 'recurrence' that has no time of its own is the status of a DFS or PFS that has none.
    if "RFS" in pairs and not pairs["RFS"].times:
        for name in ("DFS", "PFS"):
            if name in pairs and not (pairs[name].status or pairs[name].follow_up):
                pairs[name] = replace(pairs[name], status=pairs.pop("RFS").status)
                break
    plain_time = next((n for n, h in found.durations.items() if not (h.endpoint or h.start or h.spare)), None)
    plain_status = next((n for n, h in found.statuses.items() if not (h.endpoint or h.spare)), None)
    # Columns named just 'time' or 'status' complete the only endpoint there is, or else overall survival.
    name = next(iter(pairs)) if len(pairs) == 1 and not (plain_time and plain_status) else "OS"
    columns = pairs.get(name, EndpointColumns())
    if plain_time and "OS" not in pairs and name == "OS" and not all(other.status for other in pairs.values()):
        return pairs | {"OS": EndpointColumns(time=plain_time)}  # the status could be either's, so it is asked for
    if plain_status and not columns.status and (columns.times or plain_time):
        columns = replace(columns, status=plain_status)
    if plain_time and columns.status and not columns.times and (name == "OS" or not heading(plain_time).follow_up):
        columns = replace(columns, time=plain_time)
    if columns.names:
        pairs[name] = columns
    elif plain_status and (dated := _from_events(found, "OS", plain_status)):
        pairs["OS"] = dated
    return pairs


def _pair(found: Candidates, endpoint: str) -> EndpointColumns | None:
    statuses = {name: about for name, about in found.statuses.items() if about.endpoint == endpoint}
    spans = {n: about for n, about in found.durations.items() if about.endpoint == endpoint and about.whole_span}
    for time, about in sorted(spans.items(), key=lambda item: (len(item[1].spare), item[1].unit is None)):
        partners = [name for name, other in statuses.items() if other.spare == about.spare]
        if partners:
            return EndpointColumns(time, max(partners, key=lambda name: statuses[name].whole_span))
    status = next((name for name, about in statuses.items() if not about.spare), None)
    if built := _from_events(found, endpoint, status):
        return built
    ends = [
        n for n, about in found.dates.items() if about.endpoint == endpoint and about.whole_span and not about.spare
    ]
    if ends:
        return EndpointColumns(ends[0], status, start=_start(found))
    if spans:
        return EndpointColumns(next(iter(spans)), status if status and not heading(status).endpoint else None)
    return EndpointColumns(status=status) if status else None


def _start(found: Candidates) -> str | None:
    return next(
        (n for n, about in found.dates.items() if about.start and not (about.endpoint or about.follow_up)), None
    )


def _from_events(found: Candidates, endpoint: str, status: str | None) -> EndpointColumns | None:
    """From when the event happened and when the others were last seen, as durations or as dates."""
    for times, start in ((found.durations, None), (found.dates, _start(found))):
        plain = {name: about for name, about in times.items() if not about.spare and not about.whole_span}
        seen = [name for name, about in plain.items() if about.follow_up]
        events = {about.endpoint: name for name, about in reversed(plain.items()) if not about.follow_up}
        if endpoint in ("OS", "DSS") and status and seen and "OS" not in events:
            return EndpointColumns(None, status, tuple(seen), start)
        if endpoint in events:
            death = [events["OS"]] if endpoint != "OS" and "OS" in events and seen else []
            return EndpointColumns(events[endpoint], status, (*seen, *death), start)
    return None
