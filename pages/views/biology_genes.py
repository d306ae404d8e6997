"""Genes and gene sets by group."""

import pandas as pd
import streamlit as st

from engine.cohort import Cohort
from engine.compare.alterations import layers_of
from engine.compare.differential import compare_expression, layer_values, top_markers
from engine.compare.enrichment import gene_set_tests, over_representation, set_scores
from engine.compare.gene_sets import GeneSets, as_sets
from engine.compare.splits import set_score
from engine.figures import charts
from engine.figures.gene_sets import set_heatmap
from engine.figures.heatmap import grouped_heatmap
from engine.grouping import Grouping
from engine.prepare.genes import find_gene
from engine.stats import standardise_rows
from pages import common as ui

_REST, _MATRIX = "The rest", "The main matrix"
_MOST_ROWS = 5000


def show_sets(cohort: Cohort, by: Grouping) -> None:
    sets = ui.pick_gene_sets(key="biology")
    tests = ui.remember(gene_set_tests, cohort, by, sets)
    ui.show_result(tests)
    ui.show_figure(
        set_heatmap(tests, int(by.of(cohort).count())), name=f"Gene sets by {by.name}", data=tests.table, source=tests
    )
    ranked = tests.table.drop(columns="signed").sort_values("p")
    st.caption(
        "Tick a row to see each sample's score (ssGSEA). A set must stand out both among the genes (the camera "
        "test) and across the samples."
    )
    for row in ui.show_table(
        ranked,
        name="Gene set tests",
        source=tests,
        on_select="rerun",
        selection_mode="single-row",
        key=f"sets {by.digest} {as_sets(sets).name}",
    ).selection.rows:
        if row < len(ranked):
            score = ui.remember(set_score, cohort, sets, ranked["gene set"].iloc[row])
            ui.show_figure(
                charts.by_group(score, by, axis="ssGSEA score"),
                name=f"{score.name} by {by.name}",
                data=score.to_frame(),
                source=score,
            )


def show_scores(cohort: Cohort, by: Grouping) -> None:
    sets = ui.pick_gene_sets(key="scores", default="Microenvironment")
    if len(names := ui.remember(as_sets, sets).names) > 70:
        chosen = st.multiselect("Sets to score", names, names[:1], max_selections=70)
        sets = ui.remember(GeneSets.only, as_sets(sets), chosen or list(names[:1]))
    scores = ui.remember(set_scores, cohort, sets)
    name = ui.pick_stored("Score", list(scores.index), ui.choices(), "score", width=360)
    medians = scores.loc[name].groupby(by.of(cohort), observed=True).median()
    ranked = f"{name} is highest in {medians.idxmax()} and lowest in {medians.idxmin()}." if len(medians) > 1 else ""
    ui.show_headline(ranked or f"{name} cannot be compared: there are not two {by.name} groups.")
    ui.show_notes(
        ["Each sample's ssGSEA score for a set of marker genes. It compares samples, and is no share of cells."]
    )
    ui.show_figure(
        charts.by_group(scores.loc[name], by, axis="ssGSEA score"),
        name=f"{name} by {by.name}",
        data=scores.T,
        source=scores,
    )
    if len(scores) > 1 and len(cohort) > 2:
        z = pd.DataFrame(standardise_rows(scores.to_numpy()), scores.index, scores.columns)
        ui.show_figure(
            grouped_heatmap(z, by.labels, by.levels, title="Scores by sample"),
            name="Gene set scores by sample",
            data=scores.T,
            source=scores,
        )


def show_genes(cohort: Cohort, by: Grouping) -> None:
    labels = by.of(cohort)
    levels, layers = list(labels.cat.categories), layers_of(cohort, "protein", "miRNA", "methylation")
    if len(levels) < 2:
        st.info(ui.text(f"A comparison needs two {by.name} groups, and these samples have {len(levels)}."))
        return
    with st.container(horizontal=True):
        source = (
            ui.pick_stored("Data", [*[_MATRIX] * cohort.has_values, *layers], ui.choices(), "layer", width=200)
            if layers
            else _MATRIX
        )
        testable = next((level for level in levels if (labels == level).sum() > 1), None)
        group = ui.pick_stored("Group", levels, ui.choices(), "group", default=testable, width=200)
        other = ui.pick_stored(
            "Against", [_REST, *(level for level in levels if level != group)], ui.choices(), "against", width=200
        )
    layer = None if source == _MATRIX else source
    result = ui.remember(compare_expression, cohort, by, against=None if other == _REST else other, layer=layer)
    ui.show_result(result)
    own = result.table[result.table["group"] == group]
    if own.empty:
        st.info(ui.text(f"{group} has too few samples to test."))
        return
    left, right = st.columns(2, gap="medium")
    with left:
        title = f"{group} against {other.replace(_REST, 'the rest')} (n = {len(result.labels):,})"
        axis = "Difference in beta" if cohort.scale == "beta" else "log2 fold change" if layer is None else "Difference"
        ui.show_figure(
            charts.volcano(own["gene"], own["log_fc"], own["p"], own["fdr"], title=title, axis=axis),
            name=f"Volcano of {group}",
            data=own,
            source=result,
        )
    ranked = own.drop(columns="group").sort_values("p")
    with right:
        ui.show_table(ranked, name=f"Genes of {group}", source=result, height=500)
    _show_boxes(cohort, by, layer, str(own["gene"][own["t"].fillna(0).idxmax()]))
    if len(markers := top_markers(cohort, result, layer=layer)):
        ui.show_figure(
            grouped_heatmap(markers, by.labels, by.levels, title="The clearest markers of each group"),
            name=f"Markers of {by.name}",
            data=markers,
            source=result,
        )
    if (
        layer is None
        and cohort.scale != "beta"
        and st.toggle(ui.text(f"Gene sets over-represented among the genes raised in {group}"))
    ):
        raised = ((own["fdr"] < 0.05) & (own["log_fc"] > 0.5)).to_numpy()
        found = ui.remember(
            over_representation,
            cohort.features["entrez"][raised].dropna(),
            cohort.features["entrez"],
            ui.pick_gene_sets(key="raised", default="Hallmark"),
        )
        ui.show_table(found, name=f"Gene sets among the genes of {group}")


def _show_boxes(cohort: Cohort, by: Grouping, layer: str | None, best: str) -> None:
    values = layer_values(cohort, layer)
    if layer is None:
        typed = st.text_input(
            "Look up genes",
            placeholder=f"Such as {best}, or several with commas between",
            key="genes",
            width=460,
            **ui.KEEP,
        )
        rows = [ui.attempt(find_gene, cohort, name) for name in (typed.replace(",", " ").split() or [best])[:6]]
        series = [values.iloc[row].rename(cohort.symbols[row]) for row in dict.fromkeys(rows) if row is not None]
    else:
        series = [
            values.loc[name]
            for name in st.multiselect(
                "Look up features", values.index[:_MOST_ROWS].union([best]), [best], max_selections=6
            )
        ]
    for own, column in zip(series, st.columns(2) * 3, strict=False):
        with column:
            figure = charts.by_group(
                own.astype(float),
                by,
                axis="Value" if layer or cohort.scale == "beta" else "log2 expression",
                quantity=True,
            )
            ui.show_figure(figure, name=f"{own.name} by {by.name}", data=own.to_frame())
