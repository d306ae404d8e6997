"""The default subtypes, called when a page first needs them."""

from engine.classifiers.classify import classify
from engine.classifiers.suggest import suggest_method
from engine.grouping import Grouping

from .cache import outcome
from .state import choices, groupings, save_grouping, whole_cohort


def saved_calls() -> dict[str, Grouping]:
    """The saved groupings that a classifier made."""
    return {name: grouping for name, grouping in groupings().items() if not grouping.scores.empty}


def ensure_subtypes() -> None:
    """Call the cohort in force with the method that suits it, unless it has calls or none suits."""
    cohort = whole_cohort()
    if cohort is None or saved_calls():
        return
    suggestion = outcome(suggest_method, cohort, specimen=choices().get("specimen")).value
    if suggestion is None or suggestion.method is None:
        return
    calls = outcome(classify, cohort, method=suggestion.method).value
    if calls is not None and calls.labels.notna().any():
        save_grouping(calls, choose="grouping" not in choices())
