"""The cohorts behind the default CMS classifier, and how their patients are split."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import engine
from engine.cohort import Cohort
from engine.prepare.genes import annotate

RNA_SEQ, ARRAY = "colorectal/TCGA_COADREAD", "colorectal/GSE17536"


@cache
def cohort(shared: Path, name: str) -> Cohort:
    folder = shared / "cohorts" / name
    return engine.load_cohort(folder / "expression.parquet", clinical=folder / "samples.tsv", name=folder.name)


def labelled(source: Cohort) -> Cohort:
    """The tumours that the consortium examined: CMS1 to CMS4, or NOLBL where it gave no label."""
    return source.subset(source.samples["cms"].dropna().index)


def _hashed(source: Cohort, position: int) -> pd.Series:
    return source.patients.map(lambda patient: hashlib.sha256(patient.encode()).digest()[position])


def kept_back(source: Cohort) -> pd.Series:
    """By sample, whether its patient is in the quarter that is kept for testing, in cohorts without folds."""
    return _hashed(source, 2) % 4 == 0


def fold(source: Cohort) -> pd.Series:
    return _hashed(source, 1) % 5


def as_tpm(shared: Path, source: Cohort) -> Cohort:
    """The same tumours with each gene divided by its length."""
    table = pd.read_csv(shared / "redistributable/gene_lengths.tsv.gz", sep="\t")
    lengths = table["geneLength"].groupby(annotate(table["ensembl"])["entrez"]).first()
    rate = (np.exp2(source.values) - 1).div(source.features["entrez"].map(lengths).fillna(lengths.median()), axis=0)
    return engine.load_cohort(1e6 * rate / rate.sum(), clinical=source.samples, scale="linear", name=source.name)
