from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import engine
from engine import InputError
from engine.discover.cimp import cimp_classes
from engine.discover.cluster_assignment import assign_clusters, cluster_model
from engine.discover.cluster_markers import enrichment_map, paired_expression, specific_features
from engine.discover.risk_model import PUBLISHED_SCORE, apply_risk_score
from engine.discover.risk_score import build_risk_score, score_evidence
from engine.model import Model
from engine.prepare.impute import impute_knn
from engine.prepare.merge import merge_expression
from engine.prepare.methylation import prepare_methylation
from engine.prepare.methylation_example import colon_methylation_example
from engine.prepare.stack import stack_cohorts
from tools.validate_clusters import permuted, planted


def first_column_as_index(path):
    table = pd.read_parquet(path)
    return table.set_index(table.columns[0])


@pytest.fixture(scope="module")
def colon(shared):
    return prepare_methylation(colon_methylation_example()).cohort


def test_clusters_agree_with_r_as_its_seeds_do(shared):
    folder = shared / "reference/clustering"
    found = engine.consensus_cluster(
        engine.load_cohort(first_column_as_index(folder / "ccp_input.parquet"), scale="log2"), k=range(2, 5)
    )
    classes, between = (
        pd.read_csv(folder / f"ccp_{name}.tsv", sep="\t", index_col=0) for name in ("classes", "seed_agreement")
    )
    for k in (2, 3, 4):
        ours = [adjusted_rand_score(found.groupings[k].labels, classes[f"seed{seed}_k{k}"]) for seed in (1, 2, 3)]
        assert np.median(ours) >= between.loc[k].filter(like="ari").min() - 1e-9


def test_imputation_matches_r_but_for_two_cells(shared):
    given, expected = (
        first_column_as_index(shared / f"reference/preprocessing/{n}.parquet")
        for n in ("ovarian400_missing_input", "impute_knn")
    )
    assert (np.abs(impute_knn(given.to_numpy()) - expected.to_numpy()) > 1e-4).sum() <= 2


def test_one_cloud_has_no_clusters_and_three_have_three():
    random = np.random.default_rng(0)
    cloud = random.normal(8, 1, (200, 90)) + np.outer(random.normal(size=200), random.normal(size=90))
    three = random.normal(8, 1, (200, 90)) + random.normal(size=(200, 3)).repeat(30, axis=1)
    frames = (pd.DataFrame(values).add_prefix("s").add_prefix("feature_", axis=0) for values in (cloud, three))
    assert [engine.consensus_cluster(engine.load_cohort(frame, scale="log2")).suggested_k for frame in frames] == [
        None,
        3,
    ]


def test_preparation_accounts_for_every_site(colon):
    prepared = prepare_methylation(colon_methylation_example(), promoters=True)
    sites = prepared.steps.query("what == 'sites'")
    assert sites["removed"].sum() + len(prepared.cohort.values) == 1000
    assert (sites.set_index("step").loc[["Cross-reactive probes", "Outside promoters"], "removed"] > 0).all()
    assert not prepared.cohort.values.isna().any(axis=None)


def test_cimp_high_is_tcgas(real_cohort, real_frames):
    cohort = real_cohort("methylation/TCGA-COAD-450k-1000").tumours
    tcga = real_frames("colorectal/TCGA_COADREAD")[1]
    counts = pd.crosstab(
        cimp_classes(cohort).grouping.labels, cohort.patients.map(tcga.groupby("patient")["liu_cimp"].first())
    )
    high = counts.filter(regex="CIMP-H").sum(axis=1)
    assert high["CIMP-high"] >= 0.7 * high.sum()
    assert high["CIMP-high"] >= 0.7 * counts.loc["CIMP-high"].sum()


def test_permuted_outcomes_give_no_prognostic_subtypes(colon):
    p = np.array([engine.prognostic_subtypes(permuted(colon, seed), seed=seed).held_out_p for seed in range(15)])
    assert np.isfinite(p).sum() >= 12
    assert (p < 0.05).sum() <= 2


