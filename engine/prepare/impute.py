"""Fill gaps from the most similar features (Troyanskaya 2001)."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from ..errors import InputError
from ..progress import Progress, silent

NEIGHBOURS = 10
MOST_EMPTY = 0.8
"""Callers leave out a sample that lacks more of the features than this: it would be mostly invented."""
POOL = 1500
"""Rows searched for each row's neighbours. A matrix with no more rows than this is searched exactly."""
_CELL = 256
_SKETCH = 24


def impute_knn(
    values: np.ndarray, *, fallback: Literal["sample", "feature"] = "sample", progress: Progress = silent
) -> np.ndarray:
    """A copy of `values` (features by samples) with each gap set to the mean of the 10 nearest features.

    Distance is the mean squared difference over the samples that both features have.

    `fallback="sample"` follows R's impute.knn: a gap that no neighbour covers, and all gaps of a feature
    missing in over half of the samples, get the sample's mean. That puts a fully methylated site near
    0.5 and so makes clusters out of gaps. With "feature", every feature looks for neighbours, and an
    uncovered gap gets the feature's own mean.
    """
    filled = np.array(values, dtype=np.result_type(values.dtype, np.float32), order="C")
    missing = ~np.isfinite(filled)
    if not missing.any():
        return filled
    gaps, samples = missing.sum(axis=1), filled.shape[1]
    searched = gaps <= (samples // 2 if fallback == "sample" else samples - 1)
    if not searched.any():
        raise InputError("Too many values are missing to estimate them. Remove the emptiest samples first.")

    filled[missing] = 0
    row_means = filled.sum(axis=1, dtype=np.float64) / np.maximum(samples - gaps, 1)
    sample_means = filled.sum(axis=0, dtype=np.float64, where=searched[:, None]) / np.maximum(
        np.sum(~missing, axis=0, where=searched[:, None]), 1
    )
    # Neighbours are judged on observed values alone, so `missing` stays as it is while gaps are filled.
    np.copyto(filled, row_means[:, None], where=missing)
    done, wanted = 0, np.count_nonzero(gaps[searched])
    for rows, pool in _neighbourhoods(filled, np.flatnonzero(searched), gaps > 0):
        progress(done / wanted, "Estimating missing values")
        neighbours, found = _nearest(filled, missing, rows, pool)
        row, sample = np.nonzero(missing[rows])
        donors = neighbours[row], sample[:, None]
        known = found[row] & ~missing[donors]
        total, count = np.sum(filled[donors], axis=1, where=known), known.sum(axis=1)
        spare = sample_means[sample] if fallback == "sample" else row_means[rows[row]]
        filled[rows[row], sample] = np.where(count > 0, total / np.maximum(count, 1), spare)
        done += len(rows)
    filled[~searched] = np.where(missing[~searched], sample_means, filled[~searched])
    return filled


def _nearest(
    values: np.ndarray, missing: np.ndarray, rows: np.ndarray, pool: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest rows in the sorted `pool`, and whether each shares any sample with it."""
    centre = values[rows].mean(axis=0)  # keeps the squares small enough for single precision

    def terms(chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        seen = (~missing[chosen]).astype(np.float32)
        return np.multiply(values[chosen] - centre, seen, dtype=np.float32), seen

    (x, x_seen), (y, y_seen) = terms(rows), terms(pool)
    distance = (x * x) @ y_seen.T
    distance += x_seen @ (y * y).T
    distance -= (2 * x) @ y.T
    shared = x_seen @ y_seen.T
    np.divide(distance, shared, out=distance, where=shared > 0)
    distance[shared == 0] = np.inf
    distance[np.arange(len(rows)), np.searchsorted(pool, rows)] = np.inf
    count = min(NEIGHBOURS, len(pool))
    best = np.argpartition(distance, count - 1, axis=1)[:, :count]
    return pool[best], np.isfinite(np.take_along_axis(distance, best, axis=1))


def _neighbourhoods(
    values: np.ndarray, rows: np.ndarray, has_gaps: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Small cells of similar rows with gaps, each with the `POOL` rows around it.

    Pools overlap, so a row at the edge of its cell keeps its neighbours, which R's disjoint blocks lose.
    """
    wanted = np.flatnonzero(has_gaps[rows])
    if not len(wanted):
        return
    if len(rows) <= POOL:
        yield rows[wanted], rows
        return
    some = values[rows[:: len(rows) // POOL]]
    centre = some.mean(axis=0)
    axes = _main_axes(some - centre, _SKETCH)
    sketch = ((values @ axes)[rows] - centre @ axes).astype(np.float32)
    lengths = np.einsum("ij,ij->i", sketch, sketch)
    cells = list(_cells(sketch, wanted))
    for start in range(0, len(cells), 32):
        batch = cells[start : start + 32]
        middles = np.array([sketch[cell].mean(axis=0) for cell in batch])
        for cell, distance in zip(batch, (-2 * middles) @ sketch.T, strict=True):
            distance += lengths
            distance[cell] = -np.inf
            yield rows[cell], rows[np.sort(np.argpartition(distance, POOL)[:POOL])]


def _cells(sketch: np.ndarray, members: np.ndarray) -> Iterator[np.ndarray]:
    """Halve the rows along their main axis until the parts are small."""
    if len(members) <= _CELL:
        yield members
        return
    points = sketch[members] - sketch[members].mean(axis=0)
    order = np.argsort(points @ np.linalg.eigh(points.T @ points).eigenvectors[:, -1], kind="stable")
    for half in np.array_split(members[order], 2):
        yield from _cells(sketch, half)


def _main_axes(centred: np.ndarray, count: int) -> np.ndarray:
    """An orthonormal basis near the leading principal axes, by subspace iteration from evenly spaced rows."""
    axes = centred[:: len(centred) // count][:count].T
    for _ in range(4):
        axes = np.linalg.qr(centred.T @ (centred @ axes)).Q
    return axes
