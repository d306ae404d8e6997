import pandas as pd
import pytest

import engine
from engine import InputError
from engine.prepare.clinical import attach_clinical
from engine.prepare.layers import attach_layer, without_layer
from engine.prepare.treatments import treatment_starts
from engine.read.table import read_table
from engine.resources import ASSETS

A, B, C = (f"TCGA-AA-000{i}" for i in (1, 2, 3))


@pytest.fixture
def cohort():
    return attach_clinical(None, [pd.DataFrame({"sample": [f"{A}-01A", f"{B}-01A", f"{C}-01A", f"{A}-11A"]})])


def only_layer(cohort):
    (layer,) = cohort.layers.values()
    return layer


def test_a_maf_leaves_absent_samples_unknown_and_silent_variants_out(cohort):
    maf = pd.DataFrame(
        [
            ["KRAS", "Missense_Mutation", f"{A}-01A-11D"],
            ["KRAS", "Nonsense_Mutation", f"{A}-01A-11D"],
            ["APC", "3'UTR", f"{A}-01A-11D"],
            ["KRAS", "Silent", f"{B}-01A-11D"],
        ],
        columns=["Hugo_Symbol", "Variant_Classification", "Tumor_Sample_Barcode"],
    )
    attached = attach_layer(cohort, maf)
    assert only_layer(attached).values.T.to_dict() == {"KRAS": {f"{A}-01A": 1, f"{B}-01A": 0}}
    assert only_layer(attached).sample_totals.tolist() == [2, 0]
    assert "unknown, not wild type" in attached.notes[-1]
    assert without_layer(attached, "Mutation").notes == cohort.notes


@pytest.mark.parametrize("turn", [lambda table: table, lambda table: table.T])
def test_a_table_of_patients_describes_their_tumours_in_either_orientation(cohort, turn):
    table = pd.DataFrame({"KRAS": ["G12D", "WT"], "BRAF": ["NP", "V600E"]}, index=[A, B])
    values = only_layer(attach_layer(cohort, turn(table))).values
    assert values.fillna(-1).to_dict("list") == {f"{A}-01A": [1, -1], f"{B}-01A": [0, 1]}


def test_tables_of_unclear_kind_or_other_samples_are_refused(cohort):
    table = pd.DataFrame({"x": [0.3, 1.2]}, index=[A, B])
    with pytest.raises(InputError, match="Choose its kind"):
        attach_layer(cohort, table)
    assert only_layer(attach_layer(cohort, table, kind="protein")).values.shape == (1, 2)
    with pytest.raises(InputError, match="None of the samples"):
        attach_layer(cohort, table.set_axis(["p", "q"]), kind="protein")


def test_the_template_loads():
    cohort = engine.load_cohort(clinical=ASSETS / "templates/clinical.csv")
    values = only_layer(attach_layer(cohort, read_table(ASSETS / "templates/mutations.csv"))).values
    assert values.loc["BRAF"].dropna().tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("sheet", "path", "kind", "feature", "sample", "value"),
    [
        ("files/clinical_tcga_laml_annot.tsv", "files/maf_tcga_laml_head.maf", "mutation", "ABCA10", "TCGA-AB-2988", 1),
        (
            "files/cbioportal_clinical_patients.txt",
            "files/cbioportal_methylation_hm27.txt",
            "methylation",
            "ATP2A1",
            "TCGA-A1-A0SD",
            0.609122,
        ),
        (
            "cohorts/colorectal/GSE64392_organoids/samples.tsv",
            "cohorts/colorectal/GSE64392_organoids/drug_response.tsv",
            "drug response",
            "BIRB 0796",
            "P10",
            5.703398,
        ),
        ("", "tcga_cna_cancer_genes.tsv.gz", "copy number", "APC", "TCGA-AF-2687-01", -2),
        ("", "tcga_mutations_cancer_genes.tsv.gz", "mutation", "ARID1A", "TCGA-AF-2687-01", 1),
        ("", "tcga_rppa.parquet", "protein", "EIF4EBP1|4E-BP1", "TCGA-A6-2671-01", -0.37484),
        ("", "tcga_mirna.parquet", "miRNA", "hsa-let-7a-1", "TCGA-A6-2671-01", 12.368959),
    ],
)
def test_real_layers(shared, sheet, path, kind, feature, sample, value):
    path = shared / (path if sheet else f"cohorts/colorectal/tables/{path}")
    cohort = engine.load_cohort(clinical=shared / (sheet or "cohorts/colorectal/TCGA_COADREAD/samples.tsv"))
    layer = only_layer(attach_layer(cohort, read_table(path), name=path.name))
    assert (layer.kind, layer.values.loc[feature, sample]) == (kind, pytest.approx(value, abs=1e-5))


TUMOURS = [f"{patient}-01A" for patient in (A, B, C)]


@pytest.mark.parametrize(
    ("column", "cells", "kind"),
    [
        ("status", ["MUT", "WT", "WT"], "mutation"),
        ("status", [1, 0, 0], "mutation"),
        ("Mutation type", ["Missense", "Not detected", "wild"], None),
        ("Consequence", ["missense_variant", "non_coding_transcript_exon_variant", "intron_variant"], None),
        ("ExonicFunc.refGene", ["nonsynonymous SNV", "synonymous SNV", "synonymous SNV"], None),
    ],
)
def test_being_listed_is_not_being_mutated(cohort, column, cells, kind):
    table = pd.DataFrame({"sample": TUMOURS, "gene": "KRAS", column: cells})
    assert only_layer(attach_layer(cohort, table, kind=kind)).values.loc["KRAS"].tolist() == [1, 0, 0]


def test_a_list_of_drug_responses_with_a_further_column_and_a_bound(cohort):
    drugs, responses = ["5-FU"] * 3 + ["SN-38"] * 3, [">10", "2", "3", "4", "5", "6"]
    table = pd.DataFrame({"sample": TUMOURS * 2, "tissue": "colon", "drug": drugs, "IC50": responses})
    values = only_layer(attach_layer(cohort, table)).values
    assert values.T.to_dict("list") == {"5-FU": [10, 2, 3], "SN-38": [4, 5, 6]}


def test_a_row_that_says_no_mutation_leaves_a_variant_list_one(cohort):
    table = pd.DataFrame({"sample": TUMOURS, "gene": ["APC", "KRAS", "KRAS"], "effect": ["Missense", "Missense", "WT"]})
    assert only_layer(attach_layer(cohort, table)).values.T.to_dict("list") == {"APC": [1, 0, 0], "KRAS": [0, 1, 0]}


def test_row_numbers_are_no_genes(cohort):
    table = pd.DataFrame({"": ["1", "2"], "Hugo_Symbol": ["APC", "MYC"], **{name: [-1, 2] for name in TUMOURS}})
    assert list(only_layer(attach_layer(cohort, table)).values.index) == ["APC", "MYC"]


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("Chemotherapy (1=no, 2=yes)", [1, 2, 2]),
        ("Chemotherapy (0=none, 1=adjuvant)", [0, 1, 1]),
        ("chemo cycles", [0, 1, 6]),
        ("adjuvant", ["No", "Yes", "FOLFOX"]),
        ("adj_ctx", ["N", "Y", "Y"]),
    ],
)
def test_who_was_treated(column, cells):
    cohort = attach_clinical(None, [pd.DataFrame({"sample": TUMOURS, column: cells})])
    assert treatment_starts(cohort)[column].notna().tolist() == [False, True, True]
