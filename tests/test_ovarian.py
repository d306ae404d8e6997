import pandas as pd
import pytest
from numpy.testing import assert_allclose

import engine
from engine import InputError
from engine.classifiers.classify import leave_unclassified
from engine.compare.agreement import compare_methods, concordance_by_margin, margin_roc
from engine.compare.follow_up import follow_up
from engine.compare.margins import hazards_by_margin, stored_calls
from engine.discover.prediction_strength import prediction_strengths
from engine.prepare.ovarian_example import AUTHORS_NAMES, OVARIAN_CLASSES, ovarian_example

pytestmark = pytest.mark.xdist_group("the authors' slow file")


@pytest.fixture(scope="module")
def expected(shared):
    return lambda name: pd.read_csv(shared / f"reference/consensusov/{name}.tsv", sep="\t", index_col=0)


@pytest.fixture(scope="module")
def cohort(real_frames):
    return engine.load_cohort(real_frames("ovarian/GSE14764")[0], scale="log2")


@pytest.mark.parametrize(
    ("method", "file"), [("Verhaak", "verhaak_alpha025"), ("Helland", "helland"), ("Konecny", "konecny")]
)
def test_published_scores_match_r(cohort, expected, method, file):
    scores = engine.classify(cohort, method.lower()).scores
    assert_allclose(scores[list(OVARIAN_CLASSES)], expected(file)[list(AUTHORS_NAMES[method])], atol=1e-5)


def test_bentink_matches_r(cohort, expected):
    assert_allclose(engine.classify(cohort, "bentink").scores, expected("bentink").filter(like="proba"), atol=1e-5)


def test_the_forest_agrees_with_rs_majority(cohort, expected):
    majority = pd.concat([expected(f"consensus_seed{seed}")["call"].str[:3] for seed in (1, 2, 3)], axis=1).mode(
        axis=1
    )[0]
    calls = engine.classify(cohort, "ovarian")
    assert (calls.labels == majority).sum() >= 37
    assert leave_unclassified(calls, 0.75).labels.count() == 10


def test_neither_tissue_gets_the_others_calls(cohort):
    with pytest.raises(InputError, match="looks colorectal"):
        engine.classify(engine.example_cohort(), "ovarian")
    with pytest.raises(InputError, match="looks ovarian"):
        engine.classify(cohort, "cmscaller")
    with pytest.raises(InputError, match="needs about"):
        engine.classify(cohort.subset(cohort.samples.index[:5]), "ovarian")


def test_the_papers_figures(shared):
    studies = ovarian_example()
    stored = list(stored_calls(studies).values())
    agreement = compare_methods(studies, stored)
    assert sorted(agreement.pairs["agreement"].round(3)) == [0.589, 0.673, 0.709]
    assert round(agreement.all_way * 1774) == 904
    assert len(follow_up(studies, "OS").table) == 1581
    curve = concordance_by_margin(studies, stored).query("methods == 'All methods'")["agreement"]
    assert curve.iloc[7] > curve.iloc[0] + 0.3
    assert margin_roc(studies, stored)["auc"].min() > 0.6
    calls = engine.classify(studies, "ovarian")
    ratios = hazards_by_margin(studies, [calls]).set_index(["share classified", "level"])["hazard_ratio"]
    assert calls.labels.notna().all()
    assert ratios[0.25, "MES"] > 1.5
    assert prediction_strengths(studies, [calls])["prediction strength"].between(0.2, 1).all()
