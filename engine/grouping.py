"""A grouping is any way to split a cohort's samples."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from .digest import digest, field_values
from .errors import InputError
from .result import Result, listed

if TYPE_CHECKING:
    from .cohort import Cohort

NO_CALL = "No call"
MOST_LEVELS = 30
_NUMBERED_LEVELS = re.compile(
    r"(?i)(.*[ _.])?(cluster|batch|group|class|subtype|site|cent(re|er)|plate|arm)([ _.]?(id|no))?"
)

ScoreKind = Literal["probability", "distance", "correlation", "score"]
"""Units of class scores. The smallest distance wins; of all others, the largest."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Grouping(Result):
    """Labels for samples. Whatever makes groups returns one; whatever compares groups takes one."""

    name: str
    labels: pd.Series
    """Text by sample, missing where there is no call."""
    levels: tuple[str, ...] = ()
    """The groups in the order that every page shows them. By default, the labels in natural order."""
    reference: str | None = None
    """The group that others are compared with, where custom or the construction fixes one."""
    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    """From a classifier, by sample: call, nearest, confidence, reason, second, margin, and its own columns."""
    scores: pd.DataFrame = field(default_factory=pd.DataFrame)
    """From a classifier: samples by classes, in units of `score_kind`."""
    score_kind: ScoreKind = "score"
    genes: pd.DataFrame = field(default_factory=pd.DataFrame)
    """From a classifier, a row a gene that it uses: symbol, entrez, marks (a class, if any), present."""
    from_expression: bool = False
    """Whether the groups were drawn from the cohort's own matrix, so that tests on it only describe."""
    shaped_by: frozenset[str] = frozenset()
    """Every name of the patients whose outcomes shaped or selected the groups. No test on them is evidence."""
    provenance: Mapping[str, Any] = field(default_factory=dict)
    """Plain values that say how it was made, such as the method, its checksum and the seed."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", self.labels.astype("str"))
        if not self.levels:
            object.__setattr__(self, "levels", natural_order(self.labels.dropna()))

    def __repr__(self) -> str:
        return f"<Grouping {self.name!r}: {self.labels.value_counts().sort_index().to_dict()}>"

    @cached_property
    def digest(self) -> str:
        return digest(field_values(self))

    def of(self, cohort: "Cohort") -> pd.Series:
        """The labels of this cohort's samples, as a categorical of the levels that occur, in order."""
        labels = self.labels.reindex(cohort.samples.index)
        present = set(labels.dropna())
        return labels.astype(pd.CategoricalDtype([level for level in self.levels if level in present]))


def everyone(cohort: "Cohort") -> Grouping:
    """One group, for a cohort that nothing splits."""
    return Grouping(name="cohort", labels=pd.Series("All patients", cohort.samples.index))


def renamed(grouping: Grouping, name: str) -> Grouping:
    return replace(grouping, name=name)


def natural_order(labels: Iterable[str]) -> tuple[str, ...]:
    """Distinct labels sorted so that 'Cluster 2' comes before 'Cluster 10'."""
    return tuple(
        sorted(set(labels), key=lambda label: (re.sub(r"\d+", lambda m: m[0].zfill(12), label.lower()), label))
    )


def level_name(column: str, level: str) -> str:
    """'stage II', but 'Batch 1' and not 'batch Batch 1'."""
    return level if level.lower().startswith(column.lower()) else f"{column} {level}"


def median_split(score: pd.Series, name: str, *, from_expression: bool = False) -> Grouping:
    """High (above the median) against low."""
    if score.nunique() < 2:
        raise InputError(f"{name} has the same value in every sample, so it cannot split them.")
    cut = float(score.median())
    at_top = bool(cut == score.max())
    high = score >= cut if at_top else score > cut
    rule = f"High is {name} {'at or ' * at_top}above its median, {cut:{',.0f' if abs(cut) >= 1000 else '.3g'}}."
    return Grouping(
        name=name,
        labels=pd.Series(np.where(high, "High", "Low"), index=score.index).where(score.notna()),
        levels=("Low", "High"),
        reference="Low",
        from_expression=from_expression,
        notes=(rule,),
        method=f"Samples were split in two. {rule}",
    )


def is_continuous(column: pd.Series) -> bool:
    """Whether a clinical column holds a quantity, as opposed to a few numbered levels."""
    if not pd.api.types.is_numeric_dtype(column) or pd.api.types.is_bool_dtype(column):
        return False
    known = column.dropna()
    if _NUMBERED_LEVELS.fullmatch(str(column.name)) and known.nunique() <= MOST_LEVELS and not (known % 1).any():
        return False
    return known.nunique() > 6 or (known.nunique() > 2 and bool((known % 1 != 0).any() or known.is_unique))


def as_grouping(cohort: "Cohort", by: "Grouping | str") -> Grouping:
    """Take a grouping as it is, or make one from a clinical column; a quantity is cut at its median."""
    if not isinstance(by, Grouping | str):
        raise InputError("Give the groups as a column's name or a Grouping, such as Grouping(name=..., labels=...).")
    if isinstance(by, Grouping):
        if not by.labels.index.isin(cohort.samples.index).any():
            raise InputError(f"{by.name} was made for other samples than those of {cohort.name}.")
        return by
    if by not in cohort.samples:
        raise InputError(f"{cohort.name} has no column {by}. It has {listed(cohort.samples.columns, 12)}.")
    grouping = _of_column(cohort.samples[by], by)
    return replace(grouping, shaped_by=frozenset(cohort.patients)) if cohort.is_outcome(by) else grouping


def _of_column(column: pd.Series, by: str) -> Grouping:
    if is_continuous(column):
        return median_split(column, by)
    if column.nunique() > MOST_LEVELS:
        raise InputError(f"{by} has {column.nunique():,} different values; at most {MOST_LEVELS} make groups.")
    if isinstance(column.dtype, pd.CategoricalDtype):
        return Grouping(name=by, labels=column, levels=tuple(map(str, column.cat.categories)))
    if pd.api.types.is_float_dtype(column):
        column = column.map("{:.15g}".format, na_action="ignore")
    return Grouping(name=by, labels=column)
