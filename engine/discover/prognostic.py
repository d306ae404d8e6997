"""Subtypes built from the features that go with survival, and tested only on patients who had no part in that."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from ..cohort import Cohort
from ..compare.covariates import design
from ..compare.cox import fit_cox
from ..compare.cox_model import risk_sets
from ..compare.cox_screen import screen_values
from ..compare.discrimination import folds
from ..compare.follow_up import NAMES, FollowUp, follow_up
from ..compare.kaplan_meier import logrank_scores
from ..errors import InputError
from ..grouping import Grouping
from ..model import Model
from ..prepare.methylation_probes import MASKS, Mask
from ..prepare.patient_names import patients_of
from ..progress import Progress, part, silent
from ..result import Result, counted, listed, p_text
from .cluster_assignment import assign_clusters, cluster_model
from .cluster_features import feature_names, feature_noun, feature_rows, variable_rows
from .consensus_clusters import ConsensusClusters, cluster_values, require_clusterable

SCREEN_P = 0.05
MOST_SCREENED, MOST_CLUSTERED, LEAST_CLUSTERED = 30_000, 1000, 3
LEAST_EVENTS = 20
_USUAL_COVARIATES = ("t", "n", "m", "stage", "age")


@dataclass(frozen=True, eq=False, kw_only=True)
class PrognosticSubtypes(Result):
    screen: pd.DataFrame
    """By feature that passed alone, in the training patients: coef, p, adjusted p and whether it was used."""
    held_out_p: float = np.nan
    """One-sided: whether the held-out patients fare in the order that the training patients' clusters foretell."""
    clusters: ConsensusClusters | None = None
    """Of the training patients."""
    grouping: Grouping | None = None
    """Of all samples. Its `shaped_by` keeps the training patients out of every later test."""
    model: Model | None = None


def usual_covariates(cohort: Cohort) -> list[str]:
    """T, N, M, stage and age, where most patients have them."""
    return [
        name
        for name in cohort.clinical_columns
        if name.lower() in _USUAL_COVARIATES and cohort.samples[name].notna().mean() > 0.7
    ]


def training_half(patients: FollowUp, seed: int) -> pd.Series:
    if patients.table["event"].sum() < LEAST_EVENTS:
        raise InputError(
            f"Learning from half of the patients and testing on the others needs at least {LEAST_EVENTS} events; "
            f"there are {patients.events_text()}."
        )
    return pd.Series(folds(patients.table, seed, 2) == 0, patients.table.index)


def trend_p(table: pd.DataFrame, score: np.ndarray) -> float:
    """The one-sided log-rank test for trend, where a higher score should fare worse."""
    excess, factors, means = logrank_scores(table, np.c_[score, score**2])
    variance = factors @ (means[:, 1] - means[:, 0] ** 2)
    return float(ndtr(-excess[0] / np.sqrt(variance))) if variance > 1e-12 else 1.0


def _screen(
    cohort: Cohort, table: pd.DataFrame, adjust: Sequence[str], masks: Iterable[Mask], progress: Progress
) -> pd.DataFrame:
    training = cohort.subset(table.index)
    rows = variable_rows(training, masks, MOST_SCREENED)
    values = training.values.to_numpy()[rows]
    alone = (
        screen_values(values, table, progress=part(progress, 0, 0.5))
        .assign(row=rows)
        .set_axis(feature_names(cohort)[rows])
    )
    passed = alone[alone["p"] < SCREEN_P]
    adjusted = passed["p"].to_numpy()
    if adjust:
        x = design(cohort, table.index, adjust).x
        centred = (x - x.mean()).to_numpy(float)
        independent = (
            np.abs(np.linalg.qr(centred).R.diagonal()) > 1e-6 * np.linalg.norm(centred, axis=0)[: len(centred)]
        )  # M1 is stage IV
        own = values[(alone["p"] < SCREEN_P).to_numpy()][:, table.index.get_indexer(x.index)]
        adjusted = screen_values(
            own, table.loc[x.index], centred[:, np.flatnonzero(independent)], part(progress, 0.5, 1)
        )["p"].to_numpy()
    passed = passed[["row", "coef", "p"]].assign(**{"adjusted p": adjusted}).sort_values("p")
    kept = passed["adjusted p"] < SCREEN_P
    passed.attrs = {"screened": len(rows)}
    return passed.assign(used=kept & (kept.cumsum() <= MOST_CLUSTERED)).rename_axis("feature")


