"""Whether a method suits a cohort."""

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import ForcibleError, InputError
from ..prepare.genes import annotate
from ..result import counted
from .cms import skew
from .method import Method
from .signature import gene_values
from .table import DEFAULTS
from .tissue import recognise

LEAST_TO_FORCE = 8
SINGLE_SAMPLE = "the default method, CMS (cms in scripts), which calls each tumour on its own"


def check_suitability(cohort: Cohort, method: Method, *, force: bool) -> str | None:
    """Refuse a cohort that the method cannot call. Returns a note where forced calls are exploratory."""
    if not len(cohort):
        raise InputError(f"Every sample of {cohort.name} is recorded as normal tissue, so there is no tumour to call.")
    cohort.require_values("Calling subtypes")
    if cohort.scale == "beta" and method.tissue != "any":
        raise InputError(
            f"{method.title} needs gene expression, but {cohort.name} holds methylation values. "
            "Look for methylation subtypes under Clusters and risk."
        )
    small = len(cohort) < method.least_samples
    if small:
        why = (
            f"{method.title} centres each gene across the cohort, which needs about {method.least_samples} "
            f"samples; {cohort.name} has {len(cohort)}."
        )
        advice = f" For colorectal tumours use {SINGLE_SAMPLE}." * (method.tissue == "colorectal")
        if len(cohort) < LEAST_TO_FORCE:
            raise InputError(why + (advice or " Add more samples that were measured the same way."))
        if not force:
            raise ForcibleError(f"{why}{advice} Or force it, to get nearest classes marked exploratory.")
    if not force and method.tissue != "any" and method.key != "cms":  # cms judges the tissue of each sample
        _check_tissue(cohort, method)
    return f"These are exploratory nearest classes, not calls. {why}" if small else None


def _check_tissue(cohort: Cohort, method: Method) -> None:
    tissue = recognise(cohort)
    if tissue.kind not in (method.tissue, "unknown") and (tissue.kind, method.tissue) != ("not colorectal", "ovarian"):
        looks = f"looks {tissue.kind}" if tissue.kind in DEFAULTS else "looks like another tissue"
        instead = f"Use the method {DEFAULTS[tissue.kind]}, or force" if tissue.kind in DEFAULTS else "Force"
        raise ForcibleError(
            f"{method.title} is for {method.tissue} tumours, but {cohort.name} {looks}. {tissue.evidence} "
            f"{instead} this one if you know better."
        )


def check_coverage(cohort: Cohort, method: Method) -> tuple[pd.DataFrame, pd.Series]:
    """The method's genes, marked present or not, and a reason for each sample that has too few of them."""
    genes = method.genes().reindex(columns=["entrez", "marks"]).astype("str").reset_index(drop=True)
    observed = ~np.isnan(gene_values(cohort, genes["entrez"]))
    genes.insert(0, "symbol", annotate(pd.Index(genes["entrez"]))["symbol"].to_numpy())
    genes["present"] = observed.any(axis=1)
    distinct = ~genes["entrez"].duplicated().to_numpy()
    total, found = int(distinct.sum()), pd.Series(observed[distinct].sum(axis=0), index=cohort.samples.index)
    least = int(np.ceil(method.least_coverage * total))
    if found.max() < least:
        known = int(cohort.features["entrez"].notna().sum())
        advice = (
            "Upload the whole transcriptome, or try another method."
            if known >= len(cohort.features) / 2
            else f"Only {known:,} of its {counted(len(cohort.features), 'row name')} are known as human genes: "
            "use gene symbols, Entrez ids or Ensembl ids."
        )
        raise InputError(
            f"{cohort.name} has {found.max():,} of the {total:,} genes that {method.title} uses, and it needs "
            f"{least:,}. {advice}"
        )
    thin = found[found < least].map(f"Only {{:,}} of the method's {total:,} genes have a value".format)
    return genes, thin.astype("str")


def withholding_reason(cohort: Cohort, method: Method) -> str | None:
    """Why a method that expects the usual mix of primary colorectal tumours must not call this cohort."""
    expects_mix = method.centred_on_cohort and method.tissue == "colorectal" and "primary tumour" in method.specimens
    if expects_mix and (evidence := skew(cohort)):
        return (
            f"{evidence} {method.title} centres each gene across the cohort, so it would find every subtype here "
            f"whatever is true. Use {SINGLE_SAMPLE}, or force this one."
        )
    return None
