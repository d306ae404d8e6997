"""The default CMS classifier: bundled, offline, and able to call one tumour on its own."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc, softmax

from ..cohort import Cohort
from ..errors import InputError
from ..model import Model
from ..prepare.genes import annotate
from ..resources import bundled_model
from ..stats import standardise_rows
from . import cms_model, tissue
from .cms_model import USUAL_MIX
from .method import CMS_CLASSES, TUMOURS, Method, Prediction
from .signature import gene_values, marked_genes

LEAST_PAIR = 0.85
"""An uncalled tumour whose two leading classes hold this much is mixed; any other is indeterminate."""
LEAST_COVERAGE = 0.15
LEAST_FOR_RATIOS = 10
_TRAINING_NAMES = r"^TCGA.(?:A6|AA|AG|AZ|CM|G4)|GSM437[0-2]\d\d"
_TRAINED_ON = "Tumours of TCGA and GSE17536 helped to train this model, so it is surer here than it will be on others."
_DOUBT = 1.6
"""Scores are divided by this where an unseen platform's shift cannot be measured."""


@dataclass(frozen=True, eq=False)
class _Scored:
    departures: np.ndarray
    scores: np.ndarray
    refusals: pd.Series
    """By sample, why it is no colorectal tumour."""
    notes: tuple[str, ...]
    uses_cohort: bool


def _score(cohort: Cohort, model: Model) -> _Scored:
    arrays = model.arrays
    if cohort.scale != "log2":
        return _score_relative(cohort, model)
    levels = tissue.gene_levels(cohort, model)
    departures = levels[: len(arrays["entrez"])] - arrays["usual"][: len(arrays["entrez"]), None]
    fit = cms_model.fit_factors(arrays, departures)
    scores = cms_model.class_scores(arrays, fit)
    refusals = tissue.refusals_by_level(cohort, model, levels)
    tumours = refusals.isna().to_numpy()
    if (
        not tumours.any()
        or cms_model.unfamiliarity(cms_model.Fit(fit.factors, fit.misfit[:, tumours])) < cms_model.UNFAMILIAR
    ):
        return _Scored(departures, scores, refusals, (), False)
    n = int(tumours.sum())
    note = "These data differ from the platforms that the model knows (TCGA's RNA-seq and Affymetrix U133 Plus 2), so "
    if n > 1:
        scores = scores - cms_model.platform_shift(arrays, scores[tumours], panel=len(cohort.gene_rows) < 5000)
        note += "it estimated the platform's bias from the cohort. These calls depend a little on the other samples."
    else:
        note += "it is less sure. With more tumours measured the same way it can correct for the platform."
    return _Scored(departures, scores / (1 + (_DOUBT - 1) * 10 / (n + 9)), refusals, (note,), n > 1)


def _score_relative(cohort: Cohort, model: Model) -> _Scored:
    """Centred values are already departures from their cohort's average, in other units."""
    arrays = model.arrays
    values, spread = gene_values(cohort, arrays["entrez"]), arrays["spread"][:, None]
    if cohort.scale == "ratio":
        if len(cohort) < LEAST_FOR_RATIOS:
            raise InputError(
                f"Log ratios to a reference sample say nothing of a tumour until they are centred on a cohort, which "
                f"needs {LEAST_FOR_RATIOS} or more samples; {cohort.name} has {len(cohort)}."
            )
        departures = standardise_rows(values) * spread
    else:
        departures = values * spread if cohort.uploaded_scale == "z-scores" else values
        observed = ~np.isnan(departures)
        size = np.sqrt(np.nansum(departures**2) / (observed * spread**2).sum())
        departures = np.clip(departures / max(size, 1e-9), -4 * spread, 4 * spread)
    fit = cms_model.fit_factors(arrays, departures, platforms=False)
    note = (
        "The values are "
        f"{'log ratios, centred here on this cohort' if cohort.scale == 'ratio' else 'already centred'}, so these "
        "calls depend on the cohort. They hold only if it is an unselected series of tumours."
    )
    refusals = tissue.refusals_by_pattern(cohort, model, departures, fit)
    return _Scored(departures, cms_model.class_scores(arrays, fit), refusals, (note,), True)


