"""Groupings from one gene or one gene set, cut at the median."""

from dataclasses import replace

import pandas as pd

from ..cohort import Cohort
from ..grouping import Grouping, median_split
from .enrichment import set_scores
from .gene_sets import GeneSets, as_sets


def split_by_gene(cohort: Cohort, row: int) -> Grouping:
    return median_split(cohort.values.iloc[row].astype(float), cohort.symbols[row], from_expression=True)


def set_score(cohort: Cohort, sets: GeneSets | str, name: str) -> pd.Series:
    return set_scores(cohort, as_sets(sets).only([name]), normalise=False).iloc[0]


def split_by_set(cohort: Cohort, sets: GeneSets | str, name: str) -> Grouping:
    split = median_split(set_score(cohort, sets, name), name, from_expression=True)
    return replace(split, method=f"{name} was scored by ssGSEA (Barbie 2009). {split.method}")
