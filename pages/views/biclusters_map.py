"""The consensus pie map."""

from typing import Any

import streamlit as st

from engine.classifiers.classify import classify
from engine.classifiers.table import METHODS
from engine.cohort import Cohort
from engine.compare.gene_sets import GeneSets
from engine.discover.biclusters import LEAST_SAMPLES
from engine.discover.pools import MOST_DATA_SETS, DataSet, pie_map, search_each, split_cohort
from engine.figures.pie_map import pie_map_figure
from engine.grouping import Grouping, as_grouping, is_continuous
from pages import common as ui
from pages.views.biclusters_browser import annotation_of, show_one

_ALONE, _LOADED, _SOURCES = "This cohort alone", "All loaded cohorts", "Each source cohort"


def _labelled(other: Cohort, by: Grouping | None) -> Grouping | None:
    """The grouping in force, as another loaded cohort has it or can be given it."""
    if by is None or by.name in ui.groupings(other):
        return by and ui.groupings(other)[by.name]
    method = by.provenance.get("method")
    return (
        ui.outcome(classify, other, method=method) if method in METHODS else ui.outcome(as_grouping, other, by.name)
    ).value


def pick_data_sets(cohort: Cohort, by: Grouping | None) -> tuple[list[tuple[Cohort, Grouping | None]], bool]:
    """Each data set with its grouping, and whether they are parts of one cohort."""
    loaded = [
        c
        for c in ui.project().cohorts.values()
        if c.has_values and not c.sources and c.scale != "beta" and len(c.tumours) >= LEAST_SAMPLES
    ]
    sheet = cohort.samples
    columns = [
        n
        for n in cohort.clinical_columns
        if cohort.has_values and not is_continuous(sheet[n]) and sheet[n].nunique() <= MOST_DATA_SETS
    ]
    options = [
        *[_SOURCES] * bool(cohort.sources),
        *[_LOADED] * (len(loaded) > 1),
        *(n for n in columns if n == "batch"),
        *[_ALONE] * cohort.has_values,
        *columns,
    ]
    name = ui.pick_stored(
        "Data sets",
        list(dict.fromkeys(options)),
        ui.choices(),
        "data sets",
        shown=lambda n: f"Each {n}" if n in columns else n,
        width=210,
    )
    if name == _LOADED:
        return [(other.tumours, _labelled(other, by)) for other in loaded[:MOST_DATA_SETS]], False
    parts = (
        [cohort]
        if name == _ALONE
        else sorted(cohort.sources, key=len, reverse=True)[:MOST_DATA_SETS]
        if name == _SOURCES
        else ui.remember(split_cohort, cohort, name)
    )
    return [(part, by) for part in parts], name in columns and name != "cohort"


def show(
    parts: list[tuple[Cohort, Grouping | None]], related: bool, sets: GeneSets | str, settings: dict[str, Any]
) -> None:
    found = ui.run_job(search_each, [part for part, _ in parts], **settings, label="Finding biclusters")
    data_sets = [DataSet(cohort=part, by=by, found=own) for (part, by), own in zip(parts, found, strict=True)]
    result = ui.remember(pie_map, data_sets, sets, rows=st.session_state.get("map rows", 24))
    ui.show_result(result)
    ui.show_notes(
        [
            *["These data sets are parts of one cohort, not independent cohorts."] * related,
            "Hover for the numbers. Click a sector to open its bicluster.",
        ]
    )
    event = ui.show_figure(
        pie_map_figure(result),
        name="Consensus pie map",
        data=result.sectors,
        source=result,
        on_select="rerun",
        selection_mode="points",
    )
    for position in ui.picked(event)[:1]:
        if position < len(result.sectors):
            sector = result.sectors.iloc[position]
            _open(data_sets[result.data_sets.index(sector["data set"])], sets, sector["bicluster"], position)
    with st.expander("Each pool's size beside what chance gives"):
        ui.show_table(result.pools.reset_index(), name="Pools", source=result)


def _open(data: DataSet, sets: GeneSets | str, name: str, position: int) -> None:
    """The map is taller than a screen, so the bicluster opens over it, once for each click."""

    @st.dialog("Bicluster", width="large")
    def dialog() -> None:
        show_one(data.cohort, data.found, annotation_of(data.cohort, data.found, data.by, sets), data.by, name)

    if st.session_state.get("sector opened") != position:
        st.session_state["sector opened"] = position
        dialog()