def predict(cohort: Cohort, model: Model | None = None) -> Prediction:
    model = model or bundled_model("cms")
    scored = _score(cohort, model)
    scores = pd.DataFrame(softmax(scored.scores, axis=1), cohort.samples.index, CMS_CLASSES)
    order = np.argsort(-scored.scores, axis=1)[:, :2]
    best, second = np.take_along_axis(scores.to_numpy(), order, axis=1).T
    mixed = [f"Mixed: between {CMS_CLASSES[i]} and {CMS_CLASSES[j]}" for i, j in order]
    doubts = pd.Series(np.where(best + second >= LEAST_PAIR, mixed, "Indeterminate: no class stands out"), scores.index)
    return Prediction(
        scores=scores,
        confidence=pd.Series(best, scores.index),
        reasons=scored.refusals.fillna(doubts[best < model.meta["least probability"]]),
        extra=pd.DataFrame({"tumour": scored.refusals.isna()}),
        notes=(*scored.notes, *[_TRAINED_ON] * bool(cohort.samples.index.str.contains(_TRAINING_NAMES).any())),
        provenance={"checksum": model.digest, "depends on cohort": scored.uses_cohort},
    )


def explain(cohort: Cohort, sample: str, *, most: int = 8) -> pd.DataFrame:
    """The genes that pull a sample most towards its nearest class and away from it, against the other three."""
    model = bundled_model("cms")
    scored, position = _score(cohort, model), cohort.samples.index.get_loc(sample)
    departures, nearest = scored.departures[:, position], scored.scores[position].argmax()
    weights = cms_model.gene_weights(model.arrays, ~np.isnan(departures), platforms=cohort.scale == "log2")
    lead = weights[:, nearest] - np.delete(weights, nearest, axis=1).mean(axis=1)
    pulls = pd.DataFrame(
        {"gene": annotate(model.arrays["entrez"])["symbol"], "pull": lead * departures, "value": departures}
    )
    pulls = pulls.dropna().sort_values("pull", ascending=False)
    return pd.concat([pulls[pulls["pull"] > 0].head(most), pulls[pulls["pull"] < 0].tail(most)], ignore_index=True)


def skew(cohort: Cohort) -> str | None:
    """Evidence that the tumours are far from the usual mix: beyond chance, and enough to spoil centring."""
    model = bundled_model("cms")
    if cohort.scale != "log2" or cohort.gene_rows.index.isin(model.arrays["entrez"]).sum() < LEAST_COVERAGE * len(
        model.arrays["entrez"]
    ):
        return None
    scored = _score(cohort.subset(cohort.samples.sample(min(len(cohort), 200), random_state=0).index), model)
    tumours = scored.refusals.isna().to_numpy()
    if tumours.mean() < 0.8:
        return None
    counts = np.bincount(scored.scores[tumours].argmax(axis=1), minlength=4)
    shares, expected = counts / counts.sum(), counts.sum() * USUAL_MIX
    if chdtrc(3, ((counts - expected) ** 2 / expected).sum()) > 0.001 or np.abs(shares - USUAL_MIX).sum() / 2 < 0.3:
        return None
    most = (shares - USUAL_MIX).argmax()
    return (
        f"This is not the usual mix of tumours: taken one by one, {shares[most]:.0%} are nearest to "
        f"{CMS_CLASSES[most]}, where {USUAL_MIX[most]:.0%} is usual."
    )


METHODS = (
    Method(
        key="cms",
        title="CMS",
        summary="Genes are ranked within each sample, biological factors are separated from known platform effects, "
        "and a logistic model gives class probabilities; a tumour with no clear leader is left uncalled.",
        citation="this package, trained on the labels of Guinney et al. 2015",
        tissue="colorectal",
        specimens=TUMOURS,
        classes=CMS_CLASSES,
        score_kind="probability",
        confidence="probability of the nearest class",
        genes=lambda: marked_genes(bundled_model("cms")),
        predict=predict,
        centred_on_cohort=False,
        least_samples=1,
        least_coverage=LEAST_COVERAGE,
        reference="CMS2",
    ),
)
