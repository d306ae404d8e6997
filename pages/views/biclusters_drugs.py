"""Candidates for drug resistance."""

import streamlit as st

from engine.cohort import Cohort
from engine.compare.alterations import layers_of
from engine.compare.gene_sets import GeneSets
from engine.discover.biclusters import Biclusters
from engine.discover.resistance import Resistance, check_against_drug, find_resistance, gene_sides
from engine.figures import charts
from engine.grouping import Grouping
from engine.prepare.example import example_cohort, example_treatments
from engine.prepare.treatments import drugs_in, treatment_starts
from pages import common as ui


def show(cohort: Cohort, found: Biclusters, by: Grouping | None, sets: GeneSets | str) -> None:
    from_example = cohort.samples.index.isin(example_cohort().samples.index).any()
    starts = ui.remember(treatment_starts, cohort, example_treatments() if from_example else None)
    if not starts.shape[1]:
        st.info(
            "This needs to know who was treated. Add a sheet with a column such as 'drugs' (their names) or "
            "'chemotherapy' (yes or no)."
        )
        return
    with st.container(horizontal=True):
        drug = ui.pick_stored(
            "Treatment",
            list(starts.columns),
            ui.choices(),
            "drug",
            shown=lambda name: f"{name} ({starts[name].count():,})",
            width=380,
        )
        hint = "Only patients alive then are compared, so that having lived to be treated gives no advantage."
        landmark = st.number_input("Landmark, in months", 0, 36, 6, help=hint, width=200)
    result = ui.remember(find_resistance, cohort, found, starts[drug], landmark=landmark)
    ui.show_result(result)
    ui.show_table(result.table, name=f"Resistance to {drug}", source=result)
    _check_in_models(cohort, found, result, drug)


def _check_in_models(cohort: Cohort, found: Biclusters, result: Resistance, treatment: str) -> None:
    panels = {
        name: other
        for name, other in ui.project().cohorts.items()
        if other.has_values and layers_of(other, "drug response")
    }
    if not panels:
        st.caption(
            "To check a group's genes against measured drug response, load cell lines or organoids and add their "
            "IC50 table under More data."
        )
        return
    groups = result.groups | {name: [name] for name in result.table.index[:10]}
    with st.container(horizontal=True):
        group = st.selectbox("Check the genes of", list(groups), width=200)
        models = panels[st.selectbox("In", list(panels), width=260)]
        drugs = [drug for name in layers_of(models, "drug response") for drug in models.layers[name].values.index]
        drug = st.selectbox(
            "Against", sorted(drugs, key=lambda name: not drugs_in(name) & drugs_in(treatment)), width=260
        )
    check = ui.remember(check_against_drug, models, drug, ui.remember(gene_sides, cohort, found, groups[group]))
    ui.show_result(check)
    values, side = check.correlations["correlation"], check.correlations["side"]
    figure = charts.densities(
        {"All genes": values, "High": values[side == 1], "Low": values[side == -1]},
        title=f"The high and low genes of {group}",
        axis=f"Correlation with resistance to {drug}",
    )
    ui.show_figure(figure, name=f"{group} against {drug}", data=check.correlations, source=check)
