"""Training a classifier on any grouping."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..grouping import Grouping
from ..model import Model
from ..prepare.probe_choice import row_quantiles
from ..progress import Progress, silent
from ..result import listed
from ..stats import standardise_rows
from .forest import from_sklearn
from .signature import gene_values
from .trained import KINDS, within_sample

TREES = 500
LEAST_PER_CLASS = 6
GENES_PER_CLASS = {"forest": 70, "centroids": 100, "template": 100}


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainingSet:
    """All tumours of each source, labelled or not, on the genes that every one of them has."""

    entrez: pd.Index
    values: np.ndarray
    z: np.ndarray
    """Z-scores within each source."""
    samples: pd.DataFrame
    """source, patient, and class: a position in `classes`, or -1."""
    classes: tuple[str, ...]
    scale: str
    notes: tuple[str, ...]


def training_set(
    cohort: Cohort, by: Grouping, *, cell_lines: Cohort | None = None, xenografts: Cohort | None = None
) -> TrainingSet:
    """`cell_lines` and `xenografts` keep only the genes of the cancer cells themselves (Eide 2017)."""
    sources = [source.tumours for source in cohort.sources or (cohort,)]
    for source in sources:
        source.require_values("Training")
    if by.shaped_by:
        raise InputError(
            f"Patients' outcomes shaped {by.name}, so a classifier of it would seem to foretell them. To predict "
            "outcomes, build and save a model under Clusters and risk."
        )
    entrez = reduce(pd.Index.intersection, (source.gene_rows.index for source in sources))
    parts = [source.values.to_numpy()[source.gene_rows[entrez]] for source in sources]
    values, z = np.hstack(parts), np.hstack([standardise_rows(part) for part in parts])
    usable, notes = ~np.isnan(z).any(axis=1), []
    if cell_lines is not None:
        lines = gene_values(cell_lines, entrez)
        low, high = row_quantiles(lines, [0.1, 0.9])
        usable &= (high >= np.nanmedian(high)) & (high - low >= np.nanmedian(high - low))
        notes.append(f"Only genes that are expressed and vary in {cell_lines.name} were offered.")
    if xenografts is not None:
        lost = values.mean(axis=1) - pd.DataFrame(gene_values(xenografts, entrez)).mean(axis=1).to_numpy()
        usable &= lost - np.nanmedian(lost) < 2
        notes.append(f"Genes four times lower in {xenografts.name} than in the tumours were left out.")
    if usable.sum() < 20:
        raise InputError(
            f"Training needs at least 20 known genes that vary and have no gaps; there are {usable.sum()}."
        )
    samples = pd.concat(pd.DataFrame({"source": source.name, "patient": source.patients}) for source in sources)
    labels = by.labels.reindex(samples.index)
    sizes = samples["patient"].groupby(labels).nunique()
    classes = tuple(level for level in by.levels if sizes.get(level, 0) >= LEAST_PER_CLASS)
    if len(classes) < 2:
        raise InputError(f"Training needs two {by.name} groups of at least {LEAST_PER_CLASS} patients each.")
    if small := [level for level in sizes.index if level not in classes]:
        notes.append(f"Left out for having under {LEAST_PER_CLASS} patients: {listed(small)}.")
    samples["class"] = pd.Index(classes).get_indexer(labels)
    return TrainingSet(
        entrez=entrez[usable],
        values=values[usable],
        z=z[usable],
        samples=samples,
        classes=classes,
        scale=sources[0].scale,
        notes=tuple(notes),
    )


def _markers(z: np.ndarray, y: np.ndarray, classes: int, each: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows most clearly high in each class against the mean of the others, and that class."""
    members = np.eye(classes, dtype=z.dtype)[y]
    means = z @ members / members.sum(axis=0)
    spread = np.sqrt((np.einsum("ij,ij->i", z, z) - means**2 @ members.sum(axis=0)).clip(0) / len(y))
    lead = (means - means.mean(axis=1, keepdims=True)) / (spread + np.median(spread) / 2)[:, None]
    ranked = [
        own[np.argsort(-lead[own, k], kind="stable")][:each]
        for k in range(classes)
        for own in [np.flatnonzero(lead.argmax(axis=1) == k)]
    ]
    return np.concatenate(ranked), np.repeat(np.arange(classes), [len(rows) for rows in ranked])


def fit(
    data: TrainingSet,
    y: np.ndarray,
    kind: str,
    *,
    name: str = "",
    barred: np.ndarray | None = None,
    progress: Progress = silent,
) -> tuple[Model, np.ndarray]:
    """Select genes and fit, on the samples whose `y` is not -1. Returns the model and its rows of `data`."""
    if kind not in KINDS:
        raise InputError(f"There is no kind of classifier called {kind}. There are {listed(KINDS)}.")
    used, count = np.flatnonzero(y >= 0), len(data.classes)
    if (sizes := np.bincount(y[used], minlength=count)).min() < 2:
        raise InputError(f"Too few samples of {data.classes[sizes.argmin()]} are left to train on.")
    allowed = np.setdiff1d(np.arange(len(data.z)), [] if barred is None else barred)
    rows, marks = _markers(data.z[:, used][allowed], y[used], count, GENES_PER_CLASS[kind])
    if np.bincount(marks, minlength=count).min() < 2:
        raise InputError("Some group has fewer than two genes that are highest in it, so it cannot be learned.")
    rows, y = allowed[rows], y[used]
    arrays = {"entrez": data.entrez[rows].to_numpy(str), "marks": np.array(data.classes)[marks]}
    if kind == "centroids":
        ranks = within_sample(data.values[np.ix_(rows, used)])
        usual = ranks.mean(axis=1)
        arrays |= {
            "usual": usual,
            "centroids": np.array([ranks[:, y == k].mean(axis=1) - usual for k in range(count)]).T,
        }
    if kind == "forest":
        from sklearn.tree import DecisionTreeClassifier

        x, random, trees = np.ascontiguousarray(data.z[np.ix_(rows, used)].T), np.random.default_rng(0), []
        for number in range(TREES):
            progress(number / TREES, "Growing trees")
            drawn = np.concatenate([random.choice(np.flatnonzero(y == k), min(sizes.min(), 300)) for k in range(count)])
            trees.append(
                DecisionTreeClassifier(max_features="sqrt", random_state=number).fit(
                    x[drawn], y[drawn], check_input=False
                )
            )
        arrays |= from_sklearn(trees)
    meta = {"classes": list(data.classes), "scale": data.scale, "origin": f"trained on {len(used):,} samples, seed 0"}
    return Model(kind=kind, name=name, arrays=arrays, meta=meta), rows
