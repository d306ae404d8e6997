"""Running any method on a cohort: the checks before it, and the table of calls after it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from ..grouping import Grouping
from ..model import Model
from ..resources import manifest
from ..result import counted, listed
from .checks import check_coverage, check_suitability, withholding_reason
from .method import Method
from .table import find_method

CALL_COLUMNS = ["call", "nearest", "confidence", "reason"]


def classify(cohort: Cohort, method: str | Method | Model = "cms", *, force: bool = False) -> Grouping:
    """Give every sample a nearest class, a confidence, and a call or the reason why there is none.

    The sources of a merged cohort are classified one by one. `force` overrides the refusals that
    allow it: a small or skewed cohort for a method that centres genes, and another tissue.
    """
    row = find_method(method)
    parts, refusals = [], {}
    for source in cohort.sources or (cohort,):
        try:
            parts.append(_classify_one(source.tumours, row, force))
        except InputError as refusal:
            refusals[source.name] = (source, refusal)
    if not parts:
        raise next(iter(refusals.values()))[1]

    samples = cohort.samples.index
    table = pd.concat([part.table for part in parts]).reindex(samples).rename_axis("sample")
    table["reason"] = table["reason"].mask(cohort.is_normal, "Recorded as normal tissue")
    sources_by_note: dict[str, list[str]] = {}
    for part in parts:
        for note in part.notes:
            sources_by_note.setdefault(note, []).append(part.name)
    notes = [
        f"{listed(names, 3)}: " * (len(names) < len(cohort.sources)) + note for note, names in sources_by_note.items()
    ]
    for name, (source, why) in refusals.items():
        table.loc[samples.isin(source.samples.index), "reason"] = str(why)
        notes.append(f"{name} has no calls. {why}")
    provenance = {"method": row.key, "forced": force}
    if row.files:
        provenance["checksum"] = manifest()[row.files[0]].sha256
    for part in parts:
        provenance |= part.provenance
    return _worded(
        Grouping(
            name=row.title + " (exploratory)" * bool(provenance.get("exploratory")),
            labels=table["call"],
            levels=row.classes,
            reference=row.reference,
            table=table,
            scores=pd.concat([part.scores for part in parts]).reindex(table.index),
            score_kind=row.score_kind,
            genes=min((part.genes for part in parts), key=lambda genes: genes["present"].sum()),
            from_expression=True,
            provenance=provenance,
            notes=tuple(notes),
            method=_methods_text(row, provenance),
        )
    )


def _classify_one(cohort: Cohort, method: Method, force: bool) -> Grouping:
    exploratory = check_suitability(cohort, method, force=force)
    genes, thin = check_coverage(cohort, method)
    measured = cohort.subset(cohort.samples.index.difference(thin.index))
    prediction = method.predict(measured)

    scores = prediction.scores.reindex(cohort.samples.index)
    table = rank_classes(-scores if method.score_kind == "distance" else scores)
    table["confidence"] = prediction.confidence.astype(float)
    reasons = pd.Series(prediction.reasons, index=table.index, dtype="str").fillna(thin)
    reasons = reasons.mask(reasons.isna() & table["nearest"].isna(), "Its values do not vary over the method's genes")
    notes, provenance = list(prediction.notes), dict(prediction.provenance)
    if not force and (withheld := withholding_reason(measured, method)):
        reasons[:] = "Withheld: this cohort is too skewed for a method that centres genes"
        notes.insert(0, withheld)
        provenance["withheld"] = True
    table["call"] = table["nearest"].where(reasons.isna())
    if exploratory:
        table["call"] = table["nearest"]
        reasons = reasons.mask(table["call"].notna(), "Exploratory: the nearest class in a small cohort")
        notes.insert(0, exploratory)
        provenance["exploratory"] = True
    table = table.assign(reason=reasons)[[*CALL_COLUMNS, "second", "margin"]]
    if prediction.extra is not None:
        table = table.join(prediction.extra.drop(columns=table.columns, errors="ignore"))
    return Grouping(
        name=cohort.name,
        labels=table["call"],
        table=table,
        scores=scores,
        genes=genes,
        notes=tuple(notes),
        provenance=provenance,
    )


def rank_classes(scores: pd.DataFrame) -> pd.DataFrame:
    """By sample: the `nearest` and `second` class, and the `margin` between their scores. Higher wins."""
    values = scores.to_numpy(float)
    order = np.argsort(-values, axis=1, kind="stable")[:, :2]
    best, second = np.take_along_axis(values, order, axis=1).T
    names = pd.DataFrame(scores.columns.to_numpy()[order], scores.index, ["nearest", "second"], dtype="str")
    return names.assign(margin=best - second).where(pd.Series(~np.isnan(best), scores.index), axis=0)


def leave_unclassified(calls: Grouping, share: float) -> Grouping:
    """Withdraw the calls of this share of the samples, those with the smallest margins (Chen 2018)."""
    if not share:
        return calls
    margins = calls.table["margin"]
    weak = (margins.rank(method="first") <= round(share * margins.count())) & calls.labels.notna()
    reason = f"Its margin is among the smallest {share:.0%}"
    table = calls.table.assign(call=calls.labels.mask(weak), reason=calls.table["reason"].mask(weak, reason))
    return _worded(
        replace(
            calls,
            labels=table["call"],
            table=table,
            provenance={**calls.provenance, "unclassified": share},
            method=f"{calls.method} The {share:.0%} of samples with the smallest margins were left unclassified.",
        )
    )


def _methods_text(method: Method, provenance: dict) -> str:
    facts = [f"parameter checksum {str(provenance['checksum'])[:12]}"] if "checksum" in provenance else []
    facts += [f"seed {provenance['seed']}"] if "seed" in provenance else []
    forced = " Its checks on the cohort's size, mix and tissue were overridden." * provenance["forced"]
    return (
        f"Subtypes were called with {method.title} ({'; '.join([method.citation, *facts])}). {method.summary}{forced}"
    )


def _worded(calls: Grouping) -> Grouping:
    return replace(calls, headline=headline(calls, calls.labels.index))


def headline(calls: Grouping, samples: pd.Index) -> str:
    """What was called among these samples, in a sentence."""
    table = calls.table.loc[samples]
    counts = table["call"].value_counts().reindex(calls.levels, fill_value=0)
    if not counts.any():
        subject = f"{samples[0]} has no call" if len(table) == 1 else f"None of the {len(table):,} samples has a call"
        return f"{subject}. {table['reason'].mode().iloc[0].rstrip('.')}."
    if len(table) == 1:
        return f"{samples[0]} is {counts.idxmax()}, with confidence {table['confidence'].iloc[0]:.2f}."
    found = listed((f"{n:,} {name}" for name, n in counts[counts > 0].items()), 8)
    if calls.provenance.get("exploratory"):
        return f"Exploratory nearest classes for {counted(counts.sum(), 'sample')}: {found}."
    called = f"All {len(table):,}" if counts.sum() == len(table) else f"{counts.sum():,} of {len(table):,}"
    return f"{called} samples have a subtype: {found}."


def calls_table(calls: Grouping) -> pd.DataFrame:
    """The table to show or save: call, nearest, confidence, reason, the scores, then the method's own columns."""
    return pd.concat([calls.table[CALL_COLUMNS], calls.scores, calls.table.drop(columns=CALL_COLUMNS)], axis=1)
