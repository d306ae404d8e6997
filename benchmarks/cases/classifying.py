"""Reading and classifying."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import engine
from benchmarks.case import Case, simulated_cohort
from engine.classifiers.performance import train_classifier
from engine.classifiers.table import METHODS

Prepare = Callable[[int, Path], Callable[[], object]]


def write_matrix(frame: pd.DataFrame, path: Path) -> Path:
    table = pa.Table.from_pandas(frame.reset_index(), preserve_index=False)
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(delimiter="\t", quoting_style="none"))
    return path


def _read(samples: int, folder: Path) -> Callable[[], object]:
    random = np.random.default_rng(0)
    counts = random.poisson(np.exp(random.normal(2, 3, (60_000, 1)).clip(max=12)), (60_000, samples)).astype(np.int32)
    genes = pd.Index([f"ENSG{i:011}.5" for i in range(60_000)], name="gene")
    path = write_matrix(pd.DataFrame(counts, genes).add_prefix("simulated-"), folder / "counts.tsv")
    return lambda: engine.load_cohort(path)


def _classify(method: str) -> Prepare:
    def prepare(samples: int, _: Path) -> Callable[[], object]:
        cohort = simulated_cohort(samples)
        if METHODS[method].tissue == "ovarian":  # the peer's input is 1,175 signature genes
            signature = pd.concat([METHODS[key].genes()["entrez"] for key in (method, "ovarian")])
            values = cohort.values.iloc[np.argsort(~cohort.features["entrez"].isin(signature), kind="stable")[:1175]]
            cohort = engine.load_cohort(values, scale="log2")
        return lambda: engine.classify(cohort, method, force=samples < 40 or METHODS[method].tissue == "ovarian")

    return prepare


def _train(samples: int, _: Path) -> Callable[[], object]:
    cohort = simulated_cohort(samples)
    calls = engine.classify(cohort)
    return lambda: train_classifier(cohort, calls)


CASES = [
    Case(name="Read a text matrix of 60,000 genes", prepare=_read, sizes=(12, 500, 1000, 5000)),
    Case(name="cms", prepare=_classify("cms"), sizes=(12, 500, 1000, 5000)),
    Case(name="cmscaller", prepare=_classify("cmscaller"), peer_units=150, target=10),
    Case(name="cris", prepare=_classify("cris"), peer_units=151, target=10),
    Case(name="cms-rf", prepare=_classify("cms-rf"), peer_units=4.25),
    Case(name="cms-ssp", prepare=_classify("cms-ssp"), peer_units=1.25),
    *(Case(name=key, prepare=_classify(key)) for key in ("cms-metastasis", "crcassigner", "schlicker", "verhaak")),
    Case(name="ovarian", prepare=_classify("ovarian"), peer_units=142, target=100),
    Case(name="Train and test a forest", prepare=_train, sizes=(100, 500, 5000)),
]
