"""The standard report: the cohort, its subtypes, the mixed samples, survival and biology."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar

import pandas as pd
import plotly.graph_objects as go

from ..classifiers.classify import calls_table, headline
from ..classifiers.summary import subtype_shares
from ..cohort import Cohort
from ..compare.associations import associations
from ..compare.embedding import embed
from ..compare.enrichment import gene_set_tests
from ..compare.follow_up import NAMES
from ..compare.mixtures import find_mixtures
from ..compare.survival import compare_survival
from ..errors import InputError
from ..figures.classification import share_bars
from ..figures.embedding import sample_map
from ..figures.gene_sets import set_heatmap
from ..figures.survival import kaplan_meier
from ..grouping import Grouping, is_continuous
from ..project import Pin, Project
from .methods import input_text
from .recipe import Call, Recipe

T = TypeVar("T")
_MOST_FACTS = 12


def cohort_table(cohort: Cohort) -> pd.DataFrame:
    """The first clinical columns and the endpoints, summarised."""
    rows = {"Samples": f"{len(cohort):,}, from {cohort.patients.nunique():,} patients"}
    for name in cohort.clinical_columns[:_MOST_FACTS]:
        column = cohort.samples[name]
        if is_continuous(column):
            rows[name] = "median {1:.4g} (quartiles {0:.4g} to {2:.4g})".format(*column.quantile([0.25, 0.5, 0.75]))
        else:
            counts = column.value_counts(sort=not isinstance(column.dtype, pd.CategoricalDtype))
            rows[name] = ", ".join(f"{level}: {n:,}" for level, n in counts[counts > 0].head(5).items()) + ", …" * (
                column.nunique() > 5
            )
        rows[name] += f"; unknown: {column.isna().sum():,}" * bool(column.hasnans)
    for endpoint in cohort.endpoints:
        events = cohort.samples[f"{endpoint}_event"]
        rows[NAMES[endpoint].capitalize()] = f"{events.sum():,.0f} events in {events.count():,}"
    return pd.Series(rows, name="summary").rename_axis("feature").to_frame()


def standard_story(cohort: Cohort, by: Grouping | None, project: Project, calls: list[Call]) -> list[Pin]:
    """A part that the cohort cannot give is left out. `calls` are those that made the cohort and the grouping."""
    calls, pins = list(calls), []

    def run(function: Callable[..., T], *args: Any, **kwargs: Any) -> T:
        calls.append(Call(function, args, kwargs, function(*args, **kwargs)))
        return calls[-1].value

    def pin(title: str, caption: str, source: object, table: pd.DataFrame, figure: go.Figure | None = None) -> None:
        recipe = Recipe(source, calls, project)
        pins.append(
            Pin(
                title=title,
                caption=caption,
                figure=figure and figure.to_json(),
                table=table,
                methods=recipe.methods,
                code=recipe.code,
            )
        )

    tumours = cohort.tumours
    pin("The cohort", input_text(cohort), cohort, cohort_table(tumours))
    if by is None:
        return pins
    if not by.scores.empty:
        shares = subtype_shares(tumours, by)
        pin("Subtypes", " ".join([headline(by, tumours.samples.index), *by.notes]), by, shares, share_bars(shares))
    with contextlib.suppress(InputError):
        mixtures, embedding = run(find_mixtures, tumours, by), run(embed, tumours)
        pin(
            "Mixed samples",
            mixtures.headline,
            embedding,
            embedding.coordinates,
            sample_map(embedding, ["PC1", "PC2"], by, mixtures.samples),
        )
    for endpoint in tumours.endpoints[:2]:
        with contextlib.suppress(InputError):
            survival = run(compare_survival, tumours, by=by, endpoint=endpoint)
            pin(
                NAMES[endpoint].capitalize(),
                f"{survival.headline} {survival.notes[0]}",
                survival,
                survival.groups,
                kaplan_meier(survival),
            )
    with contextlib.suppress(InputError):
        sets = run(gene_set_tests, tumours, by)
        pin(
            "Biology",
            " ".join([sets.headline, *sets.notes]),
            sets,
            sets.table,
            set_heatmap(sets, int(by.of(tumours).count())),
        )
    with contextlib.suppress(InputError):
        linked = run(associations, tumours, by)
        pin("Clinical and molecular links", linked.headline, linked, linked.table)
    if not by.scores.empty:
        pin("Calls by sample", "", by, calls_table(by).loc[tumours.samples.index])
    return pins
