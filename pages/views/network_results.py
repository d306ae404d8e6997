"""The views of the Subtype network page."""

import pandas as pd
import streamlit as st

from engine.discover.network import SubtypeNetwork
from engine.figures import charts
from engine.figures import network as figures
from pages import common as ui


def show_graph(network: SubtypeNetwork) -> None:
    nodes, labels = network.nodes, network.labels
    names = nodes["system"] + " " + nodes["subtype"]
    edges = network.edges.assign(first=network.edges["first"].map(names), second=network.edges["second"].map(names))
    event = ui.show_figure(
        figures.subtype_graph(network),
        name="Subtype network",
        data=edges,
        source=network,
        on_select="rerun",
        selection_mode="points",
    )
    st.caption(
        "A circle is a subtype, sized by its samples. A thicker line is a larger overlap. Click a circle, or the "
        "dot on a line, for its samples."
    )
    for ends in ui.picked(event)[:1]:
        if max(ends) < len(nodes):
            members = pd.concat([labels[nodes["system"][i]] == nodes["subtype"][i] for i in ends], axis=1)
            overlap = f", of the {members.any(axis=1).sum():,} in either" * (len(ends) > 1)
            said = f"{' and '.join(names[ends])}: {members.all(axis=1).sum():,} samples{overlap}"
            st.markdown(f"**{ui.text(said)}**")
            ui.show_table(
                labels[members.all(axis=1)].assign(consensus=network.consensus.labels),
                name="Samples of the selection",
                caption=f"{said}.",
                source=network,
            )


def show_samples(network: SubtypeNetwork) -> None:
    table = network.consensus.table.rename(columns={"call": "consensus"}).join(
        network.labels, suffixes=("", " (system)")
    )
    ui.show_figure(figures.label_strip(network), name="Labels by sample", data=table, source=network)
    ui.show_figure(figures.patient_graph(network), name="Patient network", data=table, source=network)
    ui.show_table(table.rename_axis("sample"), name="Core samples", source=network)


def show_stability(network: SubtypeNetwork) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        ui.show_figure(
            figures.consensus_matrix(network),
            name="Consensus matrix",
            data=figures.consensus_table(network),
            source=network,
        )
    with right:
        curve = network.silhouettes.reset_index()
        figure = charts.lines(
            curve,
            "inflation",
            "silhouette",
            title="How well each inflation separates clusters",
            yaxis_range=[0, 1.05],
            height=320,
        )
        ui.show_figure(
            figure.add_vline(network.inflation, line_dash="dot", line_color="grey"),
            name="Silhouette by inflation",
            data=curve,
            source=network,
        )
        ui.show_table(network.nodes.drop(columns="major"), name="Stability of each subtype", source=network, height=280)
