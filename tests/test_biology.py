import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import engine
from engine import Grouping
from engine.compare.associations import associations, compare_quantities
from engine.compare.enrichment import gene_set_tests, over_representation, set_scores
from engine.compare.gene_sets import collection, read_gmt
from engine.compare.mixtures import APART, find_mixtures, judge_mixtures
from engine.compare.normal_distance import distance_from_normal
from engine.prepare.layers import attach_layer
from engine.prepare.quantile import quantile_normalise
from engine.prepare.stack import stack_cohorts
from engine.read.table import read_table
from engine.stats import overlap_p


@pytest.fixture(scope="module")
def r_inputs(shared, real_frames):
    counts = real_frames("colorectal/crcTCGAsubset")[0]
    logged = pd.DataFrame(quantile_normalise(np.log2(counts.to_numpy(float) + 0.25)), counts.index, counts.columns)
    classes = pd.read_csv(shared / "reference/cmscaller/classes_used_for_camera_and_de.tsv", sep="\t", index_col=0)
    cohorts = {"voom": engine.load_cohort(counts), "log": engine.load_cohort(logged, scale="log2")}
    return cohorts, Grouping(name="CMS", labels=classes["class"])


@pytest.mark.parametrize(("kind", "tolerance"), [("log", 1e-4), ("voom", 1e-3)])
def test_moderated_t_and_camera_match_limma(shared, r_inputs, kind, tolerance):
    cohort, classes = r_inputs[0][kind], r_inputs[1]
    expected = pd.read_parquet(shared / f"reference/cmscaller/limma_{kind}.parquet")
    for group, rows in engine.differential_expression(cohort, by=classes).groupby("group"):
        columns = [f"{group}.{name}" for name in ("logFC", "t", "P.Value", "adj.P.Val")]
        assert_allclose(rows[["log_fc", "t", "p", "fdr"]], expected[columns], atol=tolerance)
    camera = pd.read_csv(shared / f"reference/cmscaller/camera_{kind}.tsv", sep="\t", index_col=[0, 1])
    ours = gene_set_tests(cohort, classes, "CMScaller").table.set_index(["group", "gene set"]).loc[camera.index]
    assert (ours["direction"] == camera["Direction"])[camera["PValue"] < 0.999].all()
    assert_allclose(np.log10(ours["camera_p"]), np.log10(camera["PValue"]), rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("form", ["raw", "normalised"])
def test_ssgsea_matches_gsva(shared, real_frames, form):
    cohort = engine.load_cohort(np.log2(real_frames("colorectal/crcTCGAsubset")[0] + 1.0), scale="log2")
    expected = pd.read_csv(shared / f"reference/consensusov/ssgsea_tcga_{form}.tsv", sep="\t", index_col=0).T
    assert_allclose(set_scores(cohort, "CMScaller", normalise=form != "raw").loc[expected.index], expected, atol=1e-4)


@pytest.fixture(scope="module")
def example():
    cohort = engine.example_cohort()
    return cohort, engine.classify(cohort)


def test_the_known_programmes_of_each_subtype_are_found(example):
    table = gene_set_tests(*example).table
    raised = table[(table["fdr"] < 0.05) & (table["direction"] == "Up")].groupby("group")["gene set"].agg(set)
    assert {"Immune cells", "Interferon gamma"} <= raised["CMS1"]
    assert {"WNT targets", "MYC targets"} <= raised["CMS2"]
    assert {"Fatty acid metabolism", "Oxidative phosphorylation"} <= raised["CMS3"]
    assert {"EMT", "TGF-beta", "Stroma"} <= raised["CMS4"]


@pytest.fixture(scope="module")
def tcga(shared, real_cohort):
    cohort = real_cohort("colorectal/TCGA_COADREAD")
    for name, kind in (("mutations", "mutation"), ("cna", "copy number")):
        cohort = attach_layer(
            cohort, read_table(shared / f"cohorts/colorectal/tables/tcga_{name}_cancer_genes.tsv.gz"), kind=kind
        )
    return cohort, engine.classify(cohort)


def test_the_known_mutations_and_msi_are_found(tcga):
    found = associations(*tcga).table.query("fdr < 0.01").set_index(["source", "feature"])["highest in"]
    assert found["Clinical", "msi"] == "CMS1 (MSI-H)"
    assert found["Mutation", "BRAF"] == "CMS1"
    assert found["Mutation", "Hypermutated"] == "CMS1 (Yes)"
    assert found["Mutation", "KRAS"] == "CMS3"
    assert found["Copy number", "Copy-number events"] == "CMS2"


def test_permuted_labels_find_nothing_beyond_chance(tcga):
    cohort, calls = tcga
    random, any_gene, any_feature, any_set = np.random.default_rng(0), [], [], []
    for _ in range(6):
        shuffled = Grouping(name="Shuffled", labels=pd.Series(random.permutation(calls.labels), calls.labels.index))
        any_gene.append((engine.differential_expression(cohort, shuffled)["fdr"] < 0.05).mean())
        any_feature.append((associations(cohort, shuffled).table["fdr"] < 0.05).mean())
        any_set.append((gene_set_tests(cohort, shuffled, "Hallmark").table["fdr"] < 0.05).mean())
    assert np.median(any_gene) < 0.001
    assert np.median(any_feature) < 0.001
    assert np.median(any_set) < 0.01


def test_cohorts_are_combined_by_fishers_method(example):
    cohort, calls = example
    halves = [replace(cohort.subset(cohort.samples.index[i::2]), name=f"Half {i}") for i in (0, 1)]
    alone = [
        gene_set_tests(h, calls).table.set_index(["group", "gene set"]).loc["CMS4", "TGF-beta"]["p"] for h in halves
    ]
    both = gene_set_tests(stack_cohorts(halves), calls).table.set_index(["group", "gene set"]).loc["CMS4", "TGF-beta"]
    assert both["p"] == pytest.approx(2 * stats.combine_pvalues(np.divide(alone, 2)).pvalue)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.integers(1, 3000), st.floats(0, 1), st.floats(0, 1), st.floats(0, 1))
