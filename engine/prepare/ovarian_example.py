"""The consensusOV authors' file: three classifiers' parameters, and 15 ovarian studies as an example."""

import warnings
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..model import Model
from ..resources import fetch, parsed
from .genes import annotate

FILE = "bhklab/consensusOV/R/sysdata.rda"
OVARIAN_CLASSES = ("IMR", "DIF", "PRO", "MES")
AUTHORS_NAMES = {
    "Verhaak": OVARIAN_CLASSES,
    "Helland": ("C2", "C4", "C5", "C1"),
    "Konecny": ("C1_immL", "C2_diffL", "C3_profL", "C4_mescL"),
}
"""What each classifier's authors call the four classes."""

_STUDIES = "esets.rescaled.classified.filteredgenes"
_UNUSED = "consensus.training.dataset.full"
_DAYS_A_MONTH = 365.25 / 12


def _objects() -> Iterator[tuple[str, Any]]:
    """The file's objects, less a pooled copy of the studies that would take as long again to convert."""
    import rdata

    entry = rdata.parser.parse_file(fetch(FILE)).object
    while entry.tag is not None:
        name = (entry.tag.referenced_object or entry.tag).value.value.decode()
        if name != _UNUSED:
            with warnings.catch_warnings(action="ignore"):  # of R classes that it keeps as plain objects
                converted = rdata.conversion.convert(entry.value[0], default_encoding="latin1")
            yield name, converted
        entry = entry.value[1]


def _facts(study: pd.DataFrame) -> pd.DataFrame:
    def number(column: str) -> pd.Series:
        return study[column].astype(float)

    facts = pd.DataFrame(
        {
            "age": number("age_at_initial_pathologic_diagnosis"),
            "stage": number("tumorstage"),
            "debulking": study["debulking"].astype("str"),
            "OS_months": number("days_to_death") / _DAYS_A_MONTH,
            "OS_event": study["vital_status"].astype("str").map({"deceased": 1.0, "living": 0.0}),
        }
    )
    for method, names in AUTHORS_NAMES.items():
        labels = study[f"{method}.subtypes"].astype("str")
        facts[f"{method} (authors)"] = labels.map(dict(zip(names, OVARIAN_CLASSES, strict=True)))
        facts[f"{method} (authors) margin"] = number(f"{method}.margins")
    return facts


@parsed(FILE)
def authors_file() -> Model:
    """All that is used of the file. Reading it takes some 20 seconds, once."""
    objects = dict(_objects())
    centroids = objects["konecny.centroids"]
    helland = [objects["entrez.id.logFC.list.helland"][name] for name in AUTHORS_NAMES["Helland"]]
    verhaak = [objects["verhaak.genesets.entrez.ids"][name] for name in OVARIAN_CLASSES]
    arrays = {
        "konecny_entrez": np.array([str(gene) for gene in centroids.index]),
        "konecny_centroids": centroids[list(AUTHORS_NAMES["Konecny"])].to_numpy(float),
        "helland_entrez": np.array([str(gene) for table in helland for gene in table["ENTREZID"]]),
        "helland_marks": np.repeat(OVARIAN_CLASSES, [len(table) for table in helland]),
        "helland_weights": np.concatenate([table["logFC"].to_numpy(float) for table in helland]),
        "verhaak_entrez": np.concatenate(verhaak),
        "verhaak_marks": np.repeat(OVARIAN_CLASSES, [len(genes) for genes in verhaak]),
    }
    tables = {}
    for name, study in objects[_STUDIES].items():
        matrix = study.assayData["exprs"].to_pandas()
        arrays[f"{name} values"] = matrix.to_numpy(np.float32)
        arrays[f"{name} entrez"] = np.array([gene.removeprefix("geneid.") for gene in matrix.index])
        tables[str(name)] = _facts(study.phenoData.data).set_axis(matrix.columns.astype("str")).to_dict("split")
    return Model(kind="consensusOV", name="consensusOV", arrays=arrays, meta={"studies": tables})


def _cohort(name: str, values: pd.DataFrame, samples: pd.DataFrame, **more: Any) -> Cohort:
    features = annotate(values.index).set_axis(values.index)
    return Cohort(
        name=name, samples=samples, values=values, features=features, scale="centred", uploaded_scale="centred", **more
    )


@cache
def ovarian_example() -> Cohort:
    """The 1,774 high-grade serous tumours of Chen 2018, merged from their 15 studies."""
    file, studies = authors_file(), []
    for name, table in file.meta["studies"].items():
        samples = pd.DataFrame(**table).rename_axis("sample").astype({"debulking": "str"}).assign(cohort=name)
        stage = samples["stage"].fillna(0).astype(int) - 1
        samples["stage"] = pd.Categorical.from_codes(stage, ["I", "II", "III", "IV"], ordered=True)
        genes = pd.Index(file.arrays[f"{name} entrez"], dtype="str", name="gene")
        studies.append(_cohort(name, pd.DataFrame(file.arrays[f"{name} values"], genes, samples.index), samples))
    values = pd.concat([study.values for study in studies], axis=1, join="inner")
    return _cohort(
        "Ovarian example",
        values,
        pd.concat([study.samples for study in studies]),
        sources=tuple(studies),
        notes=(
            f"{values.shape[1]:,} high-grade serous ovarian tumours from the {len(studies)} studies of Chen et al. "
            f"2018 (MetaGxOvarian). Only signature genes are published: {len(values)} are in every study, as "
            "z-scores within it.",
            "These studies trained the Ovarian consensus, so it is surer here than it will be on others.",
            "The columns marked (authors) are the authors' calls and margins, made on the whole arrays.",
        ),
    )
