"""What is known about Illumina's methylation probes: which are unreliable, and where they lie."""

from collections.abc import Iterable
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd

from .. import resources
from ..model import Model

Mask = Literal["cross-reactive", "polymorphic", "sex-chromosome"]
MASKS: tuple[Mask, ...] = ("cross-reactive", "polymorphic", "sex-chromosome")
MANIFEST = "cran/ABC.RAP/data/annotation_file.rda"
PROMOTER_REGIONS = ("TSS1500", "TSS200", "5'UTR", "1stExon")


def probe_ids(ids: pd.Index) -> pd.Index:
    """Ids as the manifests spell them: without the design suffix of EPIC v2, as in cg00000029_TC21."""
    return ids.astype("str").str.replace(r"_[TB][CO][12]\d+$", "", regex=True)


def are_probes(ids: pd.Index) -> bool:
    """Whether most rows are array probes, as opposed to genes or regions."""
    return bool(ids.astype("str").str.match(r"cg\d{8}").mean() > 0.5)


@cache
def _mask_table() -> pd.DataFrame:
    return pd.read_parquet(resources.ASSETS / "probe_masks.parquet")


def masked(ids: pd.Index, masks: Iterable[Mask] = MASKS) -> pd.DataFrame:
    """Row for row with `ids`, whether the probe is on each list. The genotyping probes count as polymorphic."""
    probes = probe_ids(ids)
    table = _mask_table().reindex(probes, fill_value=False)
    table["polymorphic"] |= probes.str.fullmatch(r"rs\d+")
    return table[list(masks)]


@resources.parsed(MANIFEST)
def _manifest() -> Model:
    table = resources.read_r_data(MANIFEST)["annotation_file"]
    genes, regions = table["Gene"].cat, table["Distance"].cat
    promoter_classes = [name for name in regions.categories if set(name.split(";")) & set(PROMOTER_REGIONS)]
    return Model(
        kind="probe manifest",
        name="Illumina 450k",
        arrays={
            "probe": table["SiteID"].to_numpy(dtype=str),
            "promoter": table["Distance"].isin(promoter_classes).to_numpy(),
            "gene": genes.codes.to_numpy(),
            "genes": genes.categories.to_numpy(dtype=str),
        },
    )


@cache
def _places() -> pd.DataFrame:
    arrays = _manifest().arrays
    genes = pd.Categorical.from_codes(arrays["gene"], arrays["genes"])
    return pd.DataFrame({"genes": genes, "promoter": arrays["promoter"]}, index=arrays["probe"])


def in_promoter(ids: pd.Index) -> np.ndarray:
    """Whether the 450k manifest puts each probe in one of `PROMOTER_REGIONS`. Downloads the manifest."""
    return _places()["promoter"].reindex(probe_ids(ids), fill_value=False).to_numpy()


def probe_genes(ids: pd.Index) -> pd.Series:
    """The manifest's gene symbols by id, a row for each probe and gene. Downloads the manifest."""
    genes = _places()["genes"].reindex(probe_ids(ids)).set_axis(ids).dropna()
    return genes.astype("str").str.split(";").explode().astype("str")
