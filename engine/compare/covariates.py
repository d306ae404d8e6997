"""Clinical columns as the covariates of a model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..grouping import MOST_LEVELS, as_grouping, is_continuous
from ..result import listed
from .hazards import FEW

INCOMPLETE = "with a gap in the columns adjusted for"


@dataclass(frozen=True, eq=False)
class Design:
    x: pd.DataFrame
    """Complete patients by (term, level). A quantity has the level ''; a factor has all but its reference."""
    references: dict[str, str]
    notes: tuple[str, ...] = ()


def indicators(labels: pd.Series, term: str, levels: Sequence[str], reference: str) -> pd.DataFrame:
    others = [level for level in levels if level != reference and (labels == level).any()]
    columns = pd.MultiIndex.from_product([[term], others])
    return pd.DataFrame(
        labels.astype("str").to_numpy()[:, None] == np.array(others, dtype=object), labels.index, columns, dtype=float
    )


def design(cohort: Cohort, rows: pd.Index, columns: Sequence[str]) -> Design:
    """Encode these columns for the rows that have them all. The rows lost are counted by column."""
    if isinstance(columns, str):
        raise InputError(f"Give the columns to adjust for as a list, such as [{columns!r}].")
    if absent := [name for name in columns if name not in cohort.samples]:
        raise InputError(f"{cohort.name} has no column {listed(absent)}. It has {listed(cohort.clinical_columns, 12)}.")
    sheet = cohort.samples.loc[rows, list(dict.fromkeys(columns))]
    complete = sheet.notna().all(axis=1)
    for name in sheet:
        known = sheet[name].notna().groupby(cohort.samples.get("cohort", pd.Series(cohort.name, rows))[rows]).any()
        if not known.all():
            raise InputError(
                f"{name} is unknown for every patient of {listed(known.index[~known])}, so adjusting for it would "
                "remove that whole cohort. Leave it out, or filter that cohort out first."
            )
    if not complete.any():
        raise InputError(f"No patient has all of {listed(sheet.columns, 10)}. Adjust for fewer columns.")
    lost = listed((f"{n:,} lack {name}" for name, n in sheet.isna().sum().items() if n), 10)
    notes = [f"Of those {INCOMPLETE}, {lost}. They are in none of the models."] * bool(lost)
    parts, references = [pd.DataFrame(index=rows[complete], columns=pd.MultiIndex.from_arrays([[], []]))], {}
    for name, column in sheet[complete].items():
        if column.nunique() < 2:
            raise InputError(
                f"{name} is the same for all the patients analysed, so a model cannot adjust for it. Leave it out."
            )
        if is_continuous(cohort.samples[name]):
            parts.append(column.astype(float).to_frame().set_axis(pd.MultiIndex.from_tuples([(name, "")]), axis=1))
            continue
        if column.nunique() > MOST_LEVELS:
            raise InputError(f"{name} has {column.nunique():,} different values, too many to adjust for.")
        factor = as_grouping(cohort, str(name))
        sizes = factor.labels[column.index].value_counts()
        references[str(name)] = next(
            (v for v in factor.levels if sizes.get(v, 0) >= max(FEW, len(column) / 8)), sizes.idxmax()
        )
        parts.append(indicators(factor.labels[column.index], str(name), factor.levels, references[str(name)]))
    return Design(pd.concat(parts[1:] or parts, axis=1), references, tuple(notes))


def refuse_collinear(x: pd.DataFrame, strata: pd.Series) -> None:
    """Name the first column that the earlier ones, or the strata, already determine."""
    within = (x - x.groupby(strata).transform("mean")).to_numpy() if x.shape[1] else x.to_numpy()
    size = np.linalg.norm(x - x.mean(), axis=0)
    for i, (term, _) in enumerate(x.columns):
        if np.linalg.norm(within[:, i]) <= 1e-8 * size[i]:
            raise InputError(
                f"{term} does not vary enough within the subgroups or strata for its effect to be told from theirs."
            )
        weights = np.linalg.lstsq(within[:, :i] / size[:i], within[:, i] / size[i])[0]
        if np.linalg.norm(within[:, i] / size[i] - within[:, :i] / size[:i] @ weights) < 1e-6:
            partners = dict.fromkeys(other for other, _ in x.columns[:i][np.abs(weights) > 1e-6] if other != term)
            raise InputError(
                f"{term} repeats what {listed(partners) or 'the strata'} already tell (they are collinear). Leave "
                "one out."
            )
