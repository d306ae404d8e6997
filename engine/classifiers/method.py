"""What a classifier is: one row of the method table, and the prediction that its function returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from ..cohort import Cohort
from ..grouping import ScoreKind

Specimen = Literal["primary tumour", "FFPE primary tumour", "liver metastasis", "model"]
"""`model` is a cell line, organoid or xenograft."""

TUMOURS: tuple[Specimen, ...] = ("primary tumour", "FFPE primary tumour")
CMS_CLASSES = ("CMS1", "CMS2", "CMS3", "CMS4")


@dataclass(frozen=True, eq=False, kw_only=True)
class Prediction:
    """A method's answer for every sample of the cohort that it was given."""

    scores: pd.DataFrame
    """Samples by classes. A sample that cannot be scored has missing values."""
    confidence: pd.Series
    """By sample; higher is surer."""
    reasons: pd.Series | None = None
    """By sample, why there is no call; missing where there is one."""
    extra: pd.DataFrame | None = None
    """By sample, further columns for the table of calls."""
    notes: tuple[str, ...] = ()
    provenance: Mapping[str, Any] = field(default_factory=dict)
    """Plain values for the methods paragraph: `checksum` of the parameters, `seed`, and so on."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Method:
    """Menus, refusals, docs and the methods paragraph all come from this row."""

    key: str
    title: str
    summary: str
    """How it works and when it makes a call, in a sentence fit for a paper's methods."""
    citation: str
    tissue: Literal["colorectal", "ovarian", "any"]
    specimens: tuple[Specimen, ...]
    classes: tuple[str, ...]
    score_kind: ScoreKind
    confidence: str
    """What the confidence is, such as 'share of trees'."""
    genes: Callable[[], pd.DataFrame]
    """The genes that it uses: `entrez` as text, and `marks`, the class that a gene marks, if any."""
    predict: Callable[[Cohort], Prediction]
    needs: str = "gene expression on any scale"
    centred_on_cohort: bool = True
    """Whether a call depends on the other samples."""
    least_samples: int = 40
    least_coverage: float = 0.5
    """The share of `genes` below which it is refused."""
    reference: str | None = None
    """The class that others are compared with."""
    files: tuple[str, ...] = ()
    """The published files that it needs."""
