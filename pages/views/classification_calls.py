"""One classifier's calls."""

import streamlit as st

from engine.classifiers.accounts import ACCOUNTS
from engine.classifiers.classify import calls_table
from engine.classifiers.summary import coverage_by_class, marker_values, subtype_shares
from engine.cohort import Cohort
from engine.figures import classification as figures
from engine.figures.heatmap import grouped_heatmap
from engine.grouping import Grouping
from pages import common as ui


def show_subtypes(cohort: Cohort, calls: Grouping) -> None:
    table = calls_table(calls).loc[ui.require_cohort(normals=True).samples.index].rename_axis("sample")
    if len(cohort) == 1:
        ui.show_sample_card(cohort, calls, cohort.samples.index[0])
    elif calls.labels[cohort.samples.index].notna().any():
        shares = subtype_shares(cohort, calls)
        left, right = st.columns(2, gap="medium")
        with left:
            ui.show_figure(figures.share_bars(shares), name="Subtype shares", data=shares, source=calls)
        with right:
            scores = calls.scores.loc[cohort.samples.index]
            ui.show_figure(figures.sample_scores(cohort, calls), name="Scores by sample", data=scores, source=calls)
    _show_accounts(calls)
    st.caption("Click a heading to sort, or tick a row for that sample's card.")
    wide = {"reason": st.column_config.TextColumn(width=240)} if table["reason"].count() else {}
    picked = ui.show_table(
        table, name="Subtype calls", source=calls, column_config=wide, on_select="rerun", selection_mode="single-row"
    )
    for row in picked.selection.rows:
        if row < len(table) and table.index[row] in cohort.samples.index and len(cohort) > 1:
            ui.show_sample_card(cohort, calls, table.index[row])


def _show_accounts(calls: Grouping) -> None:
    known = [name for name in calls.levels if name in ACCOUNTS]
    for name, column in zip(known, st.columns(len(known)) if known else [], strict=True):
        column.markdown(f"**{name}**, {ACCOUNTS[name].nickname}")
        column.caption(ACCOUNTS[name].text)


def show_markers(cohort: Cohort, calls: Grouping) -> None:
    if (values := ui.attempt(marker_values, cohort, calls)) is not None:
        figure = grouped_heatmap(values, calls.labels, calls.levels, title="Marker genes")
        ui.show_figure(figure, name="Marker genes", data=values, source=calls)
        ui.show_notes(
            [
                "Each subtype's well-known markers, then the method's genes that are highest in it here. "
                "Red is above this cohort's average. Within a subtype the clearest samples come first."
            ]
        )


def show_one_sample(cohort: Cohort, calls: Grouping) -> None:
    sample = ui.pick_stored("Sample", list(cohort.samples.index), ui.choices(), "sample", width=340)
    ui.show_sample_card(cohort, calls, sample)


def show_coverage(cohort: Cohort, calls: Grouping) -> None:
    coverage = coverage_by_class(calls)
    present, total = coverage.loc["All", ["present", "genes"]]
    st.markdown(f"Your matrix has {present:,.0f} of the {total:,.0f} genes that this method uses.")
    if len(coverage) > 1:
        percent = {"share": st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1)}
        ui.show_table(coverage, name="Gene coverage", source=calls, column_config=percent)
    genes = calls.genes.dropna(axis=1, how="all").sort_values("present", kind="stable")
    ui.show_table(genes, name="Genes of the method", source=calls)
