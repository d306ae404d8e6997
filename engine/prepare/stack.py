"""Combine cohorts by stacking their clinical rows. Each keeps its own matrix, and is classified alone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..cohort import ENDPOINTS, Cohort, Layer
from ..errors import InputError
from ..project import unused_name
from ..result import counted, listed
from . import alignment as align
from .alignment import Alignment
from .cells import as_text
from .matching import barcode
from .overlap import find_overlap
from .stage import STAGES


def stack_cohorts(
    cohorts: Sequence[Cohort], *, alignment: Alignment | None = None, count_once: bool = True, name: str = ""
) -> Cohort:
    """One cohort of all the tumours, with a `cohort` column and no matrix of its own.

    Unlike endpoints are pooled only where `alignment` says so. With `count_once`, samples that seem to
    be of one patient share a `patient`, and so count once in survival.
    """
    _check(cohorts)
    given = alignment or Alignment()
    overlap = find_overlap(cohorts)
    repeats = Counter(sample for cohort in cohorts for sample in cohort.tumours.samples.index)
    names = {
        cohort.name: {s: f"{cohort.name}: {s}" if repeats[s] > 1 else s for s in cohort.tumours.samples.index}
        for cohort in cohorts
    }
    parts = [_renamed(cohort.tumours, names[cohort.name]) for cohort in cohorts]
    sources = tuple(source for part in parts for source in part.sources or (part,))
    origin = pd.concat([pd.Series(source.name, source.samples.index) for source in sources])
    patient = pd.concat([_patients(part) for part in parts])
    if count_once:
        pairs = [(names[c][sample], names[d][other]) for c, sample, d, other, _ in overlap.itertuples(index=False)]
        patient = _as_one_patient(patient, pairs)
    columns = {"cohort": origin.astype("str"), "patient": patient}
    if stages := [part.samples["stage"] for part in parts if "stage" in part.samples]:
        columns["stage"] = pd.concat(stages).astype(STAGES)
    endpoints, pooled = _endpoints(
        parts, align.suggest_endpoints(parts) if given.endpoints is None else given.endpoints
    )
    columns |= endpoints
    for column, values in _clinical(parts, given).items():
        columns[unused_name(column, columns)] = values

    notes = [
        f"Combined {listed((f'{part.name} ({len(part):,})' for part in parts), 20)}. Each is classified alone.",
        *pooled,
    ]
    if clashes := sum(n for n in repeats.values() if n > 1):
        notes.append(f"{counted(clashes, 'sample')} with a name used in two cohorts had the cohort's name put first.")
    if len(overlap):
        fate = "Each patient counts once in survival." if count_once else "They are counted as different patients."
        notes.append(f"{counted(len(overlap), 'pair')} of samples seem to be one patient in two cohorts. {fate}")
    return Cohort(
        name=name or " + ".join(names),
        samples=pd.DataFrame(columns, index=origin.index).rename_axis("sample"),
        layers=_layers(parts),
        excluded={
            s: "Normal tissue"
            for cohort in cohorts
            for s in cohort.samples.index[cohort.is_normal]
            if s not in origin.index
        },
        sources=sources,
        notes=tuple(notes),
    )


def _check(cohorts: Sequence[Cohort]) -> None:
    if len(cohorts) < 2:
        raise InputError("Combining needs at least two cohorts. Load another first.")
    if len({cohort.name for cohort in cohorts}) < len(cohorts):
        raise InputError("The cohorts to combine need different names. Give each a name of its own.")
    origins = Counter(source.name for cohort in cohorts for source in cohort.sources or (cohort,))
    if twice := [name for name, n in origins.items() if n > 1]:
        raise InputError(f"{listed(twice)} is already part of a combined cohort that you chose. Choose it once.")
    if empty := [cohort.name for cohort in cohorts if not len(cohort.tumours)]:
        raise InputError(f"{listed(empty)} holds only normal tissue, and combining takes tumours.")


def _renamed(cohort: Cohort, names: dict[str, str]) -> Cohort:
    if all(old == new for old, new in names.items()):
        return cohort
    layers = {
        title: Layer(
            layer.kind,
            layer.values.rename(columns=names),
            None if layer.sample_totals is None else layer.sample_totals.rename(names),
        )
        for title, layer in cohort.layers.items()
    }
    return replace(
        cohort,
        samples=cohort.samples.rename(index=names),
        values=cohort.values.rename(columns=names),
        counts=None if cohort.counts is None else cohort.counts.rename(columns=names),
        layers=layers,
        sources=tuple(_renamed(source, names) for source in cohort.sources),
    )


def _patients(cohort: Cohort) -> pd.Series:
    """Patient 1 of one study is not patient 1 of another, but a TCGA patient is the same everywhere."""
    if "patient" not in cohort.samples:
        return cohort.patients
    return cohort.patients.map(lambda patient: patient if barcode(patient) else f"{cohort.name}: {patient}")


def _as_one_patient(patient: pd.Series, pairs: list[tuple[str, str]]) -> pd.Series:
    """Patients linked by these pairs of samples all take the name of the first of them."""
    codes, known = pd.factorize(patient)
    ends = codes[patient.index.get_indexer([sample for pair in pairs for sample in pair])].reshape(-1, 2).T
    _, person = connected_components(coo_array((np.ones(len(pairs)), ends), (len(known), len(known))), directed=False)
    return patient.groupby(person[codes]).transform("first")


def _clinical(parts: list[Cohort], given: Alignment) -> dict[str, pd.Series]:
    """The aligned columns, and then each cohort's other columns, known for its samples alone."""
    columns = align.suggest_columns(parts) if given.columns is None else given.columns
    levels = align.suggest_levels(parts, columns) if given.levels is None else given.levels
    units = align.suggest_units(parts, columns) if given.units is None else given.units
    becomes = levels.set_index(["column", "cohort", "level"])["becomes"].to_dict()
    factors = units.set_index(["column", "cohort"])["factor"].fillna(1).to_dict()
    merged = {}
    for name, own in align.aligned_parts(parts, columns).items():
        if align.all_numbers(own):
            merged[name] = pd.concat([part * factors.get((name, cohort), 1) for cohort, part in own.items()])
        else:
            words = [
                (s, becomes.get((name, cohort, level), level))
                for cohort, part in own.items()
                for s, level in as_text(part).dropna().items()
            ]
            merged[name] = as_text(pd.Series(dict(words), dtype="str"))
            kinds = {part.dtype for part in own.values()}
            if (
                len(kinds) == 1
                and isinstance(kind := kinds.pop(), pd.CategoricalDtype)
                and merged[name].dropna().isin(kind.categories).all()
            ):
                merged[name] = merged[name].astype(kind)
    for part in parts:
        used = set(columns.get(part.name, ()))
        for name in align.mappable_columns(part):
            if name not in used:
                merged[f"{name} ({part.name})" if name in merged else name] = part.samples[name]
    return merged


