"""Rebuild the bundled CMS classifier.

python -m tools.train_cms FOLDER

FOLDER holds cohorts/ and redistributable/, as docs/validation.md describes.
"""

import argparse
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.utils.extmath import randomized_svd

from engine.classifiers.cms_model import USUAL_MIX, class_scores, fit_factors, on_reference_scale
from engine.classifiers.method import CMS_CLASSES
from engine.classifiers.signature import gene_values, leading_class, locate
from engine.classifiers.tissue import MARKERS
from engine.cohort import Cohort
from engine.model import Model
from engine.prepare.genes import annotate
from engine.resources import ASSETS
from engine.stats import rank_columns, standardise_rows
from tools import cms_data as data

SETTINGS = [(genes, factors, c) for factors in (4, 6, 10) for genes in (1200, 800) for c in (3, 10)]
"""Genes, factors and the logistic model's C, most cautious first. Inner folds choose among them."""
SHARE_CALLED = 0.88
PLATFORM_WEIGHT = 3
"""How much a gene's variance between platforms counts against it, beside its variance within them."""
PATTERN_GENES, MUCOSA_GENES, ANCHOR_GENES = 500, 100, 300


def _normal_scores(values: np.ndarray) -> np.ndarray:
    return ndtri(rank_columns(values[:, None])[:, 0] / (len(values) + 1))


@cache
def _common_genes(shared: Path) -> pd.Index:
    first, second = (data.cohort(shared, name) for name in (data.RNA_SEQ, data.ARRAY))
    genes = first.gene_rows.index.intersection(second.gene_rows.index)
    return genes[~np.isnan(gene_values(first, genes)).any(axis=1)]


@cache
def _tpm_pair(shared: Path) -> tuple[Cohort, Cohort]:
    """Counts and TPM of normal mucosa, so that no tumour of any test shapes the direction between the two."""
    counts = data.cohort(shared, "colorectal/TCGA_tumour_normal_counts")
    normals = counts.subset(counts.samples.index[counts.is_normal & ~data.kept_back(counts)])
    return normals, data.as_tpm(shared, normals)


