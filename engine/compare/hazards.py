"""Hazard ratios in tables and in words."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..errors import InputError
from ..grouping import Grouping
from ..result import listed
from .cox import CoxFit

FEW = 10
_Z = float(ndtri(0.975))


def hazard_table(fit: CoxFit, names: Sequence[str] | pd.Index) -> pd.DataFrame:
    """coef, se, hazard_ratio with its 95% limits, and the Wald p; all missing where not estimable."""
    coef, se = fit.estimates, fit.se
    with np.errstate(over="ignore"):
        ratios = {"hazard_ratio": np.exp(coef), "low": np.exp(coef - _Z * se), "high": np.exp(coef + _Z * se)}
    return pd.DataFrame({"coef": coef, "se": se, **ratios, "p": fit.p}, index=names)


def ratio_text(row: pd.Series) -> str:
    if np.isnan(row["hazard_ratio"]):
        return "not estimable"
    return f"{row['hazard_ratio']:.2f} ({row['low']:.2f} to {row['high']:.2f})"


def choose_reference(by: Grouping, table: pd.DataFrame, wanted: str | None) -> str:
    """The group asked for, the customary one, or the first of a useful size: never one picked by its outcome."""
    sizes = table["group"].value_counts()
    if wanted is not None and wanted not in by.levels:
        raise InputError(f"{by.name} has no group {wanted}. It has {listed(by.levels, 10)}.")
    offered = (wanted, by.reference, *(level for level in by.levels if sizes.get(level, 0) >= FEW), sizes.idxmax())
    return next(str(level) for level in offered if level in sizes.index)


def cautions(table: pd.DataFrame) -> str:
    """What a headline must say about few events and tiny groups, after a space; or nothing."""
    sizes = table["group"].value_counts().sort_index()
    doubts = ["there are few events"] * bool(table["event"].sum() < max(2 * FEW, 5 * len(sizes)))
    if len(tiny := sizes.index[sizes < FEW]):
        doubts.append(f"{listed(tiny, 4)} {'has' if len(tiny) == 1 else 'have'} under {FEW} patients")
    return f" Read with care: {', and '.join(doubts)}." if doubts else ""
