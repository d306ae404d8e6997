"""Knowing a patient again, in their own cohort and in any combination of it."""

from collections.abc import Callable, Iterable

import pandas as pd

from ..cohort import Cohort
from .matching import barcode


def usual_name(name: str) -> str:
    """A TCGA barcode as its patient's; any other name as it is."""
    return code.patient if (code := barcode(name)) else name


def _names(cohort: Cohort) -> pd.DataFrame:
    """By sample: its own name, its patient's, and the one that combining gives them, such as 'Oslo: P1'."""
    in_full = pd.concat([f"{source.name}: " + source.patients for source in cohort.sources or (cohort,)])
    names = cohort.samples.index
    return pd.DataFrame({"sample": names, "patient": cohort.patients, "in full": in_full.reindex(names)}, names)


def patients_of(cohort: Cohort, samples: Iterable[str]) -> frozenset[str]:
    """Every name that these samples' patients go by."""
    return frozenset(_names(cohort)[cohort.patients.isin(cohort.patients[list(samples)])].stack().dropna())


def is_among(cohort: Cohort, known: Iterable[str], mark: Callable[[str], str] = usual_name) -> pd.Series:
    """By sample, whether its patient is one of `known`, which are compared as `mark` writes them."""
    marks = _names(cohort).map(mark, na_action="ignore")
    return marks.isin(set(known)).any(axis=1).groupby(cohort.patients).transform("any")
