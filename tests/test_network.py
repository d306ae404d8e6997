import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import engine
from engine import InputError
from engine.classifiers.method import CMS_CLASSES
from engine.discover.markov import markov_clusters
from engine.discover.network import core_p
from engine.discover.network_systems import DEFAULT_SYSTEMS, STORED, system_labels


def agreement(found, expected):
    counts = pd.crosstab(found, expected)
    return counts.max(axis=1).sum() / counts.sum(axis=None)


@pytest.mark.parametrize("inflation", ["1.4", "2", "4"])
def test_markov_clustering_gives_mcls_partitions(shared, inflation):
    edges, expected = (
        pd.read_csv(shared / f"reference/clustering/mcl_{n}.tsv", sep="\t") for n in ("graph", "clusters")
    )
    a, b = (pd.Index(expected["node"]).get_indexer(edges[end]) for end in "ab")
    weights = np.zeros((1, 92, 92))
    weights[0, a, b] = weights[0, b, a] = edges["weight"]
    assert adjusted_rand_score(markov_clusters(weights, float(inflation))[0], expected[f"I_{inflation}"]) == 1


def test_core_p_values_are_the_consortiums():
    nodes = np.arange(27)
    p = core_p(
        np.array([nodes < 6, (nodes >= 8) & (nodes < 14)], float), np.c_[nodes < 9, (nodes >= 9) & (nodes < 15)] * 1.0
    )
    assert p.diagonal() == pytest.approx([2.83774e-4, 4.2904e-4], rel=1e-4)


@pytest.mark.parametrize("name", ["TCGA_COADREAD", "GSE17536"])
def test_four_published_systems_give_the_four_cms(real_cohort, name):
    cohort = real_cohort(f"colorectal/{name}")
    labels = pd.concat([system_labels(cohort, key) for key in DEFAULT_SYSTEMS], axis=1)
    network = engine.subtype_network(labels, named_by=engine.classify(cohort))
    core, truth = network.consensus.labels, cohort.samples["cms"]
    both = core.notna() & truth.isin(CMS_CLASSES)
    assert network.consensus.levels == CMS_CLASSES
    assert core.notna().mean() >= 0.6
    assert (core == truth)[both].mean() >= 0.95


def test_the_example_has_a_network_offline_and_shuffled_labels_have_none(monkeypatch):
    monkeypatch.delenv("SUBTYPE_EXPLORER_DATA")
    example = engine.example_cohort()
    labels = pd.concat([system_labels(example, key) for key in DEFAULT_SYSTEMS], axis=1)
    assert (
        engine.subtype_network(labels, repeats=100, named_by=engine.classify(example)).consensus.levels == CMS_CLASSES
    )
    random = np.random.default_rng(0)
    shuffled = engine.subtype_network(labels.apply(random.permutation), repeats=50)
    assert shuffled.consensus.labels.isna().all()
    assert shuffled.headline.startswith("There is no consensus")
    with pytest.raises(InputError, match="three systems"):
        engine.subtype_network(labels.iloc[:, :2])
    with pytest.raises(InputError, match="at least 30 samples"):
        engine.subtype_network(labels.head(12))


@pytest.mark.parametrize("key", STORED)
def test_the_examples_stored_labels_are_current(shared, key):
    example = engine.example_cohort()
    assert system_labels(example, key).equals(engine.classify(example, key).labels)


def test_crcassigner_agrees_with_published_calls(real_cohort):
    cohort = real_cohort("colorectal/crcTCGAsubset")
    assert agreement(engine.classify(cohort, "crcassigner").labels, cohort.samples["Sadanandam.Isella"]) >= 43 / 54


def test_ccs_reproduces_its_training_labels(real_cohort):
    cohort = real_cohort("colorectal/GSE33113")
    assert (engine.classify(cohort, "ccs").labels == cohort.samples["ccs_cluster"]).mean() >= 0.98


def test_marisa_on_its_validation_set(shared):
    tables = shared / "cohorts/colorectal/tables"
    cohort = engine.load_cohort(
        tables / "classifiers/marisa57_validation_expression.tsv", clinical=tables / "gse39582_clinical.tsv"
    )
    assert (engine.classify(cohort, "marisa").labels == cohort.samples["cit.molecularsubtype"]).sum() >= 97


def test_msi_tumours_are_icms3(real_cohort):
    cohort = real_cohort("colorectal/TCGA_COADREAD")
    assert (engine.classify(cohort, "icms").labels[cohort.samples["msi"] == "MSI-H"] == "iCMS3").mean() >= 0.9
