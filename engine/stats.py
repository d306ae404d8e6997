"""Small statistics that several analyses share."""

import numpy as np
from numpy.typing import ArrayLike


def fdr(p: ArrayLike) -> np.ndarray:
    """Benjamini-Hochberg adjusted p-values. Missing values stay missing and are not counted."""
    p = np.asarray(p, dtype=float)
    adjusted = np.full(p.shape, np.nan)
    known = np.flatnonzero(~np.isnan(p))
    falling = known[np.argsort(-p[known])]  # scipy.stats has this, but takes a second to import
    adjusted[falling] = np.minimum.accumulate(p[falling] * len(known) / np.arange(len(known), 0, -1)).clip(0, 1)
    return adjusted


def overlap_p(hits: ArrayLike, total: ArrayLike, marked: ArrayLike, drawn: ArrayLike) -> np.ndarray:
    """The chance of at least `hits` marked items among those drawn: the hypergeometric upper tail.

    Terms are summed away from the mean until they vanish, which for many tests at once is about a hundred
    times faster than `scipy.stats.hypergeom.sf`.
    """
    from scipy.special import gammaln

    shape = np.broadcast_shapes(*map(np.shape, (hits, total, marked, drawn)))
    k, size, m, n = (np.broadcast_to(np.asarray(v, float), shape).ravel() for v in (hits, total, marked, drawn))
    below = (k - 0.5) * size < m * n  # these take the other tail: at least n - k + 1 unmarked
    k, m = np.where(below, n - k + 1, k), np.where(below, size - m, m)
    logs = gammaln(np.arange(size.max(initial=0) + 2) + 1)

    def log_choose(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return logs[a.astype(int)] - logs[b.astype(int)] - logs[(a - b).astype(int)]

    tail, live = np.zeros(len(k)), np.flatnonzero(k <= np.minimum(m, n))
    k, size, m, n = k[live], size[live], m[live], n[live]
    term = np.exp(log_choose(m, k) + log_choose(size - m, n - k) - log_choose(size, n))
    while len(live):
        for _ in range(6):
            tail[live] += term
            term, k = term * (m - k) * (n - k) / ((k + 1) * (size - m - n + k + 1)), k + 1
        going = term > 1e-12 * tail[live]
        live, term, k, size, m, n = (v[going] for v in (live, term, k, size, m, n))
    return np.where(below, 1 - tail, tail).clip(0, 1).reshape(shape)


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
