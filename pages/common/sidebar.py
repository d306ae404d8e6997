"""The sidebar: the cohort, the grouping and the sample filter in force."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from engine.cohort import Cohort
from engine.prepare.filters import filter_values

from .binding import bound
from .pickers import pick_stored
from .state import filters, groupings, project, refresh_summary, whole_cohort


def show_sidebar() -> None:
    cohort = whole_cohort()
    with st.sidebar:
        if cohort is None:
            st.caption("No cohort is loaded.")
        else:
            pick_stored("Cohort", list(project().cohorts), project().settings, "cohort")
            st.session_state["summary place"] = st.empty()
            refresh_summary()
            _edit_filters(cohort.tumours)
        st.caption("For research only. Not for treatment decisions.")


def _edit_filters(cohort: Cohort) -> None:
    names = list(dict.fromkeys([*groupings(), *cohort.clinical_columns, *filters()]))
    if not names:
        return
    with st.popover("Filter samples", icon=":material/filter_alt:", width="stretch"):
        name = st.selectbox("Filter by", names, key=f"filter by {cohort.name}")
        values = filter_values(cohort, groupings().get(name, name))
        key = f"filter {cohort.name} {name}"
        if isinstance(values.dtype, pd.CategoricalDtype):
            levels = list(values.cat.categories)
            kept = [level for level in filters().get(name, []) if level in levels]
            st.multiselect("Keep", levels, placeholder="All", **bound(key, kept, partial(_store, name, [])))
        else:
            everything = [float(values.min()), float(values.max())]
            span = tuple(filters().get(name, everything))
            st.slider("Keep", everything[0], everything[1], **bound(key, span, partial(_store, name, everything)))
        st.caption("Subtypes stay those called on the whole cohort.")
        st.button("Clear all filters", on_click=lambda: filters().clear(), disabled=not filters())


def _store(name: str, everything: list[float], kept: Sequence[Any]) -> None:
    filters()[name] = list(kept)
    if filters()[name] == everything:
        del filters()[name]
