"""The list of pages."""

from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

FOLDER = Path(__file__).resolve().parent.parent
SECTIONS = {
    "Data": {"upload": ("Upload", "upload_file")},
    "Subtypes": {
        "classification": ("Classification", "category"),
        "mixed_samples": ("Mixed samples", "scatter_plot"),
        "survival": ("Survival", "stairs"),
        "biology": ("Biology", "genetics"),
    },
    "Discover": {
        "subtype_network": ("Subtype network", "hub"),
        "biclusters": ("Biclusters", "grid_view"),
        "clusters_and_risk": ("Clusters and risk", "bubble_chart"),
        "train_a_classifier": ("Train a classifier", "model_training"),
    },
    "Share": {"report": ("Report", "slideshow")},
}


def page_path(name: str) -> Path:
    """What `st.switch_page` and `st.page_link` take for a page such as "survival"."""
    return FOLDER / f"{name}.py"


def navigation() -> StreamlitPage:
    st.session_state["navigation ready"] = True
    st.set_page_config(page_icon="🧬", layout="wide")  # or the browser would fetch a page's icon from Google
    return st.navigation(
        {
            section: [
                st.Page(page_path(name), title=title, icon=f":material/{icon}:")
                for name, (title, icon) in pages.items()
            ]
            for section, pages in SECTIONS.items()
        },
        expanded=True,
    )


def ensure_navigation() -> None:
    """Go through app.py even when a page's address is the first that a new server is asked for.

    Beside a folder named `pages`, Streamlit runs that page alone until `st.navigation` is first called.
    """
    if "navigation ready" not in st.session_state:
        navigation()
        st.rerun()
