"""The list of biclusters, and one of them in detail."""

import numpy as np
import pandas as pd
import streamlit as st

from engine.cohort import Cohort
from engine.compare.gene_sets import GeneSets
from engine.compare.survival import compare_survival
from engine.discover.bicluster_annotation import Annotation, annotate_biclusters, annotated_shares, outcome_endpoints
from engine.discover.bicluster_survival import bicluster_model
from engine.discover.biclusters import Biclusters
from engine.figures import charts
from engine.figures.heatmap import grouped_heatmap
from engine.figures.survival import kaplan_meier
from engine.grouping import Grouping
from engine.stats import standardise_rows
from pages import common as ui


def annotation_of(cohort: Cohort, found: Biclusters, by: Grouping | None, sets: GeneSets | str) -> Annotation:
    return ui.remember(
        annotate_biclusters, cohort, found, by, sets, without_msi=st.session_state.get("without msi", True)
    )


def show_list(cohort: Cohort, found: Biclusters, by: Grouping | None, sets: GeneSets | str) -> None:
    annotation = annotation_of(cohort, found, by, sets)
    ui.show_result(annotation)
    st.caption("Best first. Tick a row to open it below.")
    rows = ui.show_table(
        annotation.overview,
        name="Biclusters",
        source=annotation,
        on_select="rerun",
        selection_mode="single-row",
        key=f"list {found.digest}",
        height=300,
    ).selection.rows
    show_one(cohort, found, annotation, by, str(annotation.overview.index[rows[0] if rows else 0]))


def show_one(cohort: Cohort, found: Biclusters, annotation: Annotation, by: Grouping | None, name: str) -> None:
    bicluster = next(b for b in found if b.name == name)
    links, sets = (
        table[table["bicluster"] == name].drop(columns="bicluster") for table in (annotation.links, annotation.sets)
    )
    # Its links to survival were on show when it was chosen, so these patients cannot test it.
    chosen_by_outcome = links["kind"].str.startswith("survival").any()
    grouping = ui.remember(
        Biclusters.grouping, found, name, shaped_by=frozenset(cohort.patients if chosen_by_outcome else ())
    )
    with st.container(border=True):
        with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
            high, low = ((bicluster.directions == side).sum() for side in (1, -1))
            st.markdown(
                "#### "
                + ui.text(
                    f"{name} of {cohort.name}: {high:,} high and {low:,} low genes in {len(bicluster.samples):,} "
                    "tumours"
                ),
                width="content",
            )
            if cohort.samples.index.isin(ui.cohort_in_force().samples.index).all() and st.button(
                "Use as a grouping", key=f"use {name}"
            ):
                ui.save_grouping(grouping, choose=False)
                st.toast(ui.text(f"Saved. Choose {grouping.name} under Compare on any page."))
        z = pd.DataFrame(
            standardise_rows(cohort.values.to_numpy()[bicluster.rows]), bicluster.genes, cohort.samples.index
        )
        lead = z[bicluster.samples].mean(axis=1).to_numpy()
        shown = np.argsort(-np.abs(lead))[:30]
        figure = grouped_heatmap(
            z.iloc[shown[np.argsort(-lead[shown])]],
            grouping.labels,
            grouping.levels,
            title=f"The clearest genes of {name}",
            tracks={by.name: by.labels} if by else None,
        )
        ui.show_figure(figure, name=f"Bicluster {name}", data=z, source=found)
        genes = pd.DataFrame(
            {"level": np.array(["middle", "high", "low"])[bicluster.directions], "mean z": lead},
            bicluster.genes.rename("gene"),
        )
        for (title, table), column in zip(
            {"Genes": genes, "Gene sets": sets, "Links": links}.items(), st.columns([3, 7, 4]), strict=True
        ):
            with column:
                st.markdown(f"**{title}**" + ": none" * table.empty)
                if len(table):
                    ui.show_table(table, name=f"{title} of {name}", source=annotation, height=240)
        for endpoint, column in zip(outcome_endpoints(cohort), st.columns(2), strict=False):
            with column:
                if survival := ui.attempt(compare_survival, cohort, by=grouping, endpoint=endpoint):
                    ui.show_figure(
                        kaplan_meier(survival), name=f"{endpoint} of {name}", data=survival.groups, source=survival
                    )
                    ui.show_notes([survival.headline])


def show_overview(cohort: Cohort, found: Biclusters, by: Grouping | None, sets: GeneSets | str) -> None:
    annotation = annotation_of(cohort, found, by, sets)
    ui.show_result(annotation)
    shares = annotated_shares(annotation)
    long = shares.reset_index().melt("top percent", var_name="kind", value_name="share linked")
    figure = charts.lines(
        long,
        "top percent",
        "share linked",
        "kind",
        title=f"What the best biclusters are linked to (n = {len(found):,})",
        yaxis_tickformat=".0%",
        xaxis_title="The most significant biclusters, in percent",
    )
    ui.show_figure(figure, name="Annotated share by rank", data=shares, source=annotation)
    ui.show_table(annotation.links, name="All links of the biclusters", source=annotation)


def show_model(cohort: Cohort, found: Biclusters, by: Grouping | None, sets: GeneSets | str) -> None:
    model = ui.run_job(bicluster_model, cohort, found, ui.pick_endpoint(cohort), label="Choosing biclusters")
    ui.show_result(model)
    if len(model.terms):
        ui.show_table(
            model.terms.join(annotation_of(cohort, found, by, sets).overview["gene set"]),
            name="Cox model of biclusters",
            source=model,
        )
