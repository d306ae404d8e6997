"""How a trained classifier performs, and classifiers from files."""

import numpy as np
import streamlit as st

from engine.classifiers.performance import Trained
from engine.classifiers.trained import as_method, template_model
from engine.figures import charts
from engine.read.files import stem
from engine.read.table import read_table
from pages import common as ui


def show_performance(trained: Trained) -> None:
    ui.show_result(trained)
    ui.offer_model(trained.model, use="Add to the methods on the Classification page")
    left, right = st.columns(2, gap="medium")
    with left:
        title = f"Held-out samples (n = {trained.confusion.sum(axis=None):,})"
        figure = charts.matrix(
            trained.confusion, title=title, form="d", height=440, xaxis_title="Predicted", yaxis_title="Label"
        )
        ui.show_figure(figure, name="Confusion matrix", data=trained.confusion, source=trained)
    with right:
        sizes = trained.by_size.reset_index()
        axes = {
            "xaxis_type": "log",
            "xaxis_tickvals": sizes["samples together"],
            "yaxis_tickformat": ".0%",
            "yaxis_range": [0, 1.02],
        }
        figure = charts.lines(
            sizes, "samples together", "accuracy", title="Accuracy by the size of the cohort classified", **axes
        )
        ui.show_figure(figure, name="Accuracy by cohort size", data=sizes, source=trained)
    cycle = (
        "could not be measured, for want of samples"
        if np.isnan(trained.cycle_consistency)
        else f"is {trained.cycle_consistency:.0%}"
    )
    st.markdown(
        f"**Cycle consistency** {cycle}: the share of labels that come back after passing to other patients and "
        "through a second model on other genes."
    )
    if len(trained.by_cohort):
        ui.show_table(trained.by_cohort, name="Leave one cohort out", source=trained)
    else:
        st.caption(
            "To test it on a cohort that it has never seen, combine several on the Upload page and train on that."
        )


def show_saved() -> None:
    ui.show_headline("Open a classifier, and it joins the methods on the Classification page.")
    left, right = st.columns(2)
    with left:
        models = [
            model
            for model in ui.take_models("A classifier saved here", key="classifier")
            if ui.attempt(as_method, model)
        ]
    with right:
        for file in ui.take_files("Or a template: a column of genes and a column of their classes", key="template"):
            if (table := ui.attempt(read_table, file)) is not None and (
                model := ui.attempt(template_model, table, stem(file.name))
            ):
                models.append(model)
    for model in models:
        ui.keep_model(model)
    for name, model in list(ui.project().models.items()):
        if "classes" in model.meta:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(ui.text(f"{name} is among the methods on the Classification page."), width="content")
                st.button(
                    "Remove",
                    key=f"remove model {name}",
                    type="tertiary",
                    on_click=ui.project().models.__delitem__,
                    args=(name,),
                )
