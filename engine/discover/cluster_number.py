"""Whether the data hold clusters at all, and how many.

Consensus alone cannot say: k-means cuts one elongated cloud in the same place every time, which looks
perfectly stable. So each k is also compared with clouds that have the data's shape and no clusters.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import linalg, special
from scipy.cluster import hierarchy

from ..progress import Progress
from .kmeans import cut_tree, kmeans, refine

STABLE = 0.7
"""The consensus that every cluster must reach."""
_CLOUDS, _STARTS, _AXES, _MOST_SAMPLES = 30, 4, 30, 300


def tightness(gram: np.ndarray, ks: Sequence[int], rng: np.random.Generator, progress: Progress) -> pd.DataFrame:
    """By k: `gap` (Tibshirani 2001), its `gap_sd` among the clouds, and `p`, corrected for the ks tried.

    A cloud is the leading principal components under a random rotation of the samples. It keeps each
    component's variance exactly, and is what the data would be if they came from one normal distribution.
    """
    chosen = rng.permutation(len(gram))[:_MOST_SAMPLES]
    gram = gram[np.ix_(chosen, chosen)].astype(float)
    gram += gram.mean() - gram.mean(axis=0) - gram.mean(axis=1, keepdims=True)
    n, count = len(gram), min(_AXES, len(gram) - 1)
    variances, axes = linalg.eigh(gram, subset_by_index=(n - count, n - 1))
    lengths = np.sqrt(variances.clip(0))

    def log_spread(basis: np.ndarray) -> np.ndarray:
        points = (basis * lengths).astype(np.float32)
        products = points @ points.T
        tree = hierarchy.ward(points)  # random starts alone miss some of many distant clusters
        within = [
            min(refine(products, cut_tree(tree, k))[1], *(kmeans(products, k, rng)[1] for _ in range(_STARTS)))
            for k in ks
        ]
        return np.log(np.maximum(within, 1e-6 * variances.sum() + 1e-30))

    clouds = np.empty((_CLOUDS, len(ks)))
    for cloud in range(_CLOUDS):
        progress(cloud / _CLOUDS, "Comparing with data that hold no clusters")
        noise = rng.standard_normal((n, count))
        clouds[cloud] = log_spread(np.linalg.qr(noise - noise.mean(axis=0)).Q)
    gap = clouds.mean(axis=0) - log_spread(axes)
    sd = clouds.std(axis=0, ddof=1) * np.sqrt(1 + 1 / _CLOUDS) + 1e-9
    p = np.minimum(special.stdtr(_CLOUDS - 1, -gap / sd) * len(ks), 1)
    return pd.DataFrame({"gap": gap, "gap_sd": sd, "p": p}, index=ks)


def suggest(summary: pd.DataFrame) -> tuple[int | None, str]:
    """The number of clusters that the data support, if any, and the reason."""
    tight = summary[summary["p"] < 0.05]
    sound = tight[tight["weakest_consensus"] >= STABLE]
    if tight.empty:
        return None, "No split is tighter than those of one cloud of the same shape without any clusters."
    if sound.empty:
        return None, "At every number tried, some cluster is a few outliers or falls apart on resampling."
    best = sound.loc[sound["gap"].idxmax()]
    k = int(sound.index[sound["gap"] >= best["gap"] - best["gap_sd"]][0])
    row = summary.loc[k]
    return k, (
        f"With {k} clusters, the members of each stay together in at least {row['weakest_consensus']:.0%} of "
        f"resamples, and {row['pac']:.0%} of all pairs are ambiguous. They are tighter than chance, and no "
        "other stable number is clearly tighter."
    )
