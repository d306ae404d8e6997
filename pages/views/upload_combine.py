"""Combining cohorts, with the screen that aligns their columns."""

from typing import Any

import pandas as pd
import streamlit as st

from engine.cohort import ENDPOINTS, Cohort
from engine.digest import digest
from engine.discover.merge_with_msi import MSI, merge_cohorts
from engine.figures.quality import before_and_after
from engine.prepare import alignment as align
from engine.prepare.merge import Merged
from engine.prepare.overlap import find_overlap
from engine.prepare.stack import stack_cohorts
from pages import common as ui

STACK, MERGE = "Subtypes and survival", "Gene expression too"
NOTHING = "Nothing"


def show(_: Cohort) -> None:
    held = ui.project().cohorts
    if len(held) < 2:
        st.info("Combining needs two or more cohorts. Drop another matrix above, and it is kept beside this one.")
        return
    plain = [name for name, cohort in held.items() if not cohort.sources]
    names = ui.pick_several(
        "Cohorts to combine", list(held), st.session_state.setdefault("combining", {}), "cohorts", default=plain
    )
    if len(names) < 2:
        st.info("Choose at least two.")
        return
    cohorts = [held[name] for name in names]
    purpose = st.radio(
        "What will you compare across them?",
        [STACK, MERGE],
        captions=[
            "Each cohort is classified alone; calls and clinical rows are stacked.",
            "Also builds one batch-corrected matrix, for Biology and Discover.",
        ],
        horizontal=True,
    )
    options: dict[str, Any] = {"alignment": _map_columns(cohorts), "count_once": _show_overlap(cohorts)}
    merging = _merge_options(options["alignment"]) if purpose == MERGE else None
    name = st.text_input("Name of the combined cohort", " + ".join(names), width=520).strip()
    request = digest(names, options, merging, name)
    if st.button("Combine", type="primary"):
        st.session_state["combination"] = {"request": request}
    asked = st.session_state.get("combination", {})
    if asked.get("request") != request:
        return
    if "result" not in asked:
        if merging is None:
            asked["result"] = combined = ui.remember(stack_cohorts, cohorts, name=name, **options)
        else:
            asked["result"] = ui.run_job(merge_cohorts, cohorts, label="Merging", name=name, **options, **merging)
            combined = asked["result"].cohort
        ui.add_cohort(combined)
        st.rerun()
    _show_result(asked["result"])


def _map_columns(cohorts: list[Cohort]) -> align.Alignment:
    key = digest([(cohort.name, cohort.samples) for cohort in cohorts])[:12]
    with ui.settings("Check how their endpoints and columns line up"):
        endpoints_tab, columns_tab, levels_tab, units_tab = st.tabs(["Endpoints", "Columns", "Levels", "Units"])
        with endpoints_tab:
            st.caption(
                "Only like endpoints are pooled. To pool unlike ones, such as DFS with RFS, choose them in "
                "one row. "
                + "; ".join(f"{name} is {meaning}" for name, meaning in ENDPOINTS.items())
                + ". All are in months."
            )
            endpoints = _edit_by_cohort(
                align.suggest_endpoints(cohorts), {c.name: c.endpoints for c in cohorts}, f"endpoints {key}"
            )
        with columns_tab:
            st.caption("The columns in a row become one. Add a row for any that are missing; the rest are kept apart.")
            offered = {cohort.name: tuple(align.mappable_columns(cohort)) for cohort in cohorts}
            columns = _edit_by_cohort(align.suggest_columns(cohorts), offered, f"columns {key}", grows=True)
        key = digest(key, columns)[:12]
        with levels_tab:
            st.caption("Type over 'becomes' to give levels that mean the same one name.")
            levels = _edit_last(align.suggest_levels(cohorts, columns), f"levels {key}")
        with units_tab:
            st.caption("Medians far apart hint at different units. Each cohort's numbers are multiplied by its factor.")
            units = _edit_last(align.suggest_units(cohorts, columns), f"units {key}")
    return align.Alignment(columns=columns, levels=levels, units=units, endpoints=endpoints)


def _lasting_editor(table: pd.DataFrame, *, key: str, **options: Any) -> pd.DataFrame:
    """Streamlit forgets an editor's changes when it leaves the screen, so it comes back with its last table."""
    kept = st.session_state.setdefault("mappings", {}).setdefault(key, {"edited": table})
    if key not in st.session_state:
        kept["shown"] = kept["edited"].reset_index(drop=True)
    kept["edited"] = st.data_editor(kept["shown"], hide_index=True, placeholder="", key=key, **options)
    return kept["edited"]


def _edit_by_cohort(
    table: pd.DataFrame, offered: dict[str, tuple[str, ...]], key: str, *, grows: bool = False
) -> pd.DataFrame:
    title = str(table.index.name)
    edited = _lasting_editor(
        table.reset_index(),
        column_config={name: st.column_config.SelectboxColumn(options=own) for name, own in offered.items()},
        disabled=[] if grows else [title],
        num_rows="dynamic" if grows else "fixed",
        key=key,
    )
    return edited.dropna(subset=title).drop_duplicates(title).set_index(title)


def _edit_last(table: pd.DataFrame, key: str) -> pd.DataFrame:
    if table.empty:
        st.caption("These cohorts share no such column.")
        return table
    return _lasting_editor(table, disabled=list(table.columns[:-1]), key=key)


def _show_overlap(cohorts: list[Cohort]) -> bool:
    """List the patients who seem to be in two cohorts, and ask whether each counts once."""
    overlap = ui.remember(find_overlap, cohorts)
    if overlap.empty:
        st.caption("No patient seems to be in two of these cohorts.")
        return True
    with st.expander(f"Patients who seem to be in two cohorts: {len(overlap):,}", icon=":material/group:"):
        ui.show_table(overlap.rename(columns=lambda name: name.replace("_", " ")), name="Patients in two cohorts")
    return st.checkbox("Count each of these patients once in survival", value=True)


def _merge_options(alignment: align.Alignment) -> dict[str, object]:
    shared = [] if alignment.columns is None else list(alignment.columns.index)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        protect = st.selectbox(
            "Differences to protect",
            [MSI, NOTHING, "stage", *shared],
            help="Batch correction makes cohorts alike. Differences that go with this column are kept, so a cohort "
            "rich in MSI tumours keeps its MSI signal. Choose Nothing for tumours that are not colorectal.",
            width=320,
        )
        return {
            "protect": None if protect == NOTHING else protect,
            "remove_outliers": st.checkbox("Remove outlying samples", value=True),
            "filter_genes": st.checkbox("Keep only genes that vary, and behave alike in all cohorts", value=True),
        }


def _show_result(result: Merged | Cohort) -> None:
    if isinstance(result, Merged):
        ui.show_headline(result.headline)
        ui.show_figure(before_and_after(result), name="Before and after merging", data=result.maps, source=result)
        with st.expander("Genes, and the rows chosen for them"):
            ui.show_table(result.genes, name="Genes of the merged cohort", source=result)
    else:
        st.success(ui.text(f"{result.name} is ready, with {len(result):,} tumours."))
    ui.show_notes(result.notes)
