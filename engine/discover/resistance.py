"""Biclusters in which a treatment seems to fail: candidates for drug resistance (after BC-CRC)."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..compare.alterations import layers_of
from ..compare.covariates import design
from ..compare.cox import fit_stack
from ..compare.cox_model import risk_sets
from ..compare.follow_up import follow_up
from ..compare.kaplan_meier import logrank_each
from ..errors import InputError
from ..result import Result, counted, p_text
from ..stats import fdr, standardise_rows
from .biclusters import Biclusters

AMONG_TREATED_P, WITHIN_BLOCK_P = 0.001, 0.05
LEAST_TREATED, LEAST_DEATHS = 30, 10


@dataclass(frozen=True, eq=False, kw_only=True)
class Resistance(Result):
    table: pd.DataFrame
    """By bicluster, best first: the paper's two p-values, its group if it passes them, and the interaction."""
    groups: dict[str, list[str]]


@dataclass(frozen=True, eq=False, kw_only=True)
class DrugCheck(Result):
    correlations: pd.DataFrame
    """By gene: its correlation with the drug's response value, and its `side` in the group (1, -1 or 0)."""
    p: float


def _conditions(table: pd.DataFrame, treated: np.ndarray, inside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column: p for faring worse than other treated patients, and than its own untreated ones. 1 if better."""
    z, among = logrank_each(table[treated], inside[treated])
    among, within = np.where((z > 0) & (inside[treated].sum(axis=0) >= 5), among, 1), np.full(inside.shape[1], np.nan)
    for i in np.flatnonzero(among < AMONG_TREATED_P):
        z, p = logrank_each(table[inside[:, i] == 1], treated[inside[:, i] == 1, None] * 1.0)
        within[i] = p[0] if z[0] > 0 else 1
    return among, within


def _agglomerate(table: pd.DataFrame, treated: np.ndarray, inside: pd.DataFrame) -> list[list[str]]:
    """Merge the closest two groups whose shared samples are resistant while their own are not, until none can be."""
    groups: dict[tuple[str, ...], np.ndarray] = {(name,): column.to_numpy() == 1 for name, column in inside.items()}
    while True:
        pairs = sorted(
            combinations(groups, 2),
            key=lambda p: -(groups[p[0]] & groups[p[1]]).sum() / (groups[p[0]] | groups[p[1]]).sum(),
        )
        for first, second in pairs:
            a, b = groups[first], groups[second]
            among, within = _conditions(table, treated, np.c_[a & b, a & ~b, b & ~a] * 1.0)
            if ((among < AMONG_TREATED_P) & (within < WITHIN_BLOCK_P)).tolist() == [True, False, False]:
                groups[first + second] = groups.pop(first) | groups.pop(second)
                break
        else:
            return [list(names) for names in groups]


def find_resistance(cohort: Cohort, found: Biclusters, starts: pd.Series, *, landmark: float = 6) -> Resistance:
    """`starts` is the month that each sample's treatment began. Overall survival is counted from the `landmark`."""
    table = follow_up(cohort, "OS").table
    later = table[table["time"] > landmark]
    adjust = ["stage"] * ("stage" in cohort.clinical_columns)
    others = design(cohort, later.index, adjust).x if len(later) else later
    later = later.loc[others.index]
    given = (starts[later.index] <= landmark).to_numpy()
    if min(given.sum(), (~given).sum()) < LEAST_TREATED or later["event"][given].sum() < LEAST_DEATHS:
        raise InputError(
            f"There are too few patients to look for resistance to {starts.name}: of those followed past "
            f"{landmark:g} months, {given.sum():,} were treated by then ({later['event'][given].sum()} died) and "
            f"{(~given).sum():,} were not. It takes {LEAST_TREATED} of each, and {LEAST_DEATHS} deaths among the "
            "treated."
        )
    treated, inside = starts[table.index].notna().to_numpy(), found.members.loc[table.index]
    among, within = _conditions(table, treated, inside.to_numpy())
    groups = _agglomerate(table, treated, inside.loc[:, within < WITHIN_BLOCK_P])

    blocks, common = inside.loc[later.index].to_numpy().T[:, None], np.c_[given, others.to_numpy(float)].T
    fit = fit_stack(
        risk_sets(later),
        np.concatenate([blocks * given, blocks, np.broadcast_to(common, (len(blocks), *common.shape))], axis=1),
    )
    named = {f"Group {i + 1}": names for i, names in enumerate(groups)}
    result = pd.DataFrame(
        {
            "candidate": inside.columns.map({name: group for group, names in named.items() for name in names}),
            "p among the treated": among,
            "p within the bicluster": within,
            "interaction hazard ratio": np.exp(fit.estimates[:, 0]),
            "interaction p": fit.p[:, 0],
            "interaction fdr": fdr(fit.p[:, 0]),
        },
        inside.columns.rename("bicluster"),
    ).sort_values(["candidate", "p among the treated"])
    held = result["candidate"].notna() & (result["interaction fdr"] < 0.1) & (result["interaction hazard ratio"] > 1)
    evidence = f"{'stage-adjusted ' * bool(adjust)}interaction from {landmark:g} months"
    return Resistance(
        table=result,
        groups=named,
        headline=f"{counted(result['candidate'].count(), 'bicluster is a candidate', 'biclusters are candidates')} "
        f"for resistance to {starts.name}, in {counted(len(named), 'group')}; {held.sum() or 'none'} of "
        f"them held up in the {evidence} (FDR < 0.1)."
        if named
        else f"No bicluster is a candidate for resistance to {starts.name} ({treated.sum():,} treated patients).",
        notes=(
            "Treated patients have later stages, and lived long enough to be treated, so the paper's two tests only "
            f"suggest candidates. The evidence is the {evidence}, with its FDR over all biclusters.",
            "A patient with no record of this treatment counts as untreated, though some records are simply missing.",
        ),
        method=f"Candidates fared worse than other patients given {starts.name} (log-rank p < {AMONG_TREATED_P}) and "
        f"than their own untreated patients (p < {WITHIN_BLOCK_P}), and were tested by a Cox model's "
        f"{evidence}.",
    )


def gene_sides(cohort: Cohort, found: Biclusters, names: list[str]) -> pd.Series:
    """By Entrez id, 1 where the gene is high in these biclusters and -1 where it is low."""
    sides = pd.concat(
        pd.Series(b.directions, cohort.features["entrez"].to_numpy()[b.rows]) for b in found if b.name in names
    )
    return np.sign(sides.groupby(level=0).sum()).loc[lambda side: side != 0]


def check_against_drug(models: Cohort, drug: str, sides: pd.Series) -> DrugCheck:
    """Whether a group's genes follow a drug's IC50 in cell lines or organoids, against shuffling those models."""
    tables = [models.layers[n].values for n in layers_of(models, "drug response")]
    if not (measured := [table.loc[drug] for table in tables if drug in table.index]):
        raise InputError(f"{models.name} has no response to {drug}. Add its table under More data.")
    response = measured[0].dropna()
    models.require_values("Checking genes against a drug")
    z = standardise_rows(models.values.iloc[models.gene_rows][response.index].to_numpy(float))
    complete = ~np.isnan(z).any(axis=1)
    z, side = z[complete], sides.reindex(models.gene_rows.index[complete], fill_value=0).to_numpy()
    if len(response) < 8 or response.nunique() < 2 or np.count_nonzero(side) < 5:
        raise InputError(
            f"This check needs 8 models with a response to {drug}, and 5 of the group's genes; there are "
            f"{len(response)} and {np.count_nonzero(side)}."
        )
    y = standardise_rows(response.to_numpy(float)[None])[0] / (len(response) - 1)
    score = side @ z / np.count_nonzero(side)
    shuffled = np.random.default_rng(0).permuted(np.tile(y, (1999, 1)), axis=1)
    p = (1 + (shuffled @ score >= y @ score).sum()) / 2000
    return DrugCheck(
        correlations=pd.DataFrame(
            {"correlation": z @ y, "side": side}, models.symbols[models.gene_rows][complete].rename("gene")
        ),
        p=p,
        headline=f"In {counted(len(response), 'model')} of {models.name}, the group's genes "
        f"{'go' if p < 0.05 else 'do not clearly go'} with resistance to {drug} ({p_text(p)}).",
        notes=("A higher response value, such as IC50, is taken to mean more resistant.",),
        method=f"The mean signed correlation of the genes with the response to {drug} was compared with 1,999 "
        "permutations of the models (seed 0).",
    )
