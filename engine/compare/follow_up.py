"""Which patients enter a survival analysis, and with what time and event."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..cohort import ENDPOINTS, Cohort
from ..errors import InputError
from ..grouping import Grouping
from ..prepare.endpoints import require_endpoint
from ..prepare.patient_names import is_among, usual_name
from ..prepare.specimens import is_later_tumour
from ..result import counted

AFTER_RELAPSE = "SAR"
NAMES = {**ENDPOINTS, AFTER_RELAPSE: "survival after relapse"}
_RELAPSE = ("RFS", "DFS", "PFS")
_EVENTS = {"OS": "death", "DSS": "death", AFTER_RELAPSE: "death", "RFS": "relapse"}
_MEANINGS = {
    "RFS": "Relapse-free survival censors a death without relapse.",
    "DFS": "Disease-free survival is as the sheet recorded it; by custom it counts a death without relapse.",
}


@dataclass(frozen=True, kw_only=True)
class Rules:
    guinney: bool = False
    """No follow-up under a month, and only stage I to III for endpoints that involve relapse."""
    censor_at: float | None = None
    """Months after which nothing counts."""
    strata: str | None = "auto"
    """A column whose levels each have their own baseline. `auto` is the cohort, in a merged one."""


DEFAULT_RULES = Rules()


@dataclass(frozen=True, eq=False)
class FollowUp:
    """A row a patient, under the name of the sample that stands for them: time, event, stratum and maybe group."""

    table: pd.DataFrame
    endpoint: str
    strata: str | None
    dropped: pd.Series
    """By sample, why it is not in `table`."""
    method: str
    censored_at: float | None = None
    pooled: str = ""
    """Which unlike endpoints of a merged cohort make up this one."""

    @property
    def notes(self) -> tuple[str, ...]:
        counts = self.dropped.value_counts(sort=False)
        left_out = "; ".join(f"{n:,} {why}" for why, n in counts.items())
        how = f", stratified by {self.strata}" * bool(self.strata)
        how += f", censored at {self.censored_at:g} months" if self.censored_at else ""
        return (
            f"Analysed {counted(len(self.table), 'patient')}{how}."
            + f" Left out: {left_out}." * bool(left_out)
            + self.pooled,
        )

    def only(self, rows: pd.Index, why: str) -> "FollowUp":
        """These patients, with `why` as the reason for leaving out the others."""
        kept = self.table.index.isin(rows)
        dropped = pd.concat([self.dropped, pd.Series(why, self.table.index[~kept])])
        return replace(self, table=self.table[kept], dropped=dropped)

    def events_text(self, table: pd.DataFrame | None = None) -> str:
        events = int((self.table if table is None else table)["event"].sum())
        return counted(events, _EVENTS.get(self.endpoint, "event"))


def offered_endpoints(cohort: Cohort) -> dict[str, str]:
    """The cohort's endpoints in words, with survival after relapse where it can be derived."""
    derived = "OS" in cohort.endpoints and any(name in cohort.endpoints for name in _RELAPSE[:2])
    return {name: NAMES[name] for name in (*cohort.endpoints, *[AFTER_RELAPSE] * derived)}


def involves_relapse(endpoint: str) -> bool:
    return endpoint in (*_RELAPSE, AFTER_RELAPSE)


def _times(cohort: Cohort, endpoint: str) -> tuple[pd.DataFrame, dict[str, pd.Series]]:
    sheet = cohort.samples
    if endpoint != AFTER_RELAPSE:
        require_endpoint(cohort, endpoint)
        return pd.DataFrame({"time": sheet[f"{endpoint}_months"], "event": sheet[f"{endpoint}_event"]}), {}
    if endpoint not in offered_endpoints(cohort):
        raise InputError(
            f"Survival after relapse needs overall and relapse-free survival, and {cohort.name} lacks one."
        )
    relapse = "RFS" if "RFS" in cohort.endpoints else "DFS"
    table = pd.DataFrame({"time": sheet["OS_months"] - sheet[f"{relapse}_months"], "event": sheet["OS_event"]})
    died_free = (relapse == "DFS") & (table["time"].abs() < 1e-6) & (table["event"] == 1)
    return table, {
        "without a relapse": (sheet[f"{relapse}_event"] != 1) | died_free,
        "whose relapse is dated after their last follow-up": table["time"] < 0,
    }


