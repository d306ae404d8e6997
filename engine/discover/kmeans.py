"""Hartigan's k-means on the samples' inner products, so that a run costs the same for any number of features."""

import numpy as np
from scipy.cluster import hierarchy

from .compiled import compiled

_MOST_PASSES = 30


def inner_products(values: np.ndarray) -> np.ndarray:
    """Samples by samples, from complete features by samples. Centring changes no distance and saves digits."""
    centred = (values - values.mean(axis=1, keepdims=True)).astype(np.float32)
    return centred.T @ centred


def kmeans(gram: np.ndarray, k: int, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    """One run from `k` random samples: labels from 0, and the within-cluster sum of squares."""
    starts = rng.choice(len(gram), k, replace=False)
    labels = np.argmin(gram[starts, starts][:, None] - 2 * gram[starts], axis=0)
    labels[starts] = np.arange(k)  # identical samples must not leave a cluster empty
    return refine(gram, labels)


def refine(gram: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, float]:
    """As `kmeans`, from given labels that run from 0 with none skipped."""
    labels, k = labels.astype(np.int64), labels.max() + 1
    sizes = np.bincount(labels).astype(np.float64)
    between = _improve(gram, labels, sizes, np.zeros((k, len(gram))), np.zeros(k))
    return labels, float(np.trace(gram, dtype=np.float64)) - between


def cut_tree(tree: np.ndarray, k: int) -> np.ndarray:
    """Exactly `k` clusters of a linkage tree, even where heights tie, numbered from 0."""
    ranked = tree.copy()
    ranked[:, 2] = np.arange(len(tree))
    return hierarchy.fcluster(ranked, k, "maxclust") - 1


@compiled
def _improve(gram: np.ndarray, labels: np.ndarray, sizes: np.ndarray, sums: np.ndarray, totals: np.ndarray) -> float:
    """Move samples one at a time while that lowers the sum of squares; return the sum between clusters.

    `sums[c, i]` is sample i's inner product with the sum of cluster c, and `totals[c]` is the squared
    length of that sum. Both arrive as zeros. A move then updates two rows and reads no feature.
    """
    k, n = sums.shape
    for i in range(n):
        row, into = gram[i], sums[labels[i]]
        for j in range(n):
            into[j] += row[j]
    for i in range(n):
        totals[labels[i]] += sums[labels[i], i]

    for _ in range(_MOST_PASSES):
        moved = False
        for i in range(n):
            old = new = labels[i]
            size, own = sizes[old], gram[i, i]
            if size == 1:
                continue
            least = (own * size * size - 2 * sums[old, i] * size + totals[old]) / (size * (size - 1))
            for c in range(k):
                size = sizes[c]
                cost = (own * size * size - 2 * sums[c, i] * size + totals[c]) / (size * (size + 1))
                if c != old and cost < least:
                    least, new = cost, c
            if new != old:
                totals[old] += own - 2 * sums[old, i]
                totals[new] += own + 2 * sums[new, i]
                sizes[old] -= 1
                sizes[new] += 1
                row, out_of, into = gram[i], sums[old], sums[new]
                for j in range(n):
                    out_of[j] -= row[j]
                    into[j] += row[j]
                labels[i] = new
                moved = True
        if not moved:
            break

    between = 0.0
    for c in range(k):
        between += totals[c] / sizes[c]
    return between
