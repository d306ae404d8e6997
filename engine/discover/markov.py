"""Markov clustering (van Dongen 2000) of many small graphs at once."""

import numpy as np

_MOST_STEPS = 100
_NEGLIGIBLE = 1e-5


def markov_clusters(weights: np.ndarray, inflation: float) -> np.ndarray:
    """Graphs by nodes, from symmetric weights (graphs, nodes, nodes). A cluster is numbered by its first attractor.

    As in the mcl program, each node gets a loop as heavy as its heaviest edge.
    """
    flow, nodes = weights.astype(np.float32), np.arange(weights.shape[1])
    heaviest = flow.max(axis=2)
    flow[:, nodes, nodes] = np.where(heaviest > 0, heaviest, 1)
    ones = np.ones((len(nodes), 1), np.float32)
    flow /= flow @ ones
    limit, active = flow.copy(), np.arange(len(flow))
    for _ in range(_MOST_STEPS):
        flow = flow @ flow
        # Raising only the entries that matter is faster, and avoids subnormal numbers.
        kept = np.flatnonzero(flow > max(_NEGLIGIBLE, _NEGLIGIBLE ** (1 / inflation) / len(nodes)))
        raised = flow.ravel()[kept] ** np.float32(inflation)
        flow = np.zeros_like(flow)
        flow.ravel()[kept] = raised
        flow /= flow @ ones
        moving = np.abs(flow - limit[active]).reshape(len(flow), -1).max(axis=1) > 1e-4
        limit[active] = flow
        flow, active = flow[moving], active[moving]
        if not len(active):
            break
    attractor = (limit >= limit.max(axis=2, keepdims=True) - 1e-3).argmax(axis=2)
    return np.take_along_axis(attractor, attractor, axis=1)
