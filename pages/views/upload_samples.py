"""How many samples reach each step, and who is dropped why."""

import pandas as pd
import streamlit as st

from engine.cohort import Cohort
from engine.compare.follow_up import follow_up
from pages import common as ui
from pages.views.upload_state import draft_of


def show(cohort: Cohort) -> None:
    ui.ensure_subtypes()
    names, clinical = cohort.samples.index, draft_of(cohort).clinical
    calls = next(iter(ui.saved_calls().values()), None)
    counts, dropped = (
        {"Uploaded": len(cohort) + len(cohort.excluded)},
        {"Uploaded": pd.Series(cohort.excluded, dtype="str")},
    )
    if clinical and clinical.joins:
        matched = names.isin([name for join in clinical.joins for name in join.matches.index])
        counts["Matched to a sheet"], dropped["Matched to a sheet"] = (
            matched.sum(),
            pd.Series("No sheet names it", names[~matched]),
        )
    counts["Tumours"], dropped["Tumours"] = len(cohort.tumours), pd.Series("Normal tissue", names[cohort.is_normal])
    if calls is not None:
        counts["With a subtype"], dropped["With a subtype"] = (
            calls.labels.count(),
            calls.table["reason"][calls.labels.isna() & ~cohort.is_normal],
        )
    if cohort.endpoints and (patients := ui.outcome(follow_up, cohort, cohort.endpoints[0], by=calls).value):
        step = f"Analysed for {cohort.endpoints[0]}"
        counts[step], dropped[step] = len(patients.table), "A sample " + patients.dropped
    for column, (step, count) in zip(st.columns(len(counts)), counts.items(), strict=True):
        column.metric(step, f"{count:,}", border=True)
    table = pd.concat(dropped, names=["not", "sample"]).rename("why").reset_index("not")
    if len(table):
        ui.show_table(
            table[~table.index.duplicated()].rename(columns={"not": "dropped before"}), name="Samples dropped"
        )
    if len(cohort.samples.columns):
        with st.expander("The sheet, as it was understood"):
            st.dataframe(cohort.samples, placeholder="")
