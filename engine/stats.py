"""Small statistics that several analyses share."""

import numpy as np
from numpy.typing import ArrayLike


def fdr(p: ArrayLike) -> np.ndarray:
    """Benjamini-Hochberg adjusted p-values. Missing values stay missing and are not counted."""
    from scipy.stats import false_discovery_control

    p = np.asarray(p, dtype=float)
    adjusted = np.full(p.shape, np.nan)
    known = ~np.isnan(p)
    adjusted[known] = false_discovery_control(p[known].clip(0, 1))
    return adjusted


def standardise_rows(values: np.ndarray) -> np.ndarray:
    """Z-score each row over its observed values (n - 1). A constant row becomes missing."""
    observed = ~np.isnan(values)
    n = observed.sum(axis=1, keepdims=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.sum(values, axis=1, keepdims=True, where=observed, dtype=np.float64) / n
        centred = values - mean.astype(values.dtype)
        squares = np.sum(centred * centred, axis=1, keepdims=True, where=observed, dtype=np.float64)
        sd = np.sqrt(squares / (n - 1))
        sd[sd < 1e-6] = np.nan
        centred /= sd.astype(values.dtype)
    return centred


def sorted_ranks(ordered: np.ndarray) -> np.ndarray:
    """The average ranks, from 1, of a vector that is already sorted."""
    starts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]])
    sizes = np.diff(starts, append=len(ordered))
    return np.repeat(starts + (sizes + 1) / 2, sizes)


def rank_columns(values: np.ndarray) -> np.ndarray:
    """Average ranks, from 1, within each column, as float32. Missing values stay missing.

    One column at a time keeps the work in the processor's cache: several times faster than
    `scipy.stats.rankdata` on a whole matrix, and with no full-size index arrays.
    """
    ranks = np.full(values.shape, np.nan, dtype=np.float32, order="F")
    for column, out in zip(np.asfortranarray(values).T, ranks.T, strict=True):
        observed = np.flatnonzero(~np.isnan(column))
        if len(observed):
            order = observed[np.argsort(column[observed])]
            out[order] = sorted_ranks(column[order])
    return ranks
