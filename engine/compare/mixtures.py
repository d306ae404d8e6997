"""The samples that fit no group: between the groups, outliers, or a group of their own (Guinney 2015, 6.5)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..grouping import Grouping
from ..prepare.pca import centred_rows, principal_components
from ..result import Result, counted

UNCLEAR_SHARE = 0.25
"""Of a method that calls every sample, the share with the smallest margins that count as mixed."""
BETWEEN, OUTLIER, APART, WITHIN = "between two groups", "outlier", "among other uncalled samples", "within one group"
_NEIGHBOURS = 10


@dataclass(frozen=True, eq=False, kw_only=True)
class Mixtures(Result):
    samples: pd.DataFrame
    """By sample: label (missing if mixed), nearest, second and sureness."""
    pairs: pd.DataFrame
    """By pair of leading classes: mixed samples and their share."""
    threshold: float
    moved: pd.DataFrame
    """The samples whose status differs from the classifier's own: was, now, sureness."""

    @property
    def mixed(self) -> pd.Series:
        return self.samples["label"].isna()

    def as_grouping(self) -> Grouping:
        labels = self.mixed.map({True: "Mixed", False: "Called"})
        return Grouping(
            name="being mixed", labels=labels, levels=("Called", "Mixed"), reference="Called", from_expression=True
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Verdict(Result):
    places: pd.Series
    """By mixed sample, where it lies."""


def find_mixtures(cohort: Cohort, by: Grouping, threshold: float | None = None) -> Mixtures:
    """Mixed samples are the uncalled or, given a `threshold`, those whose sureness is below it.

    Sureness is the top probability, or the margin of a method that gives no probabilities.
    """
    names = cohort.tumours.samples.index
    labels = by.labels.reindex(names)
    table = by.table.reindex(index=names, columns=["nearest", "second", "margin"])
    scored, sureness, notes = table["nearest"].notna(), table["margin"].astype(float), []
    if by.score_kind == "probability":
        sureness = by.scores.reindex(names).max(axis=1)
    if "tumour" in by.table:
        scored &= by.table["tumour"].reindex(names).eq(True)
    if threshold is not None:
        sureness_is = "probability" if by.score_kind == "probability" else "margin"
        notes.append(f"A call here needs a {sureness_is} of {threshold:.2g}, in place of the method's own rule.")
    elif scored.sum() >= 8 and labels[scored].notna().all():
        threshold = float(sureness.quantile(UNCLEAR_SHARE))
        notes.append(f"{by.name} calls every sample, so the least clear quarter count as mixed.")
    now = labels if threshold is None or not scored.any() else table["nearest"].where(scored & (sureness >= threshold))
    samples = pd.DataFrame(
        {
            "label": now,
            "nearest": table["nearest"].where(scored),
            "second": table["second"].where(scored),
            "sureness": sureness,
        }
    )
    leading = samples.loc[now.isna() & scored, ["nearest", "second"]].to_numpy()
    counts = pd.Series(["–".join(sorted(pair, key=by.levels.index)) for pair in leading], dtype="str").value_counts()
    moved = pd.DataFrame({"was": labels, "now": now, "sureness": sureness})[labels.isna() != now.isna()]
    commonest = (
        f", most often between {counts.index[0].replace('–', ' and ')} ({counts.iloc[0] / counts.sum():.0%})"
        if counts.sum() >= 5
        else ""
    )
    return Mixtures(
        samples=samples,
        pairs=pd.DataFrame({"samples": counts, "share": counts / counts.sum()}).rename_axis("pair"),
        threshold=float(np.nan_to_num(sureness[labels.notna()].min())) if threshold is None else threshold,
        moved=moved.fillna({"was": "mixed", "now": "mixed"}).sort_values("sureness"),
        headline=f"{now.isna().sum():,} of {counted(len(now), 'sample')} "
        f"{'fits' if now.isna().sum() == 1 else 'fit'} no single {by.name} group{commonest}.",
        notes=tuple(notes),
        method=f"Samples without a {by.name} call were counted by their two leading classes.",
    )


def judge_mixtures(cohort: Cohort, mixtures: Mixtures) -> Verdict:
    """Place each mixed sample among the called ones, on the first ten principal components."""
    from sklearn.neighbors import NearestNeighbors

    cohort = cohort.tumours
    cohort.require_values("Placing the mixed samples")
    labels = mixtures.samples["label"]
    mixed = labels.isna().to_numpy()
    if not mixed.any():
        return Verdict(places=pd.Series(dtype="str"), headline="Every sample has a group, so none lies between them.")
    if (labels.value_counts() >= 3).sum() < 2:
        raise InputError("To place the uncalled samples, two groups must each have at least three called ones.")
    values = cohort.values.to_numpy()
    components = principal_components(values, 10)
    points, spread = components.scores, np.log(np.square(centred_rows(values[components.rows])).sum(axis=0))
    low, high = np.percentile(spread[~mixed], [25, 75])
    near = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(points) - 1)).fit(points).kneighbors(return_distance=False)
    company = mixed[near[mixed]].mean(axis=1)

    centres = pd.DataFrame(points, labels.index).groupby(labels).mean()
    leading = np.argsort(((points[mixed, None] - centres.to_numpy()) ** 2).sum(axis=2), axis=1)[:, :2]
    own = np.array(
        [centres.index.get_indexer(mixtures.samples.loc[mixed, rank].astype("str")) for rank in ("nearest", "second")]
    ).T
    first, second = centres.to_numpy()[np.where((own >= 0).all(axis=1, keepdims=True), own, leading).T]
    along = ((points[mixed] - first) * (second - first)).sum(axis=1) / ((second - first) ** 2).sum(axis=1)
    tests = {
        APART: company > max(0.6, (1 + mixed.mean()) / 2),
        OUTLIER: spread[mixed] > high + 1.5 * (high - low),
        BETWEEN: np.abs(along - 0.5) < 0.35,
    }
    places = pd.Series(np.select(list(tests.values()), list(tests), WITHIN), labels.index[mixed], name="place")
    n = places.value_counts().reindex([BETWEEN, WITHIN, OUTLIER, APART], fill_value=0)
    answers = {
        BETWEEN: "mostly lie between the groups",
        WITHIN: "mostly lie within the groups, as weak examples of them",
        OUTLIER: "are mostly outliers, which may be technical",
        APART: "mostly keep together, and may be a group of their own",
    }
    return Verdict(
        places=places,
        headline=f"The uncalled samples {answers[n.idxmax()]}.",
        notes=(
            f"Between two groups: {n[BETWEEN]:,}. Within one: {n[WITHIN]:,}. Outliers: {n[OUTLIER]:,}. Among other "
            f"uncalled samples: {n[APART]:,}.",
        ),
        method="Uncalled samples were placed on ten principal components, relative to the centres of their two "
        f"leading groups and to their {_NEIGHBOURS} nearest neighbours.",
    )
