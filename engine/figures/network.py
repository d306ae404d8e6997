"""Figures of the subtype network."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..discover.network import ALONE, SubtypeNetwork
from ..grouping import NO_CALL, natural_order
from .charts import matrix
from .theme import GREY, RULE, colours, faded, plain, styled

_SYSTEM_COLOURS = (
    "#7A5FD0",
    "#D55E00",
    "#56B4E9",
    "#999933",
    "#AA4499",
    "#44AA99",
    "#A6761D",
    "#DDCC77",
    "#882255",
    "#117733",
)
_HIDDEN = {"visible": False, "fixedrange": True}
_MOST_PATIENTS = 1500


def _cluster_order(network: SubtypeNetwork) -> list[str]:
    return list(dict.fromkeys([*network.consensus.levels, *natural_order(network.nodes["cluster"])]))


def _cluster_colours(network: SubtypeNetwork) -> dict[str, str]:
    return dict.fromkeys(_cluster_order(network), GREY) | colours(network.consensus.levels)


def _places(network: SubtypeNetwork) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Clusters in a ring, and each one's nodes in a ring of their own: the same input always looks the same."""
    nodes, order = network.nodes, _cluster_order(network)
    radius = nodes["cluster"].value_counts()[order].map(lambda n: 0 if n == 1 else max(0.75, 0.2 * n))
    arcs = 2 * radius + 2.1
    turn = 2 * np.pi * (arcs.cumsum() - arcs / 2) / arcs.sum()
    reach = max(arcs.sum() / (2 * np.pi), 0.55 * arcs.max()) * (len(order) > 1)
    rings = pd.DataFrame({"x": -1.75 * reach * np.cos(turn), "y": 0.95 * reach * np.sin(turn), "radius": radius})
    own, groups = rings.loc[nodes["cluster"]].set_axis(nodes.index), nodes.groupby("cluster")
    angle = 2 * np.pi * (groups.cumcount() + 0.5) / groups["system"].transform("size") + np.pi / 2
    return pd.DataFrame(
        {"x": own["x"] + own["radius"] * np.cos(angle), "y": own["y"] + own["radius"] * np.sin(angle), "angle": angle}
    ), rings


def subtype_graph(network: SubtypeNetwork) -> go.Figure:
    """`customdata` is [node] on a node and [first, second] at the middle of an edge."""
    (places, rings), nodes, edges, shades = _places(network), network.nodes, network.edges, _cluster_colours(network)
    figure, xy = go.Figure(), places[["x", "y"]].to_numpy()
    for name, ring in rings.iterrows():
        size, major = ring["radius"] + 0.42, name in network.consensus.levels
        box = {"x0": ring["x"] - size, "x1": ring["x"] + size, "y0": ring["y"] - size, "y1": ring["y"] + size}
        if name != ALONE:
            figure.add_shape(
                type="circle",
                **box,
                layer="below",
                fillcolor=faded(shades[name], 0.13),
                line={"color": faded(shades[name], 0.35), "width": 1, "dash": "solid" if major else "dot"},
            )
        figure.add_annotation(
            x=ring["x"],
            y=box["y1"],
            text=f"<b>{plain(name)}</b>" if major else plain(name),
            yanchor="bottom",
            showarrow=False,
            font={"size": 17, "color": shades[name]},
        )
    for width, own in edges.groupby((edges["jaccard"] * 12).round().clip(lower=1)):
        path = np.stack([xy[own["first"]], xy[own["second"]], np.full((len(own), 2), np.nan)], axis=1).reshape(-1, 2)
        figure.add_scatter(
            x=path[:, 0],
            y=path[:, 1],
            mode="lines",
            line={"width": width**1.3 / 1.6, "color": faded(GREY, 0.25 + width / 25)},
            hoverinfo="skip",
            showlegend=False,
        )
    names = np.array(
        [plain(f"{system} {subtype}") for system, subtype in zip(nodes["system"], nodes["subtype"], strict=True)],
        object,
    )
    middles = 0.55 * xy[edges["first"]] + 0.45 * xy[edges["second"]]
    about = [
        f"{names[e.first]} and {names[e.second]}<br>{e.shared:,} shared; Jaccard {e.jaccard:.2f}"
        for e in edges.itertuples()
    ]
    figure.add_scatter(
        x=middles[:, 0],
        y=middles[:, 1],
        mode="markers",
        marker={"size": 7, "color": RULE},
        hovertext=about,
        hoverinfo="text",
        customdata=edges[["first", "second"]].to_numpy().tolist(),
        showlegend=False,
    )
    for i, (system, own) in enumerate(nodes.groupby("system", sort=False)):
        side = np.cos(places["angle"][own.index])
        figure.add_scatter(
            x=xy[own.index, 0],
            y=xy[own.index, 1],
            name=plain(system),
            mode="markers+text",
            text=own["subtype"].map(plain),
            textposition=np.select([side > 0.1, side < -0.1], ["middle right", "middle left"], "bottom center"),
            cliponaxis=False,
            marker={
                "size": 8 + 42 * np.sqrt(own["samples"] / len(network.labels)),
                "color": _SYSTEM_COLOURS[i % 10],
                "opacity": 1,
                "line_width": 1,
            },
            hovertext=[f"{name}<br>{n:,} samples" for name, n in zip(names[own.index], own["samples"], strict=True)],
            hoverinfo="text",
            customdata=[[node] for node in own.index],
            unselected={"marker": {"opacity": 0.6}},
        )
    title = f"Subtypes that share samples (n = {len(network.labels):,})"
    legend = {"orientation": "h", "y": 0, "yanchor": "top", "itemsizing": "constant"}
    return styled(
        figure,
        title=title,
        height=700,
        xaxis=_HIDDEN,
        yaxis=_HIDDEN | {"scaleanchor": "x"},
        legend=legend,
        clickmode="event+select",
    )


