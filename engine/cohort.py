"""A cohort is what was loaded."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from .digest import digest, field_values
from .errors import InputError
from .result import listed

Scale = Literal["log2", "centred", "ratio", "beta"]
"""The analysis scale. `centred` covers z-scores; `ratio` is log2 against a reference sample."""

LayerKind = Literal["mutation", "copy number", "protein", "miRNA", "methylation", "drug response"]

ENDPOINTS = {
    "OS": "overall survival",
    "RFS": "relapse-free survival",
    "DFS": "disease-free survival",
    "PFS": "progression-free survival",
    "DSS": "disease-specific survival",
}
_IDENTIFYING = re.compile(
    r"(?i)patient|((first|last|full|sur)[ _.]?)?name|initials|mrn|dob|date.of.birth"
    r"|(patient|donor|subject|case|participant)[ _.]?(name|id|no|number)"
)


def _can_group(column: pd.Series) -> bool:
    """Text that differs for nearly every sample names them, however few they are."""
    levels = column.nunique()
    if pd.api.types.is_numeric_dtype(column):
        return levels > 1
    repeats = levels <= 0.75 * column.count() or isinstance(column.dtype, pd.CategoricalDtype)
    return repeats and 1 < levels <= max(12, column.count() // 4)


def _no_values() -> pd.DataFrame:
    return pd.DataFrame(dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Layer:
    """Further measurements: features by samples, under the cohort's sample names.

    A sample that is absent, or a missing value, is unknown. Mutations are 1 (altered) or 0.
    """

    kind: LayerKind
    values: pd.DataFrame
    sample_totals: pd.Series | None = None
    """For mutations, each sample's number of non-silent variants."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Cohort:
    """Measurements and clinical facts about the same samples. Nothing may change it in place."""

    name: str
    samples: pd.DataFrame
    """A row a sample, in the order of `values`. Numbers are floats, text is `str`, and ordered
    levels are ordered categoricals. Columns with a fixed meaning, all optional:

    - `patient`, where one patient may have several samples
    - `tissue`: "tumour" or "normal"
    - `stage`: I < II < III < IV
    - `cohort`: the source of each sample of a merged cohort
    - `OS_months` and `OS_event` (1 or 0), and the same for each of `ENDPOINTS`
    """
    values: pd.DataFrame = field(default_factory=_no_values)
    """Features by samples, float32, on `scale`: every uploaded row, in order, under its uploaded id
    (ids may repeat). Empty for a clinical sheet alone."""
    features: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["symbol", "entrez"]))
    """Row for row with `values`: current `symbol` and `entrez` as text, missing where unknown."""
    scale: Scale = "log2"
    uploaded_scale: str = "log2"
    """What the file held before it was brought to `scale`, such as "counts" or "linear"."""
    counts: pd.DataFrame | None = None
    """Raw counts, shaped as `values`, for methods that have their own normalisation."""
    layers: Mapping[str, Layer] = field(default_factory=dict)
    outcome_columns: tuple[str, ...] = ()
    """Uploaded columns that the endpoints were read from: never offered as predictors."""
    excluded: Mapping[str, str] = field(default_factory=dict)
    """Uploaded samples that are not in the cohort, each with the reason."""
    sources: tuple["Cohort", ...] = ()
    """What a merged cohort was made from, under its sample names. Classifiers run on these."""
    notes: tuple[str, ...] = ()
    """All that was understood, changed or dropped, in plain sentences."""

    def __post_init__(self) -> None:
        if not self.samples.index.is_unique:
            repeated = self.samples.index[self.samples.index.duplicated()].unique()
            raise InputError(f"Sample names must differ, but these repeat: {listed(repeated)}.")
        if self.has_values and not (
            self.values.columns.equals(self.samples.index) and self.values.index.equals(self.features.index)
        ):
            raise ValueError("values must line up with features and samples")

    def __len__(self) -> int:
        return len(self.samples)

    def __repr__(self) -> str:
        return f"<Cohort {self.name!r}: {len(self.values):,} features, {len(self):,} samples>"

    @cached_property
    def digest(self) -> str:
        return digest(field_values(self))

    @property
    def has_values(self) -> bool:
        return not self.values.empty

    @property
    def endpoints(self) -> tuple[str, ...]:
        """The endpoints that at least one sample has."""
        return tuple(
            name
            for name in ENDPOINTS
            if {f"{name}_months", f"{name}_event"} <= set(self.samples.columns)
            and self.samples[[f"{name}_months", f"{name}_event"]].notna().all(axis=1).any()
        )

    @cached_property
    def clinical_columns(self) -> tuple[str, ...]:
        """Columns that can group or adjust: not ids, not outcomes, and with more than one value."""
        return tuple(
            name
            for name in map(str, self.samples)
            if not (self.is_outcome(name) or _IDENTIFYING.fullmatch(name)) and _can_group(self.samples[name])
        )

    def is_outcome(self, column: str) -> bool:
        endpoint, _, part = column.partition("_")
        return column in self.outcome_columns or (endpoint in ENDPOINTS and part in ("months", "event"))

    @property
    def patients(self) -> pd.Series:
        """Each sample's patient; the sample's own name where none is known."""
        names = self.samples.index.to_series()
        return self.samples["patient"].fillna(names) if "patient" in self.samples else names

    @cached_property
    def symbols(self) -> pd.Index:
        """A name to show for each row of `values`: its symbol, or else its uploaded id."""
        symbol = self.features["symbol"]
        return pd.Index(np.where(symbol.notna(), symbol, self.features.index), dtype="str")

    @cached_property
    def gene_rows(self) -> pd.Series:
        """By Entrez id, the position of the row that stands for the gene: the one with the highest mean."""
        entrez = self.features["entrez"].reset_index(drop=True).dropna()
        level = pd.Series(0.0, index=entrez.index)
        repeated = entrez.index[entrez.duplicated(keep=False)]
        level[repeated] = self.values.iloc[repeated].mean(axis=1).to_numpy()
        best = entrez[level.sort_values(ascending=False, kind="stable").index].drop_duplicates().sort_index()
        return pd.Series(best.index, index=pd.Index(best, dtype="str"), dtype=int)

    @property
    def is_normal(self) -> pd.Series:
        """By sample, whether it is recorded as normal tissue."""
        return self.samples.get("tissue", pd.Series("", index=self.samples.index)).eq("normal")

    @property
    def tumours(self) -> "Cohort":
        """The cohort with normal tissue set aside. Analyses start from this."""
        return self._without_normals if self.is_normal.any() else self

    @cached_property
    def _without_normals(self) -> "Cohort":
        return self.subset(self.samples.index[~self.is_normal])

    def subset(self, names: Iterable[str]) -> "Cohort":
        """The named samples, in the cohort's order, with values as they were normalised in the whole."""
        keep = self.samples.index.isin(list(names))
        if keep.all():
            return self
        kept = self.samples.index[keep]
        sources = (source.subset(kept) for source in self.sources)
        return replace(
            self,
            samples=self.samples[keep],
            values=self.values.loc[:, keep] if self.has_values else self.values,
            counts=None if self.counts is None else self.counts.loc[:, keep],
            layers={
                name: replace(layer, values=layer.values.loc[:, layer.values.columns.isin(kept)])
                for name, layer in self.layers.items()
            },
            sources=tuple(source for source in sources if len(source)),
        )

    def require_values(self, purpose: str) -> None:
        """Refuse, naming `purpose`, where there is no matrix."""
        if not self.has_values:
            raise InputError(f"{purpose} needs a matrix of tumour measurements, and {self.name} has none.")
