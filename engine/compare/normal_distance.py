"""How far each tumour lies from normal tissue (Guinney 2015)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..grouping import Grouping
from ..prepare.pca import centred_rows, most_variable
from ..result import Result, p_text
from .associations import compare_quantities

LEAST = 5


@dataclass(frozen=True, eq=False, kw_only=True)
class NormalDistance(Result):
    distances: pd.Series
    """By sample, the signed distance from the plane between normals (negative) and tumours."""


def distance_from_normal(cohort: Cohort, by: Grouping) -> NormalDistance:
    """Each sample is scored by a linear SVM that was trained without its patient."""
    from sklearn.model_selection import StratifiedGroupKFold
    from sklearn.svm import SVC

    cohort.require_values("The distance from normal tissue")
    tumour = ~cohort.is_normal.to_numpy()
    if min(tumour.sum(), cohort.patients[~tumour].nunique()) < LEAST:
        raise InputError(
            f"This needs at least {LEAST} tumours and {LEAST} patients' normal tissue in one matrix; {cohort.name} has "
            f"{(~tumour).sum()} normal samples. Mark them in a sheet column such as 'tissue'."
        )
    values = cohort.values.to_numpy()
    x = centred_rows(values[most_variable(values, 2000)]).astype(float)
    products, distances = x.T @ x, pd.Series(np.nan, cohort.samples.index, name="Distance from normal")
    for train, test in StratifiedGroupKFold(LEAST, shuffle=True, random_state=0).split(tumour, tumour, cohort.patients):
        machine = SVC(kernel="precomputed", class_weight="balanced").fit(products[np.ix_(train, train)], tumour[train])
        length = np.linalg.norm(x[:, train[machine.support_]] @ machine.dual_coef_[0])
        if len(test):
            distances.iloc[test] = machine.decision_function(products[np.ix_(test, train)]) / length
    labels = by.of(cohort.tumours).dropna()
    if labels.nunique() < 2:
        raise InputError(f"A comparison needs two {by.name} groups.")
    p = compare_quantities(distances.to_frame().T, labels)["p"].iloc[0]
    closest = distances.groupby(labels, observed=True).median().idxmin()
    return NormalDistance(
        distances=distances,
        headline=f"The groups lie at different distances from normal tissue ({p_text(p)}); {closest} is closest."
        if p < 0.05
        else f"No {by.name} group is clearly closer to normal tissue than the others ({p_text(p)}).",
        method="The distance from normal tissue was that from the plane of a linear support vector machine on the "
        "2,000 most variable genes, in five folds of patients (after Guinney 2015).",
    )
