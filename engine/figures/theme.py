"""One look for every figure, readable on light and dark backgrounds and on a projector."""

import html
from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from ..grouping import NO_CALL

# Okabe and Ito's colour-blind-safe set, then Paul Tol's.
ORANGE, BLUE, PINK, GREEN = "#E69F00", "#0072B2", "#CC79A7", "#009E73"
SKY, RED, GREY = "#56B4E9", "#D55E00", "#999999"
PALETTE = (
    BLUE,
    RED,
    GREEN,
    ORANGE,
    PINK,
    SKY,
    "#7A5FD0",
    "#999933",
    "#AA4499",
    "#44AA99",
    "#A6761D",
    "#DDCC77",
)
RULE = "rgba(128,128,128,0.6)"
"""For reference lines and outlines."""
INK = "rgb(40, 41, 42)"
GRID = "rgba(128,128,128,0.18)"
DIVERGING = [[0.0, "#2166AC"], [0.25, "#92C5DE"], [0.5, "#F7F7F7"], [0.75, "#F4A582"], [1.0, "#B2182B"]]
SEQUENTIAL: list[list[Any]] = [[0.0, "#F7FBFF"], [0.5, "#6BAED6"], [1.0, "#08306B"]]

CUSTOMARY = {
    **{"CMS1": ORANGE, "CMS2": BLUE, "CMS3": PINK, "CMS4": GREEN},
    **{"IMR": ORANGE, "DIF": BLUE, "PRO": PINK, "MES": GREEN},
    **{"Low": BLUE, "High": RED, "Outside": GREY, "Inside": RED, NO_CALL: GREY},
}
_AXIS = {"gridcolor": GRID, "linecolor": RULE, "zeroline": False, "automargin": True, "title": {"standoff": 8}}


def colours(levels: Sequence[str]) -> dict[str, str]:
    """A colour for each level and for `NO_CALL`. Pass all of a grouping's levels, shown or not."""
    taken = {CUSTOMARY.get(level) for level in levels}
    free = [colour for colour in PALETTE if colour not in taken]
    others = [level for level in levels if level not in CUSTOMARY]
    chosen = CUSTOMARY | {level: free[i % len(free)] for i, level in enumerate(others)}
    return {level: chosen[level] for level in (*levels, NO_CALL)}


def faded(colour: str, opacity: float) -> str:
    """A hex colour made translucent."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def plain(text: object) -> str:
    """Users' text made safe for any Plotly label, which would otherwise read tags and `%{...}`."""
    return html.escape(str(text), quote=False).replace("%{", "&#37;{")


def styled(figure: go.Figure, *, title: str, height: int = 440, **layout: Any) -> go.Figure:
    """Give a figure the theme. The title is plain text, and says the n.

    Text is in `INK`, which the dashboard's style sheet turns into the colour of its light or dark theme.
    """
    # Assigned, since an update would merge it into whichever template is the default.
    figure.layout.template = {"layout": {"xaxis": _AXIS, "yaxis": _AXIS, "colorway": PALETTE}}
    figure.update_layout(
        title={"text": plain(title), "font": {"size": 16}, "x": 0, "xanchor": "left", "xref": "container"},
        height=height,
        font={"size": 14, "color": INK},
        legend={"font": {"size": 14}},
        margin={"l": 10, "r": 10, "t": 56, "b": 10},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
    )
    return figure.update_layout(**layout)
