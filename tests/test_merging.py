from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine import InputError
from engine.cohort import Cohort
from engine.discover.merge_with_msi import MSI, merge_cohorts
from engine.prepare import alignment as align
from engine.prepare.clinical import attach_clinical
from engine.prepare.combat import combat
from engine.prepare.layers import attach_layer
from engine.prepare.overlap import find_overlap
from engine.prepare.pca import principal_components
from engine.prepare.probe_choice import choose_probes
from engine.prepare.quality import check_quality, without_outliers
from engine.prepare.quantile import quantile_normalise
from engine.prepare.stack import stack_cohorts

GENES = 400


def simulated(name, n=40, seed=0, shift=0.0, **columns):
    """Genes driven by three factors that all simulated cohorts share, with a bias of the cohort's own."""
    loadings = np.random.default_rng(99).normal(size=(GENES, 3))
    random = np.random.default_rng(seed)
    values = (
        8
        + loadings @ random.normal(size=(3, n))
        + random.normal(size=(GENES, n))
        + shift * random.normal(size=(GENES, 1))
    )
    ids, names = pd.Index([f"g{i}" for i in range(GENES)]), pd.Index([f"{name}{i}" for i in range(n)])
    cohort = Cohort(
        name=name,
        samples=pd.DataFrame(columns, index=names),
        values=pd.DataFrame(values, ids, names, dtype=np.float32),
        features=pd.DataFrame({"symbol": ids, "entrez": ids}, index=ids),
    )
    return attach_clinical(cohort, [])


def sheet(name, **columns):
    return replace(attach_clinical(None, [pd.DataFrame(columns)]), name=name)


@pytest.mark.parametrize("case", ["plain", "covariate", "ref_batch", "all41_singleton_batches"])
def test_combat_matches_sva(shared, case):
    folder = shared / "reference/preprocessing"
    expected = pd.read_parquet(folder / f"combat_{case}.parquet").set_index("gene")
    design = pd.read_csv(folder / "combat_design.tsv", sep="\t", index_col=0).loc[expected.columns]
    values = pd.read_parquet(folder / "ovarian400_input.parquet")[expected.columns]
    options = {"covariate": {"covariates": design["covariate"]}, "ref_batch": {"reference": "2006-08-11"}}.get(case, {})
    np.testing.assert_allclose(combat(values, design["batch"], **options), expected, atol=1e-10)
    np.testing.assert_allclose(combat(values.astype(np.float32), design["batch"], **options), expected, atol=1e-4)


def test_combat_keeps_gaps_and_constant_genes_and_refuses_confounding():
    values = np.hstack([simulated("A").values, simulated("B", seed=1, shift=3).values])
    batches = np.repeat(["A", "B"], 40)
    whole = combat(values, batches)
    values[0, :40], values[1, 3], values[2, 40:] = 7.3, np.nan, np.nan
    adjusted = combat(values, batches)
    np.testing.assert_array_equal(adjusted[[0, 2]], values[[0, 2]])
    np.testing.assert_array_equal(np.isnan(adjusted), np.isnan(values))
    assert np.nanmax(np.abs(adjusted[1] - whole[1])) < 0.2
    with pytest.raises(InputError, match="cannot be told apart"):
        combat(values, batches, covariates=batches)


@pytest.mark.parametrize("genes", [400, 10])
def test_principal_components_match_the_singular_value_decomposition(genes):
    values = simulated("A").values.to_numpy()[:genes]
    _, singular, right = np.linalg.svd(values - values.mean(axis=1, keepdims=True), full_matrices=False)
    found = principal_components(values, 3)
    np.testing.assert_allclose(np.abs(found.scores), np.abs(right.T * singular)[:, :3], atol=1e-3)
    np.testing.assert_allclose(found.explained, (singular**2 / (singular**2).sum())[:3], rtol=1e-4)


def test_probe_choice_is_the_correlation_of_correlations_not_the_loudest_row():
    first, second = simulated("A", 50), simulated("B", seed=1)
    _, agreement = choose_probes([first, second])
    expected = np.corrcoef(np.corrcoef(first.values)[7], np.corrcoef(second.values)[7])[0, 1]
    assert agreement["g7"] == pytest.approx(expected, abs=1e-4)

    def with_noisy_probe(cohort, gene):
        noise = pd.DataFrame(np.random.default_rng(5).normal(12, 6, (1, len(cohort))), ["noise"], cohort.values.columns)
        features = pd.concat([cohort.features.loc[[gene]].set_axis(["noise"]), cohort.features])
        return replace(cohort, values=pd.concat([noise.astype(np.float32), cohort.values]), features=features)

    rows, _ = choose_probes([with_noisy_probe(first, "g7"), with_noisy_probe(second, "g9")])
    assert rows.loc[["g7", "g9"]].to_numpy().tolist() == [[8, 8], [10, 10]]


