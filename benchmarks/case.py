"""What a benchmark case is, and the inputs that cases share."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import engine

GENES = 17_045


@dataclass(frozen=True, kw_only=True)
class Case:
    name: str
    prepare: Callable[[int, Path], Callable[[], object]]
    """Takes the number of samples and a scratch folder; returns the call to time. It runs in a new process."""
    sizes: tuple[int, ...] = (12, 500, 5000)
    peer_size: int = 1000
    """The size at which the peer is compared; timed as well where there is a peer."""
    peer_units: float | None = None
    """The R tool's published CPU time, in units of one 2000 x 2000 float64 product on one thread."""
    peer_script: str | None = None
    """Or R code that wraps its work in `timed()`. The matrices that `prepare` gave to `for_r` are its variables."""
    target: float | None = None
    """How many times faster than the peer it should be."""


def for_r(folder: Path, **matrices: Any) -> None:
    """Leave matrices for the peer, if this is the run beside it."""
    for name, matrix in matrices.items() if (folder / "peer").exists() else ():
        np.asarray(matrix, dtype=float).T.tofile(folder / "peer" / f"{name}-{len(matrix)}")


def simulated_frames(samples: int, genes: int = GENES, seed: int = 7) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Simulated counts and a clinical sheet: the example's tumours resampled, with noise of sd 0.3 in log2."""
    example = engine.example_cohort()
    random = np.random.default_rng(seed)
    complete = example.values.dropna()
    complete = complete[complete.mean(axis=1).rank(ascending=False, method="first") <= genes]
    picks = random.integers(len(example), size=samples)
    values = complete.to_numpy()[:, picks]
    values += 0.3 * random.standard_normal(values.shape, dtype=np.float32)
    names = pd.Index([f"simulated-{i + 1}" for i in range(samples)], name="sample")
    counts = pd.DataFrame(np.rint(np.exp2(values) - 1).clip(0), index=complete.index, columns=names)
    return counts, example.samples.iloc[picks].drop(columns="patient").set_axis(names)


def simulated_cohort(samples: int, genes: int = GENES) -> engine.Cohort:
    counts, sheet = simulated_frames(samples, genes)
    return engine.load_cohort(counts, clinical=sheet, name="Simulated")
