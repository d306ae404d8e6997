"""ComBat's parametric empirical Bayes adjustment for batches (Johnson 2007)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import InputError

_BLOCK = 120_000
"""Values at a time: few enough to stay in the processor's cache."""


def combat(
    values: ArrayLike, batches: ArrayLike, *, covariates: ArrayLike | None = None, reference: object = None
) -> np.ndarray:
    """Remove differences of mean and spread between batches from features by samples.

    `covariates` (by sample; text or numbers, one column or several) are differences to keep.
    A `reference` batch is left as it is and the others are brought to it. As in sva, a batch of one
    sample makes the adjustment one of means alone, and a gene that is constant within a batch is
    returned unchanged. Missing values stay missing.

    The data are read twice, for sums by batch and to apply the result: the iteration needs only the sums.
    """
    values = np.asarray(values)
    values = values if values.dtype.kind == "f" else values.astype(float)
    codes, names = pd.factorize(pd.Series(np.asarray(batches)))
    if len(codes) != values.shape[1] or (codes < 0).any():
        raise InputError("Removing batch effects needs the batch of every sample.")
    if reference is not None and reference not in names:
        raise InputError(f"There is no batch {reference} to bring the others to.")
    if len(names) < 2:
        return values.copy()
    member = np.eye(len(names))[codes]
    kept = _covariate_columns(covariates, len(codes))
    design = np.hstack([member, kept])
    if np.linalg.matrix_rank(design) < design.shape[1]:
        raise InputError(
            "The difference to be kept goes hand in hand with the batches, so the two cannot be told apart. "
            "Protect another column, or none."
        )
    sizes = member.sum(axis=0)
    anchor = None if reference is None else names.get_loc(reference)
    step = max(32, _BLOCK // len(codes))
    blocks = [slice(start, start + step) for start in range(0, len(values), step)]
    fits = [_fit(values[block], design, len(names)) for block in blocks]
    means, effects, squares, counts, flat = (np.concatenate(part) for part in zip(*fits, strict=True))
    used = ~(flat & (sizes > 1)).any(axis=1) & (counts >= np.minimum(sizes, 2)).all(axis=1)
    used &= squares.sum(axis=1) > 1e-12
    if used.sum() < 2:
        raise InputError("Too few genes vary within every batch for batch effects to be estimated.")
    means, squares, counts = means[used], squares[used], counts[used]

    pooled = slice(None) if anchor is None else [anchor]
    level = means[:, pooled] @ (sizes[pooled] / sizes[pooled].sum())
    gaps = bool((counts < sizes).any())
    variance = squares[:, pooled].sum(axis=1) / np.maximum(counts[:, pooled].sum(axis=1) - gaps, 1)
    if not variance.all():
        raise InputError("The reference batch needs at least two samples.")
    sigma = np.sqrt(variance)
    scale, shift = np.ones((2, len(values), len(names)))
    shift[:] = 0
    for batch in range(len(names)):
        if batch != anchor:
            observed = (means[:, batch] - level) / sigma
            location, spread = _shrunk(observed, squares[:, batch] / variance, counts[:, batch], sizes.min() == 1)
            scale[used, batch] = 1 / np.sqrt(spread)
            shift[used, batch] = level - (level + sigma * location) / np.sqrt(spread)

    adjusted = np.empty(values.shape, values.dtype)
    for block in blocks:
        out = values[block] * scale[block][:, codes] + shift[block][:, codes]
        if kept.size:
            out += (effects[block] @ kept.T) * (1 - scale[block])[:, codes]
        adjusted[block] = out
    return adjusted


def _covariate_columns(covariates: ArrayLike | None, n: int) -> np.ndarray:
    if covariates is None:
        return np.empty((n, 0))
    frame = pd.DataFrame(covariates)
    if len(frame) != n or frame.isna().any(axis=None):
        raise InputError("The column to protect must be known for every sample.")
    frame = frame.loc[:, frame.nunique() > 1]
    if frame.empty:
        return np.empty((n, 0))
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("category"), "str"))
    return pd.get_dummies(frame, drop_first=True).to_numpy(dtype=float)


def _fit(block: np.ndarray, design: np.ndarray, batches: int) -> tuple[np.ndarray, ...]:
    """By gene: batch means, covariate effects, and by batch the residual squares, count and constancy."""
    member = design[:, :batches]
    y = block.astype(np.float64, order="C")
    missing = np.isnan(y)
    y[missing] = 0
    products = y @ design
    coefficients = np.linalg.solve(design.T @ design, products.T).T
    counts = np.tile(member.sum(axis=0), (len(y), 1))
    if len(gappy := np.flatnonzero(missing.any(axis=1))):
        observed = (~missing[gappy]).astype(float)
        pairs = (design[:, :, None] * design[:, None, :]).reshape(len(design), -1)
        normal = (observed @ pairs).reshape(len(gappy), design.shape[1], -1)
        coefficients[gappy] = (np.linalg.pinv(normal, hermitian=True) @ products[gappy, :, None])[:, :, 0]
        counts[gappy] = observed @ member
    raw_squares = (y * y) @ member
    flat = raw_squares - products[:, :batches] ** 2 / np.maximum(counts, 1) <= 1e-13 * raw_squares
    y -= coefficients @ design.T
    y[missing] = 0
    return coefficients[:, :batches], coefficients[:, batches:], (y * y) @ member, counts, flat


def _shrunk(mean: np.ndarray, squares: np.ndarray, n: np.ndarray, means_only: bool) -> tuple[np.ndarray, np.ndarray]:
    """One batch's posterior shift and variance by gene, from its standardised mean and squares about it."""
    prior_mean, prior_variance = mean.mean(), mean.var(ddof=1)
    if means_only:
        return (prior_variance * mean + prior_mean) / (prior_variance + 1), np.ones_like(mean)
    location, spread = mean, squares / (n - 1)
    typical, scatter = spread.mean(), max(spread.var(ddof=1), 1e-12)
    shape, rate = 2 + typical**2 / scatter, typical + typical**3 / scatter
    for _ in range(1000):
        new_location = (prior_variance * n * mean + spread * prior_mean) / (prior_variance * n + spread)
        new_spread = (rate + (squares + n * (mean - new_location) ** 2) / 2) / (n / 2 + shape - 1)
        # sva divides by the signed location, so negative ones never delay the stop. Kept, to match it.
        moving = (np.abs(new_location - location) > 1e-4 * location) & (location > 0)
        moving |= np.abs(new_spread - spread) > 1e-4 * spread
        location, spread = new_location, new_spread
        if not moving.any():
            break
    return location, spread
