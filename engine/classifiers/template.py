"""Nearest template prediction (Hoshida 2010), as CMScaller does it (Eide 2017)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from ..cohort import Cohort
from ..errors import InputError
from ..stats import fdr, standardise_rows
from .method import Prediction
from .signature import eide_values, locate

PERMUTATIONS = 1000
MOST_FDR = 0.05
SEED = 0
TEMPLATE_SUMMARY = (
    "Genes are z-scored across the cohort and each sample is matched to the nearest template by cosine "
    f"distance; a call needs a false discovery rate of at most {MOST_FDR} over {PERMUTATIONS:,} random gene sets."
)


def match_template(cohort: Cohort, entrez: Sequence[str], marks: Sequence[str], classes: Sequence[str]) -> Prediction:
    """Match samples to a template whose row i says that gene `entrez[i]` is high in class `marks[i]`."""
    z = standardise_rows(eide_values(cohort))
    rows = locate(cohort, entrez)
    usable = _usable_genes(z, rows[rows >= 0])
    kept = (rows >= 0) & usable[rows]
    member = np.asarray(marks)[kept, None] == np.asarray(classes)
    for name, size in zip(classes, member.sum(axis=0), strict=True):
        if size < 2:
            raise InputError(f"Only {size} of the template's genes for {name} vary in this matrix; 2 is the least.")
    template = np.where(member, 1.0, -1.0 if len(classes) == 2 else 0.0)
    template /= np.linalg.norm(template, axis=0)

    np.nan_to_num(z, copy=False)
    signature = z[rows[kept]].astype(float)
    with np.errstate(invalid="ignore"):
        cosines = signature.T @ template / np.linalg.norm(signature, axis=0)[:, None]
    best = cosines.max(axis=1)
    p = np.where(np.isnan(best), np.nan, _permutation_p(z, np.flatnonzero(usable), template, best))
    tests = pd.DataFrame({"p": p, "fdr": fdr(p)}, index=cohort.samples.index)
    unused = int((rows >= 0).sum() - kept.sum())
    return Prediction(
        scores=pd.DataFrame(np.sqrt((1 - cosines) / 2), index=tests.index, columns=list(classes)),
        confidence=1 - tests["fdr"],
        reasons=tests.loc[tests["fdr"] > MOST_FDR, "fdr"].map(
            "No closer to a template than random genes are (FDR {:.2f})".format
        ),
        extra=tests,
        notes=(f"{unused} template genes are constant or have missing values, and were not used.",) * bool(unused),
        provenance={"seed": SEED},
    )


def _usable_genes(z: np.ndarray, template_rows: np.ndarray) -> np.ndarray:
    """Complete genes, as in CMScaller. Where gaps are so scattered that this would gut the template,
    genes seen in half the samples stay, and their gaps count as average."""
    gaps = np.isnan(z).mean(axis=1)
    mostly_seen = gaps <= 0.5
    enough = (gaps[template_rows] == 0).sum() >= 0.7 * mostly_seen[template_rows].sum()
    return gaps == 0 if enough else mostly_seen


def _permutation_p(z: np.ndarray, genes: np.ndarray, template: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """How often random genes of the same sample match some template as well.

    All samples share the random gene sets, which turns the resampling into two sparse products.
    """
    size, classes = template.shape
    draws = np.random.default_rng(SEED).choice(genes, (PERMUTATIONS, size))

    def summing(weights: np.ndarray) -> sparse.csr_array:
        used = np.flatnonzero(weights)
        starts = np.arange(PERMUTATIONS + 1) * len(used)
        entries = np.tile(weights[used].astype(np.float32), PERMUTATIONS)
        return sparse.csr_array((entries, draws[:, used].ravel(), starts), shape=(PERMUTATIONS, len(z)))

    products, squares = sparse.vstack([summing(weights) for weights in template.T]), summing(np.ones(size))
    above = np.empty(len(observed))
    for start in range(0, len(observed), 64):  # narrow blocks stay in the processor's cache
        part = slice(start, start + 64)
        block = np.ascontiguousarray(z[:, part])
        with np.errstate(invalid="ignore"):
            null = (products @ block).reshape(classes, PERMUTATIONS, -1).max(axis=0) / np.sqrt(squares @ block**2)
        above[part] = (null > observed[part]).sum(axis=0) + (null == observed[part]).sum(axis=0) / 2
    return np.maximum((1 + above) / (PERMUTATIONS + 1), 1 / PERMUTATIONS)
