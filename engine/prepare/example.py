"""The bundled example: 436 TCGA colon tumours."""

from functools import cache

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..resources import ASSETS
from .genes import annotate

FOLDER = ASSETS / "example"
EXAMPLE_NAME = "TCGA colon example"


@cache
def example_cohort() -> Cohort:
    """TCGA-COAD primary tumours with RNA-seq, survival and relapse. It needs no network."""
    samples = pd.read_parquet(FOLDER / "samples.parquet")
    genes = pd.Index(pd.read_parquet(FOLDER / "genes.parquet")["entrez"], name="gene")
    hundredths = pd.read_parquet(FOLDER / "expression.parquet").to_numpy().reshape(len(genes), len(samples))
    values = hundredths / np.float32(100)
    values[hundredths < 0] = np.nan
    values.flags.writeable = False
    gaps = np.isnan(values)
    return Cohort(
        name=EXAMPLE_NAME,
        samples=samples,
        values=pd.DataFrame(values, index=genes, columns=samples.index, copy=False),
        features=annotate(genes).set_axis(genes),
        notes=(
            f"{len(samples)} primary colon tumours from the TCGA Research Network (TCGA-COAD): RNA-seq of "
            f"{len(genes):,} genes, as log2(RSEM + 1).",
            f"The {gaps.any(axis=0).sum()} tumours of sequencing batch 2 lack {gaps.any(axis=1).sum():,} genes.",
            "Relapse is the first dated new-tumour event; a death without one is censored.",
            "Chemotherapy is 'yes' where TCGA has a drug record. No record means unknown, not untreated.",
        ),
    )


def example_treatments() -> pd.DataFrame:
    """The example's drug records, spelled as TCGA issued them: patient, drug, kind, start_days."""
    return pd.read_parquet(FOLDER / "treatments.parquet")