def train(shared: Path, cohorts: Sequence[Cohort]) -> Model:
    """Fit on these labelled cohorts. Unlabelled exon arrays and normal mucosa show how platforms and tissues differ."""
    genes = _common_genes(shared)
    reference = 2 * _normal_scores(
        np.sum([_normal_scores(gene_values(c, genes).mean(axis=1)) for c in cohorts], axis=0)
    )

    def levels(cohort: Cohort) -> np.ndarray:
        return on_reference_scale(cohort.values.to_numpy(), locate(cohort, genes), reference, np.arange(len(genes)))

    classes = [pd.Index(CMS_CLASSES).get_indexer(cohort.samples["cms"]) for cohort in cohorts]
    scaled = [levels(cohort) for cohort in cohorts]
    profiles = [_class_means(x, y) @ USUAL_MIX for x, y in zip(scaled, classes, strict=True)]
    x = np.hstack([values - profile[:, None] for values, profile in zip(scaled, profiles, strict=True)])
    y, usual, variance = np.concatenate(classes), np.mean(profiles, axis=0), x.var(axis=1)

    exon = data.cohort(shared, "colorectal/GSE24550").tumours
    exon_profile = levels(exon.subset(exon.samples.index[~data.kept_back(exon)])).mean(axis=1)
    between = pd.DataFrame([*profiles, exon_profile]).var().to_numpy()
    between = (2 * np.nan_to_num(between, nan=np.nanmean(between)) + np.nanmean(between)) / 3
    mucosa, as_tpm = (levels(cohort).mean(axis=1) for cohort in _tpm_pair(shared))
    directions = [np.ones(len(genes)), usual / 2, usual**2 / 8, as_tpm - mucosa, 0.3 * (exon_profile - usual)]
    platforms = np.nan_to_num(np.array(directions + [profile - profiles[0] for profile in profiles[1:]]).T)
    setting, least = _tuned(x, y, between, platforms)
    chosen, arrays = _classifier(x, y, between, platforms, *setting)
    arrays["entrez"] = genes[chosen].to_numpy(str)

    counts = data.cohort(shared, "colorectal/TCGA_tumour_normal_counts").tumours
    trained = counts.patients.isin(pd.concat([cohort.patients for cohort in cohorts]))
    tumours = levels(counts.subset(trained.index[trained]) if trained.any() else counts).mean(axis=1)
    contrast = np.nan_to_num((mucosa - tumours) / np.sqrt(variance + 2 * between))
    extremes = np.argsort(contrast)[np.r_[:MUCOSA_GENES, -MUCOSA_GENES:0]]
    panels = {"": chosen, **{name: _rows(genes, symbols) for name, symbols in MARKERS.items()}, "mucosa": extremes}
    steady = np.flatnonzero(variance + between < np.median(variance + between))
    panels["anchor"] = steady[np.argsort(usual[steady])][:: len(steady) // ANCHOR_GENES]
    wanted, panel = np.concatenate(list(panels.values())), np.repeat(list(panels), [len(p) for p in panels.values()])
    arrays |= {
        "reference_entrez": genes.to_numpy(str),
        "reference": reference.astype(np.float32),
        "wanted": wanted,
        "usual": usual[wanted],
        "panel": panel,
        "sign": np.where(panel == "mucosa", np.sign(contrast[wanted]), 1),
        **_pattern(genes, x),
    }
    meta = {
        "cohorts": {cohort.name: len(cohort) for cohort in cohorts},
        "genes, factors, C": setting,
        "least probability": least,
        "mucosa cut": round(0.65 * float(np.abs(mucosa - tumours)[extremes].mean()), 3),
    }
    return Model(kind="cms", name="CMS", arrays=arrays, meta=meta)


def _classifier(
    x: np.ndarray, y: np.ndarray, between: np.ndarray, platforms: np.ndarray, genes: int, factors: int, c: float
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The rows chosen, and the arrays that score them. `x` is centred by cohort; `y` is -1 for no label."""
    effects, variance = _class_means(x, y), x.var(axis=1)
    chosen = np.argsort(-(effects**2).mean(axis=1) / (variance + 2 * between), kind="stable")[:genes]
    unit = np.sqrt(variance[chosen] + 0.3)[:, None]
    axes, sizes, _ = randomized_svd(x[chosen] / unit, factors, random_state=0)
    loadings = axes * sizes / np.sqrt(x.shape[1]) * unit
    noise = np.maximum(variance[chosen] - (loadings**2).sum(axis=1), 0.1 * variance[chosen])
    arrays = {
        "marks": leading_class(effects[chosen], CMS_CLASSES),
        "spread": np.sqrt(variance[chosen]),
        "loadings": loadings,
        "platforms": platforms[chosen],
        "noise": noise,
        "precision": 1 / (noise + PLATFORM_WEIGHT * between[chosen]),
    }
    fit, importance = fit_factors(arrays, x[chosen]), sizes / sizes[0]
    balance = dict(enumerate(np.sqrt(0.25 / USUAL_MIX)))
    logistic = LogisticRegression(C=c, class_weight=balance).fit(fit.factors[y >= 0] * importance, y[y >= 0])
    arrays |= {"weights": logistic.coef_ * importance, "intercepts": logistic.intercept_}
    scores = class_scores(arrays, fit).T
    nearest = np.where(y >= 0, y, scores.argmax(axis=0))
    arrays["class_means"] = _class_means(scores, nearest).T
    arrays["class_covariance"] = np.cov(scores - arrays["class_means"][nearest].T)
    return chosen, arrays


def _tuned(
    x: np.ndarray, y: np.ndarray, between: np.ndarray, platforms: np.ndarray
) -> tuple[tuple[int, int, int], float]:
    """The first setting within a standard error of the best log loss, and the probability that makes a call."""
    held = np.empty((len(SETTINGS), len(y), len(CMS_CLASSES)))
    for rest, test in StratifiedKFold(4, shuffle=True, random_state=0).split(y, y):
        part = x[:, rest]
        for i, setting in enumerate(SETTINGS):
            chosen, arrays = _classifier(part, y[rest], between, platforms, *setting)
            held[i, test] = softmax(class_scores(arrays, fit_factors(arrays, x[np.ix_(chosen, test)])), axis=1)
    losses = -np.log(held[:, np.flatnonzero(y >= 0), y[y >= 0]])
    excess = losses - losses[losses.mean(axis=1).argmin()]
    pick = int(np.argmax(excess.mean(axis=1) <= excess.std(axis=1) / np.sqrt(excess.shape[1])))
    return SETTINGS[pick], round(float(np.quantile(held[pick, y >= 0].max(axis=1), 1 - SHARE_CALLED)), 2)


def _class_means(values: np.ndarray, classes: np.ndarray) -> np.ndarray:
    return np.array([values[:, classes == k].mean(axis=1) for k in range(len(CMS_CLASSES))]).T


def _rows(genes: pd.Index, symbols: str) -> np.ndarray:
    rows = genes.get_indexer(annotate(symbols.split())["entrez"])
    return rows[rows >= 0]


def _pattern(genes: pd.Index, x: np.ndarray) -> dict[str, np.ndarray]:
    """Correlations among variable genes of the cancer cells. Stroma and immune cells vary alike in every tumour."""
    variable = np.argsort(-x.var(axis=1))[:3000]
    z = standardise_rows(x[variable])
    others = np.array(
        [x[_rows(genes, s)].mean(axis=0) for s in (MARKERS["stroma"], "CD2 CD3D CXCL9 GZMA PTPRC CD53")]
    ).T
    own = (z - (others @ np.linalg.lstsq(others, z.T)[0]).T).var(axis=1) > 0.85
    correlations = np.corrcoef(z[own]) - np.eye(own.sum())
    kept = np.argsort(-(correlations**2).sum(axis=0))[:PATTERN_GENES]
    return {
        "pattern_entrez": genes[variable[own][kept]].to_numpy(str),
        "pattern": (100 * correlations[np.ix_(kept, kept)]).round().astype(np.int8),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    shared = parser.parse_args().folder
    model = train(shared, [data.labelled(data.cohort(shared, name)) for name in (data.RNA_SEQ, data.ARRAY)])
    (ASSETS / "models" / "cms.zip").write_bytes(model.to_bytes())


if __name__ == "__main__":
    main()
