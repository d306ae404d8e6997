"""A project is all that one visitor holds."""

from collections.abc import Container
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import pandas as pd

from .cohort import Cohort
from .grouping import Grouping
from .model import Model


@dataclass(frozen=True, eq=False, kw_only=True)
class Pin:
    """A figure or table kept for the report, as it stood when it was pinned."""

    title: str
    caption: str = ""
    figure: str | None = None
    """Plotly JSON."""
    table: pd.DataFrame | None = None
    """The table itself, or the figure's data."""
    methods: tuple[str, ...] = ()
    """The methods sentences of the input and of each result behind it."""
    code: tuple[str, ...] = ()
    """Lines of Python that compute it again."""


@dataclass(eq=False, kw_only=True)
class Project:
    cohorts: dict[str, Cohort] = field(default_factory=dict)
    groupings: dict[str, dict[str, Grouping]] = field(default_factory=dict)
    """By cohort name, then by grouping name."""
    models: dict[str, Model] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    """JSON values."""
    pins: list[Pin] = field(default_factory=list)


def unused_name(name: str, taken: Container[str]) -> str:
    """`name`, or 'name (2)' and so on if it is taken."""
    return next(new for n in count(1) if (new := name if n == 1 else f"{name} ({n})") not in taken)
