"""Maps of the samples."""

import threading
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..prepare.pca import centred_rows, principal_components
from ..progress import Progress, silent
from ..result import Result, listed

METHODS = ("pca", "umap", "sparse")
LEAST_FOR_UMAP = 10
_one_umap_at_a_time = threading.Lock()
"""numba's default thread pool aborts the process when two threads enter it."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Embedding(Result):
    coordinates: pd.DataFrame
    """Samples by PC1 to PC4, by UMAP1 and UMAP2, or by Factor 1 to 4."""
    explained: pd.Series
    """By principal component, its share of the variance."""
    loadings: pd.DataFrame
    """Genes by components or factors; empty for UMAP."""


def embed(cohort: Cohort, method: str = "pca", *, seed: int = 0, progress: Progress = silent) -> Embedding:
    """Map the tumours on their 2,000 most variable genes. `sparse` gives factors of a few genes each."""
    if (method := method.lower()) not in METHODS:
        raise InputError(f"There is no map called {method}. There are {listed(METHODS)}.")
    cohort = cohort.tumours
    cohort.require_values("A map of the samples")
    values, samples = cohort.values.to_numpy(), cohort.samples.index
    components = principal_components(values, 4 if method == "pca" else 30)
    genes, about = (
        cohort.symbols[components.rows].rename("gene"),
        f"the {len(components.rows):,} most variable features",
    )
    if method == "umap":
        if len(cohort) < LEAST_FOR_UMAP:
            raise InputError(f"UMAP needs at least {LEAST_FOR_UMAP} samples; {cohort.name} has {len(cohort)}. Use PCA.")
        progress(0.1, "The first map after installing takes about a minute; later ones take a second.")
        return Embedding(
            coordinates=pd.DataFrame(umap_layout(components.scores, seed), samples, ["UMAP1", "UMAP2"]),
            explained=pd.Series(dtype=float),
            loadings=pd.DataFrame(),
            notes=("UMAP keeps neighbours together. The sizes of its clumps and the gaps between them mean little.",),
            method=f"Samples were mapped by UMAP (McInnes 2018; seed {seed}) on 30 principal components of {about}.",
        )
    if method == "pca":
        names = [f"PC{i + 1}" for i in range(len(components.explained))]
        return Embedding(
            coordinates=pd.DataFrame(components.scores, samples, names),
            explained=pd.Series(components.explained, names),
            headline="Each point is a tumour, and tumours that are alike lie close together.",
            loadings=pd.DataFrame(components.loadings, genes, names),
            method=f"Principal components were computed on {about}.",
        )
    from sklearn.decomposition import SparsePCA

    progress(0.2, "Finding sparse factors")
    # The leading components, with their negatives so that centring changes nothing, stand for the samples.
    summary = components.loadings.T * np.sqrt(components.explained)[:, None]
    summary /= np.abs(summary).max()
    with warnings.catch_warnings(action="ignore"):
        model = SparsePCA(min(4, len(summary)), alpha=0.4, method="cd", max_iter=30, random_state=seed).fit(
            np.r_[summary, -summary]
        )
    loadings = model.components_[model.components_.any(axis=1)].T
    if loadings.shape[1] < 2:
        raise InputError(
            "These samples vary in one direction only, so there are no sparse factors to compare. Use PCA."
        )
    names = [f"Factor {i + 1}" for i in range(loadings.shape[1])]
    return Embedding(
        coordinates=pd.DataFrame(centred_rows(values[components.rows]).T @ loadings, samples, names),
        explained=pd.Series(dtype=float),
        loadings=pd.DataFrame(loadings, genes, names),
        notes=(
            "Each factor uses only some of the genes. Sparse PCA stands in for the Bayesian factor model of Guinney "
            "2015.",
        ),
        method=f"Sparse principal components (Zou 2006; seed {seed}) were computed on {about}.",
    )


def umap_layout(points: np.ndarray, seed: int = 0) -> np.ndarray:
    with _one_umap_at_a_time, warnings.catch_warnings(action="ignore"):
        from sklearn.neighbors import NearestNeighbors
        from umap import UMAP

        count, points = min(15, len(points) - 1), points.astype(np.float32)
        # UMAP's own search, for over 4,096 samples, compiles for a minute in every process. An exact one is quick.
        distances, neighbours = NearestNeighbors(n_neighbors=count).fit(points).kneighbors(points)
        model = UMAP(
            n_neighbors=count,
            min_dist=0.3,
            random_state=seed,
            n_jobs=1,
            compatibility_layout=True,
            precomputed_knn=(neighbours, distances.astype(np.float32)),
            force_approximation_algorithm=True,
        )
        return model.fit_transform(points)
