"""How well a classifier's subtypes survive clustering the cohort afresh (Tibshirani and Walther 2005; Chen 2018)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..grouping import Grouping
from ..prepare.pca import most_variable
from ..stats import standardise_rows
from .kmeans import inner_products, kmeans

LEAST_SAMPLES, _MOST_SAMPLES = 20, 2000


def prediction_strengths(cohort: Cohort, groupings: Sequence[Grouping]) -> pd.DataFrame:
    """By method and cohort: the share of pairs that it keeps together, in the worst de novo cluster.

    Clusters are k-means on the method's own genes, with as many clusters as it has classes. From 0.8 is robust.
    """
    rows = []
    for source in (source.tumours for source in cohort.sources or (cohort,)):
        for grouping in groupings:
            nearest = (
                grouping.table.get("nearest", grouping.labels)
                .reindex(source.samples.index)
                .dropna()
                .head(_MOST_SAMPLES)
            )
            if len(nearest) < LEAST_SAMPLES or not source.has_values:
                continue
            values = source.values[nearest.index].to_numpy()
            own = source.gene_rows.reindex(grouping.genes.get("entrez", ())).dropna().astype(int).unique()
            gram = inner_products(
                np.nan_to_num(standardise_rows(values[own if len(own) > 1 else most_variable(values, 1000)]))
            )
            random = np.random.default_rng(0)
            clusters = min((kmeans(gram, len(grouping.levels), random) for _ in range(20)), key=lambda run: run[1])[0]
            counts = pd.crosstab(clusters, nearest.to_numpy()).loc[lambda table: table.sum(axis=1) > 1].to_numpy()
            sizes = counts.sum(axis=1)
            rows.append(
                (
                    grouping.name,
                    source.name,
                    len(nearest),
                    ((counts * (counts - 1)).sum(axis=1) / (sizes * (sizes - 1))).min(),
                )
            )
    if not rows:
        raise InputError(f"Prediction strength needs a cohort with at least {LEAST_SAMPLES} classified samples.")
    return pd.DataFrame(rows, columns=["method", "cohort", "samples", "prediction strength"])
