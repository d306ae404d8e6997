"""The arithmetic of the default CMS classifier. docs/validation.md has its accuracy.

A sample's genes are put on a fixed scale by their ranks within it. Its distance from the average tumour
is then split into a few biological factors, directions in which platforms are known to differ, and noise;
the class scores are linear in the biological factors alone. Absent genes simply drop out of that fit.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax

Arrays = Mapping[str, np.ndarray]

USUAL_MIX = np.array([0.16, 0.43, 0.14, 0.27])
"""The classes' shares among the consortium's labelled tumours."""
UNFAMILIAR = 0.25
"""The cohort-wide misfit, in units of noise variance, from which a platform counts as unseen."""
_SHIFT_VARIANCES = (0.15, 1.5)
"""Priors for the shift in scores of a whole-genome platform and of a gene panel, in variances between tumours."""


@dataclass(frozen=True, eq=False)
class Fit:
    factors: np.ndarray
    """Samples by biological factors."""
    misfit: np.ndarray
    """Genes by samples, in units of noise; missing where the gene is."""


def on_reference_scale(values: np.ndarray, rows: np.ndarray, reference: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The `wanted` reference genes by samples. Each sample takes, by rank, the reference levels of the genes it has.

    `rows` gives each reference gene's row in `values`, or -1.
    """
    present = np.flatnonzero(rows >= 0)
    by_level = present[np.argsort(reference[present], kind="stable")]
    taken, levels, own = rows[by_level], reference[by_level], rows[wanted]
    out = np.full((values.shape[1], len(wanted)), np.nan)
    for column, result in zip(values.T, out, strict=True):
        sample = column[taken]
        gaps = np.isnan(sample)
        ordered, target = (np.sort(sample[~gaps]), levels[~gaps]) if gaps.any() else (np.sort(sample), levels)
        known = np.flatnonzero((own >= 0) & ~np.isnan(column[own]))
        known = known[np.argsort(column[own[known]])]
        twice_rank = ordered.searchsorted(column[own[known]]) + ordered.searchsorted(column[own[known]], "right") - 1
        result[known] = (target[twice_rank // 2] + target[(twice_rank + 1) // 2]) / 2
    return out.T


def _solver(arrays: Arrays, observed: np.ndarray, *, platforms: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The basis, each sample's gene weights, and each sample's posterior covariance of the basis' coefficients."""
    basis = np.c_[arrays["loadings"], arrays["platforms"]] if platforms else arrays["loadings"]
    weights, size = observed.T * arrays["precision"], basis.shape[1]
    information = (weights @ np.einsum("gi,gj->gij", basis, basis).reshape(len(basis), -1)).reshape(-1, size, size)
    return basis, weights, np.linalg.inv(information + np.eye(size))


def fit_factors(arrays: Arrays, departures: np.ndarray, *, platforms: bool = True) -> Fit:
    """Explain each sample's departures from the average tumour: genes by samples, with gaps."""
    basis, weights, covariance = _solver(arrays, ~np.isnan(departures), platforms=platforms)
    coefficients = np.einsum("sij,sj->si", covariance, (weights * np.nan_to_num(departures.T)) @ basis)
    misfit = (departures - basis @ coefficients.T) / np.sqrt(arrays["noise"])[:, None]
    return Fit(coefficients[:, : arrays["loadings"].shape[1]], misfit)


def class_scores(arrays: Arrays, fit: Fit) -> np.ndarray:
    return fit.factors @ arrays["weights"].T + arrays["intercepts"]


def gene_weights(arrays: Arrays, observed: np.ndarray, *, platforms: bool) -> np.ndarray:
    """Genes by classes: what one unit of departure adds to each score, in a sample with these genes."""
    basis, weights, covariance = _solver(arrays, observed[:, None], platforms=platforms)
    return (basis * weights.T) @ covariance[0][:, : arrays["loadings"].shape[1]] @ arrays["weights"].T


def unfamiliarity(fit: Fit) -> float:
    """How far the whole cohort lies from the platforms of training, in ways that biology does not explain."""
    observed = ~np.isnan(fit.misfit)
    misfit, n = np.nan_to_num(fit.misfit)[observed.any(axis=1)], observed.sum(axis=1)[observed.any(axis=1)]
    if misfit.shape[1] == 1:
        return float(np.mean(misfit**2) - 1.5)
    # Products of different samples leave out each sample's own noise.
    pairs = (misfit.sum(axis=1) ** 2 - (misfit**2).sum(axis=1)) / np.maximum(n * (n - 1), 1)
    return float(pairs.mean())


def platform_shift(arrays: Arrays, scores: np.ndarray, *, panel: bool) -> np.ndarray:
    """What an unseen platform adds to every sample's scores.

    The cohort's mean score is that shift plus its mix of subtypes. Many mixes are weighed by how well they
    explain the scores' spread, so a cohort of one subtype is not forced to the usual mix.
    """
    random = np.random.default_rng(0)
    mixes = np.r_[random.dirichlet(100 * USUAL_MIX, 100), random.dirichlet(np.full(4, 0.3), 300)].clip(1e-6)
    prior = np.log(np.r_[np.full(100, 0.8 / 100), np.full(300, 0.2 / 300)])
    means, within = arrays["class_means"], arrays["class_covariance"]
    variance = _SHIFT_VARIANCES[panel]
    n, whiten = len(scores), np.linalg.pinv(within, hermitian=True, rtol=1e-6)
    total = within + np.cov(means.T, aweights=USUAL_MIX, ddof=0)
    shifts = (scores.mean(axis=0) - mixes @ means) * n / (n + 1 / variance)
    prior -= np.einsum("mi,ij,mj->m", shifts, np.linalg.pinv(total, hermitian=True, rtol=1e-6), shifts) / (2 * variance)
    some = scores[np.argsort(scores[:, -1])][:: n // 200 + 1]
    apart = some[None, :, None] - shifts[:, None, None] - means
    density = logsumexp(np.log(mixes)[:, None] - ((apart @ whiten) * apart).sum(axis=-1) / 2, axis=2)
    # The classes are not quite normal, so no cohort counts as more than 40 samples of evidence.
    return softmax(prior + density.mean(axis=1) * min(n, 40)) @ shifts
