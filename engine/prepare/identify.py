"""Recognising the rows of an uploaded matrix, and matrices that are not bulk human tumours."""

import numpy as np
import pandas as pd

from ..errors import InputError
from ..result import counted, listed
from .genes import annotate, excel_gene
from .layout import is_numbering, share_of_genes
from .matrix import Matrix
from .methylation_probes import are_probes


def refuse_other_kinds(matrix: Matrix) -> None:
    ids = matrix.values.index[:: len(matrix.values) // 3000 + 1]
    if ids.str.match(r"ENST\d|[NX][MR]_\d|uc\d{3}[a-z]{3}").mean() > 0.5:
        raise InputError(
            f"The rows of {matrix.name} are transcripts, such as {ids[len(ids) // 2]}, and subtypes are defined on "
            "genes. Use the gene-level file (quant.genes.sf or genes.results), or sum each gene's transcripts with "
            "tximport."
        )
    every = matrix.values.index
    spelt_as_mouse = (
        ids.str.fullmatch(r"[A-Z][a-z][a-z0-9]+|\d+[A-Z]\d+Rik").mean() > 0.5 and share_of_genes(ids.tolist()) > 0.3
    )
    only_human = spelt_as_mouse and every.str.match(r"(?i)TP53$|HLA-|C\d+orf|ZNF\d").any()
    if ids.str.match(r"ENS(MUS|RNO)G").mean() > 0.5 or (spelt_as_mouse and not only_human):
        raise InputError(
            f"The rows of {matrix.name} look like mouse or rat genes, such as {ids[len(ids) // 2]}. The subtypes are "
            "human: translate the rows to their human orthologues first. Human symbols are written in capitals."
        )
    samples, some = matrix.values.columns, matrix.values.to_numpy()[:, :: matrix.values.shape[1] // 50 + 1]
    sparse = (
        len(some) > 8000
        and len(samples) >= 30
        and np.median((some > 0).sum(axis=0)) < 5000
        and (some == 0).mean() > 0.8
    )
    if sparse or samples.str.contains(r"[ACGT]{14,}").mean() > 0.5:
        raise InputError(
            f"{matrix.name} looks like single cells: {(some == 0).mean():.0%} of its values are zero. Subtypes "
            "describe whole tumours, so sum each tumour's cells into one column (pseudobulk) and load that."
        )


def identify_genes(matrix: Matrix) -> tuple[pd.DataFrame, list[str]]:
    """Each row's symbol and Entrez id, by the column that names most genes and then by the others."""
    ids = matrix.values.index
    if are_probes(ids):
        return pd.DataFrame(index=ids, columns=["symbol", "entrez"], dtype="str"), []
    columns = [ids, *(column for _, column in matrix.descriptions.items())]
    usable = [
        c
        for c in columns[1:]
        if c.nunique() > len(c) / 5
        and not is_numbering(c.head(200).tolist())
        and share_of_genes(c.iloc[:: len(c) // 300 + 1].tolist()) > 0.3
    ]
    own = annotate([""] * len(ids) if is_numbering(ids[:200].tolist()) else ids)
    features, *others = sorted(
        [own, *map(annotate, usable)], key=lambda found: -round(found["entrez"].notna().mean(), 1)
    )
    for other in others:
        features = features.fillna(other)
    known = features["entrez"].dropna()
    notes = [f"{len(known):,} of {counted(len(ids), 'row')} are known human genes."]
    if len(known) < len(ids) / 10:
        notes[0] += (
            f" The rows have names like {listed(ids[:2])}. Subtypes need gene symbols, Entrez or Ensembl ids, or "
            "Affymetrix U133 probes: add a column of symbols."
        )
    if repeats := int(known[known.duplicated()].nunique()):
        notes.append(
            f"{counted(repeats, 'gene has', 'genes have')} several rows; classifiers use the one with the highest mean."
        )
    if ids.str.isdigit().mean() < 0.05:
        dates = {name: excel_gene(name) for name in ids[ids.str.match(r"\d|(?i:mar|sep|dec)[- ]")]}
        if mended := [f"{name} as {gene}" for name, gene in dates.items() if gene]:
            notes.append(f"Excel had turned some genes into dates. Read {listed(mended, 3)}.")
        if unclear := [name for name, gene in dates.items() if gene == ""]:
            notes.append(f"Excel had made dates that could each be two genes, so these are unknown: {listed(unclear)}.")
    return features.set_axis(ids), notes
