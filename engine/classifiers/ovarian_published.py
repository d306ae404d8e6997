"""The four published ovarian classifiers, as consensusOV implements them (Chen 2018)."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import softmax

from ..cohort import Cohort
from ..compare.ssgsea import ssgsea
from ..model import Model
from ..prepare.ovarian_example import FILE, OVARIAN_CLASSES, authors_file
from ..resources import parsed, read_r_data
from ..stats import rank_columns, standardise_rows
from .method import Method, Prediction
from .signature import correlate, entrez_text, gene_values, leading_class, locate

SIGNATURE_FILE = "bhklab/genefu/data/sigOvcAngiogenic.rda"
MIXTURE_FILE = "bhklab/genefu/data/modelOvcAngiogenic.rda"
BENTINK_CLASSES = ("Angiogenic", "nonAngiogenic")


def _by_margin(cohort: Cohort, scores: np.ndarray) -> Prediction:
    index = cohort.samples.index
    second, best = np.sort(scores, axis=1)[:, -2:].T
    return Prediction(scores=pd.DataFrame(scores, index, OVARIAN_CLASSES), confidence=pd.Series(best - second, index))


def _gaps_as_average(values: np.ndarray) -> np.ndarray:
    """Fill a gene's gaps with its mean, so that one gap does not cost a sample its score. Absent genes stay so."""
    return np.where(np.isnan(values), pd.DataFrame(values).mean(axis=1).to_numpy()[:, None], values)


def _verhaak_genes() -> pd.DataFrame:
    arrays = authors_file().arrays
    return pd.DataFrame({"entrez": arrays["verhaak_entrez"], "marks": arrays["verhaak_marks"]})


def _verhaak(cohort: Cohort) -> Prediction:
    genes = _verhaak_genes()
    rows = locate(cohort, genes["entrez"])
    sets = np.zeros((len(OVARIAN_CLASSES), len(cohort.values)), dtype=bool)
    sets[genes["marks"].map(OVARIAN_CLASSES.index)[rows >= 0], rows[rows >= 0]] = True
    raw = pd.DataFrame(ssgsea(cohort.values.to_numpy(), sets, normalise=False).T)
    return _by_margin(cohort, ((raw - raw.min()) / (raw.max() - raw.min())).to_numpy())


def _helland_genes() -> pd.DataFrame:
    arrays = authors_file().arrays
    marks = np.where(arrays["helland_weights"] > 0, arrays["helland_marks"], None)  # type: ignore[call-overload]
    return pd.DataFrame({"entrez": arrays["helland_entrez"], "marks": marks})


def _helland(cohort: Cohort) -> Prediction:
    arrays = authors_file().arrays
    weights = (arrays["helland_marks"] == np.array(OVARIAN_CLASSES)[:, None]) * arrays["helland_weights"]
    values = np.nan_to_num(_gaps_as_average(gene_values(cohort, arrays["helland_entrez"])))
    return _by_margin(cohort, standardise_rows(weights @ values).T)


def _konecny_genes() -> pd.DataFrame:
    arrays = authors_file().arrays
    marks = leading_class(arrays["konecny_centroids"], OVARIAN_CLASSES)
    return pd.DataFrame({"entrez": arrays["konecny_entrez"], "marks": marks})


def _konecny(cohort: Cohort) -> Prediction:
    arrays = authors_file().arrays
    z = standardise_rows(_gaps_as_average(gene_values(cohort, arrays["konecny_entrez"])))
    shared = ~np.isnan(z).any(axis=1)
    return _by_margin(cohort, correlate(rank_columns(z[shared]), rank_columns(arrays["konecny_centroids"][shared])))


@parsed(SIGNATURE_FILE)
def _bentink_model() -> Model:
    """Of several probes for a gene, genefu keeps the one with the smallest weight."""
    probes = read_r_data(SIGNATURE_FILE)["sigOvcAngiogenic"].dropna(subset="entrezgene")
    probes = probes.sort_values("weight", key=abs, kind="stable").drop_duplicates("entrezgene")
    mixture = read_r_data(MIXTURE_FILE)["modelOvcAngiogenic"]
    arrays = {
        "entrez": entrez_text(probes["entrezgene"]),
        "sign": np.where(probes["weight"] < 0, -1.0, 1.0),
        "share": np.array(mixture["pro"]),
        "mean": np.array(mixture["mean"]),
        "variance": np.array(mixture["variance"]["sigmasq"]),
    }
    return Model(kind="mixture", name="Bentink", arrays=arrays)


def _bentink(cohort: Cohort) -> Prediction:
    model, index = _bentink_model().arrays, cohort.samples.index
    signed = model["sign"][:, None] * _gaps_as_average(gene_values(cohort, model["entrez"]))
    level = pd.DataFrame(signed, columns=index).mean()
    low, high = level.quantile([0.025, 0.975])
    score = 2 * (level - low) / (high - low) - 1
    log_density = np.log(model["share"]) - (score.to_numpy()[:, None] - model["mean"]) ** 2 / (2 * model["variance"])
    posterior = pd.DataFrame(softmax(log_density, axis=1), index, BENTINK_CLASSES)
    return Prediction(scores=posterior, confidence=posterior.max(axis=1), extra=score.to_frame("score"))


_four_class = partial(
    Method,
    tissue="ovarian",
    specimens=("primary tumour",),
    classes=OVARIAN_CLASSES,
    confidence="margin between the two best scores",
    reference="IMR",
    files=(FILE,),
)

METHODS = (
    _four_class(
        key="verhaak",
        title="Verhaak",
        summary="Single-sample enrichment (ssGSEA) of four gene sets, each rescaled from 0 to 1 across the cohort.",
        citation="Verhaak et al. 2013",
        score_kind="score",
        genes=_verhaak_genes,
        predict=_verhaak,
    ),
    _four_class(
        key="helland",
        title="Helland",
        summary="Expression is summed with each class's log fold changes as weights, and z-scored across the cohort.",
        citation="Helland et al. 2011",
        score_kind="score",
        genes=_helland_genes,
        predict=_helland,
    ),
    _four_class(
        key="konecny",
        title="Konecny",
        summary="Genes are z-scored across the cohort, and samples rank-correlated with four centroids.",
        citation="Konecny et al. 2014",
        score_kind="correlation",
        genes=_konecny_genes,
        predict=_konecny,
    ),
    Method(
        key="bentink",
        title="Bentink",
        summary="A signed mean of signature genes, rescaled across the cohort, is split by a two-Gaussian mixture.",
        citation="Bentink et al. 2012",
        tissue="ovarian",
        specimens=("primary tumour",),
        classes=BENTINK_CLASSES,
        score_kind="probability",
        confidence="probability of the class",
        genes=lambda: pd.DataFrame({"entrez": _bentink_model().arrays["entrez"]}),
        predict=_bentink,
        reference="nonAngiogenic",
        files=(SIGNATURE_FILE, MIXTURE_FILE),
    ),
)
