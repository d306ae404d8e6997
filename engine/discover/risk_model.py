"""Applying a frozen risk score: one saved here, or the published 18-CpG score."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..grouping import Grouping
from ..model import Model
from ..result import Result, counted
from .frozen_features import model_inputs, patient_marks, patients_seen, require_model

KIND = "risk score"
LEAST_SHARE = 0.8

_PUBLISHED = {
    "cg02196655": 0.12, "cg03763616": 1.35, "cg03944089": 0.73, "cg06117855": 0.73, "cg07173760": 0.76,
    "cg07293947": -3.96, "cg07509155": -0.76, "cg09244244": 0.58, "cg10451565": 0.4, "cg12582008": 0.28,
    "cg13796218": 1.99, "cg20247048": 3.6, "cg21481775": 1.34, "cg23829949": 0.42, "cg23964386": -0.28,
    "cg24127989": 0.96, "cg24674703": -0.45, "cg24938727": 0.84,
}  # fmt: skip

PUBLISHED_SCORE = Model(
    kind=KIND,
    name="The published 18-CpG score",
    arrays={
        "features": np.array(list(_PUBLISHED)),
        "entrez": np.full(len(_PUBLISHED), ""),
        "coef": np.array(list(_PUBLISHED.values())),
        "patients": patient_marks([]),
    },
    meta={
        "scale": "beta",
        "cut_off": 1.336303,
        "method": "The risk score was the 18-CpG formula of 'Molecular subtypes based on DNA methylation predict "
        "prognosis in colon adenocarcinoma patients'.",
    },
)


@dataclass(frozen=True, eq=False, kw_only=True)
class RiskScores(Result):
    scores: pd.Series
    """By sample; missing where too many of its values are."""
    cut_off: float
    grouping: Grouping
    """High (above the cut-off) against low."""
    values: pd.DataFrame
    """The model's features by samples."""


def apply_risk_score(cohort: Cohort, model: Model = PUBLISHED_SCORE, *, rescale: bool = False) -> RiskScores:
    """Score each tumour with the model's weights, and split at its cut-off. Nothing is fitted.

    Up to a fifth of a saved model's features may be missing, and take their training mean. The paper
    gives no means, so its score needs every site.
    """
    require_model(model, KIND, {"coef": ()})
    cut_off, means = model.meta.get("cut_off"), model.arrays.get("mean")
    if not isinstance(cut_off, float):
        raise InputError(f"{model.name} is damaged: it has no cut-off.")
    cohort, least = cohort.tumours, 1 if means is None else LEAST_SHARE
    values = model_inputs(cohort, model, least_share=least, rescale=rescale)
    enough = values.notna().mean() >= least
    if not enough.any():
        raise InputError(f"No tumour of {cohort.name} has enough of the values that {model.name} needs.")
    filled = values if means is None else values.mask(values.isna(), pd.Series(means, values.index), axis=0)
    scores = (model.arrays["coef"] @ filled).where(enough).rename("score")

    notes, shaped_by = [], patients_seen(cohort, model)
    if not enough.all():
        notes.append(f"No score, for missing values: {counted((~enough).sum(), 'tumour')}.")
    if gaps := int(values.loc[:, enough].isna().sum(axis=None)):
        notes.append(f"{counted(gaps, 'missing value')} took the mean of the training patients.")
    if model.digest == PUBLISHED_SCORE.digest:
        notes.append("The weights and cut-off are the paper's. This project has not validated them on patients.")
        if tcga := cohort.patients[cohort.patients.str.upper().str.startswith("TCGA")].tolist():
            shaped_by = frozenset(tcga)
            notes.append("The paper fitted its score on TCGA's colon patients, so TCGA patients cannot test it.")
    method = (
        f"{model.meta['method']} High risk is a score above the fixed cut-off of {cut_off:.7g}"
        f"{', after each feature was given its training mean and spread' * rescale}."
    )
    high = scores > cut_off
    return RiskScores(
        scores=scores,
        cut_off=cut_off,
        values=values,
        grouping=Grouping(
            name=model.name,
            labels=high.map({True: "High", False: "Low"}).where(enough),
            levels=("Low", "High"),
            reference="Low",
            table=scores.to_frame(),
            from_expression=True,
            shaped_by=shaped_by,
            provenance={"method": KIND, "model": model.digest, "cut_off": cut_off, "rescale": rescale},
            method=method,
        ),
        headline=f"{high.sum():,} of {counted(scores.count(), 'tumour')} score above the cut-off of {cut_off:.3g}.",
        notes=tuple(notes),
        method=method,
    )
