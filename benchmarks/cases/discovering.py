"""The network, biclusters and clusters."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import engine
from benchmarks.case import Case, for_r, simulated_cohort
from benchmarks.cases.classifying import write_matrix
from engine.discover.bicluster_annotation import annotate_biclusters
from engine.discover.pools import DataSet, pie_map
from engine.figures.pie_map import pie_map_figure
from engine.prepare.impute import impute_knn
from engine.prepare.methylation import prepare_methylation


def _network(samples: int, _: Path) -> Callable[[], object]:
    """Six systems with 27 subtypes, each a noisy view of four true classes."""
    random = np.random.default_rng(0)
    truth = np.eye(4)[random.choice(4, samples, p=[0.16, 0.43, 0.14, 0.27])]
    labels = {
        name: (2 * truth[:, np.arange(k) % 4] + random.normal(size=(samples, k))).argmax(axis=1)
        for name, k in zip("ABCDEF", (5, 6, 3, 3, 5, 5), strict=True)
    }
    return lambda: engine.subtype_network(pd.DataFrame(labels))


def _biclusters(samples: int, _: Path) -> Callable[[], object]:
    cohort = simulated_cohort(samples, genes=2000)
    return lambda: engine.find_biclusters(cohort)


def _annotated(samples: int, _: Path) -> Callable[[], object]:
    cohort = simulated_cohort(samples)
    calls = engine.classify(cohort)
    return lambda: annotate_biclusters(cohort, engine.find_biclusters(cohort), calls, "Pathways")


def _pie_map(samples: int, _: Path) -> Callable[[], object]:
    cohort = simulated_cohort(samples)
    calls, found = engine.classify(cohort), engine.find_biclusters(cohort)
    data_sets = [DataSet(cohort=replace(cohort, name=f"Copy {i}"), by=calls, found=found) for i in range(8)]
    result = pie_map(data_sets, "Pathways", rows=50)
    return lambda: pie_map_figure(result).to_json()


def _clusters(samples: int, folder: Path) -> Callable[[], object]:
    cohort = simulated_cohort(samples, genes=1000)
    for_r(folder, values=cohort.values)
    return lambda: engine.consensus_cluster(cohort)


def _impute(samples: int, folder: Path) -> Callable[[], object]:
    truth = simulated_cohort(samples).values.to_numpy()
    gaps = np.random.default_rng(0).random(truth.shape) < 0.05
    values = np.where(gaps, np.nan, truth)
    for_r(folder, values=values, truth=truth)
    return lambda: f"error {np.sqrt(np.mean((impute_knn(values)[gaps] - truth[gaps]) ** 2)):.3f}"


def _prognostic(samples: int, _: Path) -> Callable[[], object]:
    cohort = simulated_cohort(samples)
    return lambda: engine.prognostic_subtypes(cohort)


def _whole_array(samples: int, folder: Path) -> Callable[[], object]:
    random, probes = np.random.default_rng(0), 485_000 if samples > 12 else 2000
    beta = random.beta(0.6, 0.6, (probes, 1)).astype(np.float32) + 0.05 * random.standard_normal(
        (probes, samples), np.float32
    )
    beta[: probes // 50] += (
        np.float32(0.2) * random.integers(-1, 2, (probes // 50, 3), np.int8)[:, np.arange(samples) % 3]
    )
    beta = beta.clip(0, 1).round(3)
    beta[random.random(beta.shape, np.float32) < 0.01] = np.nan
    frame = pd.DataFrame(beta, pd.Index([f"cg{i:08}" for i in range(probes)], name="probe")).add_prefix("simulated-")
    path = write_matrix(frame, folder / "beta.tsv")
    return lambda: engine.consensus_cluster(prepare_methylation(engine.load_cohort(path)).cohort)


_CONSENSUS = """pdf(NULL)
library(ConsensusClusterPlus)
timed(ConsensusClusterPlus(values, maxK = 10, reps = 100, clusterAlg = "km", distance = "euclidean"))"""
_IMPUTE = """gaps <- is.na(values); values[gaps] <- NA
invisible(capture.output(seconds <- timed(filled <- impute::impute.knn(values)$data)))
cat("\\n", seconds, sprintf("error %.3f", sqrt(mean((filled[gaps] - truth[gaps])^2))))"""

CASES = [
    Case(name="Network of 27 subtypes", prepare=_network, sizes=(40, 500, 4000, 5000)),
    Case(name="Biclusters of 2,000 genes", prepare=_biclusters, sizes=(40, 500, 5000), peer_units=455, target=50),
    Case(name="Biclusters of all genes, annotated", prepare=_annotated, sizes=(40, 592, 5000)),
    Case(name="Pie map figure, 50 rows and 8 data sets", prepare=_pie_map, sizes=(200,)),
    Case(name="Consensus clustering of 1,000 genes", prepare=_clusters, peer_script=_CONSENSUS, target=10),
    Case(name="KNN imputation", prepare=_impute, peer_script=_IMPUTE, target=2),
    Case(name="Prognostic subtypes", prepare=_prognostic, sizes=(150, 500, 5000)),
    Case(name="485,000 probes, from file to clusters", prepare=_whole_array, sizes=(12, 400)),
]