def test_overlap_p_is_the_hypergeometric_tail(total, marked, drawn, hits):
    marked, drawn = round(marked * total), round(drawn * total)
    hits = round(hits * min(marked, drawn))
    assert overlap_p(hits, total, marked, drawn) == pytest.approx(
        stats.hypergeom.sf(hits - 1, total, marked, drawn), rel=1e-6, abs=1e-250
    )


@pytest.mark.parametrize("groups", [2, 3])
def test_quantity_tests_equal_scipy(groups):
    random = np.random.default_rng(0)
    labels, values = pd.Series(random.integers(groups, size=60)).astype("category"), random.integers(9, size=60) * 1.0
    parts = [values[labels == k] for k in range(groups)]
    expected = stats.ttest_ind(*parts, equal_var=False) if groups == 2 else stats.kruskal(*parts)
    assert compare_quantities(pd.DataFrame([values]), labels)["p"].iloc[0] == pytest.approx(expected.pvalue)


def test_a_users_gmt_and_over_representation(example):
    sets = read_gmt(io.StringIO("Mine\tabout\tCDX2\tVIL1\tkrt20\tNOT_A_GENE\r\nEmpty\t\tNOPE_1\r\n"))
    assert sets.names.tolist() == ["Mine"]
    assert len(sets.genes("Mine")) == 3
    found = over_representation(collection("Hallmark").genes("Hypoxia")[:40], example[0].gene_rows.index)
    assert found.index[0] == "Hypoxia"


def test_maps(example):
    cohort, calls = example
    for method, columns in (("pca", 4), ("sparse", 4), ("umap", 2)):
        points = engine.embed(cohort, method=method).coordinates
        assert points.shape == (436, columns)
        assert compare_quantities(points.T, calls.of(cohort).dropna())["p"].min() < 1e-20
    assert (engine.embed(cohort, "sparse").loadings == 0).mean(axis=None) > 0.5


def test_uncalled_samples_are_placed(example):
    cohort, calls = example
    mixtures = find_mixtures(cohort, calls)
    assert "between the groups" in judge_mixtures(cohort, mixtures).headline
    assert set(find_mixtures(cohort, calls, 0.95).moved["now"]) == {"mixed"}
    hidden = Grouping(name="No CMS1", labels=calls.table["nearest"].mask(calls.table["nearest"] == "CMS1"))
    assert judge_mixtures(cohort, find_mixtures(cohort, hidden)).places.mode()[0] == APART


def test_normals_and_tumours_fall_on_either_side(real_cohort):
    cohort = real_cohort("colorectal/TCGA_tumour_normal_counts")
    distances = distance_from_normal(cohort, engine.classify(cohort)).distances
    assert ((distances < 0) == cohort.is_normal).mean() > 0.97


def test_further_samples_of_a_patient_add_no_evidence():
    values = engine.example_cohort().values.iloc[::10, :30].set_axis([f"P{i:02}" for i in range(30)], axis=1)
    sheet = pd.DataFrame({"patient": values.columns, "coin": ["heads", "tails"] * 15}, values.columns)
    thrice = engine.load_cohort(
        pd.concat([values.add_suffix(part) for part in "abc"], axis=1),
        clinical=pd.concat([sheet.add_suffix(part, axis=0) for part in "abc"]),
    )
    once = engine.differential_expression(engine.load_cohort(values, clinical=sheet), "coin")
    assert_allclose(engine.differential_expression(thrice, "coin")["p"], once["p"])
