"""Further measurements of a cohort's samples: mutations, copy number, protein, miRNA, methylation, drugs."""

import re
from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd

from ..cohort import Cohort, Layer, LayerKind
from ..errors import InputError
from ..project import unused_name
from ..result import counted, listed
from .cells import as_numbers, as_text
from .headings import names_patients, names_samples, says, words
from .joining import ROW_NUMBER, with_row_names
from .matching import match_names

KINDS: tuple[LayerKind, ...] = get_args(LayerKind)

_GENE = r"hugo symbol|gene( symbol| name)?|symbol|gene ref gene"
_EFFECT = r"variant classification|mutation type|effect|consequence|exonic func( ref gene)?"
_CALL = r"(mutation |variant )?(status|call|result|value)|mutations?|mutated|genotype"
_FEATURE = rf"{_GENE}|(drug|compound|agent|treatment|protein|feature)( name)?"
_SILENT = (
    r"silent|synonymous( variant)?|intron\w*|igr|intergenic|utr|flank|rna|linc ?rna|upstream|downstream|targeted region"
    r"|non coding"
)
_NOT_SILENT = r"non synonymous|splice|missense|frameshift|stop (gained|lost)|inframe"
_WILD_WORDS = r"wt|wild([- _]?type)?|not (detected|mutated)|no mutations?( detected)?|(un|non-?)mutated"
_WILD_TYPE = rf"{_WILD_WORDS}|neg(ative)?|0|no|n|false|none|normal|absent|-|mnd"
_BOUND = r"^[<>≤≥]=? ?(?=[\d.])"
_UNPROFILED = r"np|ns|nd|not (profiled|sequenced|tested|done)|failed"
_KIND_WORDS: dict[LayerKind, str] = {
    "drug response": r"drugs?|compounds?|ic 50|auc|viability",
    "mutation": r"mut(ations?)?|maf|variants?",
    "copy number": r"cna|cnv|scna|gistic|copy",
    "protein": r"rppa|proteins?|proteom\w+|composite element",
    "miRNA": r"mirnas?|mi rna|mir",
    "methylation": r"methyl\w*|hm (27|450)",
}


def is_variant_list(table: pd.DataFrame) -> bool:
    """Whether a table has a row a variant, as a MAF has."""
    return bool(_column(table, _GENE) and _column(table, _EFFECT))


def attach_layer(cohort: Cohort, table: pd.DataFrame, *, kind: LayerKind | None = None, name: str = "") -> Cohort:
    """Add a layer from a MAF, a table with samples in rows or columns, or a list of sample, feature and value.

    `kind` is worked out from the values, the headings and `name` where they tell. Samples that the
    table lacks are unknown, not wild type.
    """
    if kind is not None and kind not in KINDS:
        raise InputError(f"There is no kind of layer {kind}. The kinds are {listed(KINDS, 6)}.")
    table = with_row_names(table)
    table = table.drop(columns=ROW_NUMBER) if ROW_NUMBER in table and _column(table, _GENE) else table
    column, matches = _find_samples(cohort, table)
    gene = _column(table, _GENE)
    totals = None
    if column and gene and kind in (None, "mutation") and (is_variant_list(table) or kind == "mutation"):
        kind = "mutation"
        values, totals = _from_variants(table, column, gene)
        totals = totals[matches].set_axis(matches.index)
    else:
        cells = _features_by_samples(table, column, list(matches.unique()))
        kind = kind or _evident_kind(cells, " ".join([name, *table.columns[:4]]))
        flat = pd.Series(cells.to_numpy().ravel())
        numbers = _altered(flat) if kind == "mutation" else _measured(flat)
        values = pd.DataFrame(numbers.to_numpy().reshape(cells.shape), cells.index, cells.columns)
    values = values[matches].set_axis(matches.index, axis=1).replace([np.inf, -np.inf], np.nan)
    values = values.dropna(how="all").dropna(how="all", axis=1).astype(np.float32)
    if values.empty:
        raise InputError(f"The table holds no {kind} values for these samples. Check the kind of data chosen.")
    title = unused_name(kind[0].upper() + kind[1:] if kind != "miRNA" else kind, cohort.layers)
    note = (
        f"{title} layer: {counted(len(values), 'feature')} in {values.shape[1]:,} of {counted(len(cohort), 'sample')}."
    )
    if values.shape[1] < len(cohort):
        note += " The others are unknown" + (", not wild type." if kind == "mutation" else ".")
    if kind == "drug response" and table.astype("str").apply(lambda cells: cells.str.match(_BOUND)).any(axis=None):
        note += " A value such as >10 counts as 10."
    layer = Layer(kind, values.rename_axis(index=None), totals)
    return replace(cohort, layers={**cohort.layers, title: layer}, notes=(*cohort.notes, note))


def without_layer(cohort: Cohort, name: str) -> Cohort:
    return replace(
        cohort,
        layers={title: layer for title, layer in cohort.layers.items() if title != name},
        notes=tuple(note for note in cohort.notes if not note.startswith(f"{name} layer:")),
    )


def _column(table: pd.DataFrame, pattern: str) -> str | None:
    return next((str(name) for name in table if re.fullmatch(pattern, words(str(name)))), None)


