"""Plain charts that many results share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..grouping import Grouping, is_continuous
from .theme import BLUE, DIVERGING, GREY, RED, RULE, SEQUENTIAL, colours, faded, plain, styled

_MOST_FAINT = 1500
"""Of a volcano's unremarkable points, at most this many are drawn."""


def lines(
    table: pd.DataFrame,
    x: str,
    y: str,
    series: str | None = None,
    *,
    title: str,
    rule: float | None = None,
    **layout: Any,
) -> go.Figure:
    """A line for each value of `series`, and a dashed `rule` for what chance gives."""
    parts = {"": table} if series is None else {str(name): part for name, part in table.groupby(series, sort=False)}
    palette = colours(list(parts))
    figure = go.Figure(
        [
            go.Scatter(
                x=part[x],
                y=part[y],
                name=plain(name),
                mode="lines+markers" if len(part) < 50 else "lines",
                line={"color": palette[name], "width": 2.5},
            )
            for name, part in parts.items()
        ]
    )
    if rule is not None:
        figure.add_hline(rule, line={"color": RULE, "dash": "dash"})
    figure.update_layout(xaxis_title=x.capitalize(), yaxis_title=y.capitalize(), showlegend=series is not None)
    return styled(figure, title=title, legend={"orientation": "h", "y": -0.22, "yanchor": "top"}, **layout)


def roc_curves(table: pd.DataFrame, series: str, *, title: str) -> go.Figure:
    named = table.assign(name=table[series].astype("str") + table["auc"].map(" (AUC {:.2f})".format))
    figure = lines(named, "false positive rate", "true positive rate", "name", title=title, height=480)
    return figure.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line={"color": RULE, "dash": "dash"})


def bars(
    values: pd.Series, *, title: str, axis: str, colour: str | Sequence[str] = BLUE, form: str = ",.3~g"
) -> go.Figure:
    """Horizontal bars, the first on top."""
    places = np.arange(len(values))
    bar = go.Bar(
        x=values.to_numpy(float),
        y=places,
        orientation="h",
        marker_color=colour,
        texttemplate=f"%{{x:{form}}}",
        hoverinfo="skip",
    )
    rows = {
        "tickvals": places,
        "ticktext": [plain(name) + " " for name in values.index],
        "autorange": "reversed",
        "showgrid": False,
    }
    return styled(go.Figure(bar), title=title, height=140 + 26 * len(values), xaxis_title=axis, yaxis=rows)


def matrix(
    table: pd.DataFrame,
    *,
    title: str,
    legend: str = "",
    limit: float | None = None,
    form: str | None = None,
    marks: pd.DataFrame | None = None,
    **layout: Any,
) -> go.Figure:
    """A table as colours: within ±`limit`, or from zero. Cells show `marks`, or numbers in `form`."""
    rows, columns = ([plain(name) for name in axis] for axis in table.axes)
    scale = (
        {"colorscale": SEQUENTIAL, "zmin": 0}
        if limit is None
        else {"colorscale": DIVERGING, "zmin": -limit, "zmax": limit}
    )
    text = (
        {"texttemplate": f"%{{z:{form}}}"}
        if form
        else {}
        if marks is None
        else {"text": marks.to_numpy(), "texttemplate": "%{text}"}
    )
    heat = go.Heatmap(
        z=table.to_numpy(float),
        x=columns,
        y=rows,
        xgap=1,
        ygap=1,
        showscale=bool(legend),
        colorbar={
            "title": {"text": legend, "side": "right"},
            "thickness": 14,
            "lenmode": "pixels",
            "len": 220,
            "y": 1,
            "yanchor": "top",
        },
        hovertemplate="%{y}, %{x}: %{z:.3~g}<extra></extra>",
        hoverongaps=False,
        **scale,
        **text,
    )
    axis = {"type": "category", "showgrid": False, "dtick": 1, "ticklabelstandoff": 4}
    figure = go.Figure(heat).update_layout(xaxis=axis, yaxis=axis | {"autorange": "reversed"})
    return styled(figure, title=title, **{"height": max(340, 150 + 24 * len(rows)), **layout})


