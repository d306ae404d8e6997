"""Patients who seem to be in two cohorts."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..stats import standardise_rows
from .alignment import usual_column
from .matching import barcode
from .pca import most_variable

_Pair = tuple[str, str, str]
_LEAST_SAMPLES = 10


def find_overlap(cohorts: Sequence[Cohort]) -> pd.DataFrame:
    """Rows of cohort, sample, other_cohort, other_sample and the evidence that they are one patient."""
    rows = [
        (first.name, sample, second.name, other, evidence)
        for first, second in combinations([cohort.tumours for cohort in cohorts], 2)
        for find in (_same_accession, _same_history, _same_profile)
        for sample, other, evidence in find(first, second)
    ]
    names = ["cohort", "sample", "other_cohort", "other_sample"]
    found = pd.DataFrame(rows, columns=[*names, "evidence"], dtype="str")
    return found.groupby(names, sort=False, as_index=False)["evidence"].agg("; ".join)


def _accession(name: str) -> str | None:
    """A name that means the same in every study, as 'P1' does not."""
    found = re.search(r"GSM\d+", name, re.IGNORECASE)
    return found[0].upper() if found else (code.patient if (code := barcode(name)) else None)


def _same_accession(first: Cohort, second: Cohort) -> Iterator[_Pair]:
    known = {_accession(name): name for name in reversed(first.samples.index)}
    for name in second.samples.index:
        if (accession := _accession(name)) and accession in known:
            yield known[accession], name, "same GEO or TCGA identifier"


def _histories(cohort: Cohort) -> pd.DataFrame | None:
    age, sex = usual_column(cohort, "age"), usual_column(cohort, "sex")
    if age is None or sex is None or not cohort.endpoints or not pd.api.types.is_numeric_dtype(age):
        return None
    facts = pd.DataFrame({"name": cohort.samples.index, "age": np.floor(age), "sex": sex.astype("str")})
    times = [facts.assign(time=cohort.samples[f"{name}_months"].round(2)) for name in cohort.endpoints]
    return pd.concat(times).dropna().query("time > 0").drop_duplicates()


def _same_history(first: Cohort, second: Cohort) -> Iterator[_Pair]:
    """The same age, sex and follow-up time, where that is ten times commoner than chance.

    Chance is measured by matching again with the ages shifted, so it allows for times in whole months.
    """
    ours, theirs = _histories(first), _histories(second)
    if ours is None or theirs is None:
        return

    def pairs(shift: int) -> pd.DataFrame:
        both = ours.assign(age=ours["age"] + shift).merge(theirs, on=["age", "sex", "time"])
        return both[["name_x", "name_y"]].drop_duplicates()

    chance = np.mean([len(pairs(shift)) for shift in (-4, -3, -2, -1, 1, 2, 3, 4)])
    if len(found := pairs(0)) >= max(3, 10 * chance):
        for sample, other in found.itertuples(index=False):
            yield sample, other, "same age, sex and follow-up time"


def _same_profile(first: Cohort, second: Cohort) -> Iterator[_Pair]:
    """Samples that are each other's closest, and far closer than either's runner-up."""
    if not (first.has_values and second.has_values) or min(len(first), len(second)) < _LEAST_SAMPLES:
        return
    genes = first.gene_rows.index.intersection(second.gene_rows.index)
    ours, theirs = (cohort.values.to_numpy()[cohort.gene_rows[genes]] for cohort in (first, second))
    rows = np.intersect1d(most_variable(ours, 3000), most_variable(theirs, 3000))
    if len(rows) < 200:
        return
    ours, theirs = (np.nan_to_num(standardise_rows(standardise_rows(v[rows]).T)) for v in (ours, theirs))
    alike = ours @ theirs.T / (len(rows) - 1)
    runner_up = np.partition(alike, -2, axis=1)[:, -2], np.partition(alike, -2, axis=0)[-2]
    for i, j in enumerate(alike.argmax(axis=1)):
        # The distance, 1 - r, must be under half that of the next closest on both sides.
        if alike[i, j] > 0.6 and 1 - alike[i, j] < 0.5 * (1 - max(runner_up[0][i], runner_up[1][j])):
            yield first.samples.index[i], second.samples.index[j], "nearly the same expression"
