"""Figures and tables, each with its downloads and its pin."""

import json
import re
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from engine.digest import digest
from engine.result import HEADINGS
from engine.share.csv_file import to_csv

from .pins import pin_button, pseudonyms

_P_COLUMN = re.compile(r"(^|[ _])(p|fdr|q)($|[ _-])", re.IGNORECASE)
_CHART = {"displaylogo": False, "modeBarButtonsToRemove": ["toImage", "sendChartToCloud", "sendDataToCloud"]}


def _file_stem(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-") or "figure"


def _key(name: str) -> str:
    return f"{_file_stem(name)}-{digest(name)[:6]}"


def show_figure(
    figure: go.Figure,
    *,
    name: str,
    data: pd.DataFrame | None = None,
    source: object = None,
    caption: str = "",
    **chart: Any,
) -> Any:
    """Draw a figure. `name` is its title in the report, and unique on the page; `data` is what it shows;
    `source` is the remembered result behind it, which gives a pin its caption unless there is a `caption`.
    `chart` goes to `st.plotly_chart`, such as `on_select`."""
    shown, key = figure, _key(name)
    if numbers := pseudonyms():
        shown, key = go.Figure(json.loads(numbers.figure(figure.to_json())), _validate=False), _key(numbers.text(name))
    with st.container(key=f"figure-{key}"):
        event = st.plotly_chart(shown, theme=None, config=_CHART, **{"key": f"chart-{key}", **chart})
        with st.container(horizontal=True, horizontal_alignment="right", key=f"tools-of-{key}"):
            for kind in ("SVG", "PNG"):  # page.html answers these clicks
                st.button(kind, key=f"save-{kind.lower()}-{key}", type="tertiary", icon=":material/download:")
            if data is not None:
                _offer_csv(data, name, f"data-{key}")
            pin_button(name, key=f"pin-figure-{key}", figure=figure, table=data, source=source, caption=caption)
    return event


def show_table(frame: pd.DataFrame, *, name: str, source: object = None, caption: str = "", **grid: Any) -> Any:
    """Draw a sortable table. An index without a name is hidden. `grid` goes to `st.dataframe`."""
    key = _key(name)
    formats = {
        str(column): st.column_config.NumberColumn(format=_number_format(str(column), values))
        for column, values in frame.select_dtypes("floating").items()
    }
    formats = {column: {**own, "label": HEADINGS.get(column)} for column, own in formats.items()}
    options: dict[str, Any] = {
        "hide_index": not any(frame.index.names),
        "placeholder": "",
        "key": f"table-{key}",
        **grid,
    }
    options["column_config"] = formats | (grid.get("column_config") or {})
    event = st.dataframe(frame, **options)
    with st.container(horizontal=True, horizontal_alignment="right", key=f"tools-for-{key}"):
        _offer_csv(frame, name, f"csv-{key}")
        pin_button(name, key=f"pin-table-{key}", figure=None, table=frame, source=source, caption=caption)
    return event


def picked(event: Any) -> list[Any]:
    """The `customdata` of the points clicked or lassoed in a figure."""
    data = (point.get("customdata") for point in event.selection.points)
    return [list(item.values()) if isinstance(item, dict) else item for item in data if item is not None]


def _number_format(name: str, values: pd.Series) -> str:
    if _P_COLUMN.search(name):
        return "%.3g"
    if (values.dropna() % 1 == 0).all():
        return "%d"
    return "%.1f" if values.abs().median() >= 10 else "%.3f"


def _offer_csv(frame: pd.DataFrame, name: str, key: str) -> None:
    numbers = pseudonyms()
    st.download_button(
        "CSV",
        lambda: to_csv(numbers.table(frame) if numbers else frame).encode("utf-8-sig"),
        file_name=f"{_file_stem(numbers.text(name) if numbers else name)}.csv",
        mime="text/csv",
        key=key,
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )
