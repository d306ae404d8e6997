"""How far several classifiers agree on the same samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..grouping import NO_CALL, Grouping
from ..result import Result, counted

SHARES_CLASSIFIED = np.arange(10, 0, -1) / 10
ALL_METHODS = "All methods"


@dataclass(frozen=True, eq=False, kw_only=True)
class Agreement(Result):
    labels: pd.DataFrame
    """Samples by methods."""
    pairs: pd.DataFrame
    """A row a pair, over the samples that both call. Agreement and kappa need the same classes."""
    all_way: float
    """The share of agreement among the samples that every method calls; missing if their classes differ."""
    differences: pd.DataFrame
    """The rows of `labels` in which two methods with the same classes make different calls."""


def _same_classes(groupings: Sequence[Grouping]) -> bool:
    return len({frozenset(grouping.levels) for grouping in groupings}) == 1


def _labels(cohort: Cohort, groupings: Sequence[Grouping]) -> pd.DataFrame:
    if len(groupings) < 2:
        raise InputError("Choose at least two methods to compare.")
    samples = cohort.tumours.samples.index.rename("sample")
    return pd.DataFrame({grouping.name: grouping.labels.reindex(samples) for grouping in groupings})


def _concordant(labels: pd.DataFrame) -> pd.Series:
    """For the samples that every column calls, whether all make the same call."""
    called = labels.dropna()
    return called.eq(called.iloc[:, 0], axis=0).all(axis=1)


def _pair(first: pd.Series, second: pd.Series, same_classes: bool) -> dict[str, object]:
    from scipy.stats.contingency import association

    table = pd.crosstab(first, second)
    n = int(table.to_numpy().sum())
    agreement = kappa = np.nan
    if same_classes and n:
        agreement = float((first == second).sum() / n)
        chance = (table.sum(axis=1) * table.sum(axis=0)).sum() / n**2
        kappa = (agreement - chance) / (1 - chance) if chance < 1 else np.nan
    return {
        "first": first.name,
        "second": second.name,
        "called by both": n,
        "agreement": agreement,
        "kappa": kappa,
        "Cramér's V": association(table) if min(table.shape) > 1 else np.nan,
    }


def compare_methods(cohort: Cohort, groupings: Sequence[Grouping]) -> Agreement:
    """Pairwise and all-way concordance, Cohen's kappa and Cramér's V."""
    labels = _labels(cohort, groupings)
    rows, differ = [], pd.Series(False, index=labels.index)
    for a, b in combinations(groupings, 2):
        rows.append(_pair(labels[a.name], labels[b.name], _same_classes([a, b])))
        if _same_classes([a, b]):
            differ |= ~_concordant(labels[[a.name, b.name]]).reindex(labels.index, fill_value=True)
    pairs, concordant = pd.DataFrame(rows), _concordant(labels)
    all_way = float(concordant.mean()) if _same_classes(groupings) else np.nan
    if not len(concordant):
        headline = "No sample is called by all of these methods."
    elif _same_classes(groupings):
        who = "The two methods" if len(groupings) == 2 else f"All {len(groupings)} methods"
        headline = (
            f"{who} agree on {concordant.sum():,} of the {counted(len(concordant), 'sample')} that they all "
            f"call ({all_way:.1%})."
        )
    else:
        headline = "These methods have different classes, so the table gives how closely their calls are linked."
    return Agreement(
        labels=labels,
        pairs=pairs,
        all_way=all_way,
        differences=labels[differ],
        headline=headline,
        notes=(
            "Kappa is agreement beyond chance. Cramér's V is how well one method's calls predict the other's. "
            "For both, 0 is none and 1 is perfect.",
        ),
        method="Classifiers were compared on the samples that each pair called, by agreement, Cohen's kappa "
        "and Cramér's V.",
    )


def cross_table(cohort: Cohort, first: Grouping, second: Grouping) -> pd.DataFrame:
    """Samples by the calls of two methods, the uncalled included."""
    labels = _labels(cohort, [first, second]).fillna(NO_CALL)
    table = pd.crosstab(labels[first.name], labels[second.name])
    table = table.reindex(index=[*first.levels, NO_CALL], columns=[*second.levels, NO_CALL], fill_value=0)
    empty_rows, empty_columns = ([NO_CALL] * (not table.sum(axis=axis)[NO_CALL]) for axis in (1, 0))
    return table.drop(index=empty_rows, columns=empty_columns)


def surest_labels(cohort: Cohort, grouping: Grouping, share: float) -> pd.Series:
    """The nearest classes of this share of the samples, those with the largest margins."""
    table = grouping.table.reindex(cohort.tumours.samples.index)
    kept = table["margin"].rank(ascending=False, method="first") <= round(share * table["margin"].count())
    return table["nearest"].where(kept)


def _require_same_classes(groupings: Sequence[Grouping]) -> None:
    if len(groupings) < 2 or not _same_classes(groupings):
        raise InputError("This needs at least two methods, all with the same classes.")


def concordance_by_margin(cohort: Cohort, groupings: Sequence[Grouping]) -> pd.DataFrame:
    """Agreement of each pair, and of all, as every method keeps only its surest samples (Chen 2018)."""
    _require_same_classes(groupings)
    names = [grouping.name for grouping in groupings]
    sets = {f"{a} and {b}": [a, b] for a, b in combinations(names, 2)}
    sets |= {ALL_METHODS: names} if len(names) > 2 else {}
    rows = []
    for share in SHARES_CLASSIFIED:
        labels = pd.DataFrame({grouping.name: surest_labels(cohort, grouping, share) for grouping in groupings})
        for title, members in sets.items():
            concordant = _concordant(labels[members])
            rows.append((title, share, len(concordant), concordant.mean()))
    return pd.DataFrame(rows, columns=["methods", "share classified", "n", "agreement"])


def margin_roc(cohort: Cohort, groupings: Sequence[Grouping]) -> pd.DataFrame:
    """How well each method's margin tells the samples on whose nearest class all methods agree."""
    from sklearn.metrics import auc, roc_curve

    _require_same_classes(groupings)
    concordant = _concordant(pd.DataFrame({g.name: surest_labels(cohort, g, 1) for g in groupings}))
    if concordant.nunique() < 2:
        raise InputError("The methods agree on every sample or on none, so margins have nothing to predict.")
    curves = []
    for grouping in groupings:
        false, true, _ = roc_curve(concordant, grouping.table["margin"][concordant.index])
        curve = {"method": grouping.name, "false positive rate": false, "true positive rate": true}
        curves.append(pd.DataFrame(curve).assign(auc=auc(false, true), n=len(concordant)))
    return pd.concat(curves, ignore_index=True)
