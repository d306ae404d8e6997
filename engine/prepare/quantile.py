"""Quantile normalisation."""

import numpy as np

from ..stats import sorted_ranks


def quantile_normalise(values: np.ndarray) -> np.ndarray:
    """Give every column the mean distribution of the columns, as limma's `normalizeQuantiles` does.

    Tied values get the reference at their average rank. A column with missing values is stretched to
    full length first, and its missing values stay missing. The result has the dtype of `values`.
    """
    out = np.array(values, order="F")
    length = len(out)
    places = np.arange(length, dtype=float)
    reference, used = np.zeros(length), 0
    for column in out.T:
        ordered = np.sort(column)[: np.count_nonzero(~np.isnan(column))]
        if len(ordered) == length:
            reference += ordered
        elif len(ordered):
            reference += np.interp(places, np.linspace(0, length - 1, len(ordered)), ordered)
        used += bool(len(ordered))
    reference /= max(used, 1)
    halves = np.interp(np.arange(2 * length - 1) / 2, places, reference).astype(out.dtype)
    for column in out.T:
        observed = np.flatnonzero(~np.isnan(column))
        if len(observed) == length:
            order = np.argsort(column)
            twice = (2 * sorted_ranks(column[order]) - 2).astype(np.intp)
            column[order] = halves[twice]
        elif len(observed):
            order = observed[np.argsort(column[observed])]
            position = (sorted_ranks(column[order]) - 1) * ((length - 1) / max(len(order) - 1, 1))
            column[order] = np.interp(position, places, reference)
    return out
