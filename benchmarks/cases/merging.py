"""Batch correction, merging, quality and clinical sheets."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.case import Case, for_r, simulated_cohort, simulated_frames
from engine.discover.merge_with_msi import merge_cohorts
from engine.prepare.clinical import attach_clinical
from engine.prepare.combat import combat
from engine.prepare.quality import check_quality


def _combat(samples: int, folder: Path) -> Callable[[], object]:
    values = simulated_cohort(samples).values.to_numpy()
    for_r(folder, values=values)
    return lambda: combat(values, np.arange(samples) % 4)


def _merge(samples: int, _: Path) -> Callable[[], object]:
    whole = simulated_cohort(samples)
    halves = [replace(whole.subset(whole.samples.index[i::2]), name=f"Half {i + 1}") for i in (0, 1)]
    return lambda: merge_cohorts(halves)


def _quality(samples: int, _: Path) -> Callable[[], object]:
    cohort = simulated_cohort(samples)
    return lambda: check_quality(cohort)


def _sheet(samples: int, _: Path) -> Callable[[], object]:
    sheet = simulated_frames(samples, genes=10)[1].astype("str")
    return lambda: attach_clinical(None, [sheet])


CASES = [
    Case(
        name="ComBat, 4 batches",
        prepare=_combat,
        peer_script="library(sva); timed(ComBat(values, seq_len(ncol(values)) %% 4))",
        target=5,
    ),
    Case(name="Merge two cohorts' expression", prepare=_merge, sizes=(100, 500, 5000)),
    Case(name="Sample quality", prepare=_quality),
    Case(name="Read a clinical sheet", prepare=_sheet),
]
