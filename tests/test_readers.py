import gzip
import io
import warnings
import zipfile
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import engine
from engine import InputError
from engine.prepare.genes import annotate
from engine.read import limits
from engine.read.files import File


@pytest.fixture(scope="module")
def counts():
    """Whole numbers made from four of the example's tumours, by symbol."""
    example = engine.example_cohort()
    rows = example.gene_rows.to_numpy()[::40]
    values = np.rint(np.exp2(example.values.iloc[rows, :4]) * 3 - 3).set_axis(example.symbols[rows].rename("gene"))
    return values.set_axis(["S1", "S2", "S3", "S4"], axis=1).dropna().astype(int)


def text(frame, name="counts.txt", above="", below="", **options):
    return File(name, (above + frame.to_csv(**{"sep": "\t", **options}) + below).encode())


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            archive.writestr(file.name, file.content)
    return File("all.zip", buffer.getvalue())


def excel(**sheets):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, startrow=2)
            book.sheets[name].write(0, 0, "Supplementary table")
    return File("book.xlsx", buffer.getvalue())


def with_first(frame, **columns):
    return pd.concat([pd.DataFrame(columns, frame.index), frame], axis=1)


def entrez(frame):
    return annotate(frame.index)["entrez"].to_numpy()


def r_file(frame, kind):
    import rdata

    frame, buffer = frame.astype(float).rename_axis(None).set_axis(frame.index.astype(object)), io.BytesIO()
    data = rdata.conversion.convert_python_to_r_data(frame if kind == "rds" else {"counts": frame}, file_type=kind)
    buffer.write(rdata.unparser.unparse_data(data, file_type=kind))
    return File(f"counts.{kind}", gzip.compress(buffer.getvalue()))


