"""Rebuild the bundled ovarian forest from the consensusOV authors' 15 studies, or validate it.

python -m tools.train_ovarian [--validate]
"""

import argparse

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from engine.classifiers.forest import from_sklearn
from engine.classifiers.ovarian import class_votes, gene_pairs
from engine.classifiers.signature import leading_class
from engine.cohort import Cohort
from engine.model import Model
from engine.prepare.ovarian_example import AUTHORS_NAMES, FILE, OVARIAN_CLASSES, ovarian_example
from engine.resources import ASSETS, manifest

TREES = 1000
PAIRS_TRIED_AT_A_SPLIT = (5, 15, 49)
"""The choice among these is made by out-of-bag error. The last is the paper's."""


def concordant_classes(cohort: Cohort) -> pd.Series:
    """The class number of each tumour on which the authors' three classifiers agree."""
    labels = cohort.samples[[f"{method} (authors)" for method in AUTHORS_NAMES]]
    return labels.iloc[:, 0][labels.nunique(axis=1) == 1].map(OVARIAN_CLASSES.index).astype(int)


def train(cohort: Cohort, *, trees: int = TREES, tried: tuple[int, ...] = PAIRS_TRIED_AT_A_SPLIT) -> Model:
    classes = concordant_classes(cohort)
    z = cohort.values[classes.index].to_numpy(float)
    forests = [
        RandomForestClassifier(trees, max_features=m, class_weight="balanced", oob_score=True, random_state=0)
        for m in tried
    ]
    best = max((forest.fit(gene_pairs(z).T, classes) for forest in forests), key=lambda forest: forest.oob_score_)
    arrays = from_sklearn(best.estimators_) | {
        "entrez": np.array(cohort.values.index.tolist()),
        "marks": leading_class(pd.DataFrame(z.T).groupby(classes.to_numpy()).mean().to_numpy().T, OVARIAN_CLASSES),
        "covariance": np.cov(cohort.values.to_numpy(float)).round(6),
    }
    studies = sorted(cohort.samples["cohort"].unique())
    provenance = {
        "studies": studies,
        "tumours": len(classes),
        "pairs tried": best.max_features,
        "source": manifest()[FILE].url,
        "seed": 0,
    }
    return Model(kind="gene-pair forest", name="Ovarian consensus", arrays=arrays, meta=provenance)


def leave_one_study_out(cohort: Cohort, *, stress: bool = True, **settings: object) -> pd.DataFrame:
    """Hits and tumours among the concordant tumours of studies that took no part in training, by condition."""
    random, classes, rows = np.random.default_rng(0), concordant_classes(cohort), []
    for study, members in cohort.samples.groupby("cohort").groups.items():
        model = train(cohort.subset(cohort.samples.index.difference(members)), **settings)  # type: ignore[arg-type]
        values = cohort.values[members]
        trials = [("whole study", values)]
        for _ in range(5 * stress):
            for share in (0.8, 0.6, 0.5, 0.4, 0.3):
                kept = random.permutation(len(values)) < round(share * len(values))
                trials.append((f"{share:.0%} of genes", values.where(pd.Series(kept, values.index), axis=0)))
            for size in (40, 20, 10):
                batches = random.permutation(members)[: len(members) // size * size].reshape(-1, size)
                trials += [(f"{size} tumours at a time", values[batch]) for batch in batches]
        for condition, trial in trials:
            nearest = pd.Series(class_votes(model, trial.to_numpy(float)).argmax(axis=1), trial.columns)
            truth = classes.reindex(trial.columns).dropna()
            rows.append((study, condition, (nearest[truth.index] == truth).sum(), len(truth)))
    table = pd.DataFrame(rows, columns=["study", "condition", "hits", "tumours"])
    totals = table.groupby("condition", sort=False)[["hits", "tumours"]].sum()
    return totals.assign(agreement=totals["hits"] / totals["tumours"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--validate", action="store_true")
    if parser.parse_args().validate:
        print(leave_one_study_out(ovarian_example()).round(3).to_string())
    else:
        model = train(ovarian_example())
        (ASSETS / "models" / "ovarian.zip").write_bytes(model.to_bytes())
        print(model.meta)


if __name__ == "__main__":
    main()
