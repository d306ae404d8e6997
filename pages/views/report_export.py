"""Exporting the pins, and saving and opening the project."""

import base64
import io
from functools import partial

import plotly.graph_objects as go
import streamlit as st

from engine.digest import digest
from engine.errors import InputError
from engine.project import Pin
from engine.share.methods import methods_paragraph, script
from engine.share.project_file import SUFFIX, open_project, project_bytes
from engine.share.report import figure_of, html_report
from pages import common as ui
from pages.common.autosave import show_autosave
from pages.common.state import replace_project

_DRAW = """
export default async function ({ data, setTriggerValue }) {
  while (!window.Plotly) await new Promise((resume) => setTimeout(resume, 100));
  const pictures = {};
  for (const [position, figure] of Object.entries(data.figures)) {
    const font = { size: 16, color: "#222222", family: "Arial, sans-serif" };
    const layout = { ...figure.layout, paper_bgcolor: "white", font };
    const image = { format: "png", scale: 2, width: 1200, height: Math.max(layout.height ?? 0, 540) };
    pictures[position] = await window.Plotly.toImage({ data: figure.data, layout }, image);
  }
  setTriggerValue("drawn", { request: data.request, pictures });
}
"""


def _html(pins: list[Pin], title: str) -> bytes:
    return html_report(pins, title).encode()


def _workbook(pins: list[Pin]) -> bytes:
    from engine.share.workbook import workbook

    return workbook(pins)


def _deck(pins: list[Pin], title: str, pictures: dict[int, bytes]) -> bytes:
    from engine.share.deck import deck

    return deck(pins, title, pictures)


def _pictures(pins: list[Pin]) -> dict[int, bytes] | None:
    """The figures as PNG, drawn by the visitor's own browser; None until it has answered."""
    figures = {position: figure for position, pin in enumerate(pins) if (figure := figure_of(pin))}
    request = digest([pin.figure for pin in pins])
    if not figures or st.session_state.get("pictures", ("", {}))[0] == request:
        return st.session_state["pictures"][1] if figures else {}
    with st.container(key="off-screen"):
        st.plotly_chart(go.Figure(), theme=None, height=10)  # makes the page load Plotly
    draw = st.components.v2.component("draw_figures", js=_DRAW)
    answer = draw(
        data={"request": request, "figures": figures}, key=f"draw-{request}", on_drawn_change=lambda: None
    ).drawn
    if not answer or answer["request"] != request:
        return None
    st.session_state["pictures"] = (
        request,
        {int(i): base64.b64decode(url.partition(",")[2]) for i, url in answer["pictures"].items()},
    )
    return st.session_state["pictures"][1]


def show_exports(pins: list[Pin]) -> None:
    title = st.text_input("Title", "Molecular subtypes", key="report title", width=460, **ui.KEEP)
    buttons, pictures = st.container(horizontal=True), _pictures(pins)
    for label, name, make in (
        ("Interactive report (HTML)", "report.html", partial(_html, pins, title)),
        (
            "Drawing the slides…" if pictures is None else "Slides (PowerPoint)",
            "report.pptx",
            partial(_deck, pins, title, pictures or {}),
        ),
        ("Tables (Excel)", "report.xlsx", partial(_workbook, pins)),
    ):
        buttons.download_button(
            label, make, name, on_click="ignore", icon=":material/download:", disabled=label.endswith("…"), key=name
        )
    st.caption("The report opens in any browser without a network. For a PDF, print it from there.")
    st.markdown("#### Methods")
    st.markdown(ui.text(methods_paragraph(pins)))
    st.markdown("#### The same in Python")
    st.code(script(pins), wrap_lines=True)


def show_project() -> None:
    held = ui.project()
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("#### Save")
        st.markdown(
            "One file holds your cohorts, groupings, models, settings and pins. It keeps the samples' real names."
        )
        st.download_button(
            "Save project",
            partial(project_bytes, held),
            f"project{SUFFIX}",
            type="primary",
            on_click="ignore",
            disabled=not (held.cohorts or held.pins),
        )
        show_autosave()
    with right:
        st.markdown("#### Open")
        for file in ui.take_files("A saved project", key="project", several=False):
            try:
                st.session_state["opened"] = open_project(io.BytesIO(file.content))
            except InputError as refusal:
                st.error(ui.text(refusal), icon=":material/error:")
        if "opened" in st.session_state:
            if in_use := bool(held.cohorts or held.pins or held.models):
                st.warning("Opening it replaces what is loaded now. Save that first if you need it.")
                st.button("Keep what is loaded", on_click=st.session_state.pop, args=("opened", None))
            if not in_use or st.button("Open it anyway", type="primary"):
                replace_project(st.session_state.pop("opened"))
                st.toast("The project is open.")
                st.rerun()
