"""The published systems' labels for a cohort."""

from collections.abc import Sequence

import pandas as pd

from ..classifiers.classify import classify
from ..classifiers.table import METHODS
from ..cohort import Cohort
from ..errors import InputError
from ..grouping import MOST_LEVELS, Grouping
from ..prepare.cells import as_text
from ..prepare.example import FOLDER, example_cohort
from ..prepare.joining import join_sheets
from ..read.table import Source, read_table

DEFAULT_SYSTEMS = ("crcassigner", "ccs", "marisa", "schlicker")
STORED = (*DEFAULT_SYSTEMS, "cris", "icms")
STORED_FILE = FOLDER / "systems.parquet"


def system_labels(cohort: Cohort, key: str) -> pd.Series:
    """A method's calls. The example carries them, so that its network needs no download."""
    if key in STORED and cohort.values is example_cohort().values:
        return pd.read_parquet(STORED_FILE)[key].rename(METHODS[key].title)
    return classify(cohort, key).labels.rename(METHODS[key].title)


def label_table(cohort: Cohort, systems: Sequence[Grouping | str], *, within: Cohort | None = None) -> pd.DataFrame:
    """Samples by systems: groupings, or methods to run on `cohort`. `within` keeps some of its samples."""
    samples = (within or cohort.tumours).samples.index
    columns = [
        system_labels(cohort, system) if isinstance(system, str) else system.labels.rename(system.name)
        for system in systems
    ]
    return pd.DataFrame({column.name: column.reindex(samples) for column in columns}, samples)


def uploaded_systems(cohort: Cohort, source: Source) -> list[Grouping]:
    """A grouping for each column of labels in a table of the cohort's samples."""
    table, _ = join_sheets(cohort.samples[[]], [read_table(source)])
    taken = {*METHODS, *(method.title for method in METHODS.values()), *cohort.samples}
    systems = [
        Grouping(
            name=f"{name} (yours)" if name in taken else str(name), labels=as_text(column), provenance={"by hand": True}
        )
        for name, column in table.items()
        if 1 < column.nunique() <= MOST_LEVELS
    ]
    if not systems:
        raise InputError(f"No column of this table has 2 to {MOST_LEVELS} different labels.")
    return systems