def _find_samples(cohort: Cohort, table: pd.DataFrame) -> tuple[str | None, pd.Series]:
    """The column that names the samples, or None if the header does, and each sample's name there."""
    named = [name for name in table if names_samples(name) or names_patients(name)]
    places = {name: as_text(table[name]).dropna().unique() for name in dict.fromkeys([*named, *table.columns[:3]])}
    # A table of patients describes their tumours.
    patients = cohort.patients[~cohort.is_normal]
    best: tuple[str | None, pd.Series] = (None, pd.Series(dtype="str"))
    for column, ids in (places | {None: table.columns}).items():
        matches = match_names(cohort.samples.index, ids, across_tissues=False)["match"]
        if matches.empty:
            matches = patients.map(match_names(patients, ids)["match"]).dropna()
        if len(matches) > len(best[1]):
            best = (column, matches)
    if best[1].empty:
        raise InputError(
            f"None of the samples of {cohort.name} appears in this table. They have names like "
            f"{listed(cohort.samples.index[:2])}; put those in the table's header or in a column named "
            "sample."
        )
    return best


def _call_column(table: pd.DataFrame, column: str, gene: str) -> str | None:
    """In a list of the genes tested, wild type too, the column that says which."""
    others = list(table.columns.drop([column, gene]))
    if len(others) == 1 and as_text(table[others[0]]).str.lower().str.fullmatch(_WILD_WORDS).any():
        return others[0]
    return _column(table, _CALL)


def _measured(cells: pd.Series) -> pd.Series:
    """Numbers, with one beyond the range tested at the end of that range."""
    return as_numbers(
        cells if pd.api.types.is_numeric_dtype(cells) else as_text(cells).str.replace(_BOUND, "", regex=True)
    )


def _from_variants(table: pd.DataFrame, column: str, gene: str) -> tuple[pd.DataFrame, pd.Series]:
    """A sample with any row was sequenced; only variants that are not silent count as altering a gene."""
    variants = pd.DataFrame({"sample": as_text(table[column]), "gene": as_text(table[gene]), "altered": 1.0})
    sequenced = variants["sample"].dropna().unique()
    if effect := _column(table, _EFFECT):
        silent = [
            cell
            for cell in table[effect].dropna().unique()
            if says(_SILENT, words(str(cell))) and not says(_NOT_SILENT, words(str(cell)))
        ]
        variants = variants.assign(altered=_altered(table[effect]).fillna(1))[~table[effect].isin(silent)]
    elif call := _call_column(table, column, gene):
        variants["altered"] = _altered(table[call])
    totals = variants.groupby("sample")["altered"].sum().reindex(sequenced, fill_value=0)
    values = variants.groupby(["gene", "sample"])["altered"].max().unstack(fill_value=0)
    return values.reindex(columns=sequenced, fill_value=0), totals


def _features_by_samples(table: pd.DataFrame, column: str | None, ids: list[str]) -> pd.DataFrame:
    if column is None:
        features = next((name for name in table if name not in ids), None)
        if features is None:
            raise InputError("The table needs a first column that names its genes, proteins or drugs.")
        cells = table[ids].set_axis(as_text(table[features]))
        return cells[cells.index.notna() & ~cells.index.duplicated()]
    names = as_text(table[column])
    rest = table.drop(columns=[n for n in table if n == column or names_samples(n) or names_patients(n)])
    if names.dropna().is_unique or names.nunique() > 0.8 * len(names):
        return rest.set_axis(names)[~names.duplicated().to_numpy()].loc[ids].T
    numeric = [name for name in rest if _measured(rest[name]).count() > len(rest) / 2]
    # What is measured differs between one sample's rows; its tissue or subtype does not.
    feature = _column(rest, _FEATURE) or max(
        rest.columns.drop(numeric), key=lambda name: rest[name].groupby(names).nunique().sum(), default=None
    )
    numeric = [name for name in numeric if name != feature]
    if feature is None or not numeric:
        raise InputError(
            "This table has several rows a sample. For mutations, choose that kind of data; otherwise it needs "
            "three columns: the sample, the gene or drug, and a number."
        )
    value = next((name for name in numeric if says("ic 50|auc|value|response", words(name))), numeric[-1])
    return _measured(rest[value]).groupby([as_text(rest[feature]), names]).mean().unstack().reindex(columns=ids)


def _altered(cells: pd.Series) -> pd.Series:
    """Anything written but a word for wild type or for not tested, such as a protein change, is altered."""
    text = as_text(cells)
    meanings = {
        cell: float(not re.fullmatch(_WILD_TYPE, cell.lower().removesuffix(".0")))
        for cell in text.dropna().unique()
        if not re.fullmatch(_UNPROFILED, cell.lower())
    }
    return text.map(meanings).astype(float)


def _evident_kind(cells: pd.DataFrame, clues: str) -> LayerKind:
    features = cells.index.to_series().astype("str")
    text = as_text(pd.Series(cells.iloc[:500, :200].to_numpy().ravel())).dropna()
    numbers = as_numbers(text).dropna()
    if features.str.match(r"(?i)(hsa-)?(mir|let)-|mimat\d").mean() > 0.5:
        return "miRNA"
    if features.str.match(r"cg\d{8}").mean() > 0.5:
        return "methylation"
    if text.str.fullmatch(r"(?i)wt|wild[- ]?type").any():
        return "mutation"
    for kind, pattern in _KIND_WORDS.items():
        if says(pattern, words(clues)):
            return kind
    if len(numbers) and numbers.isin(range(-2, 3)).all() and numbers.min() < 0:
        return "copy number"
    if features.str.contains(r"\|\D").mean() > 0.5:
        return "protein"
    raise InputError(
        f"It is not clear what this table measures. Choose its kind: {', '.join(KINDS[:-1])} or {KINDS[-1]}."
    )
