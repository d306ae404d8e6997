"""Knowing a patient again, in their own cohort and in any combination of it."""

from collections.abc import Callable, Iterable

import pandas as pd

from ..cohort import Cohort
from .matching import barcode


def bare_name(name: str) -> str:
    """Without the cohort's name that combining puts first, and a TCGA barcode as its patient's."""
    name = name.rpartition(": ")[2]
    return code.patient if (code := barcode(name)) else name


def _names(cohort: Cohort) -> pd.DataFrame:
    """By sample, its patient here and in the cohort that it came from."""
    own = pd.concat([source.patients for source in cohort.sources or (cohort,)])
    return pd.DataFrame({"here": cohort.patients, "own": own.reindex(cohort.samples.index).fillna(cohort.patients)})


def patients_of(cohort: Cohort, samples: Iterable[str]) -> frozenset[str]:
    """Every name that these samples' patients go by."""
    names = _names(cohort)
    return frozenset(names[names["here"].isin(cohort.patients[list(samples)])].to_numpy().ravel())


def is_among(cohort: Cohort, known: Iterable[str], mark: Callable[[str], str] = bare_name) -> pd.Series:
    """By sample, whether its patient is one of `known`, which are compared as `mark` writes them."""
    return _names(cohort).map(mark).isin(set(known)).any(axis=1).groupby(cohort.patients).transform("any")