def gdc(frame):
    head = (
        "# gene-model: GENCODE "
        "v36\ngene_id\tgene_name\tunstranded\tstranded_first\ttpm_unstranded\nN_unmapped\t\t999\t999\t\n"
    )
    files = [
        text(
            pd.DataFrame({"n": frame.index, "u": c, "f": c // 2, "t": c / 7}),
            f"id-{i}/uuid{i}.rna_seq.augmented_star_gene_counts.tsv",
            head,
            header=False,
        )
        for i, (_, c) in enumerate(frame.items())
    ]
    sheet = pd.DataFrame({"File ID": "x", "File Name": [file.name[5:] for file in files], "Sample ID": frame.columns})
    return zipped([*files, text(sheet, "gdc_sample_sheet.tsv", index=False), File("MANIFEST.txt", b"id\tmd5\n")])


STAR_HEAD = "".join(f"N_{what}\t500\t500\t500\n" for what in ("unmapped", "multimapping", "noFeature", "ambiguous"))
FORMS = {
    "frame": lambda c: c,
    "csv": lambda c: text(c, sep=","),
    "gzip": lambda c: File("counts.tsv.gz", gzip.compress(text(c).content)),
    "utf-16": lambda c: File("counts.txt", c.to_csv(sep="\t", lineterminator="\r\n").encode("utf-16")),
    "parquet": lambda c: File("counts.parquet", c.to_parquet()),
    "write.table": lambda c: text(c, sep=" ", index_label=False, quoting=2),
    "write.csv2": lambda c: text(c.astype(float).rename_axis(""), sep=";", decimal=",", quoting=2),
    "thousands": lambda c: text(c.map("{:,}".format), sep=","),
    "title and total": lambda c: text(
        c, above="Counts, run 7\n\n", below="Total\t" + "\t".join(map(str, c.sum())) + "\n\n"
    ),
    "genes last": lambda c: text(c.assign(symbol=c.index), index=False),
    "numbered rows": lambda c: text(c.reset_index(), sep=","),
    "samples in rows": lambda c: text(with_first(c.T.rename_axis("sample"), age=[61, 72, 55, 80], sex=list("FMMF"))),
    "featureCounts": lambda c: text(
        with_first(
            c.rename(columns="/data/bam/{}.sorted.bam".format),
            Chr="1;1",
            Start="5;9",
            End="7;20",
            Strand="+;+",
            Length=15,
        ).rename_axis("Geneid"),
        above='# Program:featureCounts v2.0.1; Command:"featureCounts" "-a" "x.gtf"\n',
    ),
    "cBioPortal": lambda c: text(with_first(c, Entrez_Gene_Id=entrez(c)).rename_axis("Hugo_Symbol")),
    "Firehose": lambda c: text(
        c.set_axis(c.index + "|" + entrez(c)),
        header=False,
        above="Hybridization REF\tS1\tS2\tS3\tS4\ngene_id" + "\tnormalized_count" * 4 + "\n",
    ),
    "Xena": lambda c: text(np.log2(c + 1).round(4).rename_axis("sample")),
    "GCT 1.2": lambda c: text(
        with_first(c, Description="na").rename_axis("Name"), above=f"#1.2\t\t\n{len(c)}\t4\t\t\n"
    ),
    "GCT 1.3": lambda c: text(
        with_first(c, score=3.5),
        header=False,
        above=f"#1.3\n{len(c)}\t4\t1\t1\nid\tscore\tS1\tS2\tS3\tS4\nage\tna\t61\t72\t55\t80\n",
    ),
    "series matrix": lambda c: text(
        c.rename_axis("ID_REF"),
        above='!Series_title\t"A study"\n\n!Sample_characteristics_ch1\t"age: 61"\t"age: 72"\t"sex: M"\t"age: 80"\n'
        "!series_matrix_table_begin\n",
        below="!series_matrix_table_end\n",
        quoting=2,
    ),
    "workbook": lambda c: excel(Notes=pd.DataFrame({"about": ["Made on Monday"]}), TPM=c / 3.7, Counts=c),
    "rds": lambda c: r_file(c, "rds"),
    "rda": lambda c: r_file(c, "rda"),
    "HTSeq": lambda c: [
        text(column, f"{name}.htseq.counts.txt", below="__no_feature\t999\n", header=False)
        for name, column in c.items()
    ],
    "STAR": lambda c: zipped(
        text(pd.concat([v, v // 2, v // 3], axis=1), f"{n}/ReadsPerGene.out.tab", STAR_HEAD, header=False)
        for n, v in c.items()
    ),
    "RSEM": lambda c: [
        text(
            pd.DataFrame({"length": 9.5, "expected_count": v, "TPM": v / 3}).rename_axis("gene_id"),
            f"{n}.genes.results",
        )
        for n, v in c.items()
    ],
    "GDC": gdc,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_values(counts, form):
    cohort = engine.load_cohort(FORMS[form](counts))
    assert cohort.samples.index.tolist() == ["S1", "S2", "S3", "S4"]
    assert cohort.features["entrez"].tolist() == entrez(counts).tolist()
    assert_allclose(cohort.values, np.log2(counts / counts.sum() * 1e6 + 1), atol=1e-4)


@pytest.mark.parametrize("form", ["samples in rows", "GCT 1.3", "series matrix"])
def test_clinical_facts_in_the_matrix_file_are_kept(counts, form):
    assert engine.load_cohort(FORMS[form](counts)).samples["age"].iloc[[0, 1, 3]].tolist() == [61, 72, 80]


def test_an_expression_set(shared, real_frames):
    with warnings.catch_warnings(action="error"):
        cohort = engine.load_cohort(shared / "published/Lothelab/CMScaller/data/crcTCGAsubset.rda")
    assert_array_equal(cohort.counts, real_frames("colorectal/crcTCGAsubset")[0])
    assert "CMS.Syn" in cohort.samples


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(
        st.text("abXY 07é中,;'\"-", min_size=1, max_size=6).map(lambda name: f"T{name}x"),
        min_size=2,
        max_size=5,
        unique=True,
    ),
    st.sampled_from([("\t", "."), (",", "."), (";", ","), ("\t", ",")]),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
    st.integers(0, 99),
)
def test_text_round_trips(counts, names, marks, ending, turned, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(6, 3, (30, len(names))).round(random.integers(1, 7)), counts.index[:30], names)
    frame = frame.mask(random.random(frame.shape) < 0.05)
    file = text(
        frame.T if turned else frame,
        sep=marks[0],
        decimal=marks[1],
        lineterminator=ending,
        na_rep=random.choice(["", "NA"]),
    )
    cohort = engine.load_cohort(file, scale="log2")
    assert cohort.samples.index.tolist() == names
    assert_allclose(cohort.values, frame, rtol=1e-6)


def test_gene_ids():
    names = [
        "ENSG00000141510.17",
        "7157",
        "tp53",
        "TP53|7157",
        "201746_at",
        "2-Sep",
        "SEPT9",
        "HLA.A",
        "1-Mar",
        "ENSG00000182378.14_PAR_Y",
    ]
    assert annotate(names)["symbol"].fillna("").tolist() == [*["TP53"] * 5, "SEPTIN2", "SEPTIN9", "HLA-A", "", ""]


def test_genes_that_excel_made_dates(counts):
    frame = counts.set_axis([datetime(2023, 9, 2), datetime(2023, 3, 1), 45178, *counts.index[3:]])
    cohort = engine.load_cohort(excel(Counts=frame))
    assert cohort.features["symbol"].fillna("").head(3).tolist() == ["SEPTIN2", "", "SEPTIN9"]
    assert "could each be two genes" in " ".join(cohort.notes)


def test_scales_are_recognised():
    logged = engine.example_cohort().values.iloc[:, :30].dropna()
    centred = logged.sub(logged.mean(axis=1), axis=0)
    beta = pd.DataFrame(
        np.random.default_rng(0).uniform(0.01, 0.99, (50, 4)), [f"cg{i:08}" for i in range(50)], list("abcd")
    )
    forms = [
        ("log2", logged),
        ("log2", logged.iloc[:, :1] - 8),
        ("ln", logged * np.log(2)),
        ("linear", (2**logged - 1) * 1.37),
        ("centred", centred),
        ("z-scores", centred.div(centred.std(axis=1), axis=0)),
        ("ratio", centred.add(np.random.default_rng(0).normal(0, 2, len(logged)), axis=0)),
        ("beta", beta),
        ("m-values", np.log2(beta / (1 - beta))),
    ]
    assert [engine.load_cohort(frame).uploaded_scale for _, frame in forms] == [scale for scale, _ in forms]
    assert_allclose(engine.load_cohort(forms[-1][1]).values, beta, atol=1e-6)


BAD = {
    "is empty": lambda c: File("a.csv", b""),
    "not a table": lambda c: File("a.csv", np.random.default_rng(0).bytes(5000)),
    "cut off": lambda c: File("a.csv", text(c).content.rsplit(b"\t", 2)[0]),
    "damaged, cut off": lambda c: File("a.gz", gzip.compress(text(c).content)[:900]),
    "no values": lambda c: text(c.head(0)),
    "clinical sheet": lambda c: text(
        pd.DataFrame({"sample": ["a", "b"], "age": [60, 70], "stage": [1, 2]}), index=False
    ),
    "more than once": lambda c: text(c.set_axis(["A", "A", "B", "C"], axis=1)),
    "'12o' in row": lambda c: text(c.astype(str).replace({str(c.iloc[300, 1]): "12o"})),
    "transcripts": lambda c: text(c.set_axis([f"ENST{i:011}" for i in range(len(c))])),
    "mouse": lambda c: text(c.set_axis([f"ENSMUSG{i:011}" for i in range(len(c))])),
    "mouse or rat": lambda c: text(c.rename(index=str.capitalize).filter(regex=r"^(?!Hla-|Znf|Tp53$|C\d+orf)", axis=0)),
    "single cells": lambda c: text(c.rename(columns="AAACCTGAGCATCATC-{}".format)),
    "LFS pointer": lambda c: File(
        "a.txt", b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"
    ),
    "have no names|does not look like": lambda c: text(c, index=False),
    "no header": lambda c: text(c, header=False),
    "other genes": lambda c: [text(c["S1"], "a.txt", header=False), text(c["S2"][:99], "b.txt", header=False)],
    "limit is 10,000": lambda c: pd.DataFrame(np.ones((3, 10_001)), c.index[:3]).add_prefix("tumour "),
}


@pytest.mark.parametrize("message", BAD)
def test_bad_input_is_explained(counts, message):
    with pytest.raises(InputError, match=message):
        engine.load_cohort(BAD[message](counts))


@pytest.mark.parametrize("pack", [lambda b: File("bomb.gz", gzip.compress(b)), lambda b: zipped([File("bomb.txt", b)])])
def test_a_decompression_bomb_is_refused(monkeypatch, pack):
    monkeypatch.setattr(limits, "MOST_BYTES", 1_000_000)
    with pytest.raises(InputError, match="unpacks to more than"):
        engine.load_cohort(pack(b"0" * 50_000_000))


@pytest.mark.parametrize(
    ("name", "shape", "scale"),
    [
        ("cbioportal_expression_median.txt", (6, 526), "centred"),
        ("cbioportal_methylation_hm27.txt", (8, 311), "beta"),
        ("gct_v1.2.gct", (10, 5), "log2"),
        ("gdc_star_counts.tsv", (96, 1), "counts"),
        ("htseq_counts_head_tail.txt", (10_000, 1), "counts"),
        ("rsem_head.genes.results", (2999, 1), "counts"),
    ],
)
def test_real_files(shared, name, shape, scale):
    cohort = engine.load_cohort(shared / "files" / name)
    assert (cohort.values.shape, cohort.uploaded_scale) == (shape, scale)
    assert cohort.features["entrez"].notna().mean() > 0.98


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("geo_series_matrix_empty_table.txt", "supplementary"),
        ("gct_v1.3_head.gct", "cut off"),
        ("salmon_head_quant.sf", "transcripts"),
    ],
)
def test_real_files_that_are_explained(shared, name, message):
    with pytest.raises(InputError, match=message):
        engine.load_cohort(shared / "files" / name)


def mutated(content, random):
    content = bytearray(content)
    for _ in range(random.integers(1, 6)):
        at = random.integers(len(content) + 1) if random.random() < 0.6 else random.integers(min(200, len(content)) + 1)
        patch = random.choice([b"", b"\t", b"\n", b'"', b",", b"-", b"9e99", b"\xff", b"#", b"\r", random.bytes(3)])
        content[at : at + random.choice([0, 1, 4, 60, 10**6], p=[0.3, 0.3, 0.25, 0.1, 0.05])] = bytes(patch)
    return bytes(content)


@pytest.mark.parametrize("form", [form for form in FORMS if form not in ("frame", "HTSeq", "RSEM")])
def test_damaged_files_raise_only_input_errors(counts, form, rounds):
    file, random, refused = FORMS[form](counts.head(40)), np.random.default_rng(0), 0
    whole = gzip.decompress(file.content) if form in ("rds", "rda") else file.content
    for turn in range(rounds):
        try:
            engine.load_cohort(**{"clinical" if turn % 4 == 3 else "matrix": File(file.name, mutated(whole, random))})
        except InputError:
            refused += 1
    assert refused
