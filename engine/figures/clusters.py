"""Figures of consensus clustering."""

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ..discover.cluster_number import STABLE
from ..discover.consensus_clusters import ConsensusClusters
from ..prepare.methylation import PreparedMethylation
from . import theme

_MOST_SHOWN = 500


def filter_steps(prepared: PreparedMethylation) -> go.Figure:
    """What each filter removed."""
    steps = prepared.steps
    left = steps["left"].map("{:,}".format)
    figure = go.Figure(
        go.Bar(
            x=100 * steps["removed"] / (steps["removed"] + steps["left"]),
            y=steps["step"].map(theme.plain),
            orientation="h",
            marker_color=steps["what"].map({"sites": theme.BLUE, "tumours": theme.ORANGE}),
            text=steps["removed"].map("{:,} ".format) + steps["what"] + " removed, " + left + " left",
            textposition="outside",
            cliponaxis=False,
            hoverinfo="skip",
        )
    )
    return theme.styled(
        figure,
        title=f"What each filter removed (n = {len(prepared.cohort):,} tumours left)",
        height=140 + 44 * len(steps),
        xaxis={"title": "Removed at this step (%)", "range": [0, max(10, 1.6 * max(figure.data[0].x))]},
        yaxis={"autorange": "reversed", "ticklabelstandoff": 8},
    )


def consensus_heatmap(result: ConsensusClusters, k: int) -> go.Figure:
    """How often each pair of tumours clusters together. A large cohort is shown by evenly spaced tumours."""
    order, grouping = result.orders[k], result.groupings[k]
    shown = order[np.linspace(0, len(order) - 1, min(len(order), _MOST_SHOWN)).round().astype(int)]
    percent = (100 * result.matrix(k).to_numpy()[np.ix_(shown, shown)]).round().astype(np.uint8)
    labels = grouping.labels.iloc[shown]
    figure = go.Figure(
        go.Heatmap(
            z=percent,
            zmin=0,
            zmax=100,
            colorscale=theme.SEQUENTIAL,
            colorbar={"title": "Together", "ticksuffix": "%", "thickness": 14, "len": 0.6},
            hovertemplate="Together in %{z}% of resamples<extra></extra>",
        )
    )
    band, middles, names = len(shown) / 30, [], []
    for level, colour in theme.colours(grouping.levels).items():
        if len(places := np.flatnonzero(labels == level)):
            span = {"y0": places[0] - 0.5, "y1": places[-1] + 0.5}
            figure.add_shape(
                type="rect", x0=-1.3 * band - 0.5, x1=-0.3 * band - 0.5, **span, fillcolor=colour, line_width=0
            )
            middles.append(places.mean())
            names.append(f"{level} ({(grouping.labels == level).sum():,})")
    return theme.styled(
        figure,
        title=f"How often two tumours cluster together, k = {k} (n = {len(order):,})",
        height=520,
        xaxis={"visible": False, "range": [-1.6 * band - 0.5, len(shown) - 0.5]},
        yaxis={"tickvals": middles, "ticktext": names, "showgrid": False, "range": [len(shown) - 0.5, -0.5]},
    )


def consensus_cdf(result: ConsensusClusters) -> go.Figure:
    """The distribution of consensus for each k. A flat middle means few ambiguous pairs."""
    figure = go.Figure(
        [
            go.Scatter(x=result.cdf.index, y=shares, name=f"k = {k}", line_width=4 if k == result.suggested_k else 2)
            for k, shares in result.cdf.items()
        ]
    )
    return theme.styled(
        figure,
        title=f"Consensus CDF: a flat middle is best (n = {result.values.shape[1]:,})",
        xaxis_title="Consensus of a pair of tumours",
        yaxis={"title": "Share of pairs at or below", "range": [0, 1.02]},
    )


def cluster_number(result: ConsensusClusters) -> go.Figure:
    """The criteria for the number of clusters, side by side."""
    panels = {
        "delta_area": "Gain in area under the CDF",
        "pac": "Ambiguous pairs, PAC (low is good)",
        "gap": "Tighter than chance (gap; high is good)",
        "mean_consensus": "Mean cluster consensus (high is good)",
        "cv_percent": "Its coefficient of variation (%)",
        "weakest_consensus": f"Weakest cluster (stable from {STABLE})",
    }
    summary = result.summary
    figure = make_subplots(2, 3, subplot_titles=list(panels.values()), vertical_spacing=0.18)
    chosen = summary.index == result.suggested_k
    marker = {"size": np.where(chosen, 15, 7), "color": np.where(chosen, theme.RED, theme.BLUE), "opacity": 1}
    for place, column in enumerate(panels):
        line = go.Scatter(
            x=summary.index,
            y=summary[column],
            mode="lines+markers",
            line_color=theme.BLUE,
            marker=marker,
            hovertemplate="k = %{x}: %{y:.3g}<extra></extra>",
        )
        figure.add_trace(line, place // 3 + 1, place % 3 + 1)
    figure.add_hline(STABLE, line={"color": theme.RULE, "dash": "dash"}, row=2, col=3)
    figure.update_xaxes(dtick=1).update_xaxes(title="Number of clusters, k", row=2).update_annotations(font_size=14)
    marked = ", the suggested k in red" if result.suggested_k else ""
    return theme.styled(
        figure,
        title=f"Choosing the number of clusters{marked} (n = {result.values.shape[1]:,})",
        height=560,
        showlegend=False,
        margin_t=90,
    )
