"""Biclusters: genes that are high or low together in some of the tumours (after BC-CRC)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..digest import digest
from ..errors import InputError
from ..grouping import Grouping
from ..progress import Progress, part, silent
from ..result import Result, counted
from .blocks import find_blocks

LEAST_SAMPLES, MOST_GENES = 30, 30_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Bicluster:
    name: str
    genes: pd.Index
    rows: np.ndarray
    """The genes' rows in the cohort's matrix."""
    directions: np.ndarray
    """By gene: 1 if it is high in these samples, -1 if low, 0 if middling."""
    samples: pd.Index
    density: float
    log10_p: float
    """An upper bound on the chance of such a block in a random matrix."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Biclusters(Result):
    """A sequence, best first."""

    found: tuple[Bicluster, ...]
    rows: np.ndarray
    """The rows that were searched."""
    samples: pd.Index

    def __len__(self) -> int:
        return len(self.found)

    def __getitem__(self, position: Any) -> Any:
        return self.found[position]

    def __iter__(self) -> Iterator[Bicluster]:
        return iter(self.found)

    @cached_property
    def digest(self) -> str:
        return digest(self.method, self.members, np.concatenate([self.rows, *(bicluster.rows for bicluster in self)]))

    @cached_property
    def members(self) -> pd.DataFrame:
        """Samples by biclusters: 1 inside, else 0."""
        inside = np.zeros((len(self.samples), len(self)), np.float32)
        for i, bicluster in enumerate(self):
            inside[self.samples.get_indexer(bicluster.samples), i] = 1
        return pd.DataFrame(inside, self.samples, pd.Index([bicluster.name for bicluster in self], dtype="str"))

    def grouping(self, name: str, *, shaped_by: frozenset[str] = frozenset()) -> Grouping:
        labels = self.members[name].map({1: "Inside", 0: "Outside"})
        return Grouping(
            name=f"Bicluster {name}",
            labels=labels,
            levels=("Outside", "Inside"),
            reference="Outside",
            from_expression=True,
            shaped_by=shaped_by,
            method=self.method,
        )


def expressed_rows(cohort: Cohort) -> np.ndarray:
    """A complete row for each gene, less those mostly zero (sequencing) or among the lowest 30% (arrays)."""
    values = cohort.values.to_numpy()
    rows = cohort.gene_rows.to_numpy() if len(cohort.gene_rows) > len(values) / 4 else np.arange(len(values))
    low, high, mean = values.min(axis=1)[rows], values.max(axis=1)[rows], values.mean(axis=1)[rows]
    keep = high > low
    if cohort.scale == "log2" and keep.any():
        zeros = (values == 0).mean(axis=1)[rows]
        keep &= (
            zeros <= 0.85
            if zeros.mean() > 0.002 or cohort.counts is not None
            else (len(rows) < 5000) | (mean > np.quantile(mean[keep], 0.3))
        )
    return np.sort(rows[keep][np.argsort(-(high - low)[keep], kind="stable")[:MOST_GENES]])


def discretise(values: np.ndarray, levels: int, seed: int) -> np.ndarray:
    """A binary row for each gene and level. Ties are broken at random, so that sample order makes no blocks."""
    random, n = np.random.default_rng(seed), values.shape[1]
    binary, level = np.zeros((len(values), levels, n), bool), np.arange(n) * levels // n
    for gene, row in enumerate(np.ascontiguousarray(values)):
        shuffle = random.permutation(n)
        binary[gene, level, shuffle[np.argsort(row[shuffle])]] = True
    return binary.reshape(-1, n)


def find_biclusters(
    cohort: Cohort,
    *,
    levels: int = 3,
    consistency: float = 0.7,
    overlap: float = 0.25,
    seed: int = 0,
    progress: Progress = silent,
) -> Biclusters:
    """Cut each expressed gene into `levels` quantiles, and find blocks that a random matrix would not hold."""
    cohort = cohort.tumours
    cohort.require_values("Finding biclusters")
    if len(cohort) < LEAST_SAMPLES:
        raise InputError(
            f"Biclusters need at least {LEAST_SAMPLES} tumours, and about 100 to be useful; {cohort.name} has "
            f"{len(cohort)}."
        )
    if not (2 <= levels <= 5 and 1 / levels < consistency <= 1 and 0 <= overlap <= 1):
        raise InputError(
            "Biclusters take 2 to 5 levels, a consistency above one level's share, and an overlap from 0 to 1."
        )
    progress(0, "Cutting genes into levels")
    rows, samples = expressed_rows(cohort), cohort.samples.index
    if len(rows) < 20:
        raise InputError(f"Biclusters need at least 20 expressed genes without gaps; {cohort.name} has {len(rows)}.")
    binary = discretise(cohort.values.to_numpy()[rows], levels, seed)
    found = tuple(
        Bicluster(
            name=f"B{rank + 1}",
            genes=cohort.symbols[rows[block.rows // levels]],
            rows=rows[block.rows // levels],
            directions=np.sign(block.rows % levels - (levels - 1) / 2).astype(np.int8),
            samples=samples[block.columns],
            density=block.ones / len(block.rows) / len(block.columns),
            log10_p=block.log10_p,
        )
        for rank, block in enumerate(
            find_blocks(binary, consistency=consistency, overlap=overlap, progress=part(progress, 0.1, 1))
        )
    )
    sizes = np.median([(len(b.genes), len(b.samples)) for b in found] or [(0, 0)], axis=0)
    return Biclusters(
        found=found,
        rows=rows,
        samples=samples,
        headline=f"{counted(len(found), 'bicluster')} that chance cannot explain, typically {sizes[0]:.0f} genes in "
        f"{sizes[1]:.0f} of the {len(samples):,} tumours."
        if found
        else f"No block of genes and tumours is denser than chance allows among these {len(samples):,} tumours.",
        method=f"{len(rows):,} expressed genes were cut into {levels} quantile levels (ties at random, seed {seed}), "
        f"and biclusters were grown from seeds with consistency {consistency:g} and overlap {overlap:g}. "
        "Those with a union bound under 0.01 were kept.",
    )
