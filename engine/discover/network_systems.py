"""The published systems' labels for a cohort."""

import pandas as pd

from ..classifiers.classify import classify
from ..classifiers.table import METHODS
from ..cohort import Cohort
from ..prepare.example import FOLDER, example_cohort

DEFAULT_SYSTEMS = ("crcassigner", "ccs", "marisa", "schlicker")
STORED = (*DEFAULT_SYSTEMS, "cris", "icms")
STORED_FILE = FOLDER / "systems.parquet"


def system_labels(cohort: Cohort, key: str) -> pd.Series:
    """A method's calls. The example carries them, so that its network needs no download."""
    if key in STORED and cohort.values is example_cohort().values:
        return pd.read_parquet(STORED_FILE)[key].rename(METHODS[key].title)
    return classify(cohort, key).labels.rename(METHODS[key].title)
