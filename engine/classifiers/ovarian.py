"""The consensus ovarian classifier: a forest on binary gene pairs (Chen 2018), trained once and bundled."""

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..model import Model
from ..prepare.ovarian_example import OVARIAN_CLASSES
from ..resources import bundled_model
from ..stats import standardise_rows
from .forest import votes
from .method import Method, Prediction
from .signature import gene_values, marked_genes


def gene_pairs(z: np.ndarray) -> np.ndarray:
    """Pairs by samples: 1 where the first gene of the pair is above the second."""
    first, second = np.triu_indices(len(z), 1)
    return (z[first] > z[second]).astype(np.uint8)


def fill_missing(z: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """Replace each missing z-score by its expectation given the sample's other genes."""
    filled, gaps = z.copy(), np.isnan(z)
    patterns, which = np.unique(gaps, axis=1, return_inverse=True)
    for number, missing in enumerate(patterns.T):
        if missing.any():
            samples, seen = which == number, ~missing
            weights = np.linalg.solve(covariance[np.ix_(seen, seen)], z[np.ix_(seen, samples)])
            filled[np.ix_(missing, samples)] = covariance[np.ix_(missing, seen)] @ weights
    return filled


def class_votes(model: Model, values: np.ndarray) -> np.ndarray:
    """Samples by classes, from one cohort's values of the model's genes."""
    z = fill_missing(standardise_rows(values), model.arrays["covariance"])
    return votes(model.arrays, gene_pairs(z), len(OVARIAN_CLASSES))


def _predict(cohort: Cohort) -> Prediction:
    model = bundled_model("ovarian")
    shares = class_votes(model, gene_values(cohort, model.arrays["entrez"]))
    scores = pd.DataFrame(shares, cohort.samples.index, OVARIAN_CLASSES)
    trained_on = cohort.name in model.meta["studies"]
    notes = (
        "These subtypes were defined on high-grade serous tumours, and say little of others.",
        *["The example's studies helped to train this model, so it is surer here than it will be on others."]
        * trained_on,
    )
    return Prediction(scores=scores, confidence=scores.max(axis=1), notes=notes, provenance={"checksum": model.digest})


METHODS = (
    Method(
        key="ovarian",
        title="Ovarian consensus",
        summary="Genes are z-scored across the cohort and compared in pairs; a random forest, trained on the "
        "tumours on which the Verhaak, Helland and Konecny classifiers agree, votes for a class.",
        citation="after Chen et al. 2018",
        tissue="ovarian",
        specimens=("primary tumour",),
        classes=OVARIAN_CLASSES,
        score_kind="probability",
        confidence="share of trees",
        genes=lambda: marked_genes(bundled_model("ovarian")),
        predict=_predict,
        least_coverage=0.5,
        reference="IMR",
    ),
)
