"""What saved clusters and risk scores remember of their training cohort, and how they read another."""

import hashlib
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..model import Model
from ..prepare.methylation_probes import probe_ids
from ..prepare.patient_names import is_among, patients_of, usual_name
from ..result import counted, listed
from .cluster_features import feature_names, feature_noun


def patient_marks(patients: Iterable[str]) -> np.ndarray:
    """A short hash for each patient, so that a model recognises them without listing their ids."""
    return np.array([_mark(name) for name in patients], dtype="U16")


def _mark(name: str) -> str:
    return hashlib.sha256(usual_name(name).encode()).hexdigest()[:16]


def patients_seen(cohort: Cohort, model: Model) -> frozenset[str]:
    """The cohort's patients whose outcomes shaped the model."""
    return patients_of(cohort, cohort.samples.index[is_among(cohort, model.arrays["patients"].ravel(), _mark)])


def require_model(model: Model, kind: str, numbers: Mapping[str, tuple[int, ...]]) -> None:
    """Refuse a model of another kind, or a damaged one. `numbers` gives its own arrays' leading dimensions."""
    if model.kind != kind:
        raise InputError(f"{model.name} is a model of another kind ({model.kind}); this needs {kind}.")
    arrays, size = model.arrays, np.size(model.arrays.get("features", ()))
    shapes = {name: (*leading, size) for name, leading in numbers.items()}
    if "mean" in arrays:
        shapes |= {"mean": (size,), "sd": (size,)}
    if not (
        size
        and {"scale", "method"} <= set(model.meta)
        and {"entrez", "patients", *shapes} <= set(arrays)
        and arrays["entrez"].shape == arrays["features"].shape == (size,)
        and all(arrays[name].shape == shape and arrays[name].dtype.kind == "f" for name, shape in shapes.items())
    ):
        raise InputError(f"{model.name} is damaged. Save it again from the cohort that it was built on.")


def feature_arrays(cohort: Cohort, values: pd.DataFrame) -> dict[str, np.ndarray]:
    """What a model keeps of its training `values` so that `model_inputs` can find and check them."""
    entrez = cohort.features["entrez"].iloc[feature_names(cohort).get_indexer(values.index)]
    return {
        "features": values.index.to_numpy(dtype=str),
        "entrez": entrez.fillna("").to_numpy(dtype=str),
        "mean": values.mean(axis=1).to_numpy(dtype=float),
        "sd": values.std(axis=1).to_numpy(dtype=float),
    }


def model_inputs(cohort: Cohort, model: Model, *, least_share: float, rescale: bool) -> pd.DataFrame:
    """The model's features by the cohort's samples, found by id or else by gene; absent rows are missing.

    `rescale` gives each feature its training mean and spread. Without it, a cohort whose levels lie far
    from the training cohort's is refused: all of its samples would fall on one side.
    """
    cohort.require_values(model.name)
    if (cohort.scale == "beta") != (model.meta["scale"] == "beta"):
        needed = "methylation beta values" if model.meta["scale"] == "beta" else "gene expression"
        raise InputError(f"{model.name} needs {needed}, and {cohort.name} holds something else.")
    wanted = pd.Index(model.arrays["features"])
    rows = pd.Series(feature_names(cohort).get_indexer(wanted), index=wanted).where(lambda row: row >= 0)
    if rows.isna().any():
        if cohort.scale == "beta":
            by_probe = pd.Series(np.arange(len(cohort.values)), index=probe_ids(cohort.values.index))
            others = by_probe[~by_probe.index.duplicated()].reindex(probe_ids(wanted))
        else:
            others = cohort.gene_rows.reindex(model.arrays["entrez"])
        rows = rows.fillna(others.set_axis(wanted))
    found = rows.dropna().astype(int)
    values = cohort.values.iloc[found].set_axis(found.index).reindex(wanted).astype(float)

    absent = wanted[values.isna().all(axis=1)]
    if len(absent) > (1 - least_share) * len(wanted):
        raise InputError(
            f"{cohort.name} lacks {len(absent):,} of the {counted(len(wanted), feature_noun(cohort))} of "
            f"{model.name} ({listed(absent)}), which needs {'all' if least_share == 1 else f'{least_share:.0%}'} "
            "of them. Load a matrix that has them, before any filtering."
        )
    return _on_training_scale(cohort, model, values, rescale) if "mean" in model.arrays else values


def _on_training_scale(cohort: Cohort, model: Model, values: pd.DataFrame, rescale: bool) -> pd.DataFrame:
    mean, sd = model.arrays["mean"], model.arrays["sd"]
    if rescale:
        if len(cohort) < 20:
            raise InputError(f"Matching the scale needs at least 20 tumours; {cohort.name} has {len(cohort)}.")
        scores = values.sub(values.mean(axis=1), axis=0).div(values.std(axis=1).replace(0, 1), axis=0)
        return scores.mul(sd, axis=0).add(mean, axis=0)
    shift = ((values.mean(axis=1) - mean).abs() / sd).median()
    if cohort.scale != "beta" and (cohort.scale != model.meta["scale"] or shift > 1 + 3 / len(cohort) ** 0.5):
        raise InputError(
            f"The values of {cohort.name} are on another scale than those that {model.name} was built on, as "
            "happens between platforms. Turn on 'Match the scale' (rescale=True) if the two cohorts hold a "
            "similar mix of tumours."
        )
    return values
