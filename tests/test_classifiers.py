from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import engine
from engine import InputError
from engine.classifiers.cms import explain
from engine.classifiers.method import CMS_CLASSES
from engine.classifiers.suggest import suggest_method
from engine.errors import ForcibleError, UnavailableError


@pytest.fixture(scope="module")
def expected(shared):
    return lambda name: pd.read_csv(shared / f"reference/{name}.tsv", sep="\t", index_col=0)


@pytest.fixture(scope="module")
def counts(real_frames):
    return real_frames("colorectal/crcTCGAsubset")[0]


@pytest.fixture(scope="module")
def example():
    return engine.example_cohort()


@pytest.fixture(scope="module")
def calls(example):
    return engine.classify(example)


def same(first, second):
    return (first.fillna("none").to_numpy() == second.fillna("none").to_numpy()).sum()


@pytest.mark.parametrize(("method", "name"), [("cmscaller", "CMS"), ("cris", "CRIS"), ("msi", "MSI")])
def test_templates_match_cmscaller(counts, expected, method, name):
    ours, theirs = engine.classify(engine.load_cohort(counts), method), expected(f"cmscaller/tcga_{name}")
    assert_allclose(ours.scores, theirs.filter(like="d."), atol=1e-5)
    assert same(ours.table["nearest"], theirs["nearest"]) == 92
    assert same(ours.labels, theirs["call_seed1"]) >= 90


def test_metastases_match_cmscaller(real_frames, expected):
    cohort = engine.load_cohort(real_frames("colorectal/mcrcOSLOsubset")[0], scale="log2")
    ours, theirs = engine.classify(cohort, "cms-metastasis"), expected("cmscaller/oslo_lmCMScaller_all")
    assert_allclose(ours.scores, theirs[list(CMS_CLASSES)], atol=1e-12)
    assert same(ours.labels, theirs["prediction"]) == 295
    template = engine.classify(cohort, "cmscaller")
    assert_allclose(template.scores, expected("cmscaller/oslo_CMS_ntp").filter(like="d."), atol=1e-5)
    assert template.labels.count() > 200


@pytest.mark.parametrize("name", ["tcga", "tcga_20pct_removed"])
def test_consortium_classifiers_match_r(counts, expected, name):
    removed = expected("cmsclassifier/removed_genes_20pct").index.astype(str) if "removed" in name else []
    cohort = engine.load_cohort(np.log2(counts.drop(removed) + 1.0), scale="log2")
    forest, theirs = engine.classify(cohort, "cms-rf"), expected(f"cmsclassifier/{name}_rf")
    assert_allclose(forest.scores, theirs.filter(like="posterior"), atol=1e-12)
    assert same(forest.labels, theirs["RF.predictedCMS"].str[:4]) == 92
    single, theirs = engine.classify(cohort, "cms-ssp"), expected(f"cmsclassifier/{name}_ssp")
    assert_allclose(single.scores, theirs.filter(like="min.cor"), atol=1e-5)
    assert same(single.labels, theirs["SSP.predictedCMS"]) == 92
    assert same(single.table["nearest"], theirs["SSP.nearestCMS"]) == 92


def test_small_cohorts_are_refused_by_centring_methods(counts):
    with pytest.raises(ForcibleError, match="about 40 samples"):
        engine.classify(engine.load_cohort(counts.iloc[:, :12]), "cmscaller")
    assert "exploratory" in engine.classify(engine.load_cohort(counts.iloc[:, :12]), "cmscaller", force=True).name
    with pytest.raises(InputError, match="cms"):
        engine.classify(engine.load_cohort(counts.iloc[:, :7]), "cms-rf", force=True)


def test_skewed_cohorts_are_withheld_unless_forced(real_cohort):
    tcga = real_cohort("colorectal/TCGA_COADREAD")
    unstable = tcga.subset(tcga.samples.index[tcga.samples["msi"] == "MSI-H"])
    withheld = engine.classify(unstable, "cmscaller")
    assert withheld.labels.isna().all()
    assert "not the usual mix" in withheld.notes[0]
    assert engine.classify(unstable, "cmscaller", force=True).labels.count() > 40
    assert engine.classify(tcga, "cms-rf").labels.count() > 400


