"""How well a risk score ranks patients."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from ..errors import InputError
from . import kaplan_meier as km
from .cox import RiskSets, fit_cox

FOLDS = 5
_LEAST = 5


def concordance(table: pd.DataFrame, score: np.ndarray) -> float:
    """Harrell's C over the pairs within each stratum; a higher score should mean an earlier event."""
    time, event, score = table["time"].to_numpy(), table["event"].to_numpy(), np.round(score, 10)
    right = pairs = 0.0
    for rows in table.groupby("stratum").indices.values():
        for first in np.array_split(rows[event[rows]], len(rows) // 500 + 1):
            later = (time[rows] > time[first, None]) | ((time[rows] == time[first, None]) & ~event[rows])
            right += (np.sign(score[first, None] - score[rows])[later] + 1).sum() / 2
            pairs += later.sum()
    return right / pairs if pairs else np.nan


def time_roc(table: pd.DataFrame, score: np.ndarray, months: float) -> pd.DataFrame | None:
    """Events by `months` against survivors past it, weighted for censoring (Uno 2007); None if either are few."""
    cases, controls = (table["time"] <= months) & table["event"], table["time"] > months
    if min(cases.sum(), controls.sum()) < _LEAST:
        return None
    staying = km.curve(table.assign(event=~table["event"]))["survival"]
    weight = cases / np.r_[1, staying][staying.index.searchsorted(table["time"])].clip(1e-3)
    by_score = (
        pd.DataFrame({"true": weight / weight.sum(), "false": controls / controls.sum()})
        .groupby(-np.round(score, 10))
        .sum()
    )
    true, false = (np.r_[0, by_score[side].cumsum()] for side in ("true", "false"))
    return pd.DataFrame(
        {"months": months, "false positive rate": false, "true positive rate": true, "auc": np.trapezoid(true, false)}
    )


def folds(table: pd.DataFrame, seed: int, count: int = FOLDS) -> np.ndarray:
    """A fold for each patient, with the events dealt evenly."""
    order = np.lexsort((np.random.default_rng(seed).random(len(table)), table["event"]))
    return np.argsort(order) % count


def held_out_scores(
    table: pd.DataFrame, fit: Callable[[np.ndarray, np.ndarray], np.ndarray], seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Each patient's score from `fit(training rows, test rows)` without them, and their fold."""
    fold, score = folds(table, seed), np.zeros(len(table))
    for number in range(FOLDS):
        score[fold == number] = fit(np.flatnonzero(fold != number), np.flatnonzero(fold == number))
    return score, fold


def linear_predictor(
    table: pd.DataFrame, x: np.ndarray, train: np.ndarray, test: np.ndarray, *, ridge: float = 0.01
) -> np.ndarray:
    """Centred on the training patients, so that folds can be pooled. The slight ridge keeps it finite."""
    own = table.iloc[train]
    return (x[test] - x[train].mean(axis=0)) @ fit_cox(
        RiskSets(own["time"], own["event"], own["stratum"]), x[train], ridge=ridge
    ).coef


def cross_validated_auc(
    table: pd.DataFrame, models: Mapping[str, pd.DataFrame], times: Sequence[float] = (12, 24, 36, 48, 60)
) -> pd.DataFrame:
    """By months and model, the AUC of scores fitted without the patient (five folds, seed 0)."""
    rows = []
    for name, frame in models.items():
        x = frame.to_numpy(float)
        score, _ = held_out_scores(table, lambda train, test, x=x: linear_predictor(table, x, train, test))  # type: ignore[misc]
        curves = (time_roc(table, score, months) for months in times)
        rows += [(curve["months"].iloc[0], name, curve["auc"].iloc[0]) for curve in curves if curve is not None]
    if not rows:
        raise InputError(f"An AUC needs {_LEAST} events before a yearly mark and {_LEAST} patients followed past it.")
    return pd.DataFrame(rows, columns=["months", "model", "auc"])
