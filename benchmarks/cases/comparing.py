"""Survival, expression and gene sets."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import engine
from benchmarks.case import Case, for_r, simulated_cohort
from engine.cohort import Cohort
from engine.compare.associations import associations
from engine.compare.cox_model import cox_model
from engine.compare.enrichment import gene_set_tests, set_scores
from engine.compare.gene_sets import PANEL, collection
from engine.prepare.quantile import quantile_normalise


def _on_calls(function: Callable[..., Any], **options: Any) -> Callable[[int, Path], Callable[[], object]]:
    def prepare(samples: int, folder: Path) -> Callable[[], object]:
        cohort = simulated_cohort(samples)
        by = engine.Grouping(name="CMS", labels=engine.classify(cohort).table["nearest"])
        _write_sets(cohort, folder)
        for_r(folder, counts=cohort.counts, groups=pd.factorize(by.labels)[0][:, None])
        return lambda: function(cohort, by, **options)

    return prepare


def _write_sets(cohort: Cohort, folder: Path) -> None:
    sets = collection(PANEL)
    for_r(folder, sets=np.array([cohort.features["entrez"].isin(sets.genes(name)) for name in sets.names]).T)


def _screen(samples: int, folder: Path) -> Callable[[], object]:
    cohort = simulated_cohort(samples, genes=2000)
    cohort = cohort.subset(cohort.samples["OS_months"].dropna().index)
    for_r(folder, values=cohort.values, outcome=cohort.samples[["OS_months", "OS_event"]])
    return lambda: engine.cox_screen(cohort)


def _on_values(function: Callable[[Cohort], object]) -> Callable[[int, Path], Callable[[], object]]:
    def prepare(samples: int, folder: Path) -> Callable[[], object]:
        cohort = simulated_cohort(samples)
        _write_sets(cohort, folder)
        for_r(folder, values=cohort.values)
        return lambda: function(cohort)

    return prepare


_SETS = "index <- apply(sets == 1, 2, which, simplify = FALSE); names(index) <- seq_along(index)\n"
_CAMERA = (
    _SETS
    + """design <- model.matrix(~ 0 + factor(groups[, 1]))
timed({
  v <- limma::voom(counts, design, normalize.method = "quantile")
  for (k in 1:4) limma::camera(v, index, design, contrast = ifelse(1:4 == k, 1, -1 / 3))
})"""
)
_SSGSEA = (
    _SETS
    + """rownames(values) <- seq_len(nrow(values)); library(GSVA)
timed(gsva(values, lapply(index, as.character), method = "ssgsea", verbose = FALSE))"""
)
_COX = """library(survival); y <- Surv(outcome[, 1], outcome[, 2]); x <- t(values); control <- coxph.control()
timed(for (i in seq_len(ncol(x))) coxph.fit(x[, i, drop = FALSE], y, NULL, NULL, NULL, control, NULL, "efron", NULL))"""

CASES = [
    Case(name="Kaplan-Meier and log-rank", prepare=_on_calls(engine.compare_survival)),
    Case(name="Adjusted Cox model", prepare=_on_calls(cox_model, adjust=["age"])),
    Case(name="Cox screen of 2,000 genes", prepare=_screen, sizes=(40, 500, 5000), peer_script=_COX, target=3),
    Case(
        name="Differential expression, voom",
        prepare=_on_calls(engine.differential_expression),
        peer_units=46.9,
        target=10,
    ),
    Case(name="voom with camera", prepare=_on_calls(gene_set_tests), peer_script=_CAMERA, target=10),
    Case(name="ssGSEA", prepare=_on_values(set_scores), peer_script=_SSGSEA, target=10),
    Case(name="Clinical associations", prepare=_on_calls(associations)),
    Case(name="PCA", prepare=_on_values(engine.embed), sizes=(12, 500, 1000, 5000)),
    Case(name="UMAP", prepare=_on_values(lambda cohort: engine.embed(cohort, "umap"))),
    Case(
        name="Quantile normalisation",
        prepare=_on_values(lambda cohort: quantile_normalise(cohort.values.to_numpy())),
        peer_script="timed(limma::normalizeQuantiles(values))",
        target=10,
    ),
]
