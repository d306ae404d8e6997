"""Plain sentences on the page. Streamlit reads labels as Markdown, so all of them pass through `text`."""

import re
from collections.abc import Iterable

import streamlit as st

from engine.errors import ForcibleError
from engine.result import Result

# Streamlit turns :codes: into icons, :red into a colour and " -> " into an arrow even when they are escaped.
_REWRITTEN = re.compile(r"(?<=:)(?=[\w/+-]+:|[a-z])|(?<= [<>~-])(?=[-=>])")
_WORD_JOINER = "\u2060"


def text(value: object) -> str:
    """Any value as Markdown that shows it as typed."""
    unbroken = _REWRITTEN.sub(_WORD_JOINER, " ".join(str(value).splitlines()))
    return re.sub(r"([\\`*_\[\]<>#|~$&!]|^[-+]|(?<=^\d)[.)](?= ))", r"\\\1", unbroken)


def show_headline(sentence: str) -> None:
    st.subheader(text(sentence), anchor=False)


def show_notes(notes: Iterable[str]) -> None:
    if lines := [text(note) for note in notes]:
        st.caption("  \n".join(lines))


def show_result(result: Result) -> None:
    show_headline(result.headline)
    show_notes(result.notes)


def show_refusal(error: Exception | str) -> None:
    where = " To force it, choose it as the Method on the Classification page." * isinstance(error, ForcibleError)
    st.warning(text(f"{error}{where}"), icon=":material/info:")
