"""Which way a table lies, and which of its columns are samples."""

import re
from dataclasses import dataclass

import pandas as pd

from ..errors import InputError
from ..read.files import stem
from ..read.grid import Table, is_number
from ..read.numbers import MISSING
from .genes import annotate
from .headings import heading, names_patients, names_samples, words

GENE_HEADING = re.compile(
    r"((hugo|hgnc|ncbi|external|official|approved) )?(genes?|entrez ?(gene)?|ensembl( gene)?|ensg|probe ?(set)?|"
    r"feature|locus ?link|symbol|hybridization|composite element)( ?(ids?|names?|symbols?|ref))?|id ref"
)
_ANNOTATION = re.compile(
    r"(gene |effective |exon |transcript )?(chr(om(osome)?)?( name)?|seqnames?|(start|end|stop)( position)?|strand|"
    r"length|width|(bio)?type|description|gc( content)?|cytoband|position|genomic coordinate|map ?info)|"
    r"(row |grand )?(total|sum|mean|average|avg|median|sd|stdev|variance|min|max)( (counts?|reads|expression))?|"
    r"base mean|log ?(2 )?(fc|fold change|cpm)|lfc se|p ?(value|val|adj)|adj p val|fdr|q ?value|ave expr|"
    r".*(detection( pval)?|abs call)"
)
_CLINICAL = re.compile(
    r"age( at \w+| in years| years| yrs)?|sex|gender|stage|grade|batch|msi|purity|"
    r"os|[dpr]f[si]|dss|time|status|event|label|class|group"
)
_ONE_SAMPLE = ("unstranded", "expected_count", "NumReads")
"""The column of counts in a GDC, an RSEM and a Salmon file."""
_PROBE = re.compile(
    r"(cg|ch\.|rs|ENS[A-Z]*[GT]|ILMN_|A_\d\d_P|N[MR]_)\d+.*|.*_at|N_(unmapped|multimapping)", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Layout:
    table: Table
    labels: list[int]
    """The columns that name or describe the rows."""
    numbers: list[int]
    samples_in_rows: bool = False
    one_sample: bool = False
    """A file of one sample's counts, which takes its name from the file."""
    scale: str | None = None


def share_of_genes(names: list[str]) -> float:
    """How many of these names are genes or probes. Plain numbering is not, though 1, 2 and 3 are Entrez ids."""
    names = [name for name in names if name]
    if not names or is_numbering(names):
        return 0.0
    # Sample names such as S1 and P12 are also old names of genes.
    symbols = annotate(names)["symbol"]
    known = (symbols.notna() & (symbols.eq(names) | ~pd.Series(names).str.fullmatch(r"[A-Za-z]{1,2}-?\d+"))).to_numpy()
    return float((known | [_PROBE.fullmatch(name) is not None for name in names]).mean())


def is_numbering(names: list[str]) -> bool:
    if len(names) < 4 or not all(name.isdecimal() and len(name) < 12 for name in names):
        return False
    return bool(pd.Series(map(int, names)).diff().eq(1).mean() >= 0.74)


def find_layout(table: Table, *, samples_in_rows: bool | None = None) -> Layout | None:
    """How a matrix lies in the table; None if the table is no matrix."""
    header = table.header
    if len(header) < 2 or not table.top:
        return None
    if _is_headless(table):
        return _headless(table)
    columns = list(zip(*table.top, strict=True))
    for name in _ONE_SAMPLE:
        if name in header:
            labels = [i for i, own in enumerate(header) if own in ("gene_id", "gene_name", "transcript_id")]
            return Layout(table, labels or [0], [header.index(name)], one_sample=True, scale="counts")
    numeric = [i for i in range(table.labels or 1, len(header)) if _is_numeric(columns[i], named=bool(header[i]))]
    if (
        not table.labels
        and header[0]
        and _is_numeric(columns[0], named=False)
        and not _holds_ids(header[0], columns[0])
    ):
        numeric.insert(0, 0)
    if not numeric:
        return None
    step = -(-len(numeric) // 300)
    across = share_of_genes([header[i] for i in numeric[::step]])
    naming = [i for i in range(min(len(header), 30)) if i not in numeric or GENE_HEADING.fullmatch(words(header[i]))]
    down = max((share_of_genes(_distinct(columns[i])) for i in naming), default=0)
    by_sample = (
        any(names_samples(header[i]) or names_patients(header[i]) for i in naming[:1]) and words(header[0]) != "id"
    )
    if samples_in_rows is None:
        samples_in_rows = across > 0.5 and (
            (by_sample and table.rows < 5000 and len(numeric) > 20) or across * len(numeric) > down * table.rows
        )
        samples_in_rows |= max(across, down) < 0.2 and len(numeric) > max(1000, table.rows)
        if not samples_in_rows and _is_sheet(table, numeric, down, by_sample):
            return None
    if samples_in_rows:
        numbers = [i for i in numeric if not _is_clinical(header[i])]
    else:
        numbers = [
            i for i in numeric if not _describes_genes(header[i]) and (header[i] or not is_numbering(list(columns[i])))
        ]
        if table.top[0].count("raw_count") > 1:  # Firehose gives each sample three columns
            numbers = [i for i in numbers if table.top[0][i] == "raw_count"]
    if not numbers:
        return None
    chosen = set(numbers)
    labels = [i for i in range(len(header)) if i not in chosen]
    generic = len(numbers) == 1 and words(header[numbers[0]]) in (
        "count",
        "counts",
        "value",
        "tpm",
        "fpkm",
        "expression",
    )
    return Layout(table, labels, numbers, samples_in_rows, one_sample=generic and not samples_in_rows)


def _holds_ids(name: str, cells: tuple[str, ...]) -> bool:
    """Whether a first column of numbers names the rows, and is not simply the first sample."""
    if GENE_HEADING.fullmatch(words(name)) or names_samples(name) or names_patients(name):
        return True
    ids = [cell.removesuffix(".0") for cell in cells if cell]
    return is_numbering(ids) or (
        all(map(str.isdecimal, ids))
        and "0" not in ids
        and len(set(ids)) > 0.95 * len(ids)
        and not re.search(r"\d", name)
    )


def _distinct(cells: tuple[str, ...]) -> list[str]:
    """The cells, unless they are a few levels, as MSI and MSS are."""
    return list(cells) if len(set(cells)) > len(cells) / 10 else []


def _is_numeric(cells: tuple[str, ...], *, named: bool) -> bool:
    """Rows of words may stand below the header, and a sample may lack all of its first values."""
    filled = [cell for cell in cells[-60:] if cell.lower() not in MISSING]
    return sum(map(is_number, filled)) >= len(filled) / 2 if filled else named


def _describes_genes(name: str) -> bool:
    return bool(GENE_HEADING.fullmatch(words(name)) or _ANNOTATION.fullmatch(words(name)))


def _is_clinical(name: str) -> bool:
    if name.isalnum() and (name.isupper() or name.isdigit()) and len(name) > 5 and not name.isalpha():
        return False
    about = heading(name)
    return bool(_CLINICAL.fullmatch(words(name)) or (about.endpoint and (about.says_time or about.says_status)))


def _is_sheet(table: Table, numeric: list[int], genes: float, by_sample: bool) -> bool:
    if table.labels:
        return False
    if "variant classification" in map(words, table.header[:60]):
        return True
    if any(_is_clinical(name) for name in table.header[:60]):
        return not GENE_HEADING.fullmatch(words(table.header[0])) and (genes < 0.5 or table.rows < 5000)
    if by_sample:  # which Xena also writes above its genes
        return genes < 0.7 or (table.top[0][0].isdigit() and table.rows < 5000)
    named = any(GENE_HEADING.fullmatch(words(name)) for name in table.header[:3])
    return genes < 0.2 and not named and (table.rows < 100 or len(numeric) < len(table.header) / 2)


def _is_headless(table: Table) -> bool:
    first, *rest = table.header
    counts = [cell for cell in rest if is_number(cell)]
    named = GENE_HEADING.fullmatch(words(first)) or names_samples(first) or not first
    return (
        len(counts) >= len(rest) - 1
        and bool(counts)
        and not named
        and share_of_genes([first, *(r[0] for r in table.top[:1])]) == 1
    )


def _headless(table: Table) -> Layout:
    width = len(table.header)
    numbers = [i for i in range(1, width) if is_number(table.header[i])]
    is_star = table.header[0] == "N_unmapped" and width == 4  # its further columns count one strand each
    if len(numbers) > 1 and not is_star:
        raise InputError(f"{table.name} has no header. Add a first row that names the samples.")
    header = ["gene", *[stem(table.name)] * (width - 1)]
    return Layout(table.without_header(header), list(range(numbers[0])), numbers[:1], one_sample=True)
