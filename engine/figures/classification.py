"""Figures of one classifier's calls."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..classifiers.summary import surest_first
from ..cohort import Cohort
from ..grouping import NO_CALL, Grouping
from .heatmap import grouped_heatmap
from .theme import GREY, SEQUENTIAL, colours, plain, styled

_LEGEND_BELOW = {
    "orientation": "h",
    "y": 0,
    "yref": "container",
    "yanchor": "bottom",
    "x": 0,
    "traceorder": "normal",
}
SCORE_WORDS = {
    "probability": "Probability",
    "distance": "Distance",
    "correlation": "Correlation",
    "score": "Score",
}


def share_bars(shares: pd.DataFrame) -> go.Figure:
    """Each subtype's share with its interval, beside the published one."""
    palette = colours([name for name in shares.index if name != NO_CALL])
    names = [f"{plain(name)}<br>{n:,} ({share:.0%})" for name, n, share in shares[["samples", "share"]].itertuples()]
    figure = go.Figure(
        go.Bar(
            x=names,
            y=shares["share"],
            marker_color=[palette[name] for name in shares.index],
            error_y={
                "array": shares["high"] - shares["share"],
                "arrayminus": shares["share"] - shares["low"],
                "color": "#777777",
            },
            customdata=shares[["low", "high"]],
            hovertemplate="%{y:.1%} (95% interval %{customdata[0]:.1%} to %{customdata[1]:.1%})<extra></extra>",
            showlegend=False,
        )
    )
    if "published" in shares:
        figure.add_scatter(
            x=names,
            y=shares["published"],
            mode="markers",
            name="Published (Guinney 2015)",
            marker={
                "symbol": "diamond",
                "size": 12,
                "color": "white",
                "line": {"width": 2, "color": "#333333"},
            },
            hovertemplate="Published: %{y:.0%}<extra></extra>",
        )
    return styled(
        figure,
        title=f"Share of each subtype (n = {shares['samples'].sum():,})",
        height=400,
        yaxis={"tickformat": ".0%", "title": "Share, with 95% interval", "rangemode": "tozero"},
        xaxis={"tickangle": 0},
        showlegend=True,
        legend=_LEGEND_BELOW,
    )


def sample_scores(cohort: Cohort, calls: Grouping) -> go.Figure:
    """Every sample's class scores: stacked where they are probabilities, else as a heat map."""
    scores = calls.scores.loc[surest_first(cohort, calls)]
    if calls.score_kind != "probability":
        low, high = np.quantile(scores, [0.01, 0.99])
        closer_is_darker = [[1 - at, colour] for at, colour in reversed(SEQUENTIAL)]
        return grouped_heatmap(
            scores.T,
            calls.labels,
            calls.levels,
            title="Scores of each sample",
            legend=SCORE_WORDS[calls.score_kind],
            limits=(low, high),
            colorscale=closer_is_darker if calls.score_kind == "distance" else SEQUENTIAL,
        ).update_layout(height=400)
    names, palette, few = [plain(name) for name in scores.index], colours(calls.levels), len(scores) <= 30
    figure = go.Figure(
        [
            go.Bar(
                x=names,
                y=scores[level],
                name=plain(level),
                marker={
                    "color": palette[level],
                    "line": {"width": 0 if few else 0.6, "color": palette[level]},
                },
                hovertemplate=f"%{{x}}: {plain(level)} %{{y:.2f}}<extra></extra>",
            )
            for level in calls.levels
        ]
    )
    if uncalled := int(calls.labels[scores.index].isna().sum()):
        start = len(scores) - uncalled - 0.5
        figure.add_shape(type="rect", x0=start, x1=len(scores) - 0.5, y0=1.01, y1=1.03, fillcolor=GREY, line_width=0)
        figure.add_annotation(
            x=len(scores) - 0.5, y=1.03, text=NO_CALL, xanchor="right", yanchor="bottom", showarrow=False
        )
    return styled(
        figure,
        title=f"How sure each call is (n = {len(scores):,})",
        height=400,
        barmode="stack",
        bargap=0.15 if few else 0,
        xaxis={"type": "category", "showticklabels": few, "title": None if few else "One bar a sample"},
        yaxis={"title": "Probability", "range": [0, 1.12], "tickvals": [0, 0.25, 0.5, 0.75, 1]},
        legend=_LEGEND_BELOW,
    )


def one_sample_scores(calls: Grouping, sample: str) -> go.Figure:
    scores, palette = calls.scores.loc[sample], colours(calls.levels)
    figure = go.Figure(
        go.Bar(
            x=scores,
            y=[plain(name) for name in scores.index],
            orientation="h",
            marker_color=[palette[name] for name in scores.index],
            texttemplate="%{x:.2f}",
            textposition="auto",
            hoverinfo="skip",
        )
    )
    better = " (smaller is closer)" * (calls.score_kind == "distance")
    return styled(
        figure,
        title=f"{SCORE_WORDS[calls.score_kind]} by class{better}",
        height=340,
        xaxis={"range": [0, 1] if calls.score_kind == "probability" else None},
        yaxis={"autorange": "reversed", "type": "category"},
    )


def gene_pulls(pulls: pd.DataFrame, nearest: str) -> go.Figure:
    """The genes that move one sample most towards and away from its nearest class."""
    pulls = pulls.sort_values("pull")
    figure = go.Figure(
        go.Bar(
            x=pulls["pull"],
            y=[plain(gene) for gene in pulls["gene"]],
            orientation="h",
            marker_color=np.where(pulls["pull"] > 0, colours([nearest])[nearest], GREY),
            hovertemplate="%{y}: %{x:+.2f}<extra></extra>",
        )
    )
    return styled(
        figure,
        title="Genes behind the call",
        height=max(340, 110 + 17 * len(pulls)),
        xaxis={"title": plain(f"← away from {nearest} · towards it →"), "zeroline": True},
        yaxis={"type": "category", "dtick": 1, "tickfont": {"size": 12}},
    )
