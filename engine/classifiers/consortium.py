"""The consortium's two classifiers (Guinney 2015), on the parameters of its CMSclassifier package."""

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..model import Model
from ..resources import parsed, read_r_data
from .forest import forest_prediction, from_r
from .method import CMS_CLASSES, TUMOURS, Method, Prediction
from .signature import correlate, entrez_text, gene_values, leading_class

FOREST_FILE = "Sage-Bionetworks/CMSclassifier/data/model.rda"
CENTROID_FILE = "Sage-Bionetworks/CMSclassifier/data/centroids.RData"
LEAST_CORRELATION = 0.15
LEAST_LEAD = 0.06


@parsed(FOREST_FILE)
def _forest() -> Model:
    objects = read_r_data(FOREST_FILE)
    arrays = from_r(objects["finalModel"]["forest"]) | {"entrez": entrez_text(objects["mgenes"])}
    return Model(kind="forest", name="CMSclassifier forest", arrays=arrays)


@parsed(CENTROID_FILE)
def _centroids() -> Model:
    """Genes by platforms by classes."""
    table = read_r_data(CENTROID_FILE)["centroids"]
    centroids = table.to_numpy(float, na_value=np.nan).reshape(len(table), -1, len(CMS_CLASSES))
    return Model(kind="centroids", name="SSP", arrays={"entrez": entrez_text(table.index), "centroids": centroids})


def _predict_forest(cohort: Cohort) -> Prediction:
    forest = _forest().arrays
    values = pd.DataFrame(gene_values(cohort, forest["entrez"]))
    centred = values.sub(values.mean(axis=1), axis=0).fillna(0).to_numpy()
    return forest_prediction(forest, centred, cohort.samples.index, CMS_CLASSES)


def _centroid_genes() -> pd.DataFrame:
    arrays = _centroids().arrays
    marks = leading_class(np.nansum(arrays["centroids"], axis=1), CMS_CLASSES)
    return pd.DataFrame({"entrez": arrays["entrez"], "marks": marks})


def _is_confident(correlations: np.ndarray) -> np.ndarray:
    second, best = np.sort(correlations, axis=1)[:, -2:].T
    return (best >= LEAST_CORRELATION) & (best - second >= LEAST_LEAD)


def _predict_single_sample(cohort: Cohort) -> Prediction:
    arrays, samples = _centroids().arrays, cohort.samples.index
    centroids = arrays["centroids"]
    by_platform = correlate(gene_values(cohort, arrays["entrez"]), centroids.reshape(len(centroids), -1))
    least, median, most = np.quantile(by_platform.reshape(-1, *centroids.shape[1:]), [0, 0.5, 1], axis=1)
    nearest = least.argmax(axis=1)
    unanimous = (nearest == median.argmax(axis=1)) & (nearest == most.argmax(axis=1))
    called = _is_confident(least) | (_is_confident(median) & unanimous)
    reasons = np.where(
        least.max(axis=1) < LEAST_CORRELATION,
        f"No centroid correlates above {LEAST_CORRELATION} on every platform",
        f"The two best centroids are within {LEAST_LEAD} of each other",
    )
    columns = [f"{summary} {name}" for summary in ("median", "max") for name in CMS_CLASSES]
    return Prediction(
        scores=pd.DataFrame(least, index=samples, columns=CMS_CLASSES),
        confidence=pd.Series(least.max(axis=1), index=samples),
        reasons=pd.Series(reasons, index=samples)[~called],
        extra=pd.DataFrame(np.c_[median, most], index=samples, columns=columns),
    )


METHODS = (
    Method(
        key="cms-rf",
        title="Consortium forest",
        summary="A random forest of 100 trees on genes centred across the cohort; a call needs half of the votes.",
        citation="Guinney et al. 2015",
        tissue="colorectal",
        specimens=TUMOURS,
        classes=CMS_CLASSES,
        score_kind="probability",
        confidence="share of trees",
        genes=lambda: pd.DataFrame({"entrez": _forest().arrays["entrez"]}),
        predict=_predict_forest,
        reference="CMS2",
        files=(FOREST_FILE,),
    ),
    Method(
        key="cms-ssp",
        title="Consortium single-sample predictor",
        summary=(
            "Each sample is correlated with the centroids of five platforms and scored by the lowest of the "
            f"five; a call needs a correlation of {LEAST_CORRELATION} and a lead of {LEAST_LEAD}."
        ),
        citation="Guinney et al. 2015",
        tissue="colorectal",
        specimens=TUMOURS,
        classes=CMS_CLASSES,
        score_kind="correlation",
        confidence="correlation with the nearest centroid",
        genes=_centroid_genes,
        predict=_predict_single_sample,
        centred_on_cohort=False,
        least_samples=1,
        reference="CMS2",
        files=(CENTROID_FILE,),
    ),
)
