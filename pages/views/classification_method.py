"""Choosing a classifier and running it."""

import streamlit as st

from engine.classifiers.classify import classify, leave_unclassified
from engine.classifiers.method import Method
from engine.classifiers.suggest import suggest_method
from engine.classifiers.table import METHODS, find_method, needs_download
from engine.errors import ForcibleError
from engine.grouping import Grouping
from engine.model import Model
from engine.resources import download_all, is_present, manifest
from engine.share.recipe import Call
from pages import common as ui

SPECIMENS = {
    "primary tumour": "Fresh or frozen primary tumours",
    "FFPE primary tumour": "FFPE primary tumours",
    "liver metastasis": "Liver metastases",
    "model": "Cell lines, organoids or xenografts",
}
_YOURS = "Yours: "


def offered_methods(tissue: str) -> list[str]:
    """Keys for a menu: the tissue's methods, the visitor's own models, then the other tissues'."""
    models = [_YOURS + name for name, model in ui.project().models.items() if "classes" in model.meta]
    suited = [key for key, method in METHODS.items() if method.tissue == tissue]
    return list(dict.fromkeys([*suited, *models, *METHODS]))


def _argument(key: str) -> str | Model:
    return key if key in METHODS else ui.project().models[key.removeprefix(_YOURS)]


def method_label(key: str) -> str:
    if key not in METHODS:
        return key
    method = METHODS[key]
    return (
        method.title
        + " (ovarian)" * (method.tissue == "ovarian" and key != "ovarian")
        + " (needs a download)" * needs_download(method)
    )


def run(key: str) -> Call:
    """Classify the whole cohort in force, whatever the filter."""
    options = {"force": True} if key in ui.choices().get("forced", []) else {}
    return ui.outcome(classify, ui.cohort_in_force(), method=_argument(key), **options)


def tissue_in_force() -> str:
    """That of the method chosen, or else the one that the cohort looks like."""
    method = METHODS.get(ui.choices().get("method", ""))
    return method.tissue if method else ui.remember(suggest_method, ui.cohort_in_force()).tissue


def pick_method() -> str:
    cohort, choices = ui.cohort_in_force(), ui.choices()
    suggestion = ui.remember(suggest_method, cohort, specimen=choices.get("specimen"))
    default = suggestion.method or "cms"
    with st.container(horizontal=True):
        if suggestion.tissue == tissue_in_force() == "colorectal":
            ui.pick_stored(
                "What are the specimens?",
                list(SPECIMENS),
                choices,
                "specimen",
                default=suggestion.specimen,
                shown=SPECIMENS.__getitem__,
                then=lambda: choices.pop("method", None),
                help="Your answer picks the method that suits them.",
                width=340,
            )
        key = ui.pick_stored(
            "Method",
            offered_methods(suggestion.tissue),
            choices,
            "method",
            default=default,
            shown=lambda key: method_label(key) + " (recommended)" * (key == default),
            width=400,
        )
    if tissue_in_force() == suggestion.tissue:
        ui.show_notes(suggestion.notes)
    return key


def call_subtypes(key: str) -> Grouping:
    """The chosen method's calls, saved for the other pages. A refusal ends the page."""
    call, choices = run(key), ui.choices()
    if call.error:
        ui.show_refusal(str(call.error))
        if isinstance(call.error, ForcibleError):
            _offer_force(key)
        show_about(key)
        st.stop()
    calls: Grouping = call.value
    if calls.provenance.get("withheld") or calls.provenance["forced"]:
        _offer_force(key)
    if share := choices.get("unclassified", {}).get(key):
        calls = ui.remember(leave_unclassified, calls, share / 100)
    if calls.labels.notna().any():
        ui.save_grouping(calls, choose=choices.get("last called") != calls.digest)
        choices["last called"] = calls.digest
    elif calls.name in ui.groupings():
        ui.save_grouping(calls, choose=False)
    return calls


def _offer_force(key: str) -> None:
    forced = ui.choices().setdefault("forced", [])
    if key in forced:
        st.button("Stop forcing this method", on_click=forced.remove, args=(key,))
    else:
        st.button("Force this method", on_click=forced.append, args=(key,))


def show_about(key: str) -> None:
    method: Method = find_method(_argument(key))
    with ui.settings("About this method, and settings"):
        dependence = (
            f"A call depends on the other samples, so it needs about {method.least_samples} unselected ones."
            if method.centred_on_cohort
            else "It can call a single sample."
        )
        st.markdown(ui.text(f"{method.title} ({method.citation}). {method.summary} {dependence}"))
        ui.show_notes([f"It needs {method.needs}. Its confidence is the {method.confidence}."])
        st.slider(
            "Leave the least clear samples unclassified",
            0,
            90,
            step=5,
            format="%d%%",
            **ui.stored(ui.choices().setdefault("unclassified", {}), key, 0),
            help="By margin: the lead of a sample's best class over its second. Chen 2018 left 75% unclassified.",
            width=480,
        )
        _offer_downloads()


def _offer_downloads() -> None:
    missing = [file for name, file in manifest().items() if not is_present(name)]
    if not missing:
        st.caption("Every published file is on this machine: all methods work without a network.")
        return
    size = sum(file.size for file in missing) / 1e6
    if st.button("Prepare for offline use", help=f"Gets the authors' files ({size:.0f} MB). Nothing of yours is sent."):
        bar = st.progress(0.0)
        result = Call(download_all, (), {}).made(progress=lambda share, step: bar.progress(share, ui.text(step)))
        bar.empty()
        if result.error:
            ui.show_refusal(result.error)
        else:
            st.rerun()
