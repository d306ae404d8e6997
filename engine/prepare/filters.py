"""Keeping some of a cohort's samples."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..cohort import Cohort
from ..grouping import MOST_LEVELS, NO_CALL, Grouping, as_grouping, is_continuous

UNKNOWN = "Unknown"


def filter_values(cohort: Cohort, by: Grouping | str) -> pd.Series:
    """What a filter chooses among: a quantity, or levels that include one for the missing."""
    if isinstance(by, str) and is_continuous(cohort.samples[by]):
        return cohort.samples[by]
    if isinstance(by, str) and cohort.samples[by].nunique() > MOST_LEVELS:
        labels = cohort.samples[by].astype("str").astype("category")
    else:
        labels = as_grouping(cohort, by).of(cohort)
    missing = UNKNOWN if isinstance(by, str) else NO_CALL
    if labels.hasnans and missing not in labels.cat.categories:
        labels = labels.cat.add_categories(missing)
    return labels.fillna(missing) if labels.hasnans else labels


def filter_samples(cohort: Cohort, rules: Sequence[tuple[Grouping | str, Sequence[Any]]]) -> Cohort:
    """The samples that pass every rule: (column or grouping, levels kept) or (quantity, [least, most])."""
    keep = pd.Series(True, index=cohort.samples.index)
    for by, kept in rules:
        values = filter_values(cohort, by)
        if isinstance(values.dtype, pd.CategoricalDtype):
            keep &= values.isin(kept)
        else:
            keep &= values.between(*kept)
    return cohort.subset(keep.index[keep])
