"""What a matrix's values are, and bringing them once to the analysis scale."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from ..cohort import Scale
from ..errors import InputError
from ..result import listed
from ..stats import rank_columns
from .genes import usual_levels
from .methylation_probes import are_probes

SCALES = {
    "counts": "raw read counts",
    "linear": "normalised values that are not logged, such as TPM or FPKM",
    "log2": "log2 expression",
    "ln": "natural-log expression",
    "log10": "log10 expression",
    "log counts": "logged counts that were never normalised for depth",
    "centred": "expression centred on each gene",
    "z-scores": "z-scores of each gene",
    "ratio": "log ratios to a reference sample",
    "beta": "methylation beta values",
    "percent": "methylation in per cent",
    "m-values": "methylation M-values",
}
_SYNONYMS = {
    **dict.fromkeys(["tpm", "fpkm", "rpkm", "cpm"], "linear"),
    **{
        "log": "log2",
        "centered": "centred",
        "zscore": "z-scores",
        "z-score": "z-scores",
        "raw": "counts",
        "m": "m-values",
    },
}
_BASES = {"log2": 2.0, "ln": float(np.e), "log10": 10.0}
LOG_SCALES = (*_BASES, "log counts")
MOST_LOG = 60
"""No logged expression is higher."""
_SPILL = 0.5
"""How far a batch correction may have pushed beta values beyond 0 and 1."""
_RANGES = {"counts": (0, np.inf), "beta": (-_SPILL, 1 + _SPILL), "percent": (0, 100)}
_STEPS = {
    **dict.fromkeys(["counts", "log counts"], "log2(counts per million + 1)"),
    **{"linear": "log2(value + 1)", "ln": "log2", "log10": "log2", "m-values": "beta values", "percent": "beta values"},
}


@dataclass(frozen=True, eq=False)
class Scaled:
    values: np.ndarray
    scale: Scale
    counts: np.ndarray | None
    note: str


def named_scale(name: str) -> str:
    key = str(name).strip().lower()
    key = _SYNONYMS.get(key, key)
    if key not in SCALES:
        raise InputError(f"There is no scale called {name}. The scales are {listed(SCALES, len(SCALES))}.")
    return key


def scale_step(uploaded: str) -> str:
    """How values on this scale are converted, in words; empty if they are not."""
    return f"converted to {_STEPS[uploaded]}" if uploaded in _STEPS else ""


def _some_samples(values: np.ndarray) -> np.ndarray:
    some = values[:: len(values) // 100_000 + 1, :: values.shape[1] // 60 + 1].astype(float)
    some[~np.isfinite(some)] = np.nan
    return some


def looks_logged(values: np.ndarray) -> bool:
    """Whether, a few strays aside, the values are low and lack the long upper tail of unlogged expression."""
    seen = values[np.isfinite(values)]
    if len(seen) < 200:
        return False
    upper, top = np.quantile(seen, [0.9, 0.99])
    return bool(top <= MOST_LOG / 2 and top < 3 * upper and np.quantile(seen[seen <= MOST_LOG], 0.999) < 1.8 * top)


def recognise_scale(values: pd.DataFrame, features: pd.DataFrame) -> str:
    """One of `SCALES`, from the values' range, their steps, and whether they follow the genes' usual levels."""
    some = _some_samples(values.to_numpy())
    seen = some[~np.isnan(some)]
    if not seen.size:
        return "log2"
    low, high = seen.min(), seen.max()
    if are_probes(values.index):
        return "beta" if low > -_SPILL and high < 1 + _SPILL else "percent" if low >= 0 and high > 20 else "m-values"
    if low >= 0 and high <= 1:
        return "linear" if len(some) > 1000 and np.allclose(np.nansum(some, axis=0), 1, atol=0.1) else "beta"
    if high > MOST_LOG and looks_logged(seen) and (seen[seen > 0] % 1 == 0).mean() < 0.25:
        some[some > MOST_LOG] = np.nan
        seen, high = seen[seen <= MOST_LOG], MOST_LOG
    usual = usual_levels(features["entrez"])[:: len(values) // 100_000 + 1]
    negative, positive = (seen < 0).mean(), seen[seen > 0]
    if negative > 0.15 and (relative := _relative_scale(some, usual)):
        return relative
    if low >= 0 and ((positive % 1 == 0).mean() > (0.25 if high > MOST_LOG else 0.99)):
        return "counts"
    if high > MOST_LOG and negative < 0.3:
        return "linear"
    return "log counts" if _count_transform(seen) else _log_base(some, usual)


def _relative_scale(some: np.ndarray, usual: np.ndarray) -> str | None:
    """None for abundances, such as log CPM, that merely reach below zero."""
    frame = pd.DataFrame(some)
    mean, spread = frame.mean(axis=1).to_numpy(), frame.std(axis=1).to_numpy()
    known = ~np.isnan(usual) & ~np.isnan(mean)
    if known.sum() >= 50 and np.ptp(mean[known]) > 0:
        follows = np.corrcoef(rank_columns(np.c_[mean, usual][known]).T)[0, 1] > 0.5 and np.nanstd(mean) > 1
    else:
        follows = np.nanstd(mean) > 2
    if follows:
        return None
    if some.shape[1] < 3 or np.isnan(spread).all():
        return "centred"
    if np.nanmean(mean**2) > 2 * np.nanmean(spread**2):
        return "ratio"
    return "z-scores" if np.abs(np.nanpercentile(spread, [25, 75]) - 1).max() < 0.2 else "centred"


def _count_transform(seen: np.ndarray) -> tuple[float, float] | None:
    """The base and offset that turn the smallest values back into whole numbers, if any do."""
    seen = seen[:: len(seen) // 400_000 + 1]
    seen = seen[seen > seen.min(initial=np.inf)]  # zeros are whole under any transform
    for base in _BASES.values():
        for offset in (1.0, 0.5, 0.25, 0.0):
            counts = base ** seen.clip(max=40) - offset
            counts = counts[counts > 0.05]
            few = counts[counts < 12.5] if (counts < 12.5).sum() >= 20 else np.sort(counts)[:200]
            whole = few[(np.abs(few - few.round()) < 0.05) & (few > 0.5)]
            if len(whole) >= max(8, 0.6 * len(few)) and len(set(whole.round())) >= 5:
                return base, offset
    return None


def _log_base(some: np.ndarray, usual: np.ndarray) -> str:
    """Log2, unless sequencing data sum to a million, or spread as usual, only under another base."""
    expressed = some[usual > 6]
    if len(expressed) < 3000 or (some == 0).mean() < 0.002:
        return "log10" if np.nanmax(some) < 6.5 and len(expressed) >= 3000 else "log2"
    for name, base in _BASES.items():
        if np.allclose(np.nansum(base ** some.clip(max=40) - 1, axis=0), 1e6, rtol=0.02):
            return name
    spread = np.median(np.subtract(*np.nanpercentile(expressed[:, ~np.isnan(expressed).all(axis=0)], [99, 50], axis=0)))
    return "log2" if spread > 3.9 else "ln" if spread > 2.2 else "log10"


def to_analysis_scale(values: np.ndarray, uploaded: str) -> Scaled:
    """Each sample is converted on its own, so its values never depend on the rest of the cohort."""
    note = f"The values are {SCALES[uploaded]}, and were {scale_step(uploaded) or 'used as they are'}."
    if np.isinf(values).any():
        floor = np.min(values, where=np.isfinite(values), initial=np.inf)
        values = np.nan_to_num(values, nan=np.nan, posinf=np.nan, neginf=-200 if uploaded == "log counts" else floor)
        note += " Minus infinity counts as the lowest value, and plus infinity as missing."
    low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    if uploaded == "log counts" and high <= 40:
        some = _some_samples(values)
        base, offset = _count_transform(some[~np.isnan(some)]) or (2.0, 1.0)
        values = (np.float32(base) ** values - np.float32(offset)).clip(0).round(2)
        values = np.where(np.abs(values - values.round()) < 0.05, values.round(), values)
    elif uploaded == "log counts" or (
        uploaded in _RANGES and (low < _RANGES[uploaded][0] or high > _RANGES[uploaded][1])
    ):
        raise InputError(f"The values run from {low:.4g} to {high:.4g}, so they cannot be {SCALES[uploaded]}.")
    if uploaded in ("counts", "log counts"):
        depth = np.array([np.nansum(column, dtype=np.float64) for column in values.T])
        logged = values * (1e6 / depth.clip(1e-9)).astype(np.float32)
        logged += 1
        return Scaled(np.log2(logged, out=logged), "log2", values, note)
    if uploaded == "linear":
        return Scaled(np.log2(values.clip(0) * np.float32(1e6 if high <= 1 else 1) + 1), "log2", None, note)
    if uploaded in ("ln", "log10"):
        return Scaled(values * np.float32(np.log2(_BASES[uploaded])), "log2", None, note)
    if uploaded == "percent":
        return Scaled(values / np.float32(100), "beta", None, note)
    if uploaded == "beta" and (low < 0 or high > 1):
        return Scaled(values.clip(0, 1), "beta", None, f"{note} Those below 0 or above 1 were set to that limit.")
    if uploaded == "m-values":
        return Scaled(expit(values * np.float32(np.log(2))), "beta", None, note)
    kept: dict[str, Scale] = {
        "log2": "log2",
        "centred": "centred",
        "z-scores": "centred",
        "ratio": "ratio",
        "beta": "beta",
    }
    return Scaled(values, kept[uploaded], None, note)
