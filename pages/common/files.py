"""Files in and out."""

import re

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from engine.errors import InputError
from engine.model import Model
from engine.project import unused_name
from engine.read.files import File

from .state import project
from .text import show_refusal


def dropped_files(label: str, *, key: str, several: bool = True, help: str | None = None) -> list[File]:
    """The files waiting in this box, until the caller clears the list. Streamlit's own copies are let go."""
    state = st.session_state.setdefault(f"files {key}", {"round": 0, "files": []})
    widget = f"uploader {key} {state['round']}"

    def collect() -> None:
        dropped, context = st.session_state.get(widget) or [], get_script_run_ctx()
        # An interrupted run calls this again, with stand-ins for the files already taken.
        uploads = [u for u in (dropped if isinstance(dropped, list) else [dropped]) if isinstance(u, UploadedFile)]
        for upload in uploads:
            state["files"].append(File(upload.name, upload.getvalue()))
            if context:
                context.uploaded_file_mgr.remove_file(context.session_id, upload.file_id)  # type: ignore[attr-defined]
        state["round"] += bool(uploads)

    st.file_uploader(label, accept_multiple_files=several, key=widget, on_change=collect, help=help)
    return state["files"]


def take_files(label: str, *, key: str, several: bool = True) -> list[File]:
    """The files just dropped, once."""
    waiting = dropped_files(label, key=key, several=several)
    files, waiting[:] = list(waiting), []
    return files


def take_models(label: str, *, key: str) -> list[Model]:
    models = []
    for file in take_files(label, key=key):
        try:
            models.append(Model.from_bytes(file.content))
        except InputError as refusal:
            show_refusal(refusal)
    return models


def keep_model(model: Model) -> None:
    """Add a model to the project, beside any different one of the same name."""
    held = project().models
    if all(other.digest != model.digest for other in held.values()):
        held[unused_name(model.name, held)] = model


def offer_model(model: Model, *, use: str) -> None:
    """Buttons that keep a model in the project, and save it as a file."""
    with st.container(horizontal=True):
        kept = any(other.digest == model.digest for other in project().models.values())
        st.button(
            "Kept in this project" if kept else use,
            type="primary",
            disabled=kept,
            on_click=keep_model,
            args=(model,),
            key=f"keep {model.kind}",
        )
        name = re.sub(r"\W+", "-", model.name).strip("-").lower() or "model"
        st.download_button(
            "Save as a file",
            model.to_bytes,
            f"{name}.model",
            on_click="ignore",
            icon=":material/download:",
            key=f"save {model.kind}",
        )
