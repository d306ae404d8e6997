"""CpG island methylator phenotype (CIMP) classes of colorectal tumours (Guinney 2015, section 7.4)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..grouping import Grouping
from ..prepare.methylation_probes import MASKS
from ..progress import Progress, silent
from ..result import Result, counted
from .cluster_features import feature_rows, variable_rows
from .consensus_clusters import cluster_values, require_clusterable

LEVELS = ("CIMP-high", "CIMP-low", "Non-CIMP")
FEWEST_TUMOURS, FEWEST_SITES, MOST_SITES = 40, 20, 1500
UNMETHYLATED = 0.2


@dataclass(frozen=True, eq=False, kw_only=True)
class CimpClasses(Result):
    grouping: Grouping
    values: pd.DataFrame
    """The sites clustered on, by tumours."""
    classes: pd.DataFrame
    """By class: tumours, mean_beta."""


def cimp_classes(cohort: Cohort, *, seed: int = 0, progress: Progress = silent) -> CimpClasses:
    """Four clusters on the 10% most variable probes: the most methylated is CIMP-high, the next CIMP-low.

    The paper first keeps the probes of the 27k array, which lie in promoter islands. Here that role falls to
    probes that are unmethylated in a quarter of the tumours or more, which needs no manifest.
    """
    cohort = cohort.tumours
    require_clusterable(cohort)
    if cohort.scale != "beta":
        raise InputError(f"CIMP classes need methylation beta values, and {cohort.name} holds expression.")
    if len(cohort) < FEWEST_TUMOURS:
        raise InputError(
            f"CIMP classes rank tumours within a cohort, and need {FEWEST_TUMOURS}; there are {len(cohort)}."
        )
    progress(0, "Choosing probes")
    most = min(MOST_SITES, len(cohort.values) // 10)
    variable = feature_rows(cohort, variable_rows(cohort, MASKS, max(1, 10 * most)))
    gaining = variable[(variable < UNMETHYLATED).sum(axis=1) >= variable.count(axis=1) / 4]
    values = gaining.loc[gaining.var(axis=1).nlargest(most).index]
    if len(values) < FEWEST_SITES:
        raise InputError(
            f"CIMP classes need {FEWEST_SITES} variable probes that gain methylation, and {cohort.name} gives "
            f"{len(values)}. Load more of the array."
        )
    chosen = f"the {len(values):,} most variable sites that are unmethylated in a quarter of them or more"
    clusters = cluster_values(values, chosen, k=4, seed=seed, progress=progress)
    level, found = clusters.values.mean(), clusters.groupings[4]
    ranked = level.groupby(found.labels).mean().sort_values(ascending=False)
    if np.ptp(ranked) < 0.15:
        raise InputError("No cluster is clearly more methylated than the others, so there are no CIMP classes.")
    labels = found.labels.map(dict(zip(ranked.index, (*LEVELS, LEVELS[-1]), strict=True)))
    classes = level.groupby(labels).agg(tumours="size", mean_beta="mean").loc[list(LEVELS)].rename_axis("class")
    method = f"{found.method} By mean methylation, the first is CIMP-high and the second CIMP-low (Guinney 2015)."
    notes = (
        "The classes are defined for colorectal tumours, and are relative: in a cohort picked for one kind of "
        "tumour, the most methylated cluster is still called CIMP-high.",
        *clusters.notes,
    )
    high, low = classes["tumours"].iloc[:2]
    return CimpClasses(
        grouping=Grouping(
            name="CIMP class",
            labels=labels,
            levels=LEVELS,
            reference=LEVELS[-1],
            from_expression=True,
            provenance={"method": "CIMP", "seed": seed},
            method=method,
            notes=notes,
        ),
        values=clusters.values,
        classes=classes,
        headline=f"{high:,} of {counted(len(labels), 'tumour')} are CIMP-high, and {low:,} are CIMP-low.",
        notes=notes,
        method=method,
    )
