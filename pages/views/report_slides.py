"""The pins: one at a time for a projector, and as a list to put in order."""

from dataclasses import replace

import plotly.graph_objects as go
import streamlit as st

from engine.project import Pin
from engine.share.report import figure_of, flat
from pages import common as ui


def show_slides(pins: list[Pin]) -> None:
    state = st.session_state
    position = state["slide"] = min(state.get("slide", 0), len(pins) - 1)
    pin = pins[position]
    with st.container(key="slide-frame"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.header(ui.text(pin.title), anchor=False)
            st.button(
                "Back", shortcut="Left", disabled=not position, on_click=state.update, kwargs={"slide": position - 1}
            )
            st.caption(f"{position + 1} of {len(pins)}", width="content")
            st.button(
                "Next",
                shortcut="Right",
                type="primary",
                disabled=position == len(pins) - 1,
                on_click=state.update,
                kwargs={"slide": position + 1},
            )
            st.button(
                "Full screen", key="full-screen", icon=":material/fullscreen:", type="tertiary"
            )  # page.html answers it
        st.subheader(ui.text(pin.caption), anchor=False)
        if drawn := figure_of(pin):
            figure = go.Figure(drawn, skip_invalid=True)
            figure.update_layout(
                height=max(figure.layout.height or 0, 600), font_size=17, title_font_size=19, legend_font_size=17
            )
            st.plotly_chart(figure, theme=None, config={"displayModeBar": False}, key=f"slide {position}")
        elif pin.table is not None:
            st.dataframe(
                flat(pin.table),
                hide_index=True,
                height=min(640, 45 * (len(pin.table) + 1)),
                row_height=44,
                placeholder="",
            )


def show_list(pins: list[Pin]) -> None:
    """Edits apply to the project's own pins. The standard story becomes them at the first edit."""

    keys = [{part: f"{part} of pin {position}" for part in ("title", "caption")} for position in range(len(pins))]
    moves: list[tuple[int, int | None]] = []

    def change(*move: tuple[int, int | None]) -> None:
        """Typing and a click can arrive together, in either order. A move to None removes the pin."""
        moves.extend(move)
        edited = list(pins)
        for position, own in enumerate(keys):
            for part, key in own.items():  # a key is gone if the run that drew it was interrupted
                if key in st.session_state and st.session_state[key] != getattr(pins[position], part):
                    edited[position] = replace(edited[position], **{part: st.session_state[key]})
        for source, target in moves[:1]:
            pin = edited.pop(source)
            if target is not None:
                edited.insert(target, pin)
        if edited != pins:
            ui.project().pins[:] = edited

    for position, (pin, own) in enumerate(zip(pins, keys, strict=True)):
        st.session_state.update({key: getattr(pin, part) for part, key in own.items()})
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.text_input("Title", key=own["title"], width=260, on_change=change)
            st.text_area("Caption", key=own["caption"], height=80, on_change=change)
            for label, target in (("Up", position - 1), ("Down", position + 1), ("Remove", None)):
                beyond = target in (-1, len(pins))
                st.button(
                    label, key=f"{label} {position}", disabled=beyond, on_click=change, args=((position, target),)
                )
