"""Whether samples are colorectal tumours at all: by the levels of marker genes, or by how genes vary together."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..model import Model
from ..resources import bundled_model
from ..stats import standardise_rows
from .cms_model import Fit, on_reference_scale
from .signature import correlate, gene_values, locate

MARKERS = {
    "intestinal": "CDX1 CDX2 VIL1 CDH17 LGALS4 GPA33 CEACAM5 CEACAM6 KRT20 EPS8L3 TSPAN8 PIGR USH1C GPX2 MUC13 HNF4A",
    "stroma": "COL1A1 COL1A2 COL3A1 COL5A2 COL6A3 DCN LUM SPARC VCAN FBN1 THBS2 C1QA C1QB TYROBP VWF",
    "ovarian": "PAX8 WT1 MUC16 FOLR1 SOX17 EMX2 ESR1 CLDN16 KLK8 MEIS1",
}
_LEAST_MARKERS = 4
_LEAST_SAMPLES, _LEAST_GENES = 10, 40
_COLORECTAL_PATTERN = 0.25
_OFF = -3.3
"""A panel this far below the average tumour, on the reference scale, is not expressed."""

OTHER_TISSUE = "Not a colorectal tumour: intestinal genes are off"
OTHER_PATTERN = "Not a colorectal tumour: this cohort's genes do not vary together as they do in the colon"
NORMAL = "Not a colorectal tumour: it looks like normal mucosa"
NO_STROMA = "Not a colorectal tumour: it has no stroma, like a cell line, organoid or xenograft (use CMScaller)"
SCRAMBLED = "Not a colorectal tumour: its values do not fit its gene names, which may be out of order"


@dataclass(frozen=True)
class Tissue:
    kind: Literal["colorectal", "ovarian", "other", "not colorectal", "unknown"]
    lacks_stroma: bool = False
    evidence: str = ""


def gene_levels(cohort: Cohort, model: Model) -> np.ndarray:
    """The classifier's genes and then the markers, by samples, on the reference scale."""
    arrays = model.arrays
    rows = locate(cohort, arrays["reference_entrez"])
    return on_reference_scale(cohort.values.to_numpy(), rows, arrays["reference"], arrays["wanted"])


def marker_scores(model: Model, levels: np.ndarray) -> pd.DataFrame:
    """By sample, each panel's mean departure from the average tumour, and whether it is `scrambled`."""
    arrays = model.arrays
    departures = pd.DataFrame((levels - arrays["usual"][:, None]) * arrays["sign"][:, None]).groupby(arrays["panel"])
    scores = departures.mean().where(departures.count() >= _LEAST_MARKERS).T
    anchors = arrays["panel"] == "anchor"
    steady = correlate(levels[anchors], arrays["usual"][anchors, None])[:, 0] < 0.4
    overall = correlate(levels, arrays["usual"][:, None])[:, 0] < 0.1
    return scores.assign(scrambled=np.where((~np.isnan(levels[anchors])).sum(axis=0) >= 50, steady, overall))


def refusals_by_level(cohort: Cohort, model: Model, levels: np.ndarray) -> pd.Series:
    """By sample, why it is not a colorectal tumour; missing where it may be one."""
    scores = marker_scores(model, levels)
    tests = {
        SCRAMBLED: scores["scrambled"],
        OTHER_TISSUE: scores["intestinal"] < _OFF,
        NO_STROMA: scores["stroma"] < _OFF,
        NORMAL: scores["mucosa"] > model.meta["mucosa cut"],
        OTHER_PATTERN: scores["intestinal"].isna() & (scores["intestinal"].hasnans and _lacks_pattern(cohort, model)),
    }
    reasons = pd.Series(np.select(list(tests.values()), list(tests), ""), cohort.samples.index, dtype="str")
    return reasons.mask(reasons == "")


def refusals_by_pattern(cohort: Cohort, model: Model, departures: np.ndarray, fit: Fit) -> pd.Series:
    """Centring erases levels, which leaves how genes vary together: in the cohort, and within each sample."""
    total = np.nansum(departures**2 / model.arrays["noise"][:, None], axis=0)
    explained = 1 - np.nansum(fit.misfit**2, axis=0) / total.clip(1e-9)
    by_chance = fit.factors.shape[1] / (~np.isnan(departures)).sum(axis=0).clip(1)
    reasons = pd.Series(SCRAMBLED, cohort.samples.index, dtype="str").where(explained < 3 * by_chance)
    if _lacks_pattern(cohort, model):
        return pd.Series(SCRAMBLED if reasons.notna().mean() > 0.5 else OTHER_PATTERN, reasons.index, dtype="str")
    return reasons


def pattern(cohort: Cohort, model: Model) -> float:
    """The slope of the cohort's gene-gene correlations on those of colorectal cancer cells: 1 if alike, 0 if not."""
    if len(cohort) < _LEAST_SAMPLES:
        return np.nan
    z = standardise_rows(gene_values(cohort, model.arrays["pattern_entrez"])[:, :: len(cohort) // 500 + 1])
    known = np.isnan(z).mean(axis=1) < 0.2
    if known.sum() < _LEAST_GENES:
        return np.nan
    z, usual = np.nan_to_num(z[known]), model.arrays["pattern"][np.ix_(known, known)] / 100
    return float(np.sum(z @ z.T * usual) / (z.shape[1] - 1) / np.sum(usual**2))


def _lacks_pattern(cohort: Cohort, model: Model) -> bool:
    return pattern(cohort, model) < _COLORECTAL_PATTERN


def recognise(cohort: Cohort) -> Tissue:
    """What most of a cohort's samples look like. `other` is neither tissue; `not colorectal` may yet be ovarian."""
    model = bundled_model("cms")
    if cohort.scale == "log2":
        some = cohort.subset(cohort.samples.index[:: len(cohort) // 60 + 1])
        typical = marker_scores(model, gene_levels(some, model)).median()
        if typical["intestinal"] >= _OFF:
            return Tissue("colorectal", bool(typical["stroma"] < _OFF), "Intestinal genes, such as CDX2, are on.")
        if typical["ovarian"] > 1.5:
            return Tissue("ovarian", evidence="Markers of serous cancer, such as PAX8 and WT1, are on.")
        if typical["intestinal"] < _OFF:
            return Tissue(
                "other" if typical["ovarian"] < 1 else "not colorectal",
                evidence="Intestinal genes, such as CDX2, are off.",
            )
    slope = pattern(cohort, model)
    if slope >= _COLORECTAL_PATTERN:
        return Tissue("colorectal", evidence="Its genes vary together as they do in colorectal cancer.")
    if slope < _COLORECTAL_PATTERN:
        return Tissue("not colorectal", evidence="Its genes do not vary together as they do in colorectal cancer.")
    return Tissue("unknown")
