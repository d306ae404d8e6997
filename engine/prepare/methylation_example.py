"""The downloadable methylation example: TCGA colon tumours on the 450k array."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from .. import resources
from ..cohort import Cohort
from .example import FOLDER
from .methylation import beta_cohort

METHYLATION_EXAMPLE_NAME = "TCGA colon methylation example"
BETA, COVARIATES = "xwangfh/DMtest/data/beta.RData", "xwangfh/DMtest/data/covariate.RData"
FILES = (BETA, COVARIATES)


@cache
def colon_methylation_example() -> Cohort:
    """The DMtest package's 1,000 probes, joined to the bundled example's clinical facts and follow-up."""
    beta = resources.read_r_data(BETA)["beta"].to_pandas()
    beta = beta.where(beta.notna())  # R's NA is a signalling NaN, which warns when it is cast
    covariates = resources.read_r_data(COVARIATES)["covariate"]
    patients = beta.columns.str[:12]  # a patient's second sample carries a suffix
    is_tumour = covariates["group"].to_numpy() == 1
    names = pd.Index(patients + np.where(is_tumour, "-01", "-11"), dtype="str", name="sample")

    clinical = pd.read_parquet(FOLDER / "samples.parquet").set_index("patient")
    samples = clinical.drop(columns="batch").reindex(patients).set_axis(names)  # the batch is of the RNA
    samples.insert(0, "patient", patients)
    samples["tissue"] = np.where(is_tumour, "tumour", "normal")
    values = beta.set_axis(names, axis=1).set_axis(pd.Index(beta.index, dtype="str", name="probe"))
    followed = samples.loc[is_tumour, "OS_months"].count()
    return replace(
        beta_cohort(METHYLATION_EXAMPLE_NAME, values, samples),
        notes=(
            f"{is_tumour.sum()} colon tumours and {(~is_tumour).sum()} matched normal samples from the TCGA "
            "Research Network (TCGA-COAD), as distributed in Dai and Wang's DMtest package.",
            f"The {len(values):,} probes are the first of the 450k array by id, chosen without regard to outcome.",
            f"{followed} of the tumours have follow-up in the bundled example.",
        ),
    )
