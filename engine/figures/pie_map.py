"""The consensus pie map. Its unit is one cell; y runs downwards from the first row."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from ..discover.bicluster_annotation import SET_P
from ..discover.pools import DARKEST, OVERALL, RECURRENCE, TOP, PieMap
from .theme import GREY, RULE, colours, faded, plain, styled

_RADIUS = 0.47
_FULL_SHARE = 0.5
"""The share of a set's genes that fills a sector."""
_SHADES = 6
_RAMPS = {
    "high": sample_colorscale(["#FBC9A4", "#E8603C", "#8E0B25"], _SHADES),
    "low": sample_colorscale(["#B5D9EE", "#4393C3", "#173F8A"], _SHADES),
}
_CELL_PIXELS = 33


def _sectors(x: np.ndarray, y: np.ndarray, which: np.ndarray, radius: np.ndarray, count: int) -> dict[str, np.ndarray]:
    """One path of many sectors, clockwise from twelve o'clock."""
    angles = 2 * np.pi * (which[:, None] + np.linspace(0, 1, 3 + 24 // count)) / count
    hub, gap = np.zeros((len(x), int(count > 1))), np.full((len(x), 1), np.nan)
    across, down = (np.c_[hub, radius[:, None] * part, hub, gap] for part in (np.sin(angles), -np.cos(angles)))
    return {"x": (x[:, None] + across).ravel().astype(np.float32), "y": (y[:, None] + down).ravel().astype(np.float32)}


def _fill(path: dict[str, np.ndarray], colour: str, edge: str = "rgba(255,255,255,0.55)") -> go.Scatter:
    return go.Scatter(
        **path, mode="lines", fill="toself", fillcolor=colour, line={"width": 0.5, "color": edge}, hoverinfo="skip"
    )


def _column_places(columns: tuple[str, ...]) -> pd.Series:
    return pd.Series(
        np.arange(len(columns))
        + 0.45 * np.cumsum([name in (RECURRENCE, OVERALL) or i == 1 for i, name in enumerate(columns)]),
        columns,
    )


def _background(result: PieMap, x: pd.Series, y: pd.Series) -> list[go.Scatter]:
    """A grey disc where nothing was hit, a ring where the pool is no larger than chance, and nothing without data."""
    pools, count = result.pools.reset_index(), len(result.data_sets)
    cells = pools.merge(pd.DataFrame({"y": y.to_numpy()}), how="cross")
    traces = []
    for real, own in cells.groupby("beyond chance"):
        which = own["data set"].map(result.data_sets.index).to_numpy()
        path = _sectors(
            x[own["pool"]].to_numpy(), own["y"].to_numpy(), which, np.full(len(own), _RADIUS if real else 0.16), count
        )
        traces.append(
            _fill(path, faded(GREY, 0.16), "rgba(0,0,0,0)") if real else _fill(path, "rgba(0,0,0,0)", faded(GREY, 0.6))
        )
    return traces


def _legend(figure: go.Figure, result: PieMap, top: float) -> None:
    count, words = len(result.data_sets), []

    def disc(x: float, y: float, radius: float, colour: str, edge: str = "rgba(0,0,0,0)") -> None:
        figure.add_trace(
            _fill(_sectors(np.array([x]), np.array([y]), np.zeros(1), np.array([radius]), 1), colour, edge)
        )

    words += [
        (-0.5, top, "<b>Radius</b>: genes hit"),
        (5, top, "<b>Shade</b>: enrichment p"),
        (12.2, top, "<b>Sector</b>: data set"),
    ]
    for i, share in enumerate((0.1, 0.25, _FULL_SHARE)):
        disc(1.4 * i, top + 1, _RADIUS * np.sqrt(share / _FULL_SHARE), GREY)
        words.append((1.4 * i - 0.45, top + 1.85, f"{share:.0%}" + "+" * (i == 2)))
    for row, (side, ramp) in enumerate(_RAMPS.items()):
        for i, colour in enumerate(ramp):
            disc(5.4 + 0.62 * i, top + 0.85 + 0.7 * row, 0.27, colour)
        words.append((9, top + 0.85 + 0.7 * row, f"{side} genes"))
    words += [(5, top + 2.25, f"{SET_P:g}"), (7.9, top + 2.25, f"1e-{DARKEST:.0f}")]
    for i, name in enumerate(result.data_sets):
        at = (np.array([12.6]), np.array([top + 0.9 + 0.8 * i]))
        disc(at[0][0], at[1][0], 0.33, faded(GREY, 0.2))
        figure.add_trace(_fill(_sectors(*at, np.array([i]), np.array([0.33]), count), GREY))
        words.append((13.1, at[1][0], plain(name)))
    disc(0, top + 3.2, 0.36, faded(GREY, 0.16))
    disc(2.6, top + 3.2, 0.16, "rgba(0,0,0,0)", faded(GREY, 0.6))
    words += [
        (0.5, top + 3.2, "no hit"),
        (2.9, top + 3.2, "pool no larger than chance"),
        (8.6, top + 3.2, "blank: no data"),
    ]
    x, y, text = zip(*words, strict=True)
    figure.add_scatter(
        x=x,
        y=y,
        text=text,
        mode="text",
        textposition="middle right",
        textfont_size=12,
        hoverinfo="skip",
        cliponaxis=False,
    )


def pie_map_figure(result: PieMap) -> go.Figure:
    """A sector's `customdata` is its position in `result.sectors`."""
    x, count, sectors = _column_places(result.columns), len(result.data_sets), result.sectors
    y = pd.Series(np.arange(len(result.rows)) + 0.35 * pd.factorize(result.rows)[0], result.rows.index)
    figure = go.Figure(_background(result, x, y))
    centre_x, centre_y = x[sectors["pool"]].to_numpy(), y[sectors["row"]].to_numpy()
    which = sectors["data set"].map(result.data_sets.index).to_numpy()
    radius = _RADIUS * np.sqrt((sectors["share"].to_numpy() / _FULL_SHARE).clip(0.06, 1))
    depth = np.interp(-np.log10(sectors["p"]), [-np.log10(SET_P), DARKEST], [0, _SHADES - 1]).round()
    for side, ramp in _RAMPS.items():
        for shade, colour in enumerate(ramp):
            if (own := sectors["row"].str.endswith(f"({side})").to_numpy() & (depth == shade)).any():
                figure.add_trace(_fill(_sectors(centre_x[own], centre_y[own], which[own], radius[own], count), colour))
    middle, reach = 2 * np.pi * (which + 0.5) / count, 0.25 * (count > 1)
    figure.add_scatter(
        x=centre_x + reach * np.sin(middle),
        y=centre_y - reach * np.cos(middle),
        mode="markers",
        marker={"size": 14, "opacity": 0},
        selected={"marker": {"opacity": 0}},
        customdata=list(range(len(sectors))),
        hovertext=[
            f"<b>{plain(row)}</b><br>{plain(pool)}, {plain(data)}<br>Bicluster {name}: {hits} of {genes} genes "
            f"({share:.0%}), p = {p:.0e}"
            for row, pool, data, name, hits, genes, share, p in sectors.itertuples(index=False)
        ],
        hoverinfo="text",
    )
    palette = colours([name for name in result.columns[1:] if " and " not in name][:-3])
    for category, rows in y.groupby(result.rows, sort=False):
        edge = {"x0": x.max() + 0.7, "x1": x.max() + 0.88, "y0": rows.min() - 0.45, "y1": rows.max() + 0.45}
        figure.add_shape(type="rect", **edge, fillcolor=palette.get(str(category), RULE), line_width=0)
        figure.add_annotation(
            x=edge["x1"], y=rows.mean(), text=plain(category), xanchor="left", showarrow=False, font_size=12
        )
    totals = result.pools.groupby("pool")[["biclusters", "expected by chance"]].sum()
    counts = [f"<b>{n:.0f}</b><br>{'' if pool == TOP else f'{chance:.2g}'} " for pool, (n, chance) in totals.iterrows()]
    figure.add_scatter(
        x=x[totals.index], y=[-1.15] * len(totals), text=counts, mode="text", textfont_size=11, hoverinfo="skip"
    )
    _legend(figure, result, y.max() + 1.4)
    bottom = y.max() + 1.4 + max(3.8, 0.8 * count + 0.8)
    fixed = {"showgrid": False, "fixedrange": True, "constrain": "domain", "tickfont": {"size": 12}}
    short = [plain(name if len(name) <= 52 else name[:42] + "…" + name[name.rindex(" (") :]) + " " for name in y.index]
    return styled(
        figure,
        title=f"Gene sets hit by the biclusters of each pool ({count} data set{'s' * (count > 1)})",
        height=int(_CELL_PIXELS * (bottom + 1.8) + 210),
        showlegend=False,
        hovermode="closest",
        clickmode="event+select",
        margin_t=190,
        title_y=0.995,
        title_yanchor="top",
        xaxis={
            "range": [-0.6, max(x.max() + 4.6, 19)],
            "tickvals": x,
            "ticktext": [plain(name) for name in x.index],
            "side": "top",
            "tickangle": -55,
            **fixed,
        },
        yaxis={
            "range": [bottom, -1.8],
            "tickvals": [-1.15, *y],
            "ticktext": ["<b>biclusters</b> <br>by chance ", *short],
            "scaleanchor": "x",
            "constraintoward": "top",
            **fixed,
        },
    )
