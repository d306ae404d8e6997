"""From an array's beta values to a matrix fit for clustering, with an account of each step."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from ..cohort import Cohort
from ..errors import InputError
from ..progress import Progress, part, silent
from ..result import Result, counted, listed
from .combat import combat
from .impute import MOST_EMPTY, impute_knn
from .methylation_probes import MASKS, PROMOTER_REGIONS, Mask, are_probes, in_promoter, masked

MOST_MISSING = 0.7
_DAYS_A_MONTH = 365.25 / 12


@dataclass(frozen=True, eq=False, kw_only=True)
class PreparedMethylation(Result):
    cohort: Cohort
    """The tumours and sites that are left, with no missing value."""
    steps: pd.DataFrame
    """In order: step, what (sites or tumours), removed, left. Each is counted under its first filter."""
    removed: pd.DataFrame
    """Rows of name and step, for every site and tumour removed."""


class _Sieve:
    """The sites or tumours still in, and the account of those that went."""

    def __init__(self, names: pd.Index, what: str, log: list[tuple[str, str, pd.Index, int]]) -> None:
        self.names, self.what, self.log = names, what, log
        self.kept = np.ones(len(names), dtype=bool)

    def drop(self, step: str, unwanted: np.ndarray | pd.Series) -> None:
        gone = self.kept & np.asarray(unwanted)
        self.kept &= ~gone
        self.log.append((step, self.what, self.names[gone], int(self.kept.sum())))
        if not self.kept.any():
            raise InputError(f"No {self.what} are left after the filter '{step}'. Check the data and settings.")


def prepare_methylation(
    cohort: Cohort,
    *,
    masks: Iterable[Mask] = MASKS,
    promoters: bool = False,
    least_days: float = 30,
    batch: str | None = None,
    progress: Progress = silent,
) -> PreparedMethylation:
    """Filter tumours and probes, fill gaps, and remove differences between the arrays named in column `batch`.

    Tumours followed for `least_days` or less are dropped (0 keeps all); those with no follow-up stay.
    """
    cohort = cohort.tumours
    cohort.require_values("Preparing methylation")
    if cohort.scale != "beta":
        raise InputError(f"{cohort.name} does not hold methylation beta values, so it needs no probe filters.")
    if batch is not None and batch not in cohort.samples:
        raise InputError(f"{cohort.name} has no column {batch} to name each sample's array.")
    log: list[tuple[str, str, pd.Index, int]] = []
    ids, values = cohort.values.index, cohort.values.to_numpy()
    sites, tumours = _Sieve(ids, "sites", log), _Sieve(cohort.samples.index, "tumours", log)
    notes = []

    progress(0, "Filtering probes")
    if least_days and cohort.endpoints:
        days = cohort.samples[f"{cohort.endpoints[0]}_months"] * _DAYS_A_MONTH
        tumours.drop(f"Followed for {least_days:g} days or less", days.round() <= least_days)
    if batch:
        tumours.drop(f"No {batch} recorded", cohort.samples[batch].isna())
    missing = np.isnan(values)
    sites.drop(f"Missing in over {MOST_MISSING:.0%}", missing[:, tumours.kept].mean(axis=1) > MOST_MISSING)
    if batch:
        sites.drop("Not on every array", _absent_from_a_batch(missing, cohort.samples[batch], tumours.kept))
    if are_probes(ids):
        for mask, unreliable in masked(ids, masks).items():
            sites.drop(f"{str(mask).capitalize()} probes", unreliable)
        if promoters:
            sites.drop("Outside promoters", ~in_promoter(ids))
            notes.append(f"Promoters are the 450k manifest's {listed(PROMOTER_REGIONS)}; other probes were dropped.")
    else:
        notes.append("The rows are not array probes (cg…), so the probe lists were not applied.")
    tumours.drop(f"Over {MOST_EMPTY:.0%} of sites missing", missing[sites.kept].mean(axis=0) > MOST_EMPTY)

    chosen = np.ix_(sites.kept, tumours.kept)
    gaps = int(missing[chosen].sum())
    beta = impute_knn(values[chosen], fallback="feature", progress=part(progress, 0.05, 0.9))
    samples = cohort.samples[tumours.kept]
    changes = [f"{counted(gaps, 'missing value')} took the mean of the 10 nearest sites (Troyanskaya 2001)."]
    if batch:
        progress(0.9, "Removing differences between arrays")
        beta = expit(combat(logit(beta.clip(0.001, 0.999)), samples[batch]))
        changes.append(f"Differences by {batch} were removed by ComBat (Johnson 2007) on the logit scale.")

    steps = pd.DataFrame(
        [(step, what, len(gone), left) for step, what, gone, left in log], columns=["step", "what", "removed", "left"]
    )
    filters = [f"{step.lower()} ({len(gone):,} {what})" for step, what, gone, _ in log if len(gone)]
    return PreparedMethylation(
        cohort=replace(
            cohort.subset(samples.index),
            values=pd.DataFrame(beta, index=ids[sites.kept], columns=samples.index, copy=False),
            features=cohort.features[sites.kept],
            sources=(),
        ),
        steps=steps,
        removed=pd.concat([pd.DataFrame({"name": gone, "step": step}) for step, _, gone, _ in log], ignore_index=True),
        headline=f"{len(beta):,} of {counted(len(ids), 'site')} and {len(samples):,} of "
        f"{counted(len(cohort), 'tumour')} pass the filters.",
        notes=(*notes, *changes),
        method=" ".join([f"Methylation data were filtered, removing: {'; '.join(filters) or 'nothing'}.", *changes]),
    )


def _absent_from_a_batch(missing: np.ndarray, batches: pd.Series, kept: np.ndarray) -> np.ndarray:
    """Sites with no value in some batch of five or more, as 450k probes are on a 27k array."""
    absent = np.zeros(len(missing), dtype=bool)
    for name, size in batches[kept].value_counts().items():
        if size >= 5:
            absent |= missing[:, kept & batches.eq(name).to_numpy()].all(axis=1)
    return absent


def methylation_layers(cohort: Cohort) -> list[str]:
    return [name for name, layer in cohort.layers.items() if layer.kind == "methylation"]


def beta_cohort(name: str, values: pd.DataFrame, samples: pd.DataFrame) -> Cohort:
    """A cohort of beta values whose rows have no gene looked up."""
    return Cohort(
        name=name,
        samples=samples,
        values=values.astype(np.float32),
        features=pd.DataFrame(index=values.index, columns=["symbol", "entrez"], dtype="str"),
        scale="beta",
        uploaded_scale="beta",
    )


def layer_cohort(cohort: Cohort, layer: str) -> Cohort:
    """A methylation layer as a cohort of its own, with the same clinical facts."""
    values = cohort.layers[layer].values
    samples = cohort.samples[cohort.samples.index.isin(values.columns)]
    values = values[samples.index]
    if values.min(axis=None) < 0 or values.max(axis=None) > 1:  # M-values
        values = expit(values * np.log(2))
    return replace(beta_cohort(f"{cohort.name} ({layer})", values, samples), outcome_columns=cohort.outcome_columns)
