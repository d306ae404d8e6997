"""Autosave, for one person at their own machine. A cookie keeps each browser's work from every other's."""

import contextlib
import copy
import os
import re
import secrets
import time
from collections.abc import Iterator
from pathlib import Path

import streamlit as st

from engine.errors import InputError
from engine.project import Project

from .state import project, replace_project
from .text import text

_COOKIE = "subtype_explorer_browser"
_LOOPBACK = ("127.0.0.1", "localhost", "::1", "[::1]")


def browser() -> str | None:
    """This browser's key; None where the server may be shared, so that nothing is ever written."""
    if "browser" not in st.session_state:
        headers = {name.lower(): value for name, value in st.context.headers.items()}
        proxied = any(name.startswith(("x-forwarded", "forwarded", "x-real-ip", "via")) for name in headers)
        local = (
            st.get_option("server.address") in _LOOPBACK and re.sub(r":\d+$", "", headers.get("host", "")) in _LOOPBACK
        )
        known = str(st.context.cookies.get(_COOKIE, ""))
        key = known if re.fullmatch("[0-9a-f]{32}", known) else secrets.token_hex(16)
        st.session_state["browser"] = (
            key if local and not proxied and not os.environ.get("SUBTYPE_EXPLORER_SHARED") else None
        )
    return st.session_state["browser"]


def remember_browser() -> None:
    if key := browser():
        cookie = f"{_COOKIE}={key}; path=/; max-age=31536000; SameSite=Strict"
        st.sidebar.html(f"<script>document.cookie = '{cookie}'</script>", unsafe_allow_javascript=True)


@contextlib.contextmanager
def autosave() -> Iterator[None]:
    """After a run, even one cut short, hand the project to the autosaver if it changed."""
    held, key = project(), browser()
    state = st.session_state.setdefault("autosave", {})  # Streamlit's own state cannot be read once a page has stopped
    try:
        yield
    finally:
        if key and not state.get("erased") and (held.cohorts or "saver" in state):
            now = Project(
                cohorts=dict(held.cohorts),
                groupings={name: dict(own) for name, own in held.groupings.items()},
                models=dict(held.models),
                settings=copy.deepcopy(held.settings),
                pins=list(held.pins),
            )
            if vars(now) != state.get("saved"):
                from engine.share.autosave import Autosaver

                state["saved"] = vars(now)
                state.setdefault("saver", Autosaver(key)).save(now)


def offer_resume() -> None:
    from engine.share.autosave import autosaves

    key = browser()
    for path, written in autosaves(key) if key and not project().cohorts else ():
        label = f"Resume your work of {time.strftime('%d %B, %H:%M', time.localtime(written))}"
        st.button(label, key=f"resume {path.name}", icon=":material/history:", on_click=_resume, args=(path,))


def _resume(path: Path) -> None:
    from engine.share.project_file import open_project

    try:
        replace_project(open_project(path))
    except InputError as refusal:
        st.toast(text(refusal))


def show_autosave() -> None:
    from engine.share.autosave import Autosaver, autosaves

    if not (key := browser()):
        st.caption("This server may be shared, so nothing is saved on it. Save your project before you leave.")
        return
    state = st.session_state["autosave"]

    def erase() -> None:
        state.pop("saver", Autosaver(key)).erase()
        state.update(erased=True, saved=None)

    if state.get("erased"):
        st.caption("Your autosaved work was erased, and autosave is off until you reload.")
    elif failure := getattr(state.get("saver"), "failure", ""):
        st.warning(text(f"Autosave failed ({failure}). Save your project yourself."))
    elif project().cohorts or autosaves(key):
        st.caption("Your work is autosaved in your own folder on this computer, and offered to this browser alone.")
        st.button("Erase autosaved work", on_click=erase, icon=":material/delete:")
