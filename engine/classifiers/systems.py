"""Published colorectal systems other than CMS: four of those behind the consensus, and iCMS."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from ..cohort import Cohort
from ..model import Model
from ..prepare.genes import annotate
from ..resources import fetch, parsed, read_r_data
from ..stats import standardise_rows
from .method import TUMOURS, Method, Prediction
from .signature import correlate, gene_values, leading_class, marked_genes
from .template import TEMPLATE_SUMMARY, match_template

ASSIGNER_FILE = "syspremed/CRCAssigner/data/PAM786.rda"
CCS_FILE = "bioc/DeSousa2013/data/classifier.RData"
MARISA_FILE = "cran/citccmst/data/citccmst.RData"
SCHLICKER_FILE = "Sage-Bionetworks/crcsc/groups/F/pipeline/inmf_signatures.tsv"
ICMS_FILE = "CRCrepository/iCMS.SSC/R/sysdata.rda"

ASSIGNER = ("Inflammatory", "Goblet-like", "Enterocyte", "TA", "Stem-like")
CCS, MARISA, ICMS = ("CCS1", "CCS2", "CCS3"), ("C1", "C2", "C3", "C4", "C5", "C6"), ("iCMS2", "iCMS3")
_TYPES = {"1": ("1.1", "1.2", "1.3"), "2": ("2.1", "2.2")}
SCHLICKER = tuple(f"Type {name}" for names in _TYPES.values() for name in names)
_DRAWS, _DRAWN = 60, 250
"""Each sample is clustered this many times, in random groups of at most this many."""


def _by_gene(names: Sequence[str], classes: Sequence[str], weights: np.ndarray, **more: np.ndarray) -> Model:
    """The rows whose gene is known today."""
    entrez = annotate(names)["entrez"]
    arrays = {
        "entrez": entrez.fillna("").to_numpy(str),
        "marks": leading_class(weights, classes),
        "weights": weights,
        **more,
    }
    return Model(
        kind="centroids", name=classes[0], arrays={name: array[entrez.notna()] for name, array in arrays.items()}
    )


@parsed(ASSIGNER_FILE)
def _assigner() -> Model:
    table = read_r_data(ASSIGNER_FILE)["PAM786"]
    return _by_gene(table.index, ASSIGNER, table[[name.replace("-", ".") for name in ASSIGNER]].to_numpy(float))


@parsed(MARISA_FILE)
def _marisa() -> Model:
    training = read_r_data(MARISA_FILE)["citccmst"]
    values = training["data"].to_numpy(float)
    values = values - values.mean(axis=1, keepdims=True)
    centroids = np.array([values[:, training["data.cl"] == name].mean(axis=1) for name in MARISA]).T
    return _by_gene(training["data.annot"]["Entrez.Gene"].astype("str").str.split().str[0], MARISA, centroids)


@parsed(CCS_FILE)
def _ccs() -> Model:
    objects = read_r_data(CCS_FILE)
    fit = objects["pam.rslt"]
    centroids, centre, sd, error = (
        np.asarray(fit[name]) for name in ("centroids", "centroid.overall", "sd", "se.scale")
    )
    apart = (centroids - centre[:, None]) / sd[:, None] / error
    shrunk = np.sign(apart) * (np.abs(apart) - objects["thresh"][0]).clip(0) * error
    used = shrunk.any(axis=1)
    model = _by_gene(fit["centroids"].to_pandas().index[used], CCS, shrunk[used], centre=centre[used], sd=sd[used])
    return Model(kind="shrunken centroids", name="CCS", arrays={**model.arrays, "prior": np.asarray(fit["prior"])})


@parsed(ICMS_FILE)
def _icms() -> Model:
    template = read_r_data(ICMS_FILE)["tmat"].to_pandas()
    return _by_gene(template.index, ICMS, template.to_numpy(float))


@parsed(SCHLICKER_FILE)
def _schlicker() -> Model:
    table = pd.read_csv(fetch(SCHLICKER_FILE), sep="\t", dtype="str").query("type == 'entrez'").dropna()
    arrays = {"entrez": table["acc"].to_numpy(str), "signature": table["subtype"].to_numpy(str)}
    return Model(kind="signatures", name="iNMF", arrays=arrays | {"marks": np.char.add("Type ", arrays["signature"])})


def _centred(cohort: Cohort, model: Model, *, median: bool) -> np.ndarray:
    values = pd.DataFrame(gene_values(cohort, model.arrays["entrez"]))
    return values.sub(values.median(axis=1) if median else values.mean(axis=1), axis=0).to_numpy()


def _best(scores: np.ndarray, cohort: Cohort, classes: Sequence[str]) -> Prediction:
    frame = pd.DataFrame(scores, cohort.samples.index, list(classes))
    return Prediction(scores=frame, confidence=frame.max(axis=1))


def _predict_assigner(cohort: Cohort) -> Prediction:
    return _best(correlate(_centred(cohort, _assigner(), median=True), _assigner().arrays["weights"]), cohort, ASSIGNER)


def _predict_marisa(cohort: Cohort) -> Prediction:
    return _best(correlate(_centred(cohort, _marisa(), median=False), _marisa().arrays["weights"]), cohort, MARISA)


def _predict_ccs(cohort: Cohort) -> Prediction:
    arrays = _ccs().arrays
    z = (_centred(cohort, _ccs(), median=True).T - arrays["centre"]) / arrays["sd"]
    scores = np.nan_to_num(z) @ arrays["weights"] - ~np.isnan(z) @ arrays["weights"] ** 2 / 2 + np.log(arrays["prior"])
    return _best(softmax(scores, axis=1), cohort, CCS)


def _predict_icms(cohort: Cohort) -> Prediction:
    arrays = _icms().arrays
    return match_template(cohort, arrays["entrez"].tolist(), arrays["marks"].tolist(), ICMS)


def _predict_schlicker(cohort: Cohort) -> Prediction:
    """Cluster into the two types, then each type into its subtypes, on many random parts of the cohort."""
    from scipy.cluster import hierarchy
    from scipy.optimize import linear_sum_assignment

    arrays, n = _schlicker().arrays, len(cohort)
    z = standardise_rows(gene_values(cohort, arrays["entrez"]))
    scores = pd.DataFrame(z).groupby(arrays["signature"]).mean().T.fillna(0)

    def split(rows: np.ndarray, names: Sequence[str]) -> np.ndarray:
        points = scores[list(names)].to_numpy()[rows]
        points = points - points.mean(axis=0)
        if len(rows) <= len(names):
            return points.argmax(axis=1)
        clusters = (
            hierarchy.fcluster(hierarchy.ward(points - points.mean(axis=1, keepdims=True)), len(names), "maxclust") - 1
        )
        return linear_sum_assignment(np.eye(len(names))[clusters].T @ points, maximize=True)[1][clusters]

    random, votes = np.random.default_rng(0), np.zeros((n, len(SCHLICKER)))
    for _ in range(_DRAWS):
        for rows in np.array_split(random.permutation(n)[: int(np.ceil(0.8 * n))], n // _DRAWN + 1):
            types = split(rows, list(_TYPES))
            for number, names in enumerate(_TYPES.values()):
                if len(own := rows[types == number]):
                    votes[own, 3 * number + split(own, names)] += 1
    prediction = _best(votes / votes.sum(axis=1, keepdims=True), cohort, SCHLICKER)
    return Prediction(scores=prediction.scores, confidence=prediction.confidence, provenance={"seed": 0})


def _method(model: Callable[[], Model], file: str, **row: Any) -> Method:
    return Method(
        tissue="colorectal", genes=lambda: marked_genes(model()), files=(file,), **{"specimens": TUMOURS, **row}
    )


_BY_CORRELATION: dict[str, Any] = {"score_kind": "correlation", "confidence": "correlation with the nearest centroid"}
METHODS = (
    _method(
        _icms,
        ICMS_FILE,
        key="icms",
        title="iCMS",
        summary=TEMPLATE_SUMMARY,
        citation="Joanito et al. 2022",
        specimens=(*TUMOURS, "model"),
        classes=ICMS,
        score_kind="distance",
        confidence="1 minus the false discovery rate",
        predict=_predict_icms,
    ),
    _method(
        _assigner,
        ASSIGNER_FILE,
        key="crcassigner",
        title="CRCassigner",
        summary="Genes are centred on their medians, and each sample takes the best-correlated of five centroids.",
        citation="Sadanandam et al. 2013",
        classes=ASSIGNER,
        predict=_predict_assigner,
        **_BY_CORRELATION,
    ),
    _method(
        _ccs,
        CCS_FILE,
        key="ccs",
        title="CCS",
        summary="Genes are centred on their medians, and each sample takes the nearest of three shrunken centroids.",
        citation="De Sousa E Melo et al. 2013",
        classes=CCS,
        score_kind="probability",
        confidence="posterior probability",
        predict=_predict_ccs,
    ),
    _method(
        _marisa,
        MARISA_FILE,
        key="marisa",
        title="Marisa",
        summary="Genes are centred on their means, and each sample takes the best-correlated of six centroids.",
        citation="Marisa et al. 2013",
        classes=MARISA,
        predict=_predict_marisa,
        **_BY_CORRELATION,
    ),
    _method(
        _schlicker,
        SCHLICKER_FILE,
        key="schlicker",
        title="Schlicker",
        summary="Samples are clustered (Ward) on their signature scores into two types and then five subtypes, in "
        f"{_DRAWS} resamples; each takes its most frequent subtype.",
        citation="Schlicker et al. 2012",
        classes=SCHLICKER,
        score_kind="probability",
        confidence="share of resamples",
        predict=_predict_schlicker,
    ),
)
