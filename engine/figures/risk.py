"""Figures of a risk score, and the enrichment map."""

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ..discover.cluster_markers import EnrichmentMap
from ..discover.risk_score import ScoreEvidence
from .theme import BLUE, GREY, RED, RULE, plain, styled


def ranked_risk(evidence: ScoreEvidence, cut_off: float) -> go.Figure:
    table = evidence.table.assign(rank=np.arange(len(evidence.table)) + 1)
    figure = make_subplots(2, 1, shared_xaxes=True, vertical_spacing=0.05)
    for row, column, parts in (
        (
            1,
            "score",
            {
                "Low risk": (table["group"] == "Low", BLUE, "circle"),
                "High risk": (table["group"] == "High", RED, "circle"),
            },
        ),
        (2, "time", {"Censored": (~table["event"], GREY, "circle-open"), "Event": (table["event"], RED, "x")}),
    ):
        for name, (rows, colour, symbol) in parts.items():
            own = table[rows]
            marker = {"color": colour, "symbol": symbol, "size": 7}
            figure.add_scatter(
                x=own["rank"],
                y=own[column],
                name=name,
                mode="markers",
                marker=marker,
                hovertext=[plain(s) for s in own.index],
                row=row,
                col=1,
            )
    figure.add_hline(cut_off, line={"color": RULE, "dash": "dash"}, row=1, col=1)
    axes = {"yaxis_title": "Risk score", "yaxis2_title": "Months", "xaxis2_title": "Patients, by rising score"}
    return styled(figure, title=f"Risk and outcome of held-out patients (n = {len(table):,})", height=480, **axes)


def enrichment_graph(found: EnrichmentMap) -> go.Figure:
    """An arc diagram, which leaves room for long names: linked sets lie together."""
    from scipy.sparse.csgraph import connected_components

    sets, edges = found.sets, found.edges
    links = np.zeros((len(sets), len(sets)))
    links[edges["first"], edges["second"]] = 1
    place = np.argsort(np.argsort(connected_components(links, directed=False)[1], kind="stable"))
    figure, half = go.Figure(), np.linspace(0, np.pi, 20)
    for edge in edges.itertuples():
        a, b = place[edge.first], place[edge.second]
        figure.add_scatter(
            x=abs(b - a) / 2 * np.sin(half),
            y=(a + b) / 2 + (a - b) / 2 * np.cos(half),
            mode="lines",
            line={"color": RULE, "width": 3 * edge.jaccard},
            hoverinfo="skip",
        )
    bar = {"title": "−log10 p", "thickness": 14, "len": 0.6}
    marker = {
        "size": 6 + 16 * np.sqrt(sets["hits"] / sets["hits"].max()),
        "color": -np.log10(sets["p"]),
        "colorscale": "OrRd",
        "colorbar": bar,
        "opacity": 1,
        "line_color": RULE,
    }
    about = [f"{row.hits} of {row.genes} genes; FDR {row.fdr:.2g}" for row in sets.itertuples()]
    figure.add_scatter(
        x=np.zeros(len(sets)),
        y=place,
        mode="markers",
        marker=marker,
        hovertext=about,
        hoverinfo="text",
        cliponaxis=False,
    )
    rows = {
        "tickvals": place,
        "ticktext": [plain(name[:75]) + "  " for name in sets.index],
        "autorange": "reversed",
        "showgrid": False,
    }
    return styled(
        figure,
        title="Enriched gene sets, linked where they share genes",
        height=140 + 25 * len(sets),
        showlegend=False,
        xaxis={"visible": False, "range": [-0.3, len(sets) / 3 + 1]},
        yaxis=rows,
    )
