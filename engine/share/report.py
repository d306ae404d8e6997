"""Pins as one self-contained HTML file."""

import json
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import pandas as pd
from jinja2 import Environment

from ..project import Pin
from ..result import HEADINGS
from .methods import methods_paragraph, script

MOST_ROWS = 1000


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """With any named index as its first columns."""
    return (
        table.reset_index(allow_duplicates=True)
        if any(table.index.names) or not pd.api.types.is_integer_dtype(table.index)
        else table
    )


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return "" if value is None or value is pd.NA else str(value)


def as_rows(table: pd.DataFrame, most: int) -> list[list[str]]:
    """The header and the first rows, as text."""
    table = flat(table).rename(columns=HEADINGS)
    return [[cell_text(cell) for cell in row] for row in (table.columns, *table.head(most).itertuples(index=False))]


def figure_of(pin: Pin) -> dict | None:
    """A pin's figure, less any picture, which an opened project could have point anywhere."""
    if pin.figure is None:
        return None
    figure = json.loads(pin.figure)
    layout = {
        key: value for key, value in figure.get("layout", {}).items() if key not in ("images", "geo", "map", "mapbox")
    }
    layout["template"] = {
        "layout": {
            k: v for k, v in layout.get("template", {}).get("layout", {}).items() if k in ("xaxis", "yaxis", "colorway")
        }
    }
    drawn = ("scatter", "scattergl", "scatter3d", "bar", "box", "heatmap")
    return {"data": [trace for trace in figure["data"] if trace.get("type", "scatter") in drawn], "layout": layout}


def html_report(pins: Sequence[Pin], title: str) -> str:
    from plotly.offline import get_plotlyjs

    template = Environment(autoescape=True).from_string(
        (Path(__file__).parent / "report.html").read_text(encoding="utf-8")
    )
    sections = [
        {
            "pin": pin,
            "rows": None if pin.figure or pin.table is None else as_rows(pin.table, MOST_ROWS),
            "total": 0 if pin.table is None else len(pin.table),
        }
        for pin in pins
    ]
    return template.render(
        title=title,
        today=date.today(),
        sections=sections,
        figures=[figure_of(pin) for pin in pins],
        methods=methods_paragraph(pins),
        script=script(pins),
        plotly=get_plotlyjs(),
    )
