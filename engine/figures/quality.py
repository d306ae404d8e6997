"""Figures of sample quality, and of cohorts before and after merging."""

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ..prepare.merge import Merged
from ..prepare.quality import Quality
from . import theme

_VALUE = {"log2": "Value (log2)", "centred": "Centred value", "ratio": "Log2 ratio", "beta": "Methylation (beta)"}
_BARS = {
    "library_size": ("Library size", "Reads counted", "~s"),
    "missing": ("Missing values", "Share of values missing", ".0%"),
}
_LEGEND = {"orientation": "h", "y": -0.2, "yanchor": "top"}


def distributions(quality: Quality) -> go.Figure:
    """Each sample's median and percentiles as bands, which stay readable at thousands of samples."""
    table = quality.samples.sort_values("p50")
    x, names = list(range(1, len(table) + 1)), [theme.plain(name) for name in table.index]
    figure = go.Figure()
    for low, high, label, opacity in (("p5", "p95", "5th to 95th percentile", 0.2), ("p25", "p75", "Middle half", 0.5)):
        figure.add_bar(
            x=x,
            y=table[high] - table[low],
            base=table[low],
            name=label,
            hoverinfo="skip",
            marker={"color": theme.faded(theme.BLUE, opacity), "line_width": 0},
        )
    for outlier, label, colour, size in ((False, "Median", theme.BLUE, 4), (True, "Outlier", theme.RED, 9)):
        shown = [i for i, flag in enumerate(table["outlier"]) if flag == outlier]
        figure.add_scatter(
            x=[x[i] for i in shown],
            y=table["p50"].iloc[shown],
            text=[names[i] for i in shown],
            name=label,
            mode="markers",
            marker={"color": colour, "size": size},
            hovertemplate="%{text}: %{y:.2f}<extra></extra>",
        )
    return theme.styled(
        figure,
        title=f"Spread of values in each sample (n = {len(table):,})",
        barmode="overlay",
        bargap=0 if len(table) > 40 else 0.2,
        xaxis={"title": "Samples, by median", "showticklabels": False, "showgrid": False},
        yaxis_title=_VALUE[quality.scale],
        legend=_LEGEND,
    )


def by_sample(quality: Quality, column: str) -> go.Figure:
    """The `library_size` or the share `missing`, a bar a sample."""
    title, axis, ticks = _BARS[column]
    table = quality.samples.sort_values(column)
    bars = go.Bar(
        y=table[column],
        hovertext=[theme.plain(name) for name in table.index],
        marker={"color": [theme.RED if flag else theme.BLUE for flag in table["outlier"]], "line_width": 0},
        hovertemplate=f"%{{hovertext}}: %{{y:{ticks}}}<extra></extra>",
    )
    return theme.styled(
        go.Figure(bars),
        title=f"{title} of each sample (n = {len(table):,})",
        height=340,
        bargap=0 if len(table) > 40 else 0.2,
        xaxis={
            "title": "Samples, lowest first" + ("; outliers in red" if len(quality.outliers) else ""),
            "showticklabels": False,
            "showgrid": False,
        },
        yaxis={"title": axis, "tickformat": ticks},
    )


def outlier_map(quality: Quality) -> go.Figure:
    figure = go.Figure()
    for outlier, rows in quality.samples.groupby("outlier"):
        figure.add_scatter(
            x=rows["PC1"],
            y=rows["PC2"],
            text=[theme.plain(name) for name in rows.index],
            mode="markers",
            name="Outlier" if outlier else "Other samples",
            hovertemplate="%{text}<extra></extra>",
            marker={"color": theme.RED, "size": 10, "symbol": "diamond"}
            if outlier
            else {"color": theme.BLUE, "opacity": 0.55},
        )
    return theme.styled(
        figure,
        title=f"Similar samples lie together (n = {len(quality.samples):,})",
        xaxis_title=f"Principal component 1 ({quality.explained[0]:.0%})",
        yaxis_title=f"Principal component 2 ({quality.explained[1]:.0%})",
        legend=_LEGEND,
    )


def before_and_after(merged: Merged) -> go.Figure:
    """Principal components, coloured by cohort, on either side of ComBat."""
    titles = [f"{step}: {share:.1%} of variation between cohorts" for step, share in merged.between_cohorts.items()]
    figure = make_subplots(cols=2, subplot_titles=titles, horizontal_spacing=0.1)
    colours = theme.colours(list(merged.maps["cohort"].unique()))
    trace = go.Scattergl if len(merged.cohort) > 2000 else go.Scatter
    for (step, cohort), rows in merged.maps.groupby(["step", "cohort"], sort=False):
        points = trace(
            x=rows["PC1"],
            y=rows["PC2"],
            text=[theme.plain(name) for name in rows["sample"]],
            mode="markers",
            name=f"{theme.plain(cohort)} ({len(rows):,})",
            legendgroup=theme.plain(cohort),
            showlegend=step == "Before",
            marker={"color": colours[cohort], "opacity": 0.65},
            hovertemplate="%{text}<extra></extra>",
        )
        figure.add_trace(points, row=1, col=1 if step == "Before" else 2)
    figure.update_xaxes(title="Principal component 1").update_yaxes(title="Principal component 2")
    title = f"Cohorts before and after batch correction (n = {len(merged.cohort):,})"
    return theme.styled(figure, title=title, height=500, legend=_LEGEND, margin={"t": 90})