def _endpoints(parts: list[Cohort], mapping: pd.DataFrame) -> tuple[dict[str, pd.Series], list[str]]:
    cohorts = {part.name: part for part in parts}
    columns, notes = {}, []
    for name, row in mapping.iterrows():
        own = row.dropna().to_dict()
        if name not in ENDPOINTS or any(endpoint not in cohorts[c].endpoints for c, endpoint in own.items()):
            raise InputError(f"{name} is set to be made from an endpoint that its cohort does not have.")
        if not own:
            continue
        for part in ("months", "event"):
            columns[f"{name}_{part}"] = pd.concat([cohorts[c].samples[f"{e}_{part}"] for c, e in own.items()])
        if set(own.values()) != {name}:
            notes.append(f"{name} pools {listed((f'{e} of {c}' for c, e in own.items()), 20)}.")
        if len(own) < len(parts):
            notes.append(f"{name} is known only for {listed(own, 20)}.")
    return columns, notes


def _layers(parts: list[Cohort]) -> dict[str, Layer]:
    """Mutations pool, with a gene unknown where a cohort lacks it. Other layers are on each study's own scale."""
    layers: dict[str, Layer] = {}
    mutations = []
    for part in parts:
        own = next((layer for layer in part.layers.values() if layer.kind == "mutation"), None)
        mutations += [] if own is None else [own]
        layers |= {f"{title} ({part.name})": layer for title, layer in part.layers.items() if layer is not own}
    if not mutations:
        return layers
    totals = [layer.sample_totals for layer in mutations if layer.sample_totals is not None]
    values = pd.concat([layer.values for layer in mutations], axis=1, sort=False).astype(np.float32)
    return {
        "Mutation": Layer("mutation", values, pd.concat(totals) if len(totals) == len(mutations) else None),
        **layers,
    }
