"""Precision weights for log counts (Law 2014)."""

from collections.abc import Callable

import numpy as np

from ..prepare.quantile import quantile_normalise

_GRID = 1 << 17


def lowess(x: np.ndarray, y: np.ndarray, span: float = 0.5, iterations: int = 3) -> tuple[np.ndarray, np.ndarray]:
    """Cleveland's robust local regression, fitted at points 1% of the range apart, as R's is."""
    order = np.argsort(x, kind="stable")
    x, y, n = x[order], y[order], len(x)
    width, gap = min(n, max(2, int(span * n + 1e-7))), 0.01 * np.ptp(x)
    anchors = [0]
    while (last := int(x.searchsorted(x[anchors[-1]], "right")) - 1) < n - 1:
        anchors.append(max(last + 1, int(x.searchsorted(x[last] + gap, "right")) - 1))
    windows = []
    for at in x[anchors]:
        left = int(np.searchsorted(x[: n - width] + x[width:], 2 * at))
        reach = max(at - x[left], x[left + width - 1] - at)
        rows = slice(left, int(x.searchsorted(at + reach, "right")))
        windows.append((rows, (1 - (np.abs(x[rows] - at) / max(reach, 1e-12)).clip(max=1) ** 3) ** 3))
    robust, fitted = np.ones(n), y[anchors]
    for _ in range(iterations + 1):
        for i, (rows, nearness) in enumerate(windows):
            if (weight := nearness * robust[rows]).sum() > 0:
                weight /= weight.sum()
                apart = x[rows] - weight @ x[rows]
                spread = weight @ apart**2
                slope = weight @ (apart * y[rows]) / spread if np.sqrt(spread) > 0.1 * gap else 0
                fitted[i] = weight @ y[rows] + slope * (x[anchors[i]] - weight @ x[rows])
        residual = np.abs(y - np.interp(x, x[anchors], fitted))
        robust = (1 - (residual / max(6 * np.median(residual), 1e-12)).clip(max=1) ** 2) ** 2
    return x[anchors], fitted


def voom(counts: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, Callable[[int], np.ndarray]]:
    """Quantile-normalised log2 CPM, and a function that gives a sample's weights. `codes` number the classes."""
    depth = np.log2(np.array([column.sum(dtype=float) for column in counts.T]) + 1) - np.log2(1e6)
    values = quantile_normalise(np.log2(counts + np.float32(0.5)) - depth.astype(np.float32))
    sums, squares = np.zeros((codes.max() + 1, len(values))), np.zeros(len(values))
    for column, code in zip(values.T, codes, strict=True):
        sums[code] += column
        squares += np.square(column, dtype=float)
    means = sums / np.bincount(codes)[:, None]
    spread = ((squares - (sums * means).sum(axis=0)).clip(0) / (len(codes) - len(means))) ** 0.25
    seen = counts.any(axis=1)
    x, y = lowess(sums.sum(axis=0)[seen] / len(codes) + depth.mean(), spread[seen])
    # A fine table stands in for the curve, since looking up is ten times faster than interpolating.
    table, scale = (
        np.interp(np.linspace(x[0], x[-1], _GRID), x, y).clip(1e-3) ** -4,
        (_GRID - 1) / max(x[-1] - x[0], 1e-9),
    )
    places = (means - x[0]) * scale + 0.5
    return values, lambda sample: table.take(
        (places[codes[sample]] + depth[sample] * scale).astype(np.intp), mode="clip"
    )
