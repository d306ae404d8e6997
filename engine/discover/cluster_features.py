"""Choosing and naming the features to cluster on."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..prepare.methylation_probes import Mask, masked
from ..prepare.pca import most_variable


def feature_names(cohort: Cohort) -> pd.Index:
    """The uploaded ids, made unique: a second row of TP53 is 'TP53 #2'."""
    ids = cohort.values.index.astype("str")
    if ids.is_unique:
        return ids
    copy = ids.to_series().groupby(level=0).cumcount().to_numpy()
    return pd.Index([f"{name} #{n + 1}" if n else name for name, n in zip(ids, copy, strict=True)])


def feature_rows(cohort: Cohort, rows: np.ndarray) -> pd.DataFrame:
    """The values at these positions, under `feature_names`."""
    return cohort.values.iloc[rows].set_axis(feature_names(cohort)[rows])


def variable_rows(cohort: Cohort, masks: Iterable[Mask], most: int) -> np.ndarray:
    """The positions of up to `most` features that vary most, are mostly measured and are not masked."""
    if most < 1:
        raise InputError("Clustering needs at least one feature.")
    values = cohort.values.to_numpy()
    allowed = np.arange(len(values))
    if cohort.scale == "beta" and (unreliable := masked(cohort.values.index, masks).any(axis=1)).any():
        allowed = allowed[~unreliable]
        values = values[allowed]
    rows = allowed[most_variable(values, most)]
    if not len(rows):
        raise InputError(
            f"No usable {feature_noun(cohort)} of {cohort.name} varies between tumours and is measured in half "
            "of them, so there is nothing to cluster on. Check the matrix, or remove the emptiest samples."
        )
    return rows


def feature_noun(cohort: Cohort) -> str:
    return "site" if cohort.scale == "beta" else "gene"
