from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine import Grouping, InputError
from engine.classifiers.performance import train_classifier
from engine.classifiers.trained import template_model
from engine.model import Model
from engine.prepare.stack import stack_cohorts


@pytest.fixture(scope="module")
def halves():
    example = engine.example_cohort()
    return [replace(example.subset(example.samples.index[i::2]), name=f"Half {i}") for i in (0, 1)], engine.classify(
        example
    )


@pytest.mark.parametrize("kind", ["forest", "centroids", "template"])
def test_a_saved_model_calls_new_patients_as_well_as_it_claims(halves, kind):
    (first, second), calls = halves
    trained = train_classifier(first, calls, kind=kind)
    model = Model.from_bytes(trained.model.to_bytes())
    right = (engine.classify(second, model).table["nearest"] == calls.labels[second.samples.index])[
        calls.labels.notna()
    ]
    assert model.digest == trained.model.digest
    assert trained.balanced_accuracy > 0.8
    assert right.mean() == pytest.approx(trained.balanced_accuracy, abs=0.1)
    assert trained.cycle_consistency > 0.6


def test_random_labels_score_as_chance_even_with_repeated_patients(halves):
    values = halves[0][0].values.iloc[:, :60]
    twice = pd.concat([values, values.add_suffix("b")], axis=1).rename(columns=lambda name: name[5:])
    sheet = pd.DataFrame({"patient": [f"p{i}" for i in range(60)] * 2, "coin": ["A", "B"] * 60}, twice.columns)
    assert (
        train_classifier(engine.load_cohort(twice, clinical=sheet), "coin", kind="centroids").balanced_accuracy < 0.65
    )


def test_each_cohort_is_left_out_in_turn(halves):
    trained = train_classifier(stack_cohorts(halves[0]), halves[1], kind="template")
    assert trained.by_cohort.index.tolist() == ["Half 0", "Half 1"]
    assert trained.by_size["accuracy"].iloc[-1] > trained.by_size["accuracy"].iloc[0]


def test_xenograft_filter_removes_stromal_genes(halves, real_cohort):
    organoids = real_cohort("colorectal/GSE64392_organoids")
    plain, filtered = (
        train_classifier(halves[0][0], halves[1], kind="template", xenografts=x).model for x in (None, organoids)
    )
    dcn_or_aebp1 = ["1634", "165"]
    assert np.isin(dcn_or_aebp1, plain.arrays["entrez"]).any()
    assert not np.isin(dcn_or_aebp1, filtered.arrays["entrez"]).any()


def test_an_uploaded_template_is_a_method(halves):
    genes = ["COL1A1", "COL3A1", "THBS2", "DCN", "FAP", "CDX2", "VIL1", "EPCAM", "CDH1", "HNF4A"]
    model = template_model(pd.DataFrame({"symbol": genes, "class": ["Stroma"] * 5 + ["Epithelium"] * 5}), "Mine")
    nearest = engine.classify(halves[0][0], model).table["nearest"]
    assert (nearest[halves[1].labels == "CMS4"] == "Stroma").mean() > 0.8


def test_damaged_models_and_tiny_groups_are_refused(halves):
    first = halves[0][0]
    arrays = {"entrez": np.array(["1"]), "marks": np.array(["A"])}
    with pytest.raises(InputError, match="damaged"):
        engine.classify(first, Model(kind="forest", name="Broken", arrays=arrays, meta={"classes": ["A", "B"]}))
    with pytest.raises(InputError, match="at least 6 patients"):
        train_classifier(first, Grouping(name="Few", labels=pd.Series(["A", "B"] * 3, first.samples.index[:6])))


def test_an_outcome_is_not_learned_as_if_it_were_a_subtype(halves):
    with pytest.raises(InputError, match="outcomes shaped OS_event"):
        train_classifier(halves[0][0], "OS_event")
