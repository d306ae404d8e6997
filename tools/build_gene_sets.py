"""Rebuild assets/models/gene_sets.zip from the GMT files listed in assets/CREDITS.md.

python -m tools.build_gene_sets FOLDER
"""

import argparse
import re
from pathlib import Path

from engine.compare.gene_sets import read_gmt
from engine.model import Model
from engine.read.files import File
from engine.resources import ASSETS

FILES = {"Hallmark": "hallmark*.gmt", "Pathways": "pathways*.gmt", "GO": "go_bp*.gmt", "Microenvironment": "micro*.gmt"}
_SOURCES = {"REACTOME": " (Reactome)", "WP": " (WikiPathways)", "PID": " (PID)", "HALLMARK": ""}
_CAPITALS = (
    r"\b(\w*\d\w*|[dr]na|m?rna|[^aeiouy\W]{2,5}|myc|kras|jak|akt|uv|ecm|tnfa|egfr|mapk|atp|ifn|tca|erk|vegf|ii+|iv)\b"
)


def readable(name: str) -> str:
    source, _, rest = name.partition("_")
    if source in _SOURCES:
        words = re.sub(_CAPITALS, lambda found: found[0].upper(), rest.replace("_", " ").lower())
        return words[0].upper() + words[1:] + _SOURCES[source]
    if source == "ESTIMATE":
        return rest.replace("Signature", " score (ESTIMATE)")
    if source == "MCPCOUNTER":
        return rest.replace("_", " ") + " (MCP-counter)"
    return name[0].upper() + name[1:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, arrays = parser.parse_args().folder, {}
    for name, pattern in FILES.items():
        sets = read_gmt(File(name, next(folder.glob(pattern)).read_bytes()))
        arrays[f"{name} names"] = sets.names.map(readable).to_numpy(str).astype("U150")
        arrays[f"{name} entrez"], arrays[f"{name} starts"] = sets.entrez, sets.starts
    (ASSETS / "models" / "gene_sets.zip").write_bytes(
        Model(kind="gene sets", name="Gene sets", arrays=arrays).to_bytes()
    )


if __name__ == "__main__":
    main()
