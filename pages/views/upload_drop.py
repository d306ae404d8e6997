"""The boxes that take files, and the examples."""

import streamlit as st

from engine.errors import InputError
from engine.prepare.downloadable import DOWNLOADABLE
from engine.resources import ASSETS, is_present
from engine.share.recipe import Call
from pages import common as ui
from pages.common.autosave import offer_resume
from pages.common.files import dropped_files
from pages.views.upload_state import open_waiting_sheets, receive


def show() -> None:
    left, right = st.columns(2)
    with left:
        matrices = dropped_files(
            "**Tumour data**: a matrix of genes by samples, or a file for each sample",
            key="matrix",
            help="CSV, TSV, Excel, Parquet, RDS, GCT, GEO series matrix, featureCounts, HTSeq, STAR, RSEM or GDC; "
            "plain, gzipped or zipped. Counts, TPM, log values and methylation are told apart for you.",
        )
    with right:
        sheets = dropped_files(
            "**Clinical sheet** (optional): a row for each sample or patient",
            key="sheet",
            help="Survival needs a time and a status, such as OS_months and OS_status.",
        )
    if matrices or sheets:
        with st.spinner("Reading your files…", show_time=True):
            try:
                receive(list(matrices), list(sheets))
            except InputError as refusal:
                st.session_state["upload refusal"] = str(refusal)
            except Exception:
                matrices[:] = sheets[:] = []
                raise
            # Only now: a second drop interrupts this run, and the next one must still find these files.
            matrices[:] = sheets[:] = []
        st.rerun()
    if message := st.session_state.pop("upload refusal", None):
        st.error(ui.text(message), icon=":material/error:")
    if "waiting sheets" in st.session_state:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("The sheet is kept for the next matrix that you drop.", width="content")
            st.button("Open the sheet on its own", on_click=open_waiting_sheets)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Open the example", type="secondary" if ui.project().cohorts else "primary"):
            ui.open_example()
            st.switch_page(ui.page_path("classification"))
        offer_resume()
        _more_examples()
        with st.popover("Templates", type="tertiary"):
            st.caption("Made-up rows that show the layout.")
            for path in sorted((ASSETS / "templates").glob("*.csv")):
                st.download_button(path.name, path.read_bytes, path.name, on_click="ignore", icon=":material/download:")
        st.page_link(ui.page_path("report"), label="Open a saved project")


def _more_examples() -> None:
    with st.popover("More examples", type="tertiary"):
        chosen = [
            e
            for name, e in DOWNLOADABLE.items()
            if st.button(name + " (needs a download)" * (not all(map(is_present, e.files))))
        ]
    for example in chosen:
        with st.spinner("Getting the authors' files. The first time can take half a minute…", show_time=True):
            call = Call(example.load, (), {}).made()
        if call.error:
            st.session_state["upload refusal"] = str(call.error)
        else:
            ui.add_cohort(call.value, replacing=call.value.name)
        st.rerun()
