"""Frozen clusters: new samples go to the nearest cluster centre."""

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..grouping import Grouping
from ..model import Model
from ..result import counted
from .frozen_features import feature_arrays, model_inputs, patient_marks, patients_seen, require_model

KIND = "cluster centres"
LEAST_SHARE = 0.5


def cluster_model(cohort: Cohort, values: pd.DataFrame, grouping: Grouping) -> Model:
    """The centres of `grouping` on `values`: complete features of `cohort` by the samples that were clustered."""
    centres = values.T.groupby(grouping.labels).mean().loc[list(grouping.levels)]
    return Model(
        kind=KIND,
        name=f"{grouping.name} of {cohort.name}",
        arrays={
            **feature_arrays(cohort, values),
            "centres": centres.to_numpy(dtype=float),
            "levels": np.array(grouping.levels),
            "patients": patient_marks(sorted(grouping.shaped_by)),
        },
        meta={"scale": cohort.scale, "method": grouping.method},
    )


def centre_distances(values: pd.DataFrame, centres: np.ndarray) -> np.ndarray:
    """Samples by centres: the root mean square difference over observed features; missing if too few are."""
    distances = np.sqrt([(values.sub(centre, axis=0) ** 2).mean().to_numpy(dtype=float) for centre in centres]).T
    distances[values.notna().mean().to_numpy() < LEAST_SHARE] = np.nan
    return distances


def nearest(distances: pd.DataFrame) -> pd.Series:
    return distances.dropna().idxmin(axis=1).reindex(distances.index)


def assign_clusters(cohort: Cohort, model: Model, *, rescale: bool = False) -> Grouping:
    """Give each tumour the cluster with the nearest centre. Unless `rescale`, no call depends on another."""
    levels = tuple(map(str, np.ravel(model.arrays.get("levels", ()))))
    require_model(model, KIND, {"centres": (len(levels),)})
    cohort = cohort.tumours
    values = model_inputs(cohort, model, least_share=LEAST_SHARE, rescale=rescale)
    distances = pd.DataFrame(centre_distances(values, model.arrays["centres"]), index=values.columns, columns=levels)
    labels = nearest(distances)
    used = int(values.notna().any(axis=1).sum())
    return Grouping(
        name=f"Assigned: {model.name}",
        labels=labels,
        levels=levels,
        table=pd.DataFrame({"call": labels, "distance": distances.min(axis=1)}),
        from_expression=True,
        shaped_by=patients_seen(cohort, model),
        provenance={"method": "nearest cluster centre", "model": model.digest, "rescale": rescale},
        headline=f"{labels.count():,} of {counted(len(cohort), 'tumour')} were assigned to the nearest of "
        f"{len(levels)} saved clusters.",
        notes=(f"{used:,} of the model's {len(values):,} features were found.",),
        method=f"{model.meta['method']} Tumours of {cohort.name} were assigned to the nearest cluster centre"
        f"{', after each feature was given its training mean and spread' * rescale}.",
    )
