"""What every page does first."""

from pathlib import Path

import streamlit as st

from engine.cohort import Cohort

from .autosave import offer_resume, remember_browser
from .navigation import ensure_navigation, page_path
from .sidebar import show_sidebar
from .state import add_cohort, choose_cohort, filtered, project, save_widgets, whole_cohort
from .text import show_refusal, text

_STATIC = (Path(__file__).parent / "page.html").read_text(encoding="utf-8")


def start(title: str) -> None:
    ensure_navigation()
    st.set_page_config(page_title=f"{title} · Subtype Explorer")
    save_widgets()
    show_sidebar()
    st.sidebar.html(_STATIC, unsafe_allow_javascript=True)
    remember_browser()
    st.title(title, anchor=False)


def open_example() -> None:
    """Put the bundled example in force."""
    from engine.prepare.example import example_cohort

    example = example_cohort()
    if project().cohorts.get(example.name) is not example:
        example = add_cohort(example)
    choose_cohort(example.name)


def require_cohort(*, values: bool = False, sources: bool = False, normals: bool = False, needs: str = "") -> Cohort:
    """The filtered tumours of the cohort in force. Without any, say what is needed and end the page.

    `values` asks for a matrix, for which a combined cohort's `sources` may do; `normals` keeps normal tissue in.
    """
    cohort = whole_cohort()
    if cohort is None or (values and not (cohort.has_values or (sources and cohort.sources))):
        needs = needs or ("a matrix of tumour measurements" if values else "a cohort")
        kind = (
            "was combined without its expression: combine it again with Gene expression too"
            if cohort and cohort.sources
            else "is a clinical sheet alone"
        )
        state = "" if cohort is None else f" {cohort.name} {kind}."
        st.info(text(f"This page needs {needs}.{state} Upload your files, or try it on 436 real colon tumours."))
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Open the example", type="primary", on_click=open_example)
            offer_resume()
            st.page_link(page_path("upload"), label="Upload your files", icon=":material/upload_file:")
        st.stop()
    kept = filtered(cohort if normals else cohort.tumours)
    if not len(kept):
        show_refusal(
            "No sample passes the filter. Change it under Filter samples, in the sidebar."
            if len(cohort.tumours)
            else f"Every sample of {cohort.name} is recorded as normal tissue. This page needs tumours."
        )
        st.stop()
    return kept
