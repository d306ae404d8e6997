"""Single-sample gene set enrichment (Barbie 2009), as GSVA computes it."""

import numpy as np
from scipy import sparse

EXPONENT = 0.25


def ssgsea(values: np.ndarray, sets: np.ndarray | sparse.csr_array, *, normalise: bool = True) -> np.ndarray:
    """Sets by samples, from genes by samples and from sets by genes. Genes with a missing value are left out.

    The running sum has a closed form in the genes' ranks, so a sample costs one sort.
    """
    complete = ~np.isnan(values).any(axis=1)
    members = sparse.csr_array(sets, dtype=float)[:, complete]
    used, n = np.unique(members.indices), int(complete.sum())
    members, sizes = members[:, used], np.diff(members.indptr)
    weights, row = np.arange(n + 1) ** EXPONENT, np.arange(n, 0, -1, dtype=np.int64) - 1
    scores, place = np.empty((members.shape[0], values.shape[1])), np.empty(n, dtype=np.int64)
    for sample, column in enumerate(values.T):
        # One integer holds the value's bits and then the row, so that a plain sort breaks ties as GSVA does.
        bits = (column[complete].astype(np.float32) + np.float32(0)).view(np.int32)
        keys = np.sort((bits ^ (bits >> 31 & 0x7FFFFFFF)).astype(np.int64) << 32 | row)
        place[n - 1 - (keys & 0xFFFFFFFF)] = np.arange(n)
        ordered = keys >> 32
        starts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True])
        rank = np.repeat((starts[:-1] + starts[1:] + 1) // 2, np.diff(starts))
        position, weight = place[used] + 1.0, weights[rank[place[used]]]
        inside, total, placed = (members @ np.c_[weight * position, weight, position]).T
        with np.errstate(invalid="ignore", divide="ignore"):
            scores[:, sample] = inside / total - (n * (n + 1) / 2 - placed) / (n - sizes)
    if normalise and (span := np.ptp(scores[np.isfinite(scores)]) if np.isfinite(scores).any() else 0):
        scores /= span
    return scores
