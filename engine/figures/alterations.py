"""Figures of mutations and copy number."""

import plotly.graph_objects as go

from ..cohort import Layer
from ..compare.alterations import frequently_mutated
from ..grouping import Grouping
from .heatmap import grouped_heatmap


def oncoprint(layer: Layer, by: Grouping) -> go.Figure:
    values = frequently_mutated(layer)
    values.index = values.index + values.mean(axis=1).map(" ({:.0%})".format).to_numpy()
    shades = [[0, "rgba(128,128,128,0.15)"], [1, "#B2182B"]]
    figure = grouped_heatmap(
        values, by.labels, by.levels, title="Mutated genes, in red", limits=(0, 1), colorscale=shades
    )
    return figure.update_traces(showscale=False, ygap=2, selector={"type": "heatmap"})


def copy_number_map(layer: Layer, by: Grouping) -> go.Figure:
    values = layer.values
    values = values.loc[values.abs().mean(axis=1).nlargest(150).index]
    values = values.loc[values.mean(axis=1).sort_values(ascending=False).index].iloc[:: len(values) // 40 + 1]
    values = values[values.abs().sum().sort_values(ascending=False).index]
    return grouped_heatmap(
        values, by.labels, by.levels, title="Often gained (red) or lost (blue)", legend="Copy number", limits=(-2, 2)
    )
