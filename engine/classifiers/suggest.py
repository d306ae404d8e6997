"""Which method suits a cohort."""

from dataclasses import dataclass

from ..cohort import Cohort
from .method import Specimen
from .table import DEFAULTS, METHODS
from .tissue import recognise

_BY_SPECIMEN = {"liver metastasis": "cms-metastasis", "model": "cmscaller"}
_SPECIMEN_NOTES = {
    "FFPE primary tumour": (
        "CMS was defined on frozen tissue. On FFPE tissue the consortium's classifier found CMS3 with a "
        "sensitivity of only 0.70 (Guinney 2015), and our default has not been tested on it."
    ),
    "liver metastasis": "Liver tissue and prior chemotherapy shift expression, so metastases have their own forest.",
    "model": "Cell lines, organoids and xenografts lack human stroma, so CMScaller uses cancer-cell genes only.",
}


@dataclass(frozen=True)
class Suggestion:
    tissue: str
    """The tissue whose methods to offer first."""
    specimen: Specimen
    method: str | None
    """None where the cohort holds no expression."""
    notes: tuple[str, ...] = ()


def _has_genes(cohort: Cohort, key: str) -> bool:
    method = METHODS[key]
    return bool(method.genes()["entrez"].isin(cohort.gene_rows.index).mean() >= method.least_coverage)


def suggest_method(cohort: Cohort, *, specimen: Specimen | None = None) -> Suggestion:
    """Go by the tissue that the data look like, and by the specimens: as stated, or else as they look."""
    cohort = next((source for source in cohort.sources if source.has_values), cohort)
    if not cohort.has_values or cohort.scale == "beta" or not len(cohort.tumours):
        return Suggestion("colorectal", specimen or "primary tumour", None)
    found = recognise(cohort.tumours)
    if found.kind == "ovarian":
        return Suggestion(
            "ovarian",
            "primary tumour",
            DEFAULTS["ovarian"],
            (f"This cohort looks ovarian. {found.evidence}",),
        )
    if (
        found.kind != "colorectal"
        and _has_genes(cohort, DEFAULTS["ovarian"])
        and not _has_genes(cohort, DEFAULTS["colorectal"])
    ):
        return Suggestion(
            "ovarian",
            "primary tumour",
            DEFAULTS["ovarian"],
            ("This matrix holds the genes of the ovarian classifiers.",),
        )
    notes = []
    if found.kind == "not colorectal":
        notes.append(
            f"This cohort does not look colorectal. {found.evidence} If it is ovarian, choose Ovarian consensus."
        )
    if specimen is None and found.lacks_stroma:
        specimen = "model"
        notes.append("These samples plainly lack stroma, so they are taken for cell lines, organoids or xenografts.")
    specimen = specimen or "primary tumour"
    notes += [_SPECIMEN_NOTES[specimen]] if specimen in _SPECIMEN_NOTES else []
    return Suggestion("colorectal", specimen, _BY_SPECIMEN.get(specimen, DEFAULTS["colorectal"]), tuple(notes))