def test_quality_finds_a_planted_outlier_and_removal_is_on_record():
    cohort = simulated("A")
    assert check_quality(cohort).outliers.empty
    spoilt = replace(cohort, values=cohort.values.assign(A3=cohort.values["A3"] * 1.6))
    quality = check_quality(spoilt)
    assert list(quality.outliers) == ["A3"]
    cleaned = without_outliers(spoilt, quality)
    assert len(cleaned) == 39 and "Outlier" in cleaned.excluded["A3"]
    assert "10 or more" in check_quality(cohort.subset(["A0"])).headline


def test_stacking_aligns_columns_levels_and_units_but_not_unlike_endpoints():
    first = sheet(
        "A",
        sample=["1", "2"],
        Gender=["M", "F"],
        age=[60, 70],
        stage=[1, 3],
        mmr=["dMMR", "pMMR"],
        rfs_days=[365.25, 730.5],
        rfs_event=[1, 0],
    )
    second = sheet(
        "B",
        sample=["1", "3"],
        sex=["female", "male"],
        age_at_diagnosis=[18262.5, 14610],
        Stage=["IIA", "IV"],
        msi=["MSI-L", "MSI-H"],
        dfs_months=[5, 6],
        dfs_event=[0, 1],
    )
    samples = stack_cohorts([first, second]).samples
    assert list(samples.index) == ["A: 1", "2", "B: 1", "3"] and samples["patient"].is_unique
    assert samples["sex"].tolist() == ["male", "female", "female", "male"]
    assert samples["MSI"].tolist() == ["MSI", "MSS", "MSS", "MSI"]
    assert samples["age"].tolist() == pytest.approx([60, 70, 50, 40])
    assert samples["stage"].tolist() == ["I", "III", "II", "IV"]
    assert samples["RFS_months"].count() == samples["DFS_months"].count() == 2

    pooled = stack_cohorts(
        [first, second], alignment=align.Alignment(endpoints=pd.DataFrame({"A": "RFS", "B": "DFS"}, ["RFS"]))
    )
    assert pooled.endpoints == ("RFS",) and pooled.samples["RFS_months"].tolist() == pytest.approx([12, 24, 5, 6])
    assert any("pools RFS of A and DFS of B" in note for note in pooled.notes)


def test_merging_removes_the_cohort_effect_and_keeps_a_protected_one():
    def with_signal(name, seed, high):
        cohort = simulated(name, 60, seed, shift=2, group=np.where(np.arange(60) < high, "high", "low"))
        values = cohort.values.copy()
        values.iloc[:40, :high] += 5
        return replace(cohort, values=values)

    def signal(merged):
        means = merged.cohort.values.iloc[:40].mean().groupby(merged.cohort.samples["group"]).mean()
        return means["high"] - means["low"]

    cohorts = [with_signal("A", 0, 50), with_signal("B", 1, 10)]
    plain, protected = (merge_cohorts(cohorts, protect=p, filter_genes=False) for p in (None, "group"))
    assert plain.between_cohorts["Before"] > 0.2 and plain.between_cohorts["After"] < 0.01
    assert signal(plain) < 3.5 and signal(protected) == pytest.approx(5, abs=0.3)
    assert protected.cohort.sources[1].values.equals(cohorts[1].values[protected.cohort.sources[1].samples.index])


def test_the_filter_drops_flat_and_inconsistent_genes():
    first, second = simulated("A", 80), simulated("B", 80, seed=1)
    values = second.values.copy()
    values.loc["g0"] *= -1
    cohorts = [
        replace(c, values=v.mul(np.where(v.index == "g1", 0.05, 1).astype(np.float32), axis=0))
        for c, v in ((first, first.values), (second, values))
    ]
    kept = merge_cohorts(cohorts).genes["kept"]
    assert not kept[["g0", "g1"]].any() and kept.mean() > 0.9


@pytest.mark.parametrize(
    ("others", "message"),
    [
        (lambda: [], "at least two"),
        (lambda: [simulated("A")], "different names"),
        (lambda: [simulated("B", 4)], "10 or more"),
        (lambda: [sheet("B", sample=["x", "y"], age=[1, 2])], "no gene expression"),
    ],
)
def test_merges_that_cannot_be_made_are_refused(others, message):
    with pytest.raises(InputError, match=message):
        merge_cohorts([simulated("A"), *others()])


