"""Measure the default CMS classifier on patients who took no part in fitting it.

python -m tools.validate_cms FOLDER

It prints the table of docs/validation.md.
"""

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from engine.classifiers import cms
from engine.classifiers.method import CMS_CLASSES
from engine.cohort import Cohort
from engine.model import Model
from tools import cms_data as data
from tools.train_cms import train

Outcome = tuple[str, pd.Series]
"""A row of the table, and by sample whether it counts as a success there."""


def _calls(model: Model, cohort: Cohort, batches: Iterable[Iterable[str]] | None = None) -> pd.DataFrame:
    parts = [
        cms.predict(part, model) for part in ([cohort] if batches is None else map(cohort.subset, batches)) if len(part)
    ]
    table = pd.concat(
        pd.DataFrame({"nearest": p.scores.idxmax(axis=1), "confidence": p.confidence, "reason": p.reasons})
        for p in parts
    )
    return table.assign(truth=cohort.samples.get("cms"), refused=table["reason"].str.startswith("Not a colorectal"))


def _right(calls: pd.DataFrame) -> pd.Series:
    return (calls["nearest"] == calls["truth"])[calls["truth"].isin(CMS_CLASSES)]


def _compositions(title: str, model: Model, cohort: Cohort) -> Iterator[Outcome]:
    names, sheet = cohort.samples.index, cohort.samples
    batches = {
        "each alone": [[name] for name in names],
        "four at a time": [names[i : i + 4] for i in range(0, len(names), 4)],
        "whole cohort": [names],
        "one subtype at a time": [names[sheet["cms"] == name] for name in CMS_CLASSES],
    }
    if "msi" in sheet and sheet["msi"].eq("MSI-H").any():
        batches["MSI-high only"] = [names[sheet["msi"] == "MSI-H"]]
    for how, groups in batches.items():
        yield f"{title}, {how}", _right(_calls(model, cohort, groups))


def _without(cohort: Cohort, share: float, seed: int) -> Cohort:
    kept = np.random.default_rng(seed).random(len(cohort.values)) >= share
    return replace(cohort, values=cohort.values[kept], features=cohort.features[kept], counts=None)


def _known_platforms(shared: Path, cohorts: list[Cohort], confidences: list[pd.DataFrame]) -> Iterator[Outcome]:
    for fold in range(5):
        model = train(shared, [c.subset(c.samples.index[data.fold(c) != fold]) for c in cohorts])
        for cohort in cohorts:
            test = cohort.subset(cohort.samples.index[data.fold(cohort) == fold])
            yield from _compositions(f"{cohort.name}, known platform", model, test)
            calls = _calls(model, test)
            confidences.append(calls)
            yield "Labelled tumours that are called", calls["reason"].isna()[_right(calls).index]
            yield "Calls that are right", _right(calls[calls["reason"].isna()])
            yield "Real tumours turned away", calls["refused"]
            for share in (0.2, 0.5, 0.8, 0.85, 0.95):
                yield f"{share:.0%} of genes missing", _right(_calls(model, _without(test, share, fold)))
            if cohort is cohorts[0]:
                yield "Counts and TPM agree", _calls(model, data.as_tpm(shared, test))["nearest"] == calls["nearest"]


def _other_cohorts(shared: Path, cohorts: list[Cohort]) -> Iterator[Outcome]:
    for source, target in (cohorts, cohorts[::-1]):
        yield from _compositions(f"{target.name}, unseen platform", train(shared, [source]), target)
    model = train(shared, cohorts)
    for name in ("GSE39582", "GSE33113"):
        yield f"{name}, centred", _right(_calls(model, data.cohort(shared, f"colorectal/{name}")))
    for name in ("GSE51088", "GSE146965-naive"):
        yield f"{name}, ovarian, turned away", _calls(model, data.cohort(shared, f"ovarian/{name}").tumours)["refused"]
    exon, counts = (data.cohort(shared, f"colorectal/{name}") for name in ("GSE24550", "TCGA_tumour_normal_counts"))
    yield "GSE24550 normal mucosa, turned away", _calls(model, exon)["refused"][exon.is_normal]
    yield "TCGA normal mucosa, turned away", _calls(model, counts)["refused"][counts.is_normal & data.kept_back(counts)]
    yield "GSE24550 tumours, turned away", _calls(model, exon)["refused"][~exon.is_normal & data.kept_back(exon)]
    for cohort in (*cohorts, data.cohort(shared, "colorectal/GSE33113")):
        shuffled = np.random.default_rng(0).permuted(cohort.values.to_numpy(), axis=0)
        values = pd.DataFrame(shuffled, cohort.values.index, cohort.values.columns)
        yield "Gene-shuffled samples, turned away", _calls(model, replace(cohort, values=values))["refused"]


def _share(hits: pd.Series) -> str:
    low, high = binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    return f"{hits.mean():.3f} ({low:.2f}–{high:.2f}), n = {len(hits)}"


def _calibration(calls: pd.DataFrame) -> str:
    right = _right(calls)
    confidence = calls["confidence"][right.index]
    error = (right - confidence).groupby((confidence * 10).clip(upper=9.99) // 1).sum().abs().sum() / len(right)
    unlabelled = calls["confidence"][calls["truth"] == "NOLBL"].mean()
    return f"{error:.3f}; {confidence.mean():.2f} and {unlabelled:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    shared = parser.parse_args().folder
    cohorts = [data.labelled(data.cohort(shared, name)) for name in (data.RNA_SEQ, data.ARRAY)]
    rows: dict[str, list[pd.Series]] = {}
    confidences: list[pd.DataFrame] = []
    for title, hits in (*_known_platforms(shared, cohorts, confidences), *_other_cohorts(shared, cohorts)):
        rows.setdefault(title, []).append(hits)
    print("| | Share (95% interval) |\n|---|---|")
    for title, parts in rows.items():
        print(f"| {title} | {_share(pd.concat(parts))} |")
    print(f"| Calibration error; mean confidence, labelled and unlabelled | {_calibration(pd.concat(confidences))} |")


if __name__ == "__main__":
    main()
