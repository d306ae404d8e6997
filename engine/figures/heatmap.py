"""Heat maps of features by samples, with the samples in their groups."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..grouping import NO_CALL, level_name
from .theme import CUSTOMARY, DIVERGING, colours, faded, plain, styled

MOST_COLUMNS = 1500
STRIP_PIXELS = 20
_TRACK_HUES = ("#44AA99", "#7A5FD0", "#A6761D", "#AA4499")


def grouped_heatmap(
    values: pd.DataFrame,
    labels: pd.Series,
    levels: Sequence[str],
    *,
    title: str,
    legend: str = "z-score",
    limits: tuple[float, float] = (-2.5, 2.5),
    colorscale: Sequence[Sequence[object]] = DIVERGING,
    tracks: Mapping[str, pd.Series] | None = None,
) -> go.Figure:
    """Draw `values` (rows by samples) under a strip of each sample's group.

    Samples keep their order within a group, and the uncalled come last. `levels` is all of the grouping's.
    `tracks` are further strips of categories by sample. Beyond `MOST_COLUMNS`, evenly spaced samples are drawn.
    """
    groups = labels.reindex(values.columns).astype("str").fillna(NO_CALL)
    position = {level: i for i, level in enumerate((*levels, NO_CALL))}
    samples = groups.map(position).sort_values(kind="stable").index
    count = f"n = {len(samples):,}"
    if len(samples) > MOST_COLUMNS:
        samples = samples[np.linspace(0, len(samples) - 1, MOST_COLUMNS).astype(int)]
        count += f", {MOST_COLUMNS:,} drawn"
    names, rows = [plain(name) for name in samples], [plain(name) for name in values.index]

    figure = go.Figure(
        go.Heatmap(
            z=values[samples].to_numpy(np.float32),
            x=names,
            y=_distinct(rows),
            zmin=limits[0],
            zmax=limits[1],
            colorscale=colorscale,
            colorbar={
                "title": {"text": plain(legend)},
                "thickness": 14,
                "len": 0.45,
                "y": 0,
                "yanchor": "bottom",
            },
            hovertemplate="%{y} in %{x}: %{z:.2f}<extra></extra>",
            hoverongaps=False,
        )
    )
    strips = {"": (groups[samples], colours(levels))}
    for name, track in (tracks or {}).items():
        shown = track.reindex(samples).astype("category")
        strips[name] = (
            shown.astype("str"),
            _shades(list(map(str, shown.cat.categories)), _TRACK_HUES[len(strips) % len(_TRACK_HUES)]),
        )
    for row, (name, (strip, palette)) in enumerate(strips.items()):
        _add_strip(figure, strip, palette, names, row, name)

    named_rows = len(rows) <= 70
    body = max(140, 16 * len(rows)) if named_rows else 560
    top = STRIP_PIXELS * len(strips)
    return styled(
        figure,
        title=f"{title} ({count})",
        height=body + top + (190 if len(samples) <= 40 else 90),
        barmode="overlay",
        bargap=0,
        xaxis={"type": "category", "showticklabels": len(samples) <= 40, "showgrid": False, "ticks": ""},
        yaxis={
            "type": "category",
            "domain": [0, body / (body + top + 6)],
            "autorange": "reversed",
            "showticklabels": named_rows,
            "dtick": 1,
            "tickfont": {"size": 12},
            "showgrid": False,
        },
        yaxis2={
            "domain": [1 - top / (body + top + 6), 1],
            "range": [len(strips), 0],
            "tickvals": np.arange(len(strips)) + 0.5,
            "ticktext": [plain(name) for name in strips],
            "tickfont": {"size": 12},
            "showgrid": False,
            "fixedrange": True,
        },
    )


def _shades(levels: list[str], hue: str) -> dict[str, str]:
    """One hue for a track, so that it cannot be taken for the groups; known subtypes keep their own colours."""
    if all(level in CUSTOMARY for level in levels) or len(levels) > 5:
        return colours(levels)
    return {level: faded(hue, 0.2 + 0.8 * i / max(len(levels) - 1, 1)) for i, level in enumerate(levels)}


def _distinct(names: list[str]) -> list[str]:
    """Repeated names padded with invisible characters, since a category axis would merge them."""
    repeats = pd.Series(names).groupby(names).cumcount()
    return [name + "\u200b" * repeat for name, repeat in zip(names, repeats, strict=True)]


def _add_strip(
    figure: go.Figure, strip: pd.Series, palette: Mapping[str, str], names: list[str], row: int, track: str
) -> None:
    for level, colour in palette.items():
        members = np.flatnonzero(strip == level)
        if len(members):
            label = plain(level_name(track, level))
            figure.add_bar(
                x=[names[i] for i in members],
                y=np.full(len(members), 0.9, dtype=np.float32),
                base=row,
                yaxis="y2",
                name=label,
                marker={"color": colour, "line": {"width": 0.5, "color": colour}},
                hovertemplate=f"%{{x}}: {label}<extra></extra>",
            )
