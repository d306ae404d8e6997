"""Matrices with a slip in them, or in a layout that could pass for another."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine import InputError


@pytest.fixture(scope="module")
def logged():
    example = engine.example_cohort()
    rows = example.gene_rows.to_numpy()[::20]
    values = example.values.iloc[rows, :8].set_axis(example.symbols[rows].rename("gene"))
    return values[~values.index.duplicated()].dropna().astype(float)


def test_one_slip_among_logged_values_is_named(logged):
    slipped = logged.copy()
    slipped.iloc[5, 3] = 734
    with pytest.raises(InputError, match=f"734 for {logged.index[5]} in {logged.columns[3]}"):
        engine.load_cohort(slipped)


def test_an_age_column_is_no_gene(logged):
    cohort = engine.load_cohort(logged.T.assign(**{"Age at diagnosis": range(70, 78)}))
    assert (cohort.uploaded_scale, len(cohort.values)) == ("log2", len(logged))
    assert cohort.samples["Age at diagnosis"].tolist() == list(range(70, 78))


def test_a_code_for_missing_values(logged):
    gaps = np.random.default_rng(0).random(logged.shape) < 0.02
    np.testing.assert_allclose(engine.load_cohort(logged.mask(gaps, -999)).values, logged.mask(gaps), rtol=1e-6)


@pytest.mark.parametrize("unlogged", [1, 4, 7])
def test_samples_on_two_scales_are_refused(logged, unlogged):
    mixed = pd.concat([2 ** logged.iloc[:, :unlogged] - 1, logged.iloc[:, unlogged:]], axis=1)
    with pytest.raises(InputError, match="look logged, and those of"):
        engine.load_cohort(mixed)


@pytest.mark.parametrize("order", ["sample", "gene"])
def test_a_row_for_each_gene_and_sample(logged, order, tmp_path):
    long = logged.reset_index().melt("gene", var_name="sample", value_name="expression")
    long.sort_values(order).to_csv(tmp_path / "long.csv", index=False)
    values = engine.load_cohort(tmp_path / "long.csv").values
    assert values.shape == logged.shape
    np.testing.assert_allclose(values.loc[logged.index, logged.columns], logged, rtol=1e-6)


def test_batches_that_share_a_sample_are_not_taken_for_copies(logged):
    with pytest.raises(InputError, match=f"different samples, apart from {logged.columns[3]}"):
        engine.load_cohort([logged.iloc[:, :4], logged.iloc[:, 3:]])


def test_row_numbers_are_not_taken_for_entrez_ids():
    values = engine.example_cohort().values.iloc[:, :4]
    numbered = values.set_axis(pd.RangeIndex(1, len(values) + 1, name="Geneid"))
    numbered.insert(0, "Chr", "chr1")
    cohort = engine.load_cohort(numbered)
    assert not cohort.features["entrez"].count()
    assert cohort.values.index.is_unique


def test_genes_of_the_example_have_real_names():
    assert not engine.example_cohort().symbols.str.lower().isin(["nan", ""]).any()


def test_a_long_tables_expression_is_told_from_its_other_numbers(logged):
    long = logged.reset_index().melt("gene", var_name="sample", value_name="log2 TPM")
    long.insert(2, "length", 1500)
    assert engine.load_cohort(long).values.max(axis=None) == pytest.approx(logged.max(axis=None))
    with pytest.raises(InputError, match="numbers under length and x"):
        engine.load_cohort(long.rename(columns={"log2 TPM": "x"}))


def test_files_that_share_their_one_heading_name_their_samples(logged, tmp_path):
    for name in logged:
        (2 ** logged[name]).round().rename("raw_count").to_csv(tmp_path / f"{name}.txt", sep="\t")
    (tmp_path / "SJ.out.tab").write_text("chr1\t100\t150\t1\n")
    assert sorted(engine.load_cohort(tmp_path).samples.index) == sorted(logged)


def test_a_blank_control_and_unlogged_ratios_are_no_slips(logged):
    blank = np.random.default_rng(0).poisson(8, len(logged)) * 1.013
    assert engine.load_cohort((2**logged).assign(water=blank)).uploaded_scale == "linear"
    assert engine.load_cohort(2 ** logged.sub(logged.median(axis=1), axis=0)).uploaded_scale == "linear"


@pytest.mark.parametrize("written", [lambda beta: 100 * beta, lambda beta: beta.mask(beta == 0, -0.02)])
def test_methylation_in_per_cent_or_pushed_past_zero(written):
    beta = pd.DataFrame(
        np.random.default_rng(0).random((300, 5)).round(1), [f"cg{i:08}" for i in range(300)], list("abcde")
    )
    np.testing.assert_allclose(engine.load_cohort(written(beta)).values, beta, atol=1e-6)


def test_a_geo_field_whose_name_holds_a_key(logged, tmp_path):
    fields = {"os months": range(41, 49), "os event (1: dead; 0: alive)": [1, 0] * 4}
    lines = ["\t".join(["!Sample_characteristics_ch1", *(f"{k}: {v}" for v in own)]) for k, own in fields.items()]
    table = ["!series_matrix_table_begin", logged.to_csv(sep="\t") + "!series_matrix_table_end"]
    (tmp_path / "geo.txt").write_text("\n".join([*lines, *table]))
    assert engine.load_cohort(tmp_path / "geo.txt").samples["OS_event"].tolist() == [1, 0] * 4
