"""Rebuild assets/genes.parquet and assets/gene_names.parquet from the open tables in assets/CREDITS.md.

python -m tools.build_genes FOLDER TCGA_GENES

FOLDER holds genes_2026/, human_genes.tsv.gz and affy_u133plus2.tsv.gz; TCGA_GENES lists the ids and
symbols of the cBioPortal matrix, which settle old symbols that are ambiguous today.
"""

import argparse
from pathlib import Path

import pandas as pd

from engine.resources import ASSETS


def _read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t" if ".tsv" in path.suffixes else ",", dtype="str", keep_default_na=False)


def build(folder: Path, tcga_genes: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The genes, and every name that points to one. Where a name has several meanings, the first here wins."""
    mapped = _read(folder / "genes_2026/ncbi-entrez-gene-mappings.csv.gz")
    older = _read(folder / "human_genes.tsv.gz")
    ensembl = _read(folder / "genes_2026/canonical-gene-space.csv.gz")
    live = mapped.set_index("entrez_id")["live_entrez_id"]
    older["live"] = older["entrez"].map(live).fillna(older["entrez"])
    mapped["canonical_symbol"] = mapped["canonical_symbol"].replace("nan", None)  # the table's word for none
    current = mapped[(mapped["entrez_id"] == mapped["live_entrez_id"]) & (mapped["canonical_symbol"] != "")]
    current = current.sort_values("entrez_id", key=lambda ids: ids.astype(int))
    symbols = pd.concat([current.set_index("entrez_id")["canonical_symbol"], older.set_index("live")["symbol"]])
    symbols = symbols.groupby(level=0, sort=False).first()
    by_symbol = pd.Series(symbols.index, symbols.to_numpy()).groupby(level=0).first()

    def pairs(names: pd.Series, genes: pd.Series, *, old: bool = False) -> pd.DataFrame:
        return pd.DataFrame({"name": names.str.upper().to_numpy(), "entrez": genes.to_numpy(), "old": old}).dropna()

    synonyms = _read(folder / "genes_2026/ncbi-symbol-synonyms.csv.gz")
    aliases = older.assign(alias=older["aliases"].str.split("|")).explode("alias").drop_duplicates("alias", keep=False)
    tcga = _read(tcga_genes).set_axis(["entrez", "symbol"], axis=1).drop_duplicates("symbol", keep=False)
    names = pd.concat(
        [
            pairs(symbols.index.to_series(), symbols.index.to_series()),
            pairs(mapped["entrez_id"], mapped["live_entrez_id"]),
            pairs(symbols, symbols.index.to_series()),
            pairs(current["canonical_ensembl_gene_id"], current["entrez_id"]),
            pairs(older["ensembl"].str.split("|").str[0], older["live"]),
            pairs(ensembl["ensembl_gene_id"], ensembl["symbol"].map(by_symbol)),
            pairs(older["symbol"], older["live"], old=True),
            pairs(tcga["symbol"], tcga["entrez"].map(live).fillna(tcga["entrez"]), old=True),
            pairs(synonyms["alias"], synonyms["official_symbol"].map(by_symbol), old=True),
            pairs(aliases["alias"], aliases["live"], old=True),
        ]
    )
    names = names[names["entrez"].isin(symbols.index) & ~names["name"].isin(["", "NAN"])]
    names = names[~(names["old"] & names["name"].str.fullmatch(r"[\d.]+"))].drop_duplicates("name")
    probes = _read(folder / "affy_u133plus2.tsv.gz")
    names = pd.concat(
        [names, pairs(probes["probe"], probes["symbol"].str.upper().map(names.set_index("name")["entrez"]))]
    )

    genes = pd.DataFrame({"entrez": symbols.index, "symbol": symbols.to_numpy()})
    example = pd.read_parquet(ASSETS / "example/genes.parquet")["entrez"]
    hundredths = pd.read_parquet(ASSETS / "example/expression.parquet").to_numpy().reshape(len(example), -1)
    level = pd.DataFrame(hundredths / 100).where(hundredths >= 0).mean(axis=1).round(1).set_axis(example)
    genes["level"] = genes["entrez"].map(level).astype("float32")
    names["gene"] = pd.Index(genes["entrez"]).get_indexer(names["entrez"]).astype("int32")
    return genes, names.drop_duplicates("name").sort_values("name")[["name", "gene", "old"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tcga_genes", type=Path)
    options = parser.parse_args()
    for name, table in zip(("genes", "gene_names"), build(options.folder, options.tcga_genes), strict=True):
        table.to_parquet(
            ASSETS / f"{name}.parquet", index=False, compression="zstd", compression_level=19, use_dictionary=False
        )


if __name__ == "__main__":
    main()