def test_a_planted_cluster_is_found(colon):
    assert sum(engine.prognostic_subtypes(planted(colon, seed), seed=seed).held_out_p < 0.05 for seed in range(10)) >= 8


def test_a_risk_score_is_judged_on_other_patients_and_keeps_its_cut_off(colon):
    cohort = planted(colon, 0)
    found = engine.prognostic_subtypes(cohort)
    model = Model.from_bytes(build_risk_score(cohort, found.grouping, found.clusters.values.index).model.to_bytes())
    scored = apply_risk_score(cohort, model)
    evidence = score_evidence(cohort, scored)
    assert evidence.p < 0.05
    assert not cohort.patients[evidence.table.index].isin(found.grouping.shaped_by).any()
    assert engine.compare_survival(cohort, scored.grouping).groups["n"].sum() == len(evidence.table)
    few = cohort.samples.index[:3]
    assert apply_risk_score(cohort.subset(few), model).grouping.labels.equals(scored.grouping.labels[few])


def test_new_samples_are_assigned_and_clusters_described(colon):
    clusters = engine.consensus_cluster(colon, k=[3])
    grouping = clusters.groupings[3]
    assert (
        assign_clusters(colon, cluster_model(colon, clusters.values, grouping)).labels == grouping.labels
    ).mean() > 0.95
    markers = specific_features(colon, grouping, clusters.values.index)
    assert paired_expression(colon, markers, engine.example_cohort())["correlation"].median() < 0
    assert (enrichment_map(colon, markers, "GO").edges["jaccard"] > 0.375).all()


def test_the_published_score_is_the_papers_sum_and_needs_every_site(shared, colon):
    sites = pd.read_csv(shared / "cohorts/annotation/paper18_cpgs.tsv", sep="\t").iloc[:, 0]
    cohort = engine.load_cohort(pd.DataFrame({"none": 0.01, "half": 0.5}, sites))
    scored = apply_risk_score(cohort, PUBLISHED_SCORE)
    assert scored.scores.tolist() == pytest.approx([0.0865, 4.325], rel=1e-5)
    assert scored.grouping.labels.tolist() == ["Low", "High"]
    with pytest.raises(InputError, match="lacks 1 of the 18"):
        apply_risk_score(replace(cohort, values=cohort.values[1:], features=cohort.features[1:]), PUBLISHED_SCORE)


def test_training_patients_are_known_again_in_a_combined_cohort():
    example = engine.example_cohort()
    values = example.values.dropna().iloc[::12, :240].set_axis([f"S{i}" for i in range(240)], axis=1)
    sheet = example.samples[:240].filter(regex="^(OS|RFS)_").set_axis(values.columns)
    sheet = sheet.assign(
        patient=[f"P{i % 140}" for i in range(240)], RFS_event=sheet["RFS_event"].where(np.arange(240) % 2 == 0)
    )
    first, second = (
        engine.load_cohort(values.iloc[:, part], clinical=sheet[part], name=name)
        for name, part in (("First", slice(140)), ("Second", slice(140, None)))
    )
    merged = merge_expression(stack_cohorts([first, second]), filter_genes=False, remove_outliers=False).cohort
    for built_on, tested_on in ((first, merged), (merged, first)):
        found = engine.prognostic_subtypes(built_on)
        screened = set(found.clusters.values.columns)
        model = build_risk_score(built_on, found.grouping, found.clusters.values.index, "RFS").model
        evidence = score_evidence(tested_on, apply_risk_score(tested_on, model, rescale=True), "OS")
        for tested in (evidence.table, engine.compare_survival(tested_on, found.grouping).patients.table):
            assert screened.isdisjoint(tested.index)
        labelled = found.grouping.of(tested_on).notna() & tested_on.samples["OS_event"].notna()
        assert set(tested.index) == set(labelled.index[labelled]) - screened
