"""Every clinical column and every layer against a grouping."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc, gammaln, stdtr

from ..cohort import Cohort
from ..errors import InputError
from ..grouping import MOST_LEVELS, Grouping, as_grouping, is_continuous
from ..prepare.specimens import one_for_each_patient
from ..result import Result, counted, listed
from ..stats import fdr, overlap_p, rank_columns
from .alterations import sample_summaries, yes_no

CLINICAL = "Clinical"
LEAST_ALTERED = 5
_DRAWS = 2000


@dataclass(frozen=True, eq=False, kw_only=True)
class Associations(Result):
    table: pd.DataFrame
    """Best first: source, feature, highest in, effect, test, n, p and fdr (within the source).

    The effect runs from 0 to 1: Cramér's V for categories, and the correlation ratio for quantities."""


def compare_quantities(values: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    """Each row against categorical `labels`: Kruskal-Wallis, or Welch's t for two groups."""
    members = pd.get_dummies(labels).to_numpy(float)
    two = members.shape[1] == 2
    x = values[labels.index].to_numpy(float)
    x = x if two else rank_columns(x.T).T.astype(float)
    n, x = ~np.isnan(x) @ members, np.nan_to_num(x)
    total = n.sum(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        means, grand = x @ members / n, x.sum(axis=1) / total
        squares = x**2 @ members
        explained = np.nansum(n * (means - grand[:, None]) ** 2, axis=1) / (squares.sum(axis=1) - total * grand**2)
        if two:
            error = (squares / n - means**2).clip(0) / (n - 1)
            df = error.sum(axis=1) ** 2 / (error**2 / (n - 1)).sum(axis=1)
            p = 2 * stdtr(df, -np.abs(means[:, 0] - means[:, 1]) / np.sqrt(error.sum(axis=1)))
        else:
            p = np.where((n > 0).sum(axis=1) > 1, chdtrc((n > 0).sum(axis=1) - 1, (total - 1) * explained), np.nan)
    highest = labels.cat.categories[np.nan_to_num(means, nan=-np.inf).argmax(axis=1)]
    found = {
        "highest in": highest,
        "effect": np.sqrt(explained.clip(0, 1)),
        "test": "Welch's t" if two else "Kruskal-Wallis",
    }
    return pd.DataFrame(found | {"n": total, "p": p}, values.index)


def compare_alterations(values: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    """Rows of 0 and 1: chi-square, or where counts are small, Fisher's test of each group with Bonferroni's factor."""
    members, x = pd.get_dummies(labels).to_numpy(float), values[labels.index].to_numpy(float)
    n, hits = ~np.isnan(x) @ members, np.nan_to_num(x) @ members
    total, altered, groups = n.sum(axis=1, keepdims=True), hits.sum(axis=1, keepdims=True), (n > 0).sum(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        rate = altered / total
        chisq = np.nansum((hits - n * rate) ** 2 / (n * rate * (1 - rate)), axis=1)
        highest = labels.cat.categories[np.nan_to_num(hits / n).argmax(axis=1)]
        effect = np.sqrt(chisq / total[:, 0])
    tails = np.minimum(overlap_p(hits, total, altered, n), overlap_p(n - hits, total, total - altered, n)).min(axis=1)
    sparse = ((n * np.minimum(rate, 1 - rate) < 5) & (n > 0)).any(axis=1)
    p = np.where(sparse, (2 * tails * np.where(groups > 2, groups, 1)).clip(max=1), chdtrc(groups - 1, chisq))
    table = {
        "highest in": highest,
        "effect": effect,
        "test": np.where(sparse, "Fisher", "Chi-square"),
        "n": total[:, 0],
        "p": p,
    }
    return pd.DataFrame(table, values.index)[
        (np.minimum(altered, total - altered)[:, 0] >= LEAST_ALTERED) & (groups > 1)
    ]


def compare_categories(column: pd.Series, labels: pd.Series) -> dict[str, object]:
    """Chi-square, or Fisher's test where any expected count is under 5; by simulation beyond two by two."""
    from scipy.stats import fisher_exact, random_table

    codes, levels = pd.factorize(column[labels.index])
    counts = np.zeros((len(levels), len(labels.cat.categories)), int)
    np.add.at(counts, (codes[codes >= 0], labels.cat.codes[codes >= 0]), 1)
    groups, counts = labels.cat.categories[counts.any(axis=0)], counts[:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return {"p": np.nan}
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    residuals = (counts - expected) / np.sqrt(expected)
    chisq = (residuals**2).sum()
    test, p = "Chi-square", chdtrc((counts.shape[0] - 1) * (counts.shape[1] - 1), chisq)
    if counts.shape == (2, 2):
        test, p = "Fisher", fisher_exact(counts).pvalue
    elif expected.min() < 5:
        draws = random_table(counts.sum(axis=1), counts.sum(axis=0)).rvs(_DRAWS, random_state=np.random.default_rng(0))
        as_rare = (gammaln(draws + 1).sum(axis=(1, 2)) >= gammaln(counts + 1).sum() - 1e-9).sum()
        if as_rare or p > 1 / _DRAWS:  # beyond the simulation's reach, chi-square still ranks them
            test, p = "Fisher", (as_rare + 1) / (_DRAWS + 1)
    level, group = np.unravel_index(residuals.argmax(), residuals.shape)
    effect = np.sqrt(chisq / counts.sum() / (min(counts.shape) - 1))
    return {
        "highest in": f"{groups[group]} ({levels[level]})",
        "effect": effect,
        "test": test,
        "n": counts.sum(),
        "p": p,
    }


def _compare_columns(sheet: pd.DataFrame, labels: pd.Series) -> Iterator[pd.DataFrame]:
    quantities = [name for name in sheet if is_continuous(sheet[name])]
    if quantities:
        yield compare_quantities(sheet[quantities].T, labels)
    rows = {
        name: compare_categories(sheet[name], labels)
        for name in sheet.columns.drop(quantities)
        if sheet[name].nunique() <= MOST_LEVELS
    }
    if rows:
        yield pd.DataFrame.from_dict(rows, orient="index")


def associations(cohort: Cohort, by: Grouping | str, *, layers: bool = True) -> Associations:
    """A patient counts once. Outcomes are left to the survival tests."""
    cohort, grouping = cohort.tumours, as_grouping(cohort, by)
    labels = grouping.of(cohort).dropna()
    labels = one_for_each_patient(cohort, labels).cat.remove_unused_categories()
    if len(labels.cat.categories) < 2:
        raise InputError(
            f"A comparison needs two {grouping.name} groups, and these samples have {len(labels.cat.categories)}."
        )
    sheet = cohort.samples[[name for name in cohort.clinical_columns if name != grouping.name]]
    parts = [part.assign(source=CLINICAL) for part in _compare_columns(sheet, labels)]
    for name, layer in cohort.layers.items() if layers else ():
        own = labels[labels.index.isin(layer.values.columns)].cat.remove_unused_categories()
        if len(own.cat.categories) > 1:
            test = compare_alterations if layer.kind == "mutation" else compare_quantities
            parts += [
                part.assign(source=name)
                for part in (*_compare_columns(sample_summaries(layer), own), test(layer.values, own))
            ]
    if not parts or (table := pd.concat(parts).dropna(subset="p")).empty:
        raise InputError(
            f"There is nothing to compare with {grouping.name}. Add a clinical sheet or more data on the Upload page."
        )
    table = table.rename_axis("feature").reset_index().astype({"n": int})
    table["fdr"] = table.groupby("source")["p"].transform(fdr)
    table = table.sort_values("p", ignore_index=True)[
        ["source", "feature", "highest in", "effect", "test", "n", "p", "fdr"]
    ]
    linked, tested = table[table["fdr"] < 0.05], counted(len(table), "feature")
    return Associations(
        table=table,
        headline=f"Of {tested} tested, {len(linked):,} {'is' if len(linked) == 1 else 'are'} linked to "
        f"{grouping.name}; the clearest: {listed(linked['feature'].head(3))}."
        if len(linked)
        else f"None of the {tested} tested is clearly linked to {grouping.name}.",
        notes=("The effect runs from 0 (none) to 1 (complete). The false discovery rate is within each source.",),
        method=f"Features were compared by {grouping.name} with chi-square or Fisher's tests for categories, and "
        "Kruskal-Wallis or Welch's t-tests for quantities, with Benjamini-Hochberg false discovery rates.",
    )


def feature_values(cohort: Cohort, source: str, feature: str) -> pd.Series:
    """By sample, what a row of the table tested."""
    if source == CLINICAL:
        return cohort.samples[feature]
    layer = cohort.layers[source]
    if feature not in layer.values.index:
        return sample_summaries(layer)[feature]
    return (
        yes_no(layer.values.loc[feature]).rename(f"{feature} mutated")
        if layer.kind == "mutation"
        else layer.values.loc[feature]
    )
