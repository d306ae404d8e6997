"""Applying a classifier that a user trained or uploaded."""

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..model import Model
from ..prepare.genes import annotate
from ..prepare.headings import words
from ..prepare.layout import share_of_genes
from ..stats import rank_columns, standardise_rows
from .forest import forest_prediction, is_sound, votes
from .method import TUMOURS, Method, Prediction
from .signature import correlate, gene_values, marked_genes
from .template import TEMPLATE_SUMMARY, match_template

KINDS = {
    "forest": "Genes are z-scored across the cohort and a balanced random forest votes; a call needs half of the "
    "votes.",
    "centroids": "Genes are ranked within each sample, which takes the best-correlated centroid if it leads by 0.06.",
    "template": TEMPLATE_SUMMARY,
}
LEAST_CORRELATION, LEAST_LEAD = 0.15, 0.06


def within_sample(values: np.ndarray) -> np.ndarray:
    """Each gene's rank among the sample's others, from 0 to 1."""
    return rank_columns(values) / ((~np.isnan(values)).sum(axis=0) + 1)


def class_scores(model: Model, values: np.ndarray) -> np.ndarray:
    """Samples by classes, higher being nearer, from one cohort's values of the model's genes."""
    arrays, classes = model.arrays, model.meta["classes"]
    if model.kind == "centroids":
        usual = within_sample(np.where(np.isnan(values), np.nan, arrays["usual"][:, None]))
        return correlate(within_sample(values) - usual, arrays["centroids"])
    z = np.nan_to_num(standardise_rows(values))
    if model.kind == "forest":
        return votes(arrays, z, len(classes))
    template = (arrays["marks"][:, None] == np.array(classes)).astype(float)
    return z.T @ (template / np.linalg.norm(template, axis=0) if len(classes) > 2 else 2 * template - 1)


def _predict(model: Model, cohort: Cohort) -> Prediction:
    arrays, classes, samples = model.arrays, model.meta["classes"], cohort.samples.index
    if model.kind == "template":
        return match_template(cohort, arrays["entrez"].tolist(), arrays["marks"].tolist(), classes)
    values = gene_values(cohort, arrays["entrez"])
    if model.kind == "forest":
        return forest_prediction(arrays, np.nan_to_num(standardise_rows(values)), samples, classes)
    if (cohort.scale == "log2") != (model.meta.get("scale") == "log2"):
        raise InputError(
            f"{model.name} ranks genes within a sample, and cannot mix centred with uncentred values. Train a forest "
            "instead."
        )
    scores = pd.DataFrame(class_scores(model, values), samples, classes)
    second, best = np.sort(scores.to_numpy(), axis=1)[:, -2:].T
    unclear = (best < LEAST_CORRELATION) | (best - second < LEAST_LEAD)
    return Prediction(
        scores=scores,
        confidence=pd.Series(best, samples),
        reasons=pd.Series("No centroid is clearly the best", samples[unclear]),
    )


def _is_whole(model: Model) -> bool:
    arrays, classes = model.arrays, model.meta.get("classes")
    named = (
        isinstance(classes, list)
        and all(isinstance(name, str) for name in classes)
        and len(set(classes)) == len(classes) > 1
    )
    texts = all(
        name in arrays and arrays[name].dtype.kind == "U" and arrays[name].ndim == 1 for name in ("entrez", "marks")
    )
    if not (named and texts and classes and len(arrays["marks"]) == (genes := len(arrays["entrez"])) > 0):
        return False
    if model.kind == "centroids":
        shapes = {"usual": (genes,), "centroids": (genes, len(classes))}
        return all(
            name in arrays and arrays[name].shape == shape and arrays[name].dtype.kind == "f"
            for name, shape in shapes.items()
        )
    return model.kind == "template" or is_sound(arrays, genes, len(classes))


def as_method(model: Model) -> Method:
    if model.kind not in KINDS:
        raise InputError(
            f"{model.name} is not a classifier. Risk scores and clusters are applied under Clusters and risk."
        )
    if not _is_whole(model):
        raise InputError(f"{model.name} is damaged. Train it again.")

    def predict(cohort: Cohort) -> Prediction:
        prediction = _predict(model, cohort)
        return Prediction(**{**vars(prediction), "provenance": {**prediction.provenance, "checksum": model.digest}})

    alone = model.kind == "centroids"
    return Method(
        key="trained",
        title=model.name,
        summary=KINDS[model.kind],
        citation=str(model.meta.get("origin", "your own")),
        tissue="any",
        specimens=TUMOURS,
        classes=tuple(model.meta["classes"]),
        score_kind="correlation" if alone else "probability" if model.kind == "forest" else "distance",
        confidence="correlation"
        if alone
        else "share of trees"
        if model.kind == "forest"
        else "1 minus the false discovery rate",
        genes=lambda: marked_genes(model),
        predict=predict,
        centred_on_cohort=not alone,
        least_samples=1 if alone else 40,
    )


def template_model(table: pd.DataFrame, name: str) -> Model:
    """From a table with a column of genes and a column of the class that each marks."""
    text = table.astype("str").fillna("")
    classes = [c for c in text if 2 <= text[c].nunique() <= min(30, len(text) / 2)]
    classes.sort(key=lambda c: words(str(c)) not in ("class", "subtype", "group"))
    genes = max(text.columns.drop(classes[:1]), key=lambda c: share_of_genes(text[c].head(300).tolist()), default=None)
    if not classes or genes is None:
        raise InputError(
            f"{name} is no template. That has a column of genes and a column that gives the class of each, with two "
            "or more classes."
        )
    rows = (
        pd.DataFrame({"entrez": annotate(text[genes])["entrez"], "marks": text[classes[0]].to_numpy()})
        .dropna()
        .query("marks != ''")
    )
    sizes = rows["marks"].value_counts().reindex(sorted(set(text[classes[0]]) - {""}), fill_value=0)
    if sizes.min() < 2:
        raise InputError(
            f"{name} has {sizes.min()} known human genes for {sizes.idxmin()}; each class needs at least 2."
        )
    arrays = {column: rows[column].to_numpy(str) for column in rows}
    return Model(
        kind="template", name=name, arrays=arrays, meta={"classes": list(sizes.index), "origin": "an uploaded template"}
    )
