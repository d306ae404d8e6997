"""Values that do not belong on the scale of the rest of their matrix."""

import numpy as np
import pandas as pd

from ..errors import InputError
from ..result import counted, listed
from .scale import LOG_SCALES, MOST_LOG, looks_logged

_MISSING_CODES = (-99, -999, -9999)


def without_missing_codes(raw: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The matrix with a code such as -999 made missing, and a note if it had one."""
    if np.fmin.reduce(raw.to_numpy(), axis=None) not in _MISSING_CODES:
        return raw, []
    coded = np.isin(raw.to_numpy(), _MISSING_CODES)
    return raw.mask(coded), [
        f"{counted(int(coded.sum()), 'value')} of {listed(np.unique(raw.to_numpy()[coded]).astype(int))} taken as "
        "missing."
    ]


def refuse_mixed_scales(raw: pd.DataFrame, scale: str, name: str) -> None:
    if scale not in (*LOG_SCALES, "linear", "counts"):
        return
    values = raw.to_numpy()
    highest = np.fmax.reduce(values, axis=0, where=values < np.inf, initial=-np.inf)
    high = highest > MOST_LOG
    if not high.any():
        return
    logged = [i for i in np.flatnonzero(~high) if looks_logged(values[:, i]) and np.nanmax(values[:, i] % 1) > 0]
    # A blank control is low too, but does not rank the genes as a tumour does.
    logged = [i for i in logged[:20] if raw.iloc[:, [i, highest.argmax()]].corr("spearman").iloc[0, 1] > 0.5]
    if logged and not all(looks_logged(values[:, i]) for i in np.flatnonzero(high)[:20]):
        raise InputError(
            f"In {name}, the values of {listed(raw.columns[logged], 3)} look logged, and those of "
            f"{listed(raw.columns[high], 3)} do not. Put all on one scale, or load them apart and combine them."
        )
    if scale in LOG_SCALES:
        column = highest.argmax()
        raise InputError(
            f"{name} has {highest[column]:g} for {raw.index[(values[:, column] == highest[column]).argmax()]} in "
            f"{raw.columns[column]}, far above its other values, which look logged. Correct it, or remove it if it "
            "is no gene."
        )
