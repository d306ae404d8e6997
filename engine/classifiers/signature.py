"""Finding a signature's genes in a cohort."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..model import Model
from ..prepare.quantile import quantile_normalise


def entrez_text(ids: Iterable[object]) -> np.ndarray:
    """Entrez ids from R, which may be numbers or text, as text that a model can hold."""
    return np.array([str(gene).removesuffix(".0") for gene in ids])


def locate(cohort: Cohort, entrez: Iterable[object]) -> np.ndarray:
    """Each gene's row in `cohort.values`, or -1 where it is absent.

    A row uploaded under that very id comes first. As in the R tools, a signature's retired id finds nothing else.
    """
    ids = pd.Index(list(entrez), dtype="str")
    rows = cohort.gene_rows.reindex(ids).to_numpy(float, copy=True)
    uploaded = pd.Series(np.arange(len(cohort.values)), index=cohort.values.index)
    uploaded = uploaded[~uploaded.index.duplicated(keep=False) & cohort.features["entrez"].notna().to_numpy()]
    exact = uploaded.reindex(ids).to_numpy(float)
    return np.nan_to_num(np.where(np.isnan(exact), rows, exact), nan=-1).astype(int)


def take_rows(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Those rows as float64, with a row of missing values for each -1."""
    taken = values[rows].astype(float)
    taken[rows < 0] = np.nan
    return taken


def gene_values(cohort: Cohort, entrez: Iterable[object]) -> np.ndarray:
    """Genes by samples, in the order asked for. An absent gene is a row of missing values."""
    return take_rows(cohort.values.to_numpy(), locate(cohort, entrez))


def eide_values(cohort: Cohort) -> np.ndarray:
    """The whole matrix as CMScaller prepares it: counts become log2(count + 0.25), quantile normalised."""
    if cohort.counts is None:
        return cohort.values.to_numpy()
    return quantile_normalise(np.log2(cohort.counts.to_numpy(np.float32) + np.float32(0.25)))


def correlate(values: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    """Pearson correlations, samples by centroids, each over the genes that both have."""
    has_x, has_y = (~np.isnan(values.T)).astype(float), (~np.isnan(centroids)).astype(float)
    x, y = np.nan_to_num(values.T).astype(float), np.nan_to_num(centroids)
    n, sum_x, sum_y = has_x @ has_y, x @ has_y, has_x @ y
    with np.errstate(invalid="ignore", divide="ignore"):
        spread = (n * (x**2 @ has_y) - sum_x**2) * (n * (has_x @ y**2) - sum_y**2)
        return np.where(spread > 1e-9, (n * (x @ y) - sum_x * sum_y) / np.sqrt(spread), np.nan)


def leading_class(weights: np.ndarray, classes: Iterable[str]) -> np.ndarray:
    """For each gene, the class whose weight or centroid is highest."""
    return np.array(list(classes))[np.nan_to_num(weights, nan=-np.inf).argmax(axis=1)]


def marked_genes(model: Model) -> pd.DataFrame:
    """A model's genes, each with the class that it marks."""
    return pd.DataFrame({name: model.arrays[name] for name in ("entrez", "marks")})