def by_group(
    values: pd.Series, by: Grouping, *, axis: str, labels: pd.Series | None = None, quantity: bool = False
) -> go.Figure:
    """A quantity as boxes, or categories as stacked shares, for each group."""
    labels = by.labels if labels is None else labels
    both = pd.DataFrame({"value": values, "group": labels.reindex(values.index)}).dropna()
    levels = [level for level in dict.fromkeys([*by.levels, *both["group"]]) if (both["group"] == level).any()]
    ticks = [f"{plain(level)}<br>n = {(both['group'] == level).sum():,}" for level in levels]
    figure, palette = go.Figure(), colours(by.levels)
    if quantity or is_continuous(values):
        for tick, level in zip(ticks, levels, strict=True):
            own, colour = both.loc[both["group"] == level, "value"], palette.get(level, GREY)
            points = {
                "boxpoints": "all" if len(both) <= 1500 else "outliers",
                "jitter": 0.6,
                "pointpos": 0,
                "text": [plain(name) for name in own.index],
            }
            figure.add_box(
                y=own.to_numpy(float),
                name=tick,
                marker={"color": faded(colour, 0.55), "size": 4},
                line_color=colour,
                fillcolor=faded(colour, 0.15),
                **points,
            )
        layout: dict[str, Any] = {"showlegend": False, "yaxis_title": plain(axis)}
    else:
        shares = pd.crosstab(both["group"], both["value"], normalize="index").reindex(levels)
        shades = colours([str(level) for level in shares.columns])
        for level, share in shares.items():
            figure.add_bar(
                x=ticks,
                y=share,
                name=plain(f"{level:g}" if isinstance(level, float) else level),
                marker_color=shades[str(level)],
                texttemplate="%{y:.0%}",
                textposition="inside",
            )
        layout = {"barmode": "stack", "yaxis": {"tickformat": ".0%", "title": "Share of the group"}, "showlegend": True}
    return styled(figure, title=f"{values.name} by {by.name} (n = {len(both):,})", xaxis_type="category", **layout)


def volcano(
    names: pd.Series, effect: pd.Series, p: pd.Series, adjusted: pd.Series, *, title: str, axis: str
) -> go.Figure:
    """Coloured where the FDR is under 5%; the best few on each side are named."""
    table = pd.DataFrame(
        {
            "name": names.to_numpy(),
            "x": effect.to_numpy(),
            "y": -np.log10(p.to_numpy().clip(1e-300)),
            "sure": adjusted.to_numpy() < 0.05,
        }
    ).dropna()
    ranked = table.iloc[np.argsort(-np.maximum(table["y"].rank(), table["x"].abs().rank()))]
    table = pd.concat([ranked[:_MOST_FAINT], ranked[_MOST_FAINT :: len(ranked) // _MOST_FAINT + 1]])
    figure = go.Figure()
    for colour, rows in (
        (GREY, ~table["sure"]),
        (RED, table["sure"] & (table["x"] > 0)),
        (BLUE, table["sure"] & (table["x"] < 0)),
    ):
        own = table[rows].round(3)
        figure.add_scatter(
            x=own["x"],
            y=own["y"],
            text=own["name"].map(plain),
            mode="markers",
            marker={"color": faded(colour, 0.55), "size": 5},
            hovertemplate="%{text}<extra></extra>",
        )
    placed: list[tuple[float, float]] = []
    width, height = np.ptp(table["x"]) if len(table) else 0, table["y"].max()
    for row in pd.concat(
        [table[table["x"] > 0].nlargest(10, "y"), table[table["x"] < 0].nlargest(10, "y")]
    ).itertuples():
        if all(abs(row.x - x) > width / 8 or abs(row.y - y) > height / 22 for x, y in placed):
            placed.append((row.x, row.y))
            figure.add_annotation(x=row.x, y=row.y, text=plain(row.name), showarrow=False, yshift=10, font_size=12)
    return styled(figure, title=title, height=500, showlegend=False, xaxis_title=plain(axis), yaxis_title="−log10 p")


def densities(parts: dict[str, pd.Series], *, title: str, axis: str) -> go.Figure:
    palette, figure = colours(list(parts)), go.Figure()
    for name, values in parts.items():
        if len(values):
            share, edges = np.histogram(values, np.linspace(-1, 1, 17), density=True)
            figure.add_scatter(
                x=edges[:-1] + 1 / 16,
                y=share,
                name=f"{plain(name)} ({len(values):,})",
                mode="lines",
                line={"color": palette[name], "shape": "spline"},
            )
    return styled(figure, title=title, xaxis_title=plain(axis), yaxis_title="Density")