def follow_up(
    cohort: Cohort, endpoint: str, rules: Rules = DEFAULT_RULES, by: Grouping | None = None, *, spare: str | None = None
) -> FollowUp:
    """`by` adds the `group`. Its uncalled samples are left out, unless `spare` names a group for them."""
    endpoint = endpoint.upper()
    table, faults = _times(cohort, endpoint)
    sheet = cohort.samples
    faults = {"of normal tissue": cohort.is_normal, **faults, f"without {NAMES[endpoint]}": table.isna().any(axis=1)}
    used = ("OS", *_RELAPSE) if endpoint == AFTER_RELAPSE else (endpoint,)
    pooled = "".join(f" {note}" for note in cohort.notes for name in used if note.startswith(f"{name} pools "))
    method = [pooled.strip() or _MEANINGS.get(endpoint, "")]
    if rules.guinney:
        faults["followed for under a month"] = table["time"] < 1
        method.append("Follow-up under a month was excluded (Guinney 2015).")
        if involves_relapse(endpoint) and "stage" in sheet:
            faults["not known to be stage I to III"] = ~sheet["stage"].isin(["I", "II", "III"])
            method.append("Only stage I to III was analysed.")
    if rules.censor_at is not None:
        table = table.assign(
            time=table["time"].clip(upper=rules.censor_at), event=table["event"] * (table["time"] <= rules.censor_at)
        )
        method.append(f"Follow-up was censored at {rules.censor_at:g} months.")
    strata = ("cohort" if len(cohort.sources) > 1 else None) if rules.strata == "auto" else rules.strata
    if strata is not None:
        if strata not in sheet:
            raise InputError(f"{cohort.name} has no column {strata} to stratify by.")
        faults[f"without {strata}"] = sheet[strata].isna()
    table["stratum"] = "" if strata is None else sheet[strata].astype("str")
    if by is not None:
        table["group"] = by.labels.reindex(sheet.index)
        if spare:
            table["group"] = table["group"].fillna(spare)
        faults[f"with no {by.name} call" if not by.scores.empty else f"without {by.name}"] = table["group"].isna()
    reasons = pd.Series(np.select(list(faults.values()), list(faults), ""), sheet.index)
    # Of a patient's samples, a primary tumour comes first, then one with a call, then the first by name.
    ranked = pd.DataFrame(
        {
            "later": is_later_tumour(cohort),
            "spare": table.get("group", pd.Series("", sheet.index)) == spare,
        },
        sheet.index,
    )
    ranked = ranked[reasons == ""].sort_index().sort_values(["later", "spare"], kind="stable")
    reasons[ranked.index[cohort.patients[ranked.index].duplicated()]] = "of a patient who has another sample"
    kept = table[reasons == ""].astype({"event": bool})
    if kept.empty:
        raise InputError(f"No patient is left to analyse. {FollowUp(kept, endpoint, strata, reasons, '').notes[0]}")
    return FollowUp(
        kept, endpoint, strata, reasons[reasons != ""], " ".join(filter(None, method)), rules.censor_at, pooled
    )


def is_shaper(cohort: Cohort, by: Grouping, patients: FollowUp) -> pd.Series:
    """By row, whether the patient's outcome helped to make or choose the groups."""
    rows = patients.table.index
    if not by.shaped_by:
        return pd.Series(False, rows)
    return is_among(cohort, map(usual_name, by.shaped_by))[rows]


def without_shapers(cohort: Cohort, by: Grouping, patients: FollowUp) -> FollowUp:
    """The patients who can test the groups. There may be none."""
    shaped = is_shaper(cohort, by, patients)
    return patients.only(shaped.index[~shaped], "whose outcomes shaped these groups")
