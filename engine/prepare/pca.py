"""Principal components of samples."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError


@dataclass(frozen=True, eq=False)
class Components:
    scores: np.ndarray
    """Samples by components."""
    explained: np.ndarray
    """Each component's share of the variance of the features used."""
    rows: np.ndarray
    """The positions of the features used."""
    loadings: np.ndarray
    """Those features by components. The largest loading of each is positive, which fixes the signs."""


def most_variable(values: np.ndarray, most: int) -> np.ndarray:
    """The positions, in order, of up to `most` rows that vary most, of those at least half observed."""
    spread = np.zeros(len(values))
    for start in range(0, len(values), 2048):
        block = values[start : start + 2048]
        observed = ~np.isnan(block)
        n = observed.sum(axis=1)
        squares = np.square(centred_rows(block)).sum(axis=1, dtype=np.float64)
        spread[start : start + 2048] = np.where(2 * n >= values.shape[1], squares / np.maximum(n - 1, 1), 0)
    order = np.argsort(-spread, kind="stable")[:most]
    return np.sort(order[spread[order] > 1e-10])


def centred_rows(values: np.ndarray) -> np.ndarray:
    """Each row less its mean, with missing values at that mean."""
    missing = np.isnan(values)
    filled = np.where(missing, 0, values) if missing.any() else values
    mean = filled.sum(axis=1, dtype=np.float64) / np.maximum(values.shape[1] - missing.sum(axis=1), 1)
    centred = filled - mean.astype(values.dtype)[:, None]
    centred[missing] = 0
    return centred


def principal_components(values: np.ndarray, n: int = 2, *, genes: int = 2000) -> Components:
    """The first `n` components of features by samples, on the `genes` most variable, centred and unscaled.

    It decomposes the smaller cross-product, without forming it if large. There are fewer than `n` components
    where the samples or features do not allow more.
    """
    from scipy.linalg import eigh
    from scipy.sparse.linalg import LinearOperator, eigsh

    values = np.asarray(values)
    values = values if values.dtype.kind == "f" else values.astype(float)
    rows = most_variable(values, genes)
    if values.shape[1] < 3 or len(rows) < 2:
        raise InputError("A map of the samples needs at least 3 samples and 2 genes that vary between them.")
    centred = centred_rows(values[rows]).astype(np.float64)
    n = min(n, len(rows), values.shape[1] - 1)
    tall = centred.shape[0] >= centred.shape[1]
    short = centred.T if tall else centred
    if len(short) <= 1000:
        variances, vectors = eigh(short @ short.T, subset_by_index=(len(short) - n, len(short) - 1))
    else:
        product = LinearOperator((len(short),) * 2, lambda v: short @ (v @ short), dtype=float)
        variances, vectors = eigsh(product, n, v0=np.random.default_rng(0).random(len(short)), tol=1e-8)
    variances, vectors = variances[::-1].clip(min=0), vectors[:, ::-1]
    loadings = centred @ vectors / np.sqrt(variances).clip(min=1e-6) if tall else vectors
    loadings = loadings * np.sign(loadings[np.abs(loadings).argmax(axis=0), np.arange(n)])
    return Components(centred.T @ loadings, variances / np.einsum("ij,ij", centred, centred), rows, loadings)