def prognostic_subtypes(
    cohort: Cohort,
    endpoint: str = "OS",
    *,
    adjust: Sequence[str] | None = None,
    k: int | None = None,
    masks: Iterable[Mask] = MASKS,
    seed: int = 0,
    progress: Progress = silent,
) -> PrognosticSubtypes:
    """Screen and cluster half of the patients, assign the other half to those clusters, and test there.

    Features must pass a Cox model alone and then adjusted: by default for T, N, M, stage and age.
    """
    cohort = cohort.tumours
    require_clusterable(cohort)
    patients = follow_up(cohort, endpoint)
    half, name, noun = training_half(patients, seed), NAMES[patients.endpoint], feature_noun(cohort)
    train, test = patients.table[half], patients.table[~half]
    adjust = (
        [c for c in usual_covariates(cohort) if cohort.samples.loc[train.index, c].nunique() > 1]
        if adjust is None
        else adjust
    )
    screen = _screen(cohort, train, adjust, masks, part(progress, 0, 0.4))
    rows, screened = screen.pop("row")[screen["used"]].to_numpy(), screen.attrs["screened"]
    after = f" and after adjusting for {listed(adjust, 8)}" * bool(adjust)
    account = (
        f"In {counted(len(train), 'training patient')} (a random half, seed {seed}), {len(screen):,} of "
        f"{counted(screened, noun)} had Cox p < {SCREEN_P} for {name} "
        f"alone{f', and {len(rows):,}{after[4:]}' * bool(adjust)}; about {screened * SCREEN_P:,.0f} would pass alone "
        "by chance."
    )
    if len(rows) < LEAST_CLUSTERED:
        return PrognosticSubtypes(
            screen=screen,
            headline=f"Too few {noun}s go with {name} to build clusters on.",
            notes=(account,),
            method=account,
        )

    values = feature_rows(cohort, rows)[train.index]
    clusters = cluster_values(
        values,
        f"the {counted(len(rows), noun)} that passed",
        k=range(2, 11),
        seed=seed,
        progress=part(progress, 0.4, 1),
    )
    if k and k not in clusters.groupings:
        raise InputError(
            f"These {len(train):,} training patients allow 2 to {max(clusters.groupings)} clusters, not {k}."
        )
    k = k or clusters.best_k
    trained = replace(
        clusters.groupings[k], name=f"Prognostic clusters (k = {k})", shaped_by=patients_of(cohort, train.index)
    )
    model = cluster_model(cohort, clusters.values, trained)
    labels = trained.labels.combine_first(assign_clusters(cohort, model).labels).reindex(cohort.samples.index)
    members = pd.get_dummies(labels, dtype=float)
    risk = members.loc[test.index].to_numpy() @ fit_cox(risk_sets(train), members.loc[train.index], ridge=2).coef
    known = labels[test.index].notna().to_numpy()
    p = trend_p(test[known], risk[known])
    method = (
        f"{account} {trained.method} The other {len(test):,} patients were assigned to the nearest cluster, and "
        "tested by a one-sided log-rank test for trend."
    )
    return PrognosticSubtypes(
        screen=screen,
        held_out_p=p,
        clusters=clusters,
        grouping=replace(trained, labels=labels, table=pd.DataFrame(), method=method),
        model=model,
        headline=f"The {k} clusters {'foretell' if p < 0.05 else 'do not clearly foretell'} {name} in the "
        f"{len(test):,} held-out patients ({p_text(p)}; {patients.events_text(test)}).",
        notes=(
            account,
            "The training patients' own curves would differ even in pure noise, so only held-out patients are "
            "tested, here and on the Survival page.",
        ),
        method=method,
    )