def _ordered_nodes(network: SubtypeNetwork) -> pd.DataFrame:
    nodes = network.nodes.sort_values(
        "cluster", key=lambda names: names.map(_cluster_order(network).index), kind="stable"
    )
    return nodes.assign(name=nodes["system"] + " " + nodes["subtype"])


def consensus_table(network: SubtypeNetwork) -> pd.DataFrame:
    nodes = _ordered_nodes(network)
    return pd.DataFrame(network.together[np.ix_(nodes.index, nodes.index)], nodes["name"], nodes["name"].to_numpy())


def consensus_matrix(network: SubtypeNetwork) -> go.Figure:
    return matrix(consensus_table(network), title="How often two subtypes cluster together", legend="Share", height=640)


def label_strip(network: SubtypeNetwork) -> go.Figure:
    """Each sample's label in every system, coloured by the cluster that the label belongs to."""
    order, shades, labels = _cluster_order(network), _cluster_colours(network), network.labels
    clusters = pd.DataFrame(
        {
            s: labels[s].map(own.set_index("subtype")["cluster"])
            for s, own in network.nodes.groupby("system", sort=False)
        }
    )
    clusters.insert(0, "Consensus", network.consensus.labels, allow_duplicates=True)
    codes = clusters.apply(lambda column: column.map({name: i for i, name in enumerate(order)})).astype(float)
    shown = np.lexsort(codes.fillna(len(order)).to_numpy().T[::-1])[:: len(codes) // _MOST_PATIENTS + 1]
    scale = [[(i + edge) / len(order), shades[name]] for i, name in enumerate(order) for edge in (0, 1)]
    words = pd.concat([network.consensus.labels, labels], axis=1).iloc[shown].fillna("none").map(plain).to_numpy().T
    figure = go.Figure(
        go.Heatmap(
            z=codes.to_numpy()[shown].T,
            x=[plain(name) for name in labels.index[shown]],
            y=[plain(name) + " " for name in clusters],
            text=words,
            zmin=-0.5,
            zmax=len(order) - 0.5,
            colorscale=scale,
            showscale=False,
            ygap=4,
            hovertemplate="%{x}: %{text}<extra></extra>",
        )
    )
    for name in order:
        figure.add_scatter(
            x=[None],
            y=[None],
            mode="markers",
            marker={"color": shades[name], "symbol": "square", "size": 12},
            name=plain(name),
        )
    axes = {
        "xaxis": {"type": "category", "visible": False},
        "yaxis": {"type": "category", "autorange": "reversed", "showgrid": False},
    }
    return styled(
        figure,
        title=f"Each sample's labels, coloured by their cluster (n = {len(labels):,})",
        height=120 + 42 * clusters.shape[1],
        **axes,
    )


def patient_graph(network: SubtypeNetwork) -> go.Figure:
    """Patients lie among their subtypes, and are linked to a few whose labels differ in one system at most."""
    labels, nodes, random = (
        network.labels.iloc[:: len(network.labels) // _MOST_PATIENTS + 1],
        network.nodes,
        np.random.default_rng(0),
    )
    members = np.array([labels[s] == t for s, t in zip(nodes["system"], nodes["subtype"], strict=True)], float).T
    xy = members @ _places(network)[0][["x", "y"]].to_numpy() / members.sum(axis=1, keepdims=True) + random.normal(
        0, 0.28, (len(labels), 2)
    )
    alike = np.triu(members @ members.T >= labels.shape[1] - 1, 1)
    pairs = random.permutation(np.argwhere(alike))[: 2 * len(labels)]
    path = (
        np.stack([xy[pairs[:, 0]], xy[pairs[:, 1]], np.full((len(pairs), 2), np.nan)], axis=1)
        .reshape(-1, 2)
        .astype(np.float32)
    )
    figure = go.Figure(
        go.Scatter(
            x=path[:, 0],
            y=path[:, 1],
            mode="lines",
            line={"width": 0.5, "color": faded(GREY, 0.3)},
            hoverinfo="skip",
            showlegend=False,
        )
    )
    calls = network.consensus.labels[labels.index].fillna(NO_CALL)
    for level, shade in colours(network.consensus.levels).items():
        rows, name = (calls == level).to_numpy(), "Non-consensus" if level == NO_CALL else plain(level)
        figure.add_scatter(
            x=xy[rows, 0],
            y=xy[rows, 1],
            name=name,
            mode="markers",
            marker={"color": shade, "size": 7},
            hovertext=[plain(s) for s in labels.index[rows]],
            hoverinfo="text",
        )
    return styled(
        figure, title=f"Patients linked by their labels (n = {len(labels):,})", height=560, xaxis=_HIDDEN, yaxis=_HIDDEN
    )
