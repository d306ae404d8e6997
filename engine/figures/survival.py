"""Kaplan-Meier curves and forest plots."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ..compare import kaplan_meier as km
from ..compare.follow_up import NAMES
from ..compare.hazards import ratio_text
from ..compare.survival import SurvivalComparison
from ..result import p_text
from .theme import BLUE, GREY, RULE, colours, faded, plain, styled

_DASHES = ("solid", "dash", "dashdot", "dot")


def _ticks(end: float) -> np.ndarray:
    step = next((step for step in (1, 3, 6, 12, 24, 36, 60) if end / step <= 8), 120 * (end // 960 + 1))
    return np.arange(0, end + 1e-9, step)


def _curves(result: SurvivalComparison, *, bands: bool, dashed: bool, legend: bool = True) -> list[go.Scatter]:
    palette = colours(result.by.levels)
    traces: list[go.Scatter] = []
    for i, (label, steps) in enumerate(result.curves.items()):
        x, y, colour = np.r_[0, steps.index], np.r_[1, steps["survival"]], palette[label]
        shared = {"legendgroup": plain(label), "showlegend": False, "hoverinfo": "skip"}
        if bands:
            limits = steps[["low", "high"]].dropna()
            edge, low, high = (
                np.repeat(limits.index, 2)[1:],
                *(np.repeat(limits[side].to_numpy(), 2)[:-1] for side in limits),
            )
            outline = {"x": np.r_[edge, edge[::-1]].astype(np.float32), "y": np.r_[high, low[::-1]].astype(np.float32)}
            traces.insert(0, go.Scatter(**outline, fill="toself", fillcolor=faded(colour, 0.11), mode="none", **shared))
        line = {"color": colour, "width": 2.5, "shape": "hv", "dash": _DASHES[i % 4 * dashed]}
        hover = f"{plain(label)}: %{{y:.0%}} at %{{x:.1f}} months<extra></extra>"
        traces.append(
            go.Scatter(
                x=x,
                y=y,
                mode="lines",
                line=line,
                name=plain(label),
                legendgroup=plain(label),
                showlegend=legend,
                hovertemplate=hover,
            )
        )
        censored = steps[steps["censored"] > 0]
        marker = {"symbol": "line-ns", "size": 7, "line": {"width": 1.2, "color": colour}}
        traces.append(go.Scatter(x=censored.index, y=censored["survival"], mode="markers", marker=marker, **shared))
    return traces


def _test_text(result: SurvivalComparison) -> str:
    return "no test" if np.isnan(result.logrank_p) else f"log-rank {p_text(result.logrank_p)}"


def kaplan_meier(
    result: SurvivalComparison, *, zoom: float | None = None, bands: bool = True, dashed: bool = False
) -> go.Figure:
    """Curves with censor marks, above the numbers at risk. `zoom` only ends the axis."""
    end = zoom or max(1.0, *(steps.index[-1] for steps in result.curves.values()))
    ticks, palette, count = _ticks(end), colours(result.by.levels), len(result.curves)
    figure = go.Figure(_curves(result, bands=bands and count <= 6, dashed=dashed))
    for row, steps in enumerate(result.curves.values()):
        at_risk = km.at_times(steps, ticks)["at_risk"].astype(int).astype(str).tolist()
        figure.add_scatter(
            x=ticks,
            y=[row] * len(ticks),
            text=at_risk,
            mode="text",
            yaxis="y2",
            showlegend=False,
            hoverinfo="skip",
            cliponaxis=False,
        )
    table, height = 24 * count, 500 + 24 * count
    name = NAMES[result.endpoint].capitalize()
    figure.add_annotation(
        text="<b>At risk</b>",
        xref="paper",
        yref="y2 domain",
        x=0,
        y=1,
        xanchor="right",
        yanchor="bottom",
        showarrow=False,
    )
    return styled(
        figure,
        title=f"{name} by {result.by.name} (n = {result.groups['n'].sum():,}; {_test_text(result)})",
        height=height,
        xaxis={
            "title": "Months",
            "tickvals": ticks,
            "range": [-end / 40, end * 1.02],
            "showline": True,
            "showgrid": False,
        },
        yaxis={"title": name, "tickformat": ".0%", "range": [0, 1.02], "domain": [(table + 62) / (height - 66), 1]},
        yaxis2={
            "domain": [0, table / (height - 66)],
            "range": [count - 0.5, -0.5],
            "tickvals": list(range(count)),
            "ticktext": [f"<span style='color:{palette[label]}'>■</span> {plain(label)} " for label in result.curves],
            "showgrid": False,
            "fixedrange": True,
        },
    )


def facets(results: Mapping[str, SurvivalComparison], *, zoom: float | None = None) -> go.Figure:
    columns = 2 if len(results) in (2, 4) else min(3, len(results))
    rows, first = -(-len(results) // columns), next(iter(results.values()))
    titles = [
        f"{plain(name)} (n = {result.groups['n'].sum():,}; {_test_text(result)})" for name, result in results.items()
    ]
    figure, listed = (
        make_subplots(
            rows,
            columns,
            subplot_titles=titles,
            shared_yaxes=True,
            vertical_spacing=0.28 / rows,
            horizontal_spacing=0.04,
        ),
        set(),
    )
    for place, result in enumerate(results.values()):
        traces = _curves(result, bands=False, dashed=False)
        for trace in traces:
            trace.showlegend = bool(trace.name) and trace.name not in listed
            listed.add(trace.name)
        figure.add_traces(traces, rows=place // columns + 1, cols=place % columns + 1)
    end = zoom or max(steps.index[-1] for result in results.values() for steps in result.curves.values())
    figure.update_yaxes(range=[0, 1.02], tickformat=".0%").update_xaxes(
        range=[0, end], tickvals=_ticks(end)
    ).update_annotations(font_size=14)
    figure.update_xaxes(title="Months", row=rows)
    return styled(
        figure, title=f"{NAMES[first.endpoint].capitalize()} by {first.by.name}", height=130 + 280 * rows, margin_t=84
    )


def facet_table(results: Mapping[str, SurvivalComparison]) -> pd.DataFrame:
    return pd.concat({name: curve_table(result) for name, result in results.items()}, names=["panel"]).droplevel(1)


def curve_table(result: SurvivalComparison) -> pd.DataFrame:
    return pd.concat(result.curves, names=["group"]).reset_index()


def _contrast_name(term: str, level: str, reference: str) -> str:
    if not level:
        return f"{term}, per unit"
    return f"{term}: " * (not level.startswith(term)) + f"{level} vs {reference}"


def forest(terms: pd.DataFrame, *, title: str) -> go.Figure:
    """Rows of model, term, level, reference and `hazard_table`'s columns, each with its numbers beside it."""
    several = terms["model"].nunique() > 1
    terms = terms.iloc[np.argsort(terms.groupby(["term", "level"], sort=False).ngroup(), kind="stable")]
    names = [
        plain(_contrast_name(row.term, row.level, row.reference)) + f" ({row.model.lower()})" * several + "  "
        for row in terms.itertuples()
    ]
    numbers = [
        "  " + ratio_text(row) + (f", {p_text(row['p'])}" if row["p"] == row["p"] else "")
        for _, row in terms.iterrows()
    ]
    ratio, y = terms["hazard_ratio"], np.arange(len(terms))
    figure = go.Figure(
        go.Scatter(
            x=ratio,
            y=y,
            mode="markers",
            marker={
                "symbol": "square",
                "size": 11,
                "color": np.where((terms["model"] == terms["model"].iloc[0]) & several, GREY, BLUE),
            },
            error_x={
                "array": terms["high"] - ratio,
                "arrayminus": ratio - terms["low"],
                "color": RULE,
                "width": 0,
                "thickness": 2,
            },
            text=numbers,
            hovertemplate="%{text}<extra></extra>",
        )
    )
    figure.add_scatter(x=[1], y=[0], yaxis="y2", mode="none", hoverinfo="skip")
    figure.add_vline(1, line={"color": RULE, "dash": "dash"})
    low, high = np.log10(
        [max(0.02, np.nanmin([0.5, *terms["low"]]) / 1.2), min(50, np.nanmax([2, *terms["high"]]) * 1.2)]
    )
    rows = {"tickvals": y, "range": [len(y) - 0.5, -0.5], "showgrid": False, "fixedrange": True}
    return styled(
        figure,
        title=title,
        height=140 + 30 * len(terms),
        showlegend=False,
        xaxis={
            "type": "log",
            "range": [low, high],
            "title": "Hazard ratio and 95% interval (right is worse)",
            "tickvals": [0.05, 0.1, 0.25, 0.5, 1, 2, 4, 10, 20],
        },
        yaxis={"ticktext": names, **rows},
        yaxis2={"ticktext": numbers, "overlaying": "y", "side": "right", **rows},
    )
