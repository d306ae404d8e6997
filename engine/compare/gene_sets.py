"""Collections of gene sets: bundled, downloaded, or the user's own."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from ..digest import digest, field_values
from ..errors import InputError
from ..model import Model
from ..prepare.genes import annotate
from ..read.files import FileSource, open_files
from ..read.text import as_utf8
from ..resources import bundled_model, read_r_data
from ..result import listed

PANEL = "CMS programmes"
BUNDLED = (PANEL, "Hallmark", "Pathways", "GO", "Microenvironment")
DOWNLOADED = {"CMScaller": "geneSets.CMS", "CMScaller, extended": "geneSets.CRC"}

_WNT_TARGETS = "AXIN2 LGR5 ASCL2 RNF43 ZNRF3 NKD1 NOTUM TNFRSF19 EPHB2 EPHB3 SP5 APCDD1 TCF7 SMOC2 PROX1 CDCA7 KIAA1199"
_PANEL = {
    "Immune cells": "Immune score (ESTIMATE)",
    "Cytotoxic lymphocytes": "Cytotoxic lymphocytes (MCP-counter)",
    "Interferon gamma": "Interferon gamma response",
    "MYC targets": "MYC targets V2",
    "Cell cycle": "E2F targets",
    "DNA repair": "DNA repair",
    "Glycolysis": "Glycolysis",
    "Fatty acid metabolism": "Fatty acid metabolism",
    "Oxidative phosphorylation": "Oxidative phosphorylation",
    "EMT": "Epithelial mesenchymal transition",
    "TGF-beta": "TGF beta signaling",
    "Angiogenesis": "Angiogenesis",
    "Stroma": "Stromal score (ESTIMATE)",
}


@dataclass(frozen=True, eq=False)
class GeneSets:
    name: str
    names: pd.Index
    entrez: np.ndarray
    """The genes of all sets, end to end, as numbers."""
    starts: np.ndarray

    @cached_property
    def digest(self) -> str:
        return digest(field_values(self))

    def genes(self, name: str) -> list[str]:
        position = self.names.get_loc(name)
        return [str(gene) for gene in self.entrez[self.starts[position] : self.starts[position + 1]]]

    def only(self, names: Iterable[str]) -> "GeneSets":
        return from_lists(self.name, {name: self.genes(name) for name in names})

    def members(self, entrez: pd.Index) -> sparse.csr_array:
        """Sets by these distinct genes: 1 where the gene is in the set."""
        columns = entrez.astype(np.int64).get_indexer(self.entrez)
        rows = np.repeat(np.arange(len(self.names)), np.diff(self.starts))[columns >= 0]
        return sparse.csr_array(
            (np.ones(len(rows)), (rows, columns[columns >= 0])), shape=(len(self.names), len(entrez))
        )


def from_lists(name: str, sets: Mapping[str, Iterable[str]]) -> GeneSets:
    """From each set's gene names or ids. Unknown genes are dropped, and so are sets left with none."""
    pairs = pd.Series({title: list(genes) for title, genes in sets.items()}, dtype=object).explode().dropna()
    distinct = pairs.unique()
    entrez = pairs.map(dict(zip(distinct, annotate(distinct, together=False)["entrez"], strict=True)))
    found = entrez.dropna().astype(np.int64).reset_index().drop_duplicates()
    if found.empty:
        raise InputError(
            f"{name} names no known human gene. A GMT line is a set's name, a description, then genes, with tabs "
            "between."
        )
    sizes = found.groupby("index", sort=False).size()
    return GeneSets(
        name, pd.Index(sizes.index, dtype="str", name="gene set"), found[0].to_numpy(np.int32), np.r_[0, sizes.cumsum()]
    )


def read_gmt(source: FileSource) -> GeneSets:
    file = next(open_files(source), None)
    if file is None:
        raise InputError("The archive holds no gene sets.")
    lines = [
        line.split("\t" if "\t" in line else "," if "," in line else ";")
        for line in as_utf8(file).decode().splitlines()
    ]
    return from_lists(
        file.name, {cells[0].strip('" '): [cell.strip('" ') for cell in cells[1:]] for cells in lines if len(cells) > 1}
    )


def as_model(sets: GeneSets) -> Model:
    """The form in which a project keeps the user's own sets."""
    return Model(
        kind="gene sets",
        name=sets.name,
        arrays={"names": sets.names.to_numpy(str), "entrez": sets.entrez, "starts": sets.starts},
    )


def from_model(model: Model) -> GeneSets:
    return GeneSets(
        model.name,
        pd.Index(model.arrays["names"], dtype="str", name="gene set"),
        model.arrays["entrez"],
        model.arrays["starts"],
    )


def file_of(name: str) -> str:
    return f"Lothelab/CMScaller/data/{DOWNLOADED[name]}.rda"


@cache
def collection(name: str) -> GeneSets:
    if name in DOWNLOADED:
        return from_lists(name, {str(k): genes for k, genes in read_r_data(file_of(name))[DOWNLOADED[name]].items()})
    if name == PANEL:
        sources = collection("Hallmark"), collection("Microenvironment")
        sets = [(title, next(s for s in sources if own in s.names).genes(own)) for title, own in _PANEL.items()]
        return from_lists(name, dict([*sets[:3], ("WNT targets", _WNT_TARGETS.split()), *sets[3:]]))
    if name not in BUNDLED:
        raise InputError(f"There are no gene sets called {name}. There are {listed([*BUNDLED, *DOWNLOADED], 9)}.")
    names, entrez, starts = (
        bundled_model("gene_sets").arrays[f"{name} {part}"] for part in ("names", "entrez", "starts")
    )
    return GeneSets(name, pd.Index(names, dtype="str", name="gene set"), entrez, starts)


def as_sets(sets: "GeneSets | str") -> GeneSets:
    return collection(sets) if isinstance(sets, str) else sets
