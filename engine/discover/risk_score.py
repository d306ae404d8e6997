"""Building a risk score on one cluster's specific sites, and judging a score on patients who did not shape it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..compare.cox import fit_cox
from ..compare.cox_model import risk_sets
from ..compare.discrimination import concordance, time_roc
from ..compare.follow_up import NAMES, follow_up, is_shaper, without_shapers
from ..errors import InputError
from ..grouping import Grouping
from ..model import Model
from ..prepare.impute import impute_knn
from ..prepare.patient_names import patients_of
from ..result import Result, counted, p_text
from .cluster_features import feature_noun, feature_rows
from .cluster_markers import specific_features
from .frozen_features import feature_arrays, patient_marks
from .kmeans import inner_products, kmeans
from .prognostic import training_half, trend_p
from .risk_model import KIND, RiskScores

MOST_SITES = 50
EVENTS_PER_SITE = 10
"""With fewer events than this for each site, the model is penalised."""


@dataclass(frozen=True, eq=False, kw_only=True)
class BuiltScore(Result):
    model: Model
    halves: Grouping
    """The training tumours re-clustered in two on the model's sites."""
    values: pd.DataFrame
    weights: pd.DataFrame


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoreEvidence(Result):
    table: pd.DataFrame
    """By held-out patient: time, event, group and score."""
    roc: pd.DataFrame
    p: float


def build_risk_score(
    cohort: Cohort,
    clusters: Grouping,
    features: pd.Index,
    endpoint: str = "OS",
    *,
    cluster: str | None = None,
    seed: int = 0,
) -> BuiltScore:
    """Fit on the patients who shaped the clusters or, if no outcome did, on a random half.

    By default the sites are those of the cluster that has most, as in the paper.
    """
    cohort = cohort.tumours
    patients = follow_up(cohort, endpoint)
    train = patients.table[
        is_shaper(cohort, clusters, patients) if clusters.shaped_by else training_half(patients, seed)
    ]
    markers, noun = specific_features(cohort.subset(train.index), clusters, features, large=False), feature_noun(cohort)
    cluster = cluster or (None if markers.empty else str(markers["cluster"].mode()[0]))
    markers = markers[markers["cluster"] == cluster].head(MOST_SITES)
    if len(markers) < 2:
        raise InputError(
            f"{cluster or 'Each cluster'} has fewer than two specific {noun}s in the training patients, so there is "
            "nothing to build a score on."
        )
    values = feature_rows(cohort, markers["row"].to_numpy())[train.index]
    values = pd.DataFrame(impute_knn(values.to_numpy(), fallback="feature"), values.index, values.columns)
    penalised = train["event"].sum() < EVENTS_PER_SITE * len(values)
    coef = fit_cox(risk_sets(train), values.T, ridge=4.0 * len(values) if penalised else 1e-6).coef

    random, gram = np.random.default_rng(seed), inner_products(values.to_numpy())
    sides = min((kmeans(gram, 2, random) for _ in range(20)), key=lambda run: run[1])[0]
    names = ("Hypomethylated", "Hypermethylated") if cohort.scale == "beta" else ("Low", "High")
    higher = sides == values.mean().groupby(sides).mean().idxmax()
    shaped_by = patients_of(cohort, train.index) | clusters.shaped_by
    method = (
        f"A {'ridge-penalised ' * bool(penalised)}Cox model of {NAMES[patients.endpoint]} was fitted on "
        f"{counted(len(values), noun)} specific to {cluster}, in {counted(len(train), 'training patient')} "
        f"({patients.events_text(train)}); the cut-off is their median score."
    )
    return BuiltScore(
        model=Model(
            kind=KIND,
            name=f"Risk score of {cohort.name}",
            arrays={**feature_arrays(cohort, values), "coef": coef, "patients": patient_marks(sorted(shaped_by))},
            meta={"scale": cohort.scale, "cut_off": float(np.median(coef @ values)), "method": method},
        ),
        halves=replace(
            Grouping(
                name=f"{cluster} sites",
                labels=pd.Series(np.where(higher, names[1], names[0]), values.columns),
                levels=names,
            ),
            shaped_by=shaped_by,
        ),
        values=values,
        weights=markers[["direction", "difference"]].assign(weight=coef),
        notes=(method,),
        method=method,
    )


def score_evidence(cohort: Cohort, scored: RiskScores, endpoint: str = "OS") -> ScoreEvidence:
    patients = without_shapers(cohort, scored.grouping, follow_up(cohort, endpoint, by=scored.grouping))
    table = patients.table.assign(score=scored.scores)
    if table["event"].sum() < 2:
        raise InputError(
            "This score cannot be tested here: among the patients who had no part in it there are "
            f"{patients.events_text()}."
        )
    score = table["score"].to_numpy()
    curves = [curve for months in (12, 36, 60) if (curve := time_roc(table, score, months)) is not None]
    p = trend_p(table, score)
    return ScoreEvidence(
        table=table.drop(columns="stratum").sort_values("score"),
        roc=pd.concat(curves) if curves else pd.DataFrame(),
        p=p,
        headline=f"In {counted(len(table), 'patient')} who had no part in it, the score "
        f"{'foretells' if p < 0.05 else 'does not clearly foretell'} {NAMES[patients.endpoint]} "
        f"(concordance {concordance(table, score):.2f}; one-sided {p_text(p)}; {patients.events_text()}).",
        notes=(
            f"{patients.notes[0]} This tests the score itself; a log-rank test of high against low is coarser.",
            *scored.notes,
        ),
        method=f"{scored.method} It was tested on other patients by the one-sided score test, Harrell's C and "
        "time-dependent ROC (Uno 2007).",
    )
