"""Random forests as flat arrays, from R or from scikit-learn, and their votes.

The nodes of all trees lie end to end. Node i goes to `children[i, 0]` if its `feature` is at most its
`threshold`, and else to `children[i, 1]`. A leaf has feature -1 and gives its `vote`. `roots` start the trees.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .method import Prediction

Forest = Mapping[str, np.ndarray]
LEAST_VOTES = 0.5


def _joined(trees: Sequence[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]]) -> dict[str, np.ndarray]:
    feature, threshold, children, vote = (np.concatenate(part) for part in zip(*trees, strict=True))
    sizes = [len(tree[0]) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    leaf = feature < 0
    return {
        "roots": roots.astype(np.int32),
        "feature": np.where(leaf, -1, feature).astype(np.int32),
        "threshold": np.where(leaf, 0, threshold).astype(float),
        "children": np.where(leaf[:, None], 0, children + np.repeat(roots, sizes)[:, None]).astype(np.int32),
        "vote": np.where(leaf, vote, 0).astype(np.int16),
    }


def from_r(forest: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """Convert the `forest` element of an R randomForest, whose indices start at 1."""
    status, variable, split, children, vote = (
        np.asarray(forest[name]) for name in ("nodestatus", "bestvar", "xbestsplit", "treemap", "nodepred")
    )
    feature = np.where(status == -1, -1, variable - 1)
    sizes = np.asarray(forest["ndbigtree"]).astype(int)
    return _joined(
        [(feature[:n, t], split[:n, t], children[:n, :, t] - 1, vote[:n, t] - 1) for t, n in enumerate(sizes)]
    )


def from_sklearn(estimators: Sequence[Any]) -> dict[str, np.ndarray]:
    """Convert fitted decision trees that all saw every class, such as a forest's `estimators_`."""
    trees = (estimator.tree_ for estimator in estimators)
    return _joined(
        [
            (t.feature, t.threshold, np.c_[t.children_left, t.children_right], t.value[:, 0].argmax(axis=1))
            for t in trees
        ]
    )


def is_sound(forest: Forest, features: int, classes: int) -> bool:
    """Whether arrays from a user's file are a forest whose every walk ends at a leaf."""
    names = ("roots", "feature", "children", "vote")
    if not all(name in forest and forest[name].dtype.kind == "i" for name in names) or "threshold" not in forest:
        return False
    roots, feature, children, vote = (forest[name] for name in names)
    n, threshold = feature.size, forest["threshold"]
    return bool(
        feature.shape == vote.shape == threshold.shape == (n,)
        and threshold.dtype.kind == "f"
        and children.shape == (n, 2)
        and roots.ndim == 1
        and 0 < len(roots) <= 10_000
        and ((roots >= 0) & (roots < n)).all()
        and (feature < features).all()
        and ((vote >= 0) & (vote < classes)).all()
        and ((children > np.arange(n)[:, None]) & (children < n))[feature >= 0].all()
    )


def votes(forest: Forest, values: np.ndarray, classes: int) -> np.ndarray:
    """The share of trees for each class, samples by classes. `values` is features by samples."""
    feature, threshold, children = forest["feature"], forest["threshold"], forest["children"].ravel()
    trees = len(forest["roots"])
    shares = []
    for start in range(0, values.shape[1], 128):
        block = np.ascontiguousarray(values[:, start : start + 128].T)
        sample = np.repeat(np.arange(len(block)), trees)
        node = np.tile(forest["roots"], len(block)).astype(np.intp)
        walking = np.flatnonzero(feature[node] >= 0)
        while len(walking):
            at = node[walking]
            right = block.ravel()[sample[walking] * len(values) + feature[at]] > threshold[at]
            node[walking] = at = children[2 * at + right]
            walking = walking[feature[at] >= 0]
        tally = np.bincount(sample * classes + forest["vote"][node], minlength=len(block) * classes)
        shares.append(tally.reshape(-1, classes) / trees)
    return np.concatenate(shares)


def forest_prediction(
    forest: Forest,
    values: np.ndarray,
    samples: pd.Index,
    classes: Sequence[str],
    *,
    least: float = LEAST_VOTES,
) -> Prediction:
    """Call the class that has at least `least` of the votes."""
    scores = pd.DataFrame(votes(forest, values, len(classes)), index=samples, columns=list(classes))
    best = scores.max(axis=1)
    return Prediction(
        scores=scores,
        confidence=best,
        reasons=best[best < least].map(f"No class has {least:.0%} of the trees (the best has {{:.0%}})".format),
    )
