"""The map of the samples, with its click and lasso."""

import pandas as pd
import streamlit as st

from engine.cohort import Cohort
from engine.compare.embedding import Embedding, embed
from engine.compare.mixtures import Mixtures
from engine.figures import charts
from engine.figures.embedding import sample_map
from engine.figures.theme import BLUE, RED
from engine.grouping import Grouping, is_continuous
from engine.project import unused_name
from pages import common as ui

_MAPS = {"PCA": "pca", "UMAP": "umap", "Sparse factors": "sparse"}
_GROUPS, _SURENESS, _GENE = "The groups", "Confidence", "A gene"


def _pick_colour(cohort: Cohort, by: Grouping) -> Grouping | pd.Series:
    options = [
        _GROUPS,
        *[_SURENESS] * ("confidence" in by.table),
        _GENE,
        *(name for name in ui.grouping_names(cohort) if name != by.name),
    ]
    name = ui.pick_stored("Colour by", list(dict.fromkeys(options)), ui.choices(), "map colour", width=200)
    if name == _GENE:
        row = ui.pick_gene(cohort, key="map gene")
        return cohort.values.iloc[row].rename(cohort.symbols[row])
    if name in (_GROUPS, _SURENESS):
        return by if name == _GROUPS else by.table["confidence"]
    return (
        cohort.samples[name]
        if name in cohort.samples and is_continuous(cohort.samples[name])
        else ui.named_grouping(cohort, name)
    )


def show(cohort: Cohort, by: Grouping, mixtures: Mixtures) -> None:
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        kind = ui.pick_stored("Map", list(_MAPS), ui.choices(), "map", width=170)
        colour = _pick_colour(cohort, by)
    embedding = (
        ui.remember(embed, cohort)
        if kind == "PCA"
        else ui.run_job(embed, cohort, method=_MAPS[kind], label=f"Drawing the {kind} map")
    )
    axes = list(embedding.coordinates.columns)
    if len(axes) > 2:
        hint = "Two give a plane, three a 3D view, and all four every pair."
        axes = sorted(
            controls.multiselect(
                "Axes (three for 3D)", axes, axes[:2], key=f"axes {kind} {len(axes)}", help=hint, width=300, **ui.KEEP
            )
        )
    if len(axes) < 2:
        st.info("Choose at least two axes.")
        return
    figure = sample_map(embedding, axes, colour, mixtures.samples if colour is by else None)
    lasso = len(axes) != 3 and controls.toggle(
        "Lasso", key="lasso", help="Draw around samples to save them as a grouping."
    )
    figure.update_layout(dragmode=None if len(axes) == 3 else "lasso" if lasso else "pan")
    event = ui.show_figure(
        figure,
        name=f"{kind} map",
        data=embedding.coordinates,
        source=embedding,
        on_select="rerun",
        key=f"map {cohort.digest} {kind} {axes} {colour.name} {lasso}",
    )
    ui.show_notes(
        [
            "A diamond is a mixed sample: filled with its nearest group and ringed with its second. Click a point "
            "for its card, or turn on Lasso.",
            *embedding.notes,
        ]
    )
    chosen = embedding.coordinates.index[sorted(set(ui.picked(event)))]
    if len(chosen) == 1:
        ui.show_sample_card(cohort, by, chosen[0])
    elif len(chosen):
        _offer_saving(cohort, chosen)
    if len(embedding.loadings):
        _show_loadings(embedding, axes[:2])


def _offer_saving(cohort: Cohort, chosen: pd.Index) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", border=True):
        name = st.text_input(f"Name these {len(chosen):,} samples", "My selection", width=320).strip()
        if st.button("Save as a grouping", type="primary", disabled=not name):
            labels = pd.Series("Others", cohort.samples.index).mask(cohort.samples.index.isin(chosen), "Selected")
            method = f"{len(chosen):,} samples were selected by hand on a map."
            saved = Grouping(
                name=unused_name(name, ui.grouping_names(cohort)),
                labels=labels,
                levels=("Others", "Selected"),
                reference="Others",
                from_expression=True,
                method=method,
                provenance={"by hand": True},
            )
            ui.save_grouping(saved, choose=False)
            st.success(ui.text(f"Saved. Choose {saved.name} under Compare on any page."))


def _show_loadings(embedding: Embedding, axes: list[str]) -> None:
    for axis, column in zip(axes, st.columns(2), strict=True):
        weights = embedding.loadings[axis].loc[lambda values: values != 0]
        top = weights.iloc[weights.abs().argsort()[-12:]].sort_values(ascending=False)
        with column:
            figure = charts.bars(
                top,
                title=f"The genes that weigh most in {axis}",
                axis="Loading",
                colour=[RED if w > 0 else BLUE for w in top],
                form=".2f",
            )
            ui.show_figure(figure, name=f"Loadings of {axis}", data=embedding.loadings, source=embedding)
