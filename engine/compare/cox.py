"""Cox regression with Efron's ties, for one model or for a stack of models on the same patients."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

_MOST_STEPS = 25
_SETTLED = 1e-5
"""A Newton step this small, in standard deviations of the covariate, leaves an error near its square."""
_DIVERGED = 1e7
"""The variance of a coefficient on its way to infinity, past which it no longer moves the others."""


class _Stratum:
    """Patients from the latest time to the earliest, so that every risk set is a leading run of them."""

    def __init__(self, span: slice, time: np.ndarray, event: np.ndarray) -> None:
        self.span, self.events = span, np.flatnonzero(event)
        _, first, tie, size = np.unique(-time[self.events], return_index=True, return_inverse=True, return_counts=True)
        self.last, self.before = self.events[first + size - 1][tie], self.events[first][tie] - 1
        self.share = (np.arange(len(tie)) - first[tie]) / size[tie]
        self.tied = bool(self.share.any())
        self.has_earlier = self.before >= 0
        positions = np.arange(len(time))
        self.from_last, self.from_before = self.last.searchsorted(positions), self.before.searchsorted(positions)

    def at_risk(self, values: np.ndarray) -> np.ndarray:
        """For each event, the sum over its risk set, in which tied events fade out one by one."""
        sums = np.cumsum(values, axis=-1)
        whole = sums.take(self.last, axis=-1)
        if self.tied:
            whole *= (1 - self.share).astype(values.dtype)
            whole += sums.take(self.before, axis=-1) * (self.share * self.has_earlier).astype(values.dtype)
        return whole

    def exposure(self, by_event: np.ndarray) -> np.ndarray:
        """The transpose of `at_risk`: for each patient, the sum over the events at which they are at risk."""

        def onwards(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
            sums = np.zeros((len(values), values.shape[1] + 1), values.dtype)
            np.cumsum(values[:, ::-1], axis=1, out=sums[:, 1:])
            return sums.take(values.shape[1] - starts, axis=1)

        if not self.tied:
            return onwards(by_event, self.from_last)
        fading = by_event * self.share.astype(by_event.dtype)
        return onwards(by_event - fading, self.from_last) + onwards(fading, self.from_before)


class RiskSets:
    """Who is at risk at each event. Covariates are passed in `order`."""

    def __init__(self, time: ArrayLike, event: ArrayLike, strata: ArrayLike | None = None) -> None:
        time, event = np.asarray(time, float), np.asarray(event, bool)
        codes = (
            np.zeros(len(time), int) if strata is None else np.unique(np.asarray(strata, str), return_inverse=True)[1]
        )
        self.order = np.lexsort((event, -time, codes))
        edges = np.r_[0, np.cumsum(np.bincount(codes))]
        spans = (slice(start, end) for start, end in pairwise(edges))
        self.strata = [
            _Stratum(s, time[self.order[s]], event[self.order[s]]) for s in spans if event[self.order[s]].any()
        ]

    def derivatives(self, x: np.ndarray, coef: np.ndarray, by_time: np.ndarray | None = None) -> tuple[np.ndarray, ...]:
        """Log-likelihood, score and information of `x` (models, covariates, patients) at `coef` (models, covariates).

        `by_time` weights each event's share of the score and the information.
        """
        models, p, _ = x.shape
        loglik, score, information = np.zeros(models), np.zeros((models, p)), np.zeros((models, p, p))
        coef = coef.astype(x.dtype)
        for stratum in self.strata:
            own = x[..., stratum.span]
            linear = own[:, 0] * coef if p == 1 else (coef[:, None] @ own)[:, 0]
            risk = np.exp(linear.clip(-70, 70))
            weighted, total = own * risk[:, None], stratum.at_risk(risk)
            weight = np.ones(1, x.dtype) if by_time is None else by_time[stratum.span][stratum.events]
            mean = stratum.at_risk(weighted) / total[:, None]
            loglik += (linear.take(stratum.events, axis=1) - np.log(total)).sum(axis=1)
            score += ((own.take(stratum.events, axis=2) - mean) * weight).sum(axis=2)
            weighted *= stratum.exposure(weight / total)[:, None]
            information += weighted @ own.transpose(0, 2, 1) - (mean * weight) @ mean.transpose(0, 2, 1)
        return loglik, score, information


@dataclass(frozen=True, eq=False)
class CoxFit:
    """Arrays by model. A coefficient that runs off to infinity, or that the data do not fix, has no `se`."""

    coef: np.ndarray
    se: np.ndarray
    loglik: np.ndarray

    @property
    def p(self) -> np.ndarray:
        return 2 * ndtr(-np.abs(self.coef / self.se))

    @property
    def estimates(self) -> np.ndarray:
        return np.where(np.isnan(self.se), np.nan, self.coef)


def fit_stack(risk: RiskSets, x: np.ndarray, *, ridge: float = 0.0, start: np.ndarray | None = None) -> CoxFit:
    """Fit models by Newton's method. `x` is models by covariates by patients, in the patients' own order.

    `ridge` penalises the squares of standardised coefficients.
    """
    x = x.take(risk.order, axis=2).astype(float)
    x -= x.mean(axis=2, keepdims=True)
    spread = np.sqrt(np.einsum("mpn,mpn->mp", x, x) / x.shape[2])
    spread[spread < 1e-9] = np.inf
    x /= spread[..., None]
    coef = np.zeros(spread.shape) if start is None else start * np.where(np.isinf(spread), 0, spread)
    penalty = (ridge + 1e-13) * np.eye(x.shape[1])
    if len(x) > 1:  # single precision is twice as fast, and brings most models within one step of the answer
        rough = x.astype(np.float32)
        for _ in range(3):
            with np.errstate(all="ignore"):
                _, score, information = risk.derivatives(rough, coef)
                step = np.linalg.solve(
                    information + penalty + 1e-3 * np.eye(x.shape[1]), (score - ridge * coef)[..., None]
                )
            coef += np.nan_to_num(step[..., 0]).clip(-0.7, 0.7)
            if np.abs(step).max() < 0.004:
                break

    best, step, variance = np.full(len(x), -np.inf), np.zeros(coef.shape), np.zeros(coef.shape)
    active = np.arange(len(x))
    for _ in range(_MOST_STEPS):
        loglik, score, information = risk.derivatives(x if len(active) == len(x) else x[active], coef[active])
        loglik -= ridge * (coef[active] ** 2).sum(axis=1) / 2
        better = loglik >= best[active] - 1e-9
        forward, back = active[better], active[~better]
        inverse = (
            np.linalg.pinv(information[better] + penalty, rtol=0)
            if x.shape[1] > 1
            else 1 / (information[better] + penalty)
        )
        best[forward], variance[forward] = loglik[better], np.einsum("mpp->mp", inverse)
        step[forward] = np.einsum("mpq,mq->mp", inverse, score[better] - ridge * coef[forward])
        step[forward] /= np.maximum(np.abs(step[forward]).max(axis=1, keepdims=True, initial=0) / 2, 1)
        coef[forward] += step[forward]
        step[back] /= 2
        coef[back] -= step[back]
        moving = (np.abs(step[active]) > _SETTLED) & (variance[active] < _DIVERGED)
        active = active[moving.any(axis=1)]
        if not len(active):
            break
    settled = (np.abs(step) < 1e-3) & (variance > 0) & (variance < 400)
    return CoxFit(coef / spread, np.where(settled, np.sqrt(np.abs(variance)) / spread, np.nan), best)


def fit_cox(risk: RiskSets, x: ArrayLike, *, ridge: float = 0.0) -> CoxFit:
    """One model, from patients by covariates. With no covariates it is the null model."""
    stack = fit_stack(risk, np.asarray(x, float).T[None], ridge=ridge)
    return CoxFit(stack.coef[0], stack.se[0], stack.loglik[0])


def hazard_drift(risk: RiskSets, x: np.ndarray, coef: np.ndarray, by_time: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The score, and its variance, for adding x times a function of time to a fitted model."""
    stack, weight = (x - x.mean(axis=0))[risk.order].T[None], by_time[risk.order]
    (_, _, plain), (_, score, cross), (_, _, square) = (
        risk.derivatives(stack, coef[None], weight**k) for k in range(3)
    )
    return score[0], square[0] - cross[0] @ np.linalg.pinv(plain[0]) @ cross[0]
