"""Clinical columns, mutations, copy number, drugs and normal tissue by group."""

import numpy as np
import streamlit as st

from engine.cohort import Cohort
from engine.compare.alterations import layers_of, sample_summaries
from engine.compare.associations import Associations, associations, feature_values
from engine.compare.normal_distance import distance_from_normal
from engine.figures import charts
from engine.figures.alterations import copy_number_map, oncoprint
from engine.figures.theme import BLUE, GREY
from engine.grouping import Grouping
from pages import common as ui


def _show_feature(cohort: Cohort, by: Grouping, found: Associations, source: str, feature: str) -> None:
    values = feature_values(cohort, source, feature)
    ui.show_figure(
        charts.by_group(values, by, axis=feature),
        name=f"{feature} ({source}) by {by.name}",
        data=values.to_frame().assign(group=by.labels),
        source=found,
    )


def _browse(cohort: Cohort, by: Grouping, found: Associations, sources: list[str], name: str) -> None:
    table = found.table[found.table["source"].isin(sources)]
    if table.empty:
        st.info("Too few samples have these data to compare.")
        return
    left, right = st.columns(2, gap="medium")
    with left:
        top = table.groupby("source").head(max(4, 12 // len(sources))).head(14)
        strength = -np.log10(top["p"].clip(1e-300)).set_axis(
            top["feature"] + (" (" + top["source"] + ")" if len(sources) > 1 else "")
        )
        figure = charts.bars(
            strength,
            title=f"The clearest links; blue is FDR < 5% (n ≤ {top['n'].max():,})",
            axis="−log10 p",
            colour=[BLUE if q < 0.05 else GREY for q in top["fdr"]],
            form=".1f",
        )
        ui.show_figure(figure, name=f"{name}, ranked", data=table, source=found)
    st.caption("Tick a row to plot it above.")
    rows = ui.show_table(
        table,
        name=name,
        source=found,
        on_select="rerun",
        selection_mode="single-row",
        key=f"{name} {by.digest} {cohort.digest}",
    ).selection.rows
    with right:
        _show_feature(cohort, by, found, *table[["source", "feature"]].iloc[rows[0] if rows else 0])


def show_links(cohort: Cohort, by: Grouping) -> None:
    found = ui.remember(associations, cohort, by)
    ui.show_result(found)
    _browse(cohort, by, found, list(found.table["source"].unique()), f"Links to {by.name}")


def _layers(cohort: Cohort, *kinds: str) -> list[str]:
    if not (names := layers_of(cohort, *kinds)):
        st.info(f"This needs {' or '.join(kinds)} data. Add a table under More data, on the Upload page.")
        st.page_link(ui.page_path("upload"), label="Go to Upload", icon=":material/upload_file:")
        st.stop()
    return names


def _where(cohort: Cohort, by: Grouping, source: str, feature: str, highest: str) -> str:
    """A loss is the lowest copy number, so its highest group is the one that is spared."""
    layer = cohort.layers[source]
    if layer.kind != "copy number" or feature not in layer.values.index:
        return f"{feature} highest in {highest}"
    means = layer.values.loc[feature].groupby(by.labels).mean()
    group = means.abs().idxmax()
    return f"{feature} {'gained' if means[group] > 0 else 'lost'} most in {group}"


def _lead(cohort: Cohort, found: Associations, sources: list[str], by: Grouping, what: str) -> str:
    linked = found.table[found.table["source"].isin(sources) & (found.table["fdr"] < 0.05)].head(3)
    clearest = ", ".join(_where(cohort, by, *row) for row in linked[["source", "feature", "highest in"]].to_numpy())
    said = (
        f"{what} most linked to {by.name}: {clearest}." if clearest else f"{what} do not clearly differ by {by.name}."
    )
    ui.show_headline(said)
    return said


def show_alterations(cohort: Cohort, by: Grouping) -> None:
    name = ui.pick_stored("Data", _layers(cohort, "mutation", "copy number"), ui.choices(), "alterations", width=260)
    layer, found = cohort.layers[name], ui.remember(associations, cohort, by)
    said = _lead(cohort, found, [name], by, "The alterations")
    figure = (oncoprint if layer.kind == "mutation" else copy_number_map)(layer, by)
    ui.show_figure(figure, name=f"{name} by {by.name}", data=layer.values, source=found, caption=said)
    for feature, column in zip(sample_summaries(layer).columns, st.columns(2) * 4, strict=False):
        with column:
            _show_feature(cohort, by, found, name, feature)


def show_drugs(cohort: Cohort, by: Grouping) -> None:
    names, found = _layers(cohort, "drug response"), ui.remember(associations, cohort, by)
    _lead(cohort, found, names, by, "The drug responses")
    ui.show_notes(["For IC50 and AUC, higher means more resistant."])
    _browse(cohort, by, found, names, f"Drug response by {by.name}")


def show_normal_distance(_: Cohort, by: Grouping) -> None:
    cohort = ui.require_cohort(normals=True)
    found = ui.remember(distance_from_normal, cohort, by)
    ui.show_result(found)
    labels = by.labels.reindex(cohort.samples.index).mask(cohort.is_normal, "Normal tissue")
    figure = charts.by_group(found.distances, by, axis="Distance from the boundary with normal tissue", labels=labels)
    ui.show_figure(figure, name="Distance from normal tissue", data=found.distances.to_frame(), source=found)
