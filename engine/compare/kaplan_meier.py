"""Kaplan-Meier curves and their summaries, and the log-rank test."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc


def curve(table: pd.DataFrame) -> pd.DataFrame:
    """From rows of time and event: by time, at_risk, events, censored, survival and its log-log 95% limits."""
    from lifelines import KaplanMeierFitter

    with np.errstate(all="ignore"):
        fitter = KaplanMeierFitter().fit(table["time"].to_numpy(), table["event"].to_numpy())
    steps = fitter.event_table[["at_risk", "observed", "censored"]].rename(columns={"observed": "events"})
    survival = fitter.survival_function_.iloc[:, 0]
    low, high = (fitter.confidence_interval_.iloc[:, i].where(survival > 0) for i in (0, 1))
    return steps.assign(survival=survival, low=low, high=high).rename_axis("months")


def median(survival: pd.Series) -> float:
    """The first time at or below a half; the midpoint where the curve rests on it; missing if never reached."""
    reached, passed = survival.index[survival <= 0.5 + 1e-9], survival.index[survival < 0.5 - 1e-9]
    return float(np.nan if reached.empty else (reached[0] + (passed[0] if len(passed) else reached[0])) / 2)


def at_times(steps: pd.DataFrame, times: np.ndarray) -> pd.DataFrame:
    """Those at risk (time >= t), and survival with its limits, which is unknown past the last follow-up."""
    at_risk = np.r_[steps["at_risk"], 0][steps.index.searchsorted(times)]
    values = steps[["survival", "low", "high"]].iloc[steps.index.searchsorted(times, side="right") - 1]
    values = values.set_axis(pd.Index(times, name="months"))
    return values.where((at_risk > 0) | (values["survival"] == 0), axis=0).assign(at_risk=at_risk)


def restricted_mean(steps: pd.DataFrame, horizon: float) -> tuple[float, float]:
    """The area under the curve up to `horizon`, and the standard error of that estimate."""
    steps = steps[steps.index <= horizon]
    areas = np.diff(np.r_[steps.index, horizon]) * steps["survival"].to_numpy()
    onwards, n, d = np.cumsum(areas[::-1])[::-1], steps["at_risk"].to_numpy(float), steps["events"].to_numpy(float)
    return float(areas.sum()), float(np.sqrt(np.sum(onwards**2 * d / (n * np.maximum(n - d, 1)))))


def logrank_scores(table: pd.DataFrame, members: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For rows of time, event and stratum, and patients by groups: observed less expected events by group,
    each event time's variance factor, and each group's share of those then at risk."""
    excess, factors, shares = np.zeros(members.shape[1]), [np.zeros(0)], [np.zeros((0, members.shape[1]))]
    time, event = table["time"].to_numpy(), table["event"].to_numpy(bool)
    for rows in table.groupby("stratum").indices.values():
        rows = rows[np.argsort(-time[rows], kind="stable")]
        moments, deaths = np.unique(time[rows][event[rows]], return_counts=True)
        n = np.searchsorted(-time[rows], -moments, side="right")
        share = np.cumsum(members[rows], axis=0)[n - 1] / n[:, None]
        excess += members[rows][event[rows]].sum(axis=0) - deaths @ share
        factors.append(deaths * (n - deaths) / np.maximum(n - 1, 1))
        shares.append(share)
    return excess, np.concatenate(factors), np.concatenate(shares)


def logrank(table: pd.DataFrame) -> tuple[float, int, float]:
    """Chi-square, degrees of freedom and p for rows of time, event, stratum and group; p is missing without events."""
    excess, factors, shares = logrank_scores(table, pd.get_dummies(table["group"].astype("str")).to_numpy(float))
    variance = np.diag(factors @ shares) - (shares.T * factors) @ shares
    df = int(np.linalg.matrix_rank(variance, tol=1e-9, hermitian=True)) if variance.size else 0
    if not df:
        return np.nan, 0, np.nan
    statistic = float(excess @ np.linalg.pinv(variance, rtol=1e-10, hermitian=True) @ excess)
    return statistic, df, float(chdtrc(df, statistic))


def logrank_each(table: pd.DataFrame, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column of `members` against the other patients: z (positive where it fares worse) and p."""
    excess, factors, shares = logrank_scores(table, members)
    variance = factors @ (shares * (1 - shares))
    z = np.divide(excess, np.sqrt(variance.clip(0)), out=np.full(len(excess), np.nan), where=variance > 1e-9)
    return z, chdtrc(1, z**2)
