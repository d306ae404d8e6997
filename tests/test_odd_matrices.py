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
