from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import comb
from scipy.stats import binom

import engine
from engine import InputError
from engine.discover.bicluster_annotation import annotate_biclusters
from engine.discover.bicluster_survival import bicluster_model
from engine.discover.blocks import chance_bound, find_blocks
from engine.discover.pools import OVERALL, DataSet, pie_map
from engine.discover.resistance import check_against_drug, find_resistance, gene_sides
from engine.prepare.example import example_treatments
from engine.prepare.layers import attach_layer
from engine.prepare.treatments import drugs_in, treatment_starts
from engine.read.table import read_table


def simulated(values, **sheet):
    frame = pd.DataFrame(values).add_prefix("s").add_prefix("feature_", axis=0)
    return engine.load_cohort(frame, scale="log2", clinical=pd.DataFrame(sheet, frame.columns) if sheet else None)


@pytest.fixture(scope="module")
def example():
    cohort = engine.example_cohort()
    return cohort, engine.find_biclusters(cohort), engine.classify(cohort)


def test_the_bound_is_just_above_the_exact_union_bound():
    exact = np.log10(comb(300, 12) * comb(92, 10) * binom.sf(109, 120, 1 / 3))
    assert exact <= chance_bound((300, 92), 12, 10, 110, 1 / 3) <= exact + 0.01


@pytest.mark.parametrize(
    ("name", "consistency", "overlap"), [("c085_f025", 0.85, 0.25), ("c095", 0.95, 0.85), ("c100_f025", 1, 0.25)]
)
def test_best_fifty_are_as_significant_as_qubics(shared, name, consistency, overlap):
    binary = pd.read_parquet(shared / "reference/qubic/input_2000genes.parquet").set_index("row").to_numpy(bool)
    qubic = pd.read_csv(shared / f"reference/qubic/top50_2000genes_{name}.tsv", sep="\t")
    theirs = sorted(chance_bound(binary.shape, b.rows, b.columns, b.ones, binary.mean()) for b in qubic.itertuples())
    ours = find_blocks(binary, consistency=consistency, overlap=overlap, least_rows=5, least_columns=8, wanted_share=0)
    assert all(block.log10_p <= bound for block, bound in zip(ours[:50], theirs, strict=True))
    assert all(binary[np.ix_(block.rows, block.columns)].sum() == block.ones for block in ours[:50])


@pytest.mark.parametrize(("shift", "n"), [(2, 300), (3, 300), (3, 120)])
def test_planted_overlapping_blocks_are_recovered(shift, n):
    random = np.random.default_rng(n)
    values = random.normal(8, 1, (2000, n))
    planted = [np.s_[:100, : n // 5], np.s_[80:180, n // 7 : n // 3], np.s_[500:550, n // 2 : n // 2 + n // 9]]
    for block in planted:
        values[block] = random.normal(8 + shift, 1, values[block].shape)
    cohort = simulated(values)
    found = [{(g, s) for g in b.genes for s in b.samples} for b in engine.find_biclusters(cohort)]
    for rows, columns in planted:
        cells = {(g, s) for g in cohort.values.index[rows] for s in cohort.values.columns[columns]}
        assert max(len(cells & block) / len(cells | block) for block in found) >= 0.9


def test_permuted_genes_and_tied_zeros_make_no_bicluster(example):
    cohort = example[0]
    values = np.random.default_rng(0).permuted(cohort.values.to_numpy(), axis=1)
    assert (values == 0).mean() > 0.02
    assert (
        len(
            engine.find_biclusters(
                replace(cohort, values=pd.DataFrame(values, cohort.values.index, cohort.values.columns))
            )
        )
        == 0
    )


def test_annotation_finds_biology_and_flags_batches(example):
    cohort, found, calls = example
    overview = annotate_biclusters(cohort, found, calls).overview
    assert [b.log10_p for b in found] == sorted(b.log10_p for b in found)
    emt = overview["gene set"] == "Epithelial mesenchymal transition (high)"
    assert overview.loc[emt, "subtype"].iloc[0] == "CMS4"
    assert overview["batch"].count() > 10
    assert 0.4 < bicluster_model(cohort, found, "OS").held_out_concordance < 0.65


def test_pie_map_of_tcga_with_gse17536(real_cohort):
    cohorts = [real_cohort(f"colorectal/{name}") for name in ("TCGA_COADREAD", "GSE17536")]
    result = pie_map([DataSet(cohort=c, by=engine.classify(c), found=engine.find_biclusters(c)) for c in cohorts])
    both = result.sectors.groupby(["pool", "row"]).size() == 2
    assert len(result.columns) == 18
    assert both["CMS4", "Epithelial mesenchymal transition (high)"]
    assert both["CMS1"].filter(regex=r"(Interferon|Allograft|Inflammatory).*\(high").any()
    drawn = pd.MultiIndex.from_frame(result.sectors[["data set", "pool"]])
    assert result.pools.loc[drawn, "beyond chance"].all()


def test_shuffled_outcomes_draw_no_survival_pools(example):
    cohort, found, calls = example
    outcome, drawn = ["OS_months", "OS_event"], 0
    for seed in range(5):
        sheet = cohort.samples.assign(
            **cohort.samples[outcome].sample(frac=1, random_state=seed).set_axis(cohort.samples.index)
        )
        drawn += (
            pie_map([DataSet(cohort=replace(cohort, samples=sheet), by=calls, found=found)]).sectors["pool"] == OVERALL
        ).any()
    assert drawn <= 1


@pytest.mark.parametrize(
    "spelling", ["5-FU", "5- Fluorouracil", "Fluouracil", "Xeloda", "FOLFOX-4", "5 FU + leucovorin"]
)
def test_drug_spellings(spelling):
    assert "fluorouracil" in drugs_in(spelling)


def test_planted_resistance_is_a_candidate_and_few_patients_are_refused(example):
    random = np.random.default_rng(0)
    values, treated = random.normal(8, 1, (500, 400)), np.arange(400) % 2 == 0
    values[:60, :100] += 3
    time = 6 + random.exponential(np.where(treated & (np.arange(400) < 100), 10, 60))
    cohort = simulated(
        values, OS_months=time.clip(max=80), OS_event=time < 80, drug=np.where(treated, "oxaliplatinum", "none")
    )
    result = find_resistance(cohort, engine.find_biclusters(cohort), treatment_starts(cohort)["oxaliplatin"])
    assert result.groups == {"Group 1": ["B1"]}
    assert result.table.loc["B1", "interaction fdr"] < 0.001
    starts = treatment_starts(example[0], example_treatments())
    assert starts["fluorouracil"].count() > 130
    with pytest.raises(InputError, match="too few patients"):
        find_resistance(example[0], example[1], starts["cetuximab"])


def test_genes_are_checked_against_organoid_drug_response(shared, real_cohort, example):
    folder = shared / "cohorts/colorectal/GSE64392_organoids"
    models = attach_layer(
        real_cohort("colorectal/GSE64392_organoids"), read_table(folder / "drug_response.tsv"), kind="drug response"
    )
    drug = models.layers["Drug response"].values.index[0]
    check = check_against_drug(models, drug, gene_sides(example[0], example[1], ["B1"]))
    following = np.sign(check.correlations["correlation"].round(0)).set_axis(range(len(check.correlations)))
    entrez = models.features["entrez"].set_axis(models.symbols).groupby(level=0).first()[check.correlations.index]
    assert 0 < check.p <= 1
    assert check_against_drug(models, drug, following.set_axis(entrez).groupby(level=0).first()).p < 0.01
