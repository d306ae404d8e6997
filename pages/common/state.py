"""The visitor's project, and the cohort, filter and grouping in force."""

import re
from dataclasses import replace
from typing import Any

import streamlit as st

from engine.cohort import Cohort
from engine.grouping import Grouping, is_continuous, renamed
from engine.prepare.filters import filter_samples
from engine.project import Project, unused_name
from engine.result import counted, listed
from engine.share.stale_pins import after_change

from .cache import calls, outcome
from .text import text

_SAVED_WIDGETS = re.compile(
    "survival (years|gene)|show uncalled|bands|dashed|inflation|link fdr|levels|consistency|overlap|"
    "map (rows|gene)|without msi|features|masks|promoters|short follow-up|report title|array .*"
)


def project() -> Project:
    return st.session_state.setdefault("project", Project())


def replace_project(opened: Project) -> None:
    calls().clear()
    st.session_state["project"] = opened
    for key in [key for key in st.session_state if key == "drafts" or _SAVED_WIDGETS.fullmatch(str(key))]:
        del st.session_state[key]
    st.session_state.update(
        {key: value for key, value in opened.settings.get("widgets", {}).items() if _SAVED_WIDGETS.fullmatch(key)}
    )


def save_widgets() -> None:
    """Copy into the project the settings that live in widgets."""
    now = {key: st.session_state[key] for key in st.session_state if _SAVED_WIDGETS.fullmatch(str(key))}
    project().settings["widgets"] = project().settings.get("widgets", {}) | now


def whole_cohort() -> Cohort | None:
    """The cohort in force, with its normals and without the filter."""
    cohorts = project().cohorts
    return cohorts.get(project().settings.get("cohort", ""), next(iter(cohorts.values()), None))


def cohort_in_force() -> Cohort:
    """As `whole_cohort`, for use after `require_cohort`."""
    cohort = whole_cohort()
    if cohort is None:
        st.stop()
    return cohort


def choose_cohort(name: str) -> None:
    project().settings["cohort"] = name


def add_cohort(cohort: Cohort, *, replacing: str | None = None) -> Cohort:
    """Keep a cohort under a free name and put it in force.

    With `replacing`, it takes that cohort's place: for renaming or correcting. Settings stay, and so do
    groupings, except those that a method worked out from values or samples that have now changed.
    """
    held = project()
    old = held.cohorts.get(replacing or "")
    kept_groupings, kept_choices = held.groupings.get(replacing or "", {}), _choices().get(replacing, {})
    if old is not None:
        _forget(old.name)
    if (name := unused_name(cohort.name, held.cohorts)) != cohort.name:
        cohort = replace(cohort, name=name)
    held.cohorts[name] = cohort
    if old is not None:
        if not (old.is_normal.equals(cohort.is_normal) and old.values.equals(cohort.values)):
            kept_groupings = {
                title: grouping
                for title, grouping in kept_groupings.items()
                if grouping.provenance.get("by hand") and grouping.labels.index.isin(cohort.samples.index).any()
            }
        held.groupings[name], _choices()[name] = kept_groupings, kept_choices
        held.pins[:] = after_change(held.pins, old, cohort)
    choose_cohort(name)
    return cohort


def remove_cohort(name: str) -> None:
    if (old := project().cohorts.get(name)) is not None:
        project().pins[:] = after_change(project().pins, old, None)
    _forget(name)


def _forget(name: str) -> None:
    if (old := project().cohorts.pop(name, None)) and project().pins:
        former = project().settings.get("former names", [])
        project().settings["former names"] = list(
            dict.fromkeys([*former, *old.samples.index, *old.patients, *old.excluded])
        )
    project().groupings.pop(name, None)
    _choices().pop(name, None)
    calls().clear()  # remembered calls hold on to their cohorts


def _choices() -> dict[Any, dict[str, Any]]:
    return project().settings.setdefault("by cohort", {})


def choices() -> dict[str, Any]:
    """JSON values chosen for the cohort in force, saved with the project."""
    cohort = whole_cohort()
    return {} if cohort is None else _choices().setdefault(cohort.name, {})


def groupings(cohort: Cohort | None = None) -> dict[str, Grouping]:
    """The saved groupings of a cohort, by default the one in force."""
    cohort = whole_cohort() if cohort is None else cohort
    return {} if cohort is None else project().groupings.setdefault(cohort.name, {})


def save_grouping(grouping: Grouping, *, choose: bool = True) -> None:
    """Offer a grouping on every page, in place of any of the same name."""
    groupings()[grouping.name] = grouping
    if choose:
        choose_grouping(grouping.name)


def save_found(grouping: Grouping, *, choose: bool = False) -> Grouping:
    """Save groups that were found among the filtered samples. Their name says so, and they replace no others."""
    if filters():
        grouping = outcome(renamed, grouping, f"{grouping.name} (only {_filter_text()})").value
    save_grouping(grouping, choose=choose)
    return grouping


def choose_grouping(name: str) -> None:
    if choices().get("grouping") != name:
        choices()["grouping"] = name
        refresh_summary()


def filters() -> dict[str, list[Any]]:
    """By grouping or column: the levels kept, or the lowest and highest value kept."""
    cohort = whole_cohort()
    kept = choices().setdefault("filters", {})
    for name in [name for name, rule in kept.items() if not _still_applies(cohort, name, rule)]:
        del kept[name]
    return kept


def _still_applies(cohort: Cohort | None, name: str, rule: list[Any]) -> bool:
    """A corrected sheet may lack the column, or have turned its levels into a quantity."""
    if cohort is None or name in groupings():
        return cohort is not None
    return name in cohort.samples and is_continuous(cohort.tumours.samples[name]) != isinstance(rule[0], str)


def filtered(cohort: Cohort) -> Cohort:
    """The samples of the cohort in force that pass the filter."""
    rules = [(groupings().get(name, name), kept) for name, kept in filters().items()]
    return outcome(filter_samples, cohort, rules).value if rules else cohort


def refresh_summary() -> None:
    """Redraw the sidebar's account of what is in force, which a page may have changed since."""
    if (cohort := whole_cohort()) is None or "summary place" not in st.session_state:
        return
    kept, total = len(filtered(cohort.tumours)), len(cohort.tumours)
    lines = [counted(total, "sample") if kept == total else f"{kept:,} of {counted(total, 'sample')}"]
    lines.append(f"Grouping: {choices().get('grouping', 'none yet')}")
    lines += [f"Only {name}: {_rule_text(rule)}" for name, rule in filters().items()]
    st.session_state["summary place"].caption("  \n".join(map(text, lines)))


def scope() -> str:
    """The samples in force, in a few words."""
    cohort = whole_cohort()
    return "" if cohort is None else cohort.name + f", only {_filter_text()}" * bool(filters()) + "."


def _filter_text() -> str:
    return "; ".join(f"{name}: {_rule_text(rule)}" for name, rule in filters().items())


def _rule_text(rule: list[Any]) -> str:
    return listed(rule, 4) if isinstance(rule[0], str) else f"{rule[0]:g} to {rule[1]:g}"
