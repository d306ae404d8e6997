"""A trained classifier with its honest performance: genes are chosen inside each fold, and no patient is split."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..grouping import Grouping, as_grouping
from ..model import Model
from ..progress import Progress, part, silent
from ..result import Result, counted
from .trained import KINDS, class_scores
from .training import TrainingSet, fit, training_set

FOLDS = 5
SIZES = (5, 10, 20, 40, 80, 160)
_DRAWS = 8


@dataclass(frozen=True, eq=False, kw_only=True)
class Trained(Result):
    model: Model
    confusion: pd.DataFrame
    """True classes by the nearest classes of held-out samples."""
    balanced_accuracy: float
    by_cohort: pd.DataFrame
    """By source, with that source left out of training: samples and accuracy. Empty for a single cohort."""
    by_size: pd.DataFrame
    """By the number of samples classified together: held-out accuracy."""
    cycle_consistency: float
    """The share of labels that return, after passing to other patients and through a second model on other genes."""


def _nearest(data: TrainingSet, model: Model, rows: np.ndarray) -> np.ndarray:
    """Every sample's nearest class, each source being classified as a cohort."""
    nearest = np.empty(len(data.samples), int)
    for columns in data.samples.groupby("source").indices.values():
        nearest[columns] = np.nan_to_num(class_scores(model, data.values[np.ix_(rows, columns)])).argmax(axis=1)
    return nearest


def _folds(data: TrainingSet, count: int) -> np.ndarray:
    patients = data.samples.groupby("patient")["class"].max().sample(frac=1, random_state=0).sort_values(kind="stable")
    return data.samples["patient"].map(pd.Series(np.arange(len(patients)) % count, patients.index)).to_numpy()


def _hits_by_size(
    data: TrainingSet, model: Model, rows: np.ndarray, tested: np.ndarray, seed: int
) -> list[tuple[int, int, int]]:
    random, y, found = np.random.default_rng(seed), data.samples["class"].to_numpy(), []
    columns = max(data.samples.groupby("source").indices.values(), key=len)
    for size in (size for size in SIZES if size <= len(columns)):
        for _ in range(_DRAWS * max(1, 40 // size)):
            drawn = random.choice(columns, size, replace=False)
            if tested[drawn].any():
                right = np.nan_to_num(class_scores(model, data.values[np.ix_(rows, drawn)])).argmax(axis=1) == y[drawn]
                found.append((size, int(right[tested[drawn]].sum()), int(tested[drawn].sum())))
    return found


def _cycle(data: TrainingSet, kind: str, progress: Progress) -> float:
    y, first = data.samples["class"].to_numpy(), _folds(data, 2) == 0
    try:
        outward, rows = fit(data, np.where(first, y, -1), kind, progress=part(progress, 0, 0.5))
        back = fit(
            data, np.where(first, -1, _nearest(data, outward, rows)), kind, barred=rows, progress=part(progress, 0.5, 1)
        )
    except InputError:
        return np.nan
    return float((_nearest(data, *back) == y)[first & (y >= 0)].mean())


def train_classifier(
    cohort: Cohort,
    by: Grouping | str,
    *,
    kind: str = "forest",
    name: str = "",
    cell_lines: Cohort | None = None,
    xenografts: Cohort | None = None,
    progress: Progress = silent,
) -> Trained:
    """Train a `forest` (Guinney 2015), `centroids` or a `template` (Eide 2017), and measure it."""
    grouping = as_grouping(cohort, by)
    data = training_set(cohort, grouping, cell_lines=cell_lines, xenografts=xenografts)
    y, fold, patients = data.samples["class"].to_numpy(), _folds(data, FOLDS), data.samples["patient"]
    sources = list(data.samples["source"].unique()) * (len(cohort.sources) > 1)
    steps = iter(range(total := FOLDS + len(sources) + 2))

    def step(words: str) -> Progress:
        done = next(steps)
        return lambda share, _: progress((done + share) / total, words)

    held, sizes = np.full(len(y), -1), []
    for number in range(FOLDS):
        (report := step(f"Testing on fold {number + 1} of {FOLDS}"))(0, "")
        fitted = fit(data, np.where(fold == number, -1, y), kind, progress=report)
        held[fold == number] = _nearest(data, *fitted)[fold == number]
        sizes += _hits_by_size(data, *fitted, (fold == number) & (y >= 0), number)
    by_cohort = {}
    for source in sources:
        own, report = (data.samples["source"] == source).to_numpy(), step(f"Testing on {source}")
        rest = np.where(patients.isin(patients[own]), -1, y)
        if (own & (y >= 0)).any() and np.bincount(rest[rest >= 0], minlength=len(data.classes)).min() >= 2:
            right = (_nearest(data, *fit(data, rest, kind, progress=report)) == y)[own & (y >= 0)]
            by_cohort[source] = (len(right), right.mean())
    cycle = _cycle(data, kind, step("Checking cycle consistency"))
    model, _ = fit(data, y, kind, name=name or f"{grouping.name} {kind}", progress=step("Training on all samples"))

    counts = np.zeros((len(data.classes),) * 2, int)
    np.add.at(counts, (y[y >= 0], held[y >= 0]), 1)
    balanced = float((counts.diagonal() / counts.sum(axis=1)).mean())
    totals = pd.DataFrame(sizes, columns=["samples together", "right", "tested"]).groupby("samples together").sum()
    notes = [
        "The labels came from the same expression data, so this shows how well they can be copied, not that they "
        "are true."
    ]
    return Trained(
        model=model,
        confusion=pd.DataFrame(counts, pd.Index(data.classes, name="label"), pd.Index(data.classes, name="predicted")),
        balanced_accuracy=balanced,
        by_cohort=pd.DataFrame(
            list(by_cohort.values()), pd.Index(list(by_cohort), name="cohort left out"), ["samples", "accuracy"]
        ),
        by_size=totals.assign(accuracy=totals["right"] / totals["tested"]),
        cycle_consistency=cycle,
        headline=f"On patients that it had not seen, it recovers {grouping.name} with a balanced accuracy of "
        f"{balanced:.0%} (guessing gives {1 / len(data.classes):.0%}; "
        f"{counted(int((y >= 0).sum()), 'sample')}).",
        notes=(*data.notes, *notes * grouping.from_expression),
        method=f"A classifier of {grouping.name} was trained on {len(model.arrays['entrez'])} marker genes (seed 0). "
        f"{KINDS[kind]} It was tested in {FOLDS} folds of patients, with the genes selected within each.",
    )
