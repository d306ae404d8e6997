"""Pinning a figure or table to the report."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from engine.classifiers.classify import headline
from engine.grouping import Grouping
from engine.project import Pin
from engine.share.anonymity import Pseudonyms
from engine.share.recipe import Recipe

from .cache import calls, outcome
from .state import filtered, project, scope, whole_cohort


def pseudonyms() -> Pseudonyms | None:
    """The numbers that stand for the samples' names, where the visitor has asked for them."""
    held = project()
    if not held.settings.get("anonymous"):
        return None
    return outcome(Pseudonyms, list(held.cohorts.values()), held.settings.get("former names", [])).value


def _finding(source: object) -> str:
    """Subtypes are called on the whole cohort, but a figure shows only the samples in force."""
    said = getattr(source, "headline", "")
    if isinstance(source, Grouping) and "call" in source.table and (cohort := whole_cohort()):
        said = headline(source, filtered(cohort.tumours).samples.index.intersection(source.table.index))
    return " ".join([said, *getattr(source, "notes", ())[:1]])


def pin_button(
    name: str, *, key: str, figure: go.Figure | None, table: pd.DataFrame | None, source: object, caption: str = ""
) -> None:
    if st.button("Pin", key=key, type="tertiary", icon=":material/keep:", help="Keep this for the Report page"):
        recipe = Recipe(table if source is None else source, calls().values(), project())
        project().pins.append(
            Pin(
                title=name,
                caption=f"{scope()} {caption or _finding(source)}".strip(),
                figure=None if figure is None else figure.to_json(),
                table=table,
                methods=recipe.methods,
                code=recipe.code,
            )
        )
        st.toast("Pinned. You can edit its caption on the Report page.")
