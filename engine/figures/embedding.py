"""Maps of the samples. A point's `customdata` is its sample's position in the coordinates."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ..compare.embedding import Embedding
from ..grouping import NO_CALL, Grouping
from .theme import GREY, colours, plain, styled

_WEBGL_FROM = 3000


def _layers(
    samples: pd.Index, colour: Grouping | pd.Series, mixed: pd.DataFrame | None, size: float
) -> list[tuple[np.ndarray, dict[str, Any]]]:
    """Each trace's samples and look. A mixed sample is a diamond in its nearest class, ringed in its second."""
    if isinstance(colour, pd.Series):
        values = colour.reindex(samples).to_numpy(float)
        known = ~np.isnan(values)
        bar = {"title": {"text": plain(colour.name), "side": "right"}, "thickness": 14}
        return [
            (~known, {"marker": {"color": GREY, "size": size * 0.7, "opacity": 0.4}, "showlegend": False}),
            (
                known,
                {
                    "marker": {"color": values[known], "colorscale": "Viridis", "colorbar": bar, "size": size},
                    "showlegend": False,
                },
            ),
        ]
    palette, labels = colours(colour.levels), colour.labels.reindex(samples)
    between = (
        np.zeros(len(samples), bool)
        if mixed is None
        else (mixed["label"].isna() & mixed["second"].notna()).reindex(samples, fill_value=False).to_numpy()
    )
    layers = []
    for level, shade in palette.items():
        rows = (labels.fillna(NO_CALL) == level).to_numpy() & ~between
        layers.append(
            (
                rows,
                {"name": f"{plain(level)} ({rows.sum():,})", "marker": {"color": shade, "size": size, "opacity": 0.65}},
            )
        )
    if mixed is not None and between.any():
        first, second = (mixed.loc[samples[between], rank].map(palette).tolist() for rank in ("nearest", "second"))
        marker = {"symbol": "diamond", "size": size * 1.4, "color": first, "line": {"color": second, "width": size / 3}}
        layers.append((between, {"name": f"Mixed ({between.sum():,})", "marker": marker}))
    return [(rows, look) for rows, look in layers if rows.any()]


def sample_map(
    embedding: Embedding, axes: Sequence[str], colour: Grouping | pd.Series, mixed: pd.DataFrame | None = None
) -> go.Figure:
    """Two axes as a plane, three in depth, or four as all their pairs."""
    points, explained = embedding.coordinates.astype(np.float32), embedding.explained
    titles = {axis: axis + (f" ({explained[axis]:.0%})" if axis in explained else "") for axis in axes}
    layers = _layers(points.index, colour, mixed, (8 if len(points) < 1500 else 5) * (1 if len(axes) == 2 else 0.6))
    names, scatter = (
        np.array([plain(name) for name in points.index], object),
        go.Scattergl if len(points) * (len(axes) - 1) ** 2 > _WEBGL_FROM else go.Scatter,
    )

    def traces(kind: Any, shown: Sequence[str], first: bool = True) -> list[Any]:
        return [
            kind(
                **dict(zip("xyz", points[list(shown)].to_numpy()[rows].T, strict=False)),
                **{"showlegend": first, "legendgroup": look.get("name"), **look},
                mode="markers",
                text=names[rows],
                customdata=np.flatnonzero(rows).tolist(),
                hovertemplate="%{text}<extra></extra>",
            )
            for rows, look in layers
        ]

    if len(axes) == 2:
        figure = go.Figure(traces(scatter, axes)).update_layout(
            xaxis_title=titles[axes[0]], yaxis_title=titles[axes[1]], clickmode="event+select"
        )
    elif len(axes) == 3:
        scene = {
            f"{letter}axis": {
                "title": titles[axis],
                "backgroundcolor": "rgba(0,0,0,0)",
                "gridcolor": GREY,
                "color": GREY,
            }
            for letter, axis in zip("xyz", axes, strict=True)
        }
        figure = go.Figure(traces(go.Scatter3d, axes)).update_layout(
            scene=scene, scene_camera_eye={"x": 1.5, "y": 1.5, "z": 1.1}
        )
    else:
        figure = make_subplots(2, 3, horizontal_spacing=0.08, vertical_spacing=0.14)
        for place, pair in enumerate(combinations(axes, 2)):
            where = {"row": place // 3 + 1, "col": place % 3 + 1}
            figure.add_traces(traces(scatter, pair, not place), rows=where["row"], cols=where["col"])
            figure.update_xaxes(title=titles[pair[0]], **where).update_yaxes(
                title={"text": titles[pair[1]], "standoff": 4}, **where
            )
    return styled(
        figure, title=f"Samples by {colour.name} (n = {len(points):,})", height=600, legend_itemsizing="constant"
    )