def test_a_tumour_measured_twice_under_two_names_counts_once():
    first, second = simulated("A"), simulated("B", seed=1)
    again = first.values["A5"] + np.random.default_rng(2).normal(0, 0.3, GENES).astype(np.float32)
    second = replace(second, values=second.values.assign(B9=again))
    assert find_overlap([first, second])[["sample", "other_sample"]].to_numpy().tolist() == [["A5", "B9"]]
    assert stack_cohorts([first, second]).patients.nunique() == 79
    assert stack_cohorts([first, second], count_once=False).patients.nunique() == 80


def test_patients_shared_by_gse14333_and_gse17536_are_flagged_and_no_others(shared):
    table = pd.read_csv(shared / "reference/survival/input.tsv", sep="\t", index_col=0)
    cohorts = [replace(attach_clinical(None, [rows]), name=name) for name, rows in table.groupby("cohort")]
    overlap = find_overlap(cohorts)
    assert set(zip(overlap["cohort"], overlap["other_cohort"], strict=True)) == {("GSE14333", "GSE17536")}
    assert set(overlap["sample"]) == set(table.index[table["probable_duplicate"] == 1])


def test_real_cohorts_merge_with_msi_and_keep_the_calls_made_alone(real_cohort):
    cohorts = [real_cohort("colorectal/GSE17536"), real_cohort("colorectal/crcTCGAsubset")]
    merged = merge_cohorts(cohorts, protect=MSI)
    samples = merged.cohort.samples
    assert merged.between_cohorts["Before"] > 0.3 and merged.between_cohorts["After"] < 0.01
    assert set(samples[MSI]) == {"MSI", "MSS"}
    assert (samples.loc[samples["MSI"] == "MSI-H", MSI] == "MSI").all()
    alone = pd.concat([engine.classify(cohort).table["nearest"] for cohort in cohorts])
    assert engine.classify(merged.cohort).table["nearest"].tolist() == alone[samples.index].tolist()


def test_mutations_pool_with_unsequenced_genes_unknown():
    first = attach_layer(simulated("A"), pd.DataFrame({"sample": ["A0", "A1"], "KRAS": ["G12D", "WT"]}))
    second = attach_layer(simulated("B", seed=1), pd.DataFrame({"sample": ["B0"], "KRAS": ["WT"], "BRAF": ["V600E"]}))
    values = stack_cohorts([first, second]).layers["Mutation"].values
    assert values.loc["KRAS"].tolist() == [1, 0, 0] and values.loc["BRAF"].dropna().to_dict() == {"B0": 1}


@pytest.mark.parametrize("gaps", ["", "_missing"])
def test_quantile_normalisation_matches_limma(shared, gaps):
    names = (f"ovarian400{gaps}_input", f"quantile_ovarian400{gaps}")
    given, expected = (
        pd.read_parquet(shared / f"reference/preprocessing/{name}.parquet").iloc[:, 1:] for name in names
    )
    np.testing.assert_allclose(quantile_normalise(given.to_numpy()), expected, atol=1e-4)


def test_codes_pool_only_where_they_mean_the_same():
    first = sheet("A", sample=list("abcd"), sex=[0, 1] * 2, chemo=["yes", "no"] * 2, cohort=["early", "late"] * 2)
    second = sheet("B", sample=list("efgh"), Gender=[1, 2] * 2, chemo=[1, 0] * 2)
    samples = stack_cohorts([first, second]).samples
    assert samples["chemo"].tolist() == ["Yes", "No"] * 4
    assert samples["sex"].count() == samples["Gender"].count() == samples["cohort (2)"].count() == 4


def test_survival_says_when_unlike_endpoints_were_pooled():
    cohorts = [
        sheet(
            f"Study {name[0]}",
            sample=[f"{name}{i}" for i in range(4)],
            arm=["x", "y"] * 2,
            **{f"{name}_months": [3, 5, 8, 9], f"{name}_event": [1, 1, 0, 1]},
        )
        for name in ("RFS", "DFS")
    ]
    pooling = align.Alignment(endpoints=pd.DataFrame({"Study R": "RFS", "Study D": "DFS"}, ["RFS"]))
    result = engine.compare_survival(stack_cohorts(cohorts, alignment=pooling), "arm", endpoint="RFS")
    assert "RFS pools RFS of Study R and DFS of Study D" in result.notes[0]
    assert "RFS pools" in result.method
