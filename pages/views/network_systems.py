"""Choosing the systems of the network."""

import pandas as pd
import streamlit as st

from engine.classifiers.suggest import suggest_method
from engine.classifiers.table import METHODS
from engine.cohort import Cohort
from engine.compare.margins import stored_calls
from engine.discover.network_systems import DEFAULT_SYSTEMS, label_table, uploaded_systems
from engine.grouping import is_continuous
from pages import common as ui
from pages.views.classification_method import run, tissue_in_force

_OVARIAN = ("verhaak", "helland", "konecny")


def pick_labels(cohort: Cohort) -> pd.DataFrame:
    """Samples by systems. A method is run on the whole cohort, whatever the filter."""
    whole, store = ui.cohort_in_force(), ui.choices()
    tissue = ui.remember(suggest_method, whole).method and tissue_in_force()
    methods = [key for key, method in METHODS.items() if method.tissue == tissue]
    added = []
    with st.container(horizontal=True, vertical_alignment="bottom"):
        place = st.container()
        with st.popover("Add your own labels", icon=":material/add:"):
            for file in ui.take_files(
                "A table with a row for each sample and a column for each system", key="labels", several=False
            ):
                for grouping in ui.attempt(uploaded_systems, whole, file) or ():
                    ui.save_grouping(grouping, choose=False)
                    added.append(grouping.name)
    titles = {METHODS[key].title for key in methods} | {n for n in ui.groupings() if n.startswith("Network consensus")}
    columns = [
        n
        for n in ui.grouping_names(cohort)
        if n not in titles and n not in methods and (n in ui.groupings() or not is_continuous(cohort.samples[n]))
    ]
    published = [key for key in (*DEFAULT_SYSTEMS, *_OVARIAN) if key in methods]
    default = stored if len(stored := list(ui.remember(stored_calls, whole))) > 2 else published or columns[:6]
    if added:
        store["systems"] = [*store.get("systems", default), *added]
    with place:
        chosen = ui.pick_several(
            "Classification systems",
            [*methods, *columns],
            store,
            "systems",
            default=default,
            format_func=lambda key: METHODS[key].title if key in methods else key,
            help="Published classifiers, your saved groupings and columns of your sheet.",
        )
    if any(key.startswith("cms") for key in chosen if key in methods):
        st.caption("A CMS caller was trained on this very consensus, so including it makes the result circular.")
    forced = {key: run(key).value for key in store.get("forced", ()) if key in chosen}
    systems = [forced.get(key) or (key if key in methods else ui.named_grouping(cohort, key)) for key in chosen]
    return ui.remember(label_table, whole, systems, within=cohort)
