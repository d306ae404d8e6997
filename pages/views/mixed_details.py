"""What the mixed samples are mixtures of, and whether they differ clinically."""

import streamlit as st
from scipy.cluster import hierarchy

from engine.cohort import Cohort
from engine.compare.associations import associations
from engine.compare.mixtures import Mixtures
from engine.figures import charts
from engine.figures.classification import SCORE_WORDS
from engine.grouping import Grouping
from pages import common as ui

_MOST_SHOWN = 600


def threshold_key(by: Grouping) -> str:
    return f"threshold of {by.name}"


def show_mixtures(cohort: Cohort, by: Grouping, mixtures: Mixtures) -> None:
    if by.scores.empty:
        st.info(ui.text(f"{by.name} has no class scores to mix. Choose a classifier's calls under Compare."))
        return
    state, key = ui.choices(), threshold_key(by)
    top = 1.0 if by.score_kind == "probability" else max(0.01, float(mixtures.samples["sureness"].fillna(0).max()))
    bound = ui.bound("threshold", min(mixtures.threshold, top), lambda value: state.update({key: value}))
    with st.container(horizontal=True, vertical_alignment="center"):
        label = f"A call needs a {'probability' if by.score_kind == 'probability' else 'margin'} of"
        st.slider(
            label,
            0.0,
            top,
            step=top / 100,
            width=420,
            **bound,
        )
        st.button("Back to the method's own", disabled=key not in state, on_click=state.pop, args=(key, None))
    scores = by.scores.reindex(cohort.samples.index).dropna()
    left, right = st.columns(2, gap="medium")
    with left:
        if len(mixtures.pairs):
            title = f"Mixed samples by their two leading groups (n = {mixtures.pairs['samples'].sum():,})"
            ui.show_figure(
                charts.bars(mixtures.pairs["samples"], title=title, axis="Samples", form="d"),
                name="Mixed pairs",
                data=mixtures.pairs,
                source=mixtures,
            )
        if "CMS2" in by.levels:
            st.caption("Guinney 2015 found CMS2–CMS4 in 23% of mixed samples, and CMS2–CMS3 in 17%.")
    if len(scores) > 2:
        with right:
            figure = charts.matrix(
                scores.corr(), title=f"How the class scores go together (n = {len(scores):,})", limit=1, form=".2f"
            )
            ui.show_figure(figure, name="Correlations of class scores", data=scores.corr(), source=by)
    mixed = scores[mixtures.mixed[scores.index]].head(_MOST_SHOWN)
    if len(mixed) > 1:
        mixed = mixed.iloc[hierarchy.leaves_list(hierarchy.ward(mixed))]
        limit = float(mixed.abs().max(axis=None)) if (mixed < 0).any(axis=None) else None
        figure = charts.matrix(
            mixed.T,
            title=f"Scores of the mixed samples, clustered (n = {len(mixed):,})",
            legend=SCORE_WORDS[by.score_kind],
            limit=limit,
            xaxis_showticklabels=len(mixed) <= 40,
        )
        ui.show_figure(figure.update_traces(xgap=0), name="Scores of the mixed samples", data=mixed, source=mixtures)
    if len(mixtures.moved):
        st.markdown(f"**{len(mixtures.moved):,} samples move** at this threshold. It holds on this page only.")
        ui.show_table(mixtures.moved.rename_axis("sample"), name="Samples that move", source=mixtures)


def show_clinical(cohort: Cohort, by: Grouping, mixtures: Mixtures) -> None:
    if mixtures.mixed.nunique() < 2:
        st.info("This compares called with uncalled samples, and there is only one kind here.")
        return
    found = ui.remember(associations, cohort, ui.remember(Mixtures.as_grouping, mixtures), layers=False)
    ui.show_result(found)
    ui.show_table(found.table.drop(columns="source"), name="Called against mixed samples", source=found)