def test_every_sample_has_a_nearest_class_and_a_call_or_a_reason(calls):
    assert calls.table["nearest"].notna().all()
    assert (calls.labels.isna() == calls.table["reason"].notna()).all()
    assert calls.table["reason"].str.fullmatch(r"Mixed: between CMS\d and CMS\d").sum() > 20
    assert_allclose(calls.scores.sum(axis=1), 1)


def test_a_tumour_gets_the_same_answer_alone_and_among_its_own_kind(example, calls):
    for names in (example.samples.index[:1], example.samples.index[5:6], calls.labels.index[calls.labels == "CMS3"]):
        assert_allclose(engine.classify(example.subset(names)).scores, calls.scores.loc[names], atol=1e-6)


def test_the_scale_of_the_upload_does_not_change_the_calls(counts):
    cpm = counts / counts.sum() * 1e6
    forms = {
        "counts": counts,
        "linear": cpm,
        "log2": np.log2(cpm + 1),
        "log counts": np.log2(counts + 1.0),
        "ln": np.log1p(cpm),
    }
    nearest = engine.classify(engine.load_cohort(counts)).table["nearest"]
    for scale, frame in forms.items():
        cohort = engine.load_cohort(frame)
        assert cohort.uploaded_scale == scale
        assert same(engine.classify(cohort).table["nearest"], nearest) >= 91


def test_too_few_genes_is_a_refusal_with_the_count(example):
    with pytest.raises(InputError, match=r"has \d+ of the 1,200 genes"):
        engine.classify(engine.load_cohort(example.values.iloc[:900], scale="log2"))


def test_shuffled_genes_get_no_call(example):
    values = np.random.default_rng(0).permuted(example.values.to_numpy(), axis=0)
    shuffled = engine.classify(
        replace(example, values=pd.DataFrame(values, example.values.index, example.values.columns))
    )
    assert shuffled.table["reason"].str.startswith("Not a colorectal tumour").all()


@pytest.mark.parametrize("name", ["ovarian/GSE51088", "ovarian/GSE146965-naive", "colorectal/GSE64392_organoids"])
def test_other_tissues_get_no_call(real_frames, name):
    reasons = engine.classify(engine.load_cohort(real_frames(name)[0])).table["reason"]
    assert reasons.str.startswith("Not a colorectal tumour").mean() >= 0.95


def test_unmarked_normal_mucosa_gets_no_call(real_frames):
    matrix, sheet = real_frames("colorectal/GSE24550")
    refused = engine.classify(engine.load_cohort(matrix)).table["reason"].str.startswith("Not a colorectal tumour")
    assert refused[sheet["sample_type"] != "tumor"].mean() >= 0.9
    assert refused[sheet["sample_type"] == "tumor"].mean() <= 0.03


@pytest.mark.parametrize("name", ["GSE39582", "GSE33113"])
def test_centred_cohorts_are_recognised_and_called(real_cohort, name):
    cohort = real_cohort(f"colorectal/{name}")
    found, truth = engine.classify(cohort), cohort.samples["cms"]
    assert (found.table["nearest"] == truth)[truth.isin(CMS_CLASSES)].mean() >= 0.88
    assert "depend on the cohort" in found.notes[0]


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("colorectal/GSE17536", "cms"),
        ("colorectal/GSE64392_organoids", "cmscaller"),
        ("ovarian/GSE146965-naive", "ovarian"),
        ("ovarian/GSE14764", "ovarian"),
        ("ovarian/consensusOV_training", "ovarian"),
    ],
)
def test_the_method_follows_the_tissue(real_cohort, name, method):
    assert suggest_method(real_cohort(name)).method == method


def test_the_card_names_the_genes_behind_a_call(example, calls):
    pulls = explain(example, calls.scores["CMS4"].idxmax())
    assert (pulls["pull"].head(8) > 0).all()
    assert {"SFRP2", "SFRP4", "THBS2", "GAS1", "COMP", "COL10A1", "MGP", "CCDC80"} & set(pulls["gene"].head(8))


def test_offline_the_default_works_and_others_name_their_file(example, monkeypatch):
    from engine import resources

    monkeypatch.delenv("SUBTYPE_EXPLORER_DATA")
    assert engine.classify(example).labels.count() > 350
    with pytest.raises(UnavailableError, match=r"model\.rda.*SUBTYPE_EXPLORER_DATA"):
        resources.fetch("Sage-Bionetworks/CMSclassifier/data/model.rda")
