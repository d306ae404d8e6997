"""How a result came about, traced through the calls that made its arguments."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import pandas as pd

from ..cohort import Cohort
from ..digest import digest, field_values
from ..errors import InputError
from ..prepare.example import example_cohort
from ..project import Project
from ..result import Result
from .methods import input_text

_PACKAGE = str(__package__).removesuffix(".share")


@dataclass(frozen=True)
class Call:
    """A function, its arguments, and what came of it."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: Mapping[str, Any]
    value: Any = None
    error: InputError | None = None

    @property
    def key(self) -> str:
        where = getattr(self.function, "__code__", None)
        name = (self.function.__module__, self.function.__qualname__, where and where.co_filename)
        return digest(name, self.args, dict(sorted(self.kwargs.items())))

    def made(self, **unkeyed: Any) -> "Call":
        """Run it. A refusal is kept like any other outcome, but without its frames and their data."""
        try:
            return dataclasses.replace(self, value=self.function(*self.args, **self.kwargs, **unkeyed))
        except InputError as error:
            return dataclasses.replace(self, error=type(error)(str(error)))


class Recipe:
    """The methods sentences and the Python behind a value. `code` is empty if some step cannot be written down."""

    def __init__(self, value: object, calls: Iterable[Call], project: Project) -> None:
        self._calls, self._project = [call for call in calls if call.value is not None], project
        self._methods: list[str] = []
        self._lines: list[str] = []
        self._open: list[Call] = []
        self._whole = True
        self._expression(value)
        self.methods = tuple(dict.fromkeys(filter(None, self._methods)))
        self.code = tuple(dict.fromkeys(self._lines)) if self._whole else ()

    def _named(self, stem: str, expression: str) -> str:
        """The same expression always gets the same variable, so that the pins' lines can be merged."""
        name = f"{stem}_{digest(expression)[:12]}"
        self._lines.append(f"{name} = {expression}")
        return name

    def _saved(self, stem: str, path: str) -> str:
        self._lines.append('project = engine.open_project("project.subtypes")  # from Save project')
        return self._named(stem, f"project.{path}")

    def _callable(self, function: Any) -> str:
        name = function.__qualname__
        if not function.__module__.startswith(_PACKAGE):
            self._whole = False
        elif name not in import_module(_PACKAGE).__all__:
            self._lines.append(
                f"from subtype_explorer.engine{function.__module__.removeprefix(_PACKAGE)} import "
                f"{name.partition('.')[0]}"
            )
            return name
        return f"engine.{name}"

    def _expression(self, value: Any) -> str:
        if value is None or isinstance(value, str | int | float | range):
            return repr(value)
        expression = self._held(value) or self._computed(value) or self._part(value) or self._in_project(value)
        expression = expression or self._spelt_out(value)
        if isinstance(value, Result):
            self._methods.append(value.method)
        return expression

    def _held(self, value: Any) -> str | None:
        for name, cohort in self._project.cohorts.items() if isinstance(value, Cohort) else ():
            if value is cohort or value is cohort.tumours:
                self._methods.append(input_text(cohort))
                whole = (
                    self._named("cohort", "engine.example_cohort()")
                    if cohort is example_cohort()
                    else self._saved("cohort", f"cohorts[{name!r}]")
                )
                return whole + ".tumours" * (value is not cohort)
            for i in (i for i, source in enumerate(cohort.sources) if source is value):
                return f"{self._expression(cohort)}.sources[{i}]"
        return None

    def _computed(self, value: Any) -> str | None:
        call = next((call for call in self._makers(value) if call.value is value), None)
        if call is None:
            return None
        self._open.append(call)
        arguments = [
            *map(self._expression, call.args),
            *(f"{key}={self._expression(item)}" for key, item in call.kwargs.items()),
        ]
        self._open.pop()
        if call.function.__name__ == "filter_samples":
            kept = "; ".join(f"{getattr(by, 'name', by)}: {', '.join(map(str, levels))}" for by, levels in call.args[1])
            self._methods.append(
                f"Where a caption says so, the analysis was limited to {len(value):,} samples ({kept})."
            )
        elif call.function.__name__ == "load_cohort":
            self._methods.append(input_text(value))
        kind = "Table" if isinstance(value, pd.DataFrame | pd.Series) else type(value).__name__
        return self._named(
            re.sub(r"(?<=.)([A-Z])", r"_\1", kind).lower(), f"{self._callable(call.function)}({', '.join(arguments)})"
        )

    def _makers(self, value: Any) -> list[Call]:
        """The calls that may have made a value: not those being explained, nor those that were given it."""
        return [
            call
            for call in self._calls
            if not any(call is other for other in self._open)
            and not any(given is value for given in (*call.args, *call.kwargs.values()))
        ]

    def _part(self, value: Any) -> str | None:
        for whole in (call.value for call in self._makers(value)):
            parts: dict[str, Any] = {}
            if isinstance(whole, Result):
                parts = {f".{name}": part for name, part in field_values(whole).items()}
            elif isinstance(whole, list):
                parts = {f"[{i}]": item for i, item in enumerate(whole)}
            elif isinstance(whole, Cohort) and isinstance(value, Cohort):
                parts = {".tumours": whole.tumours}
            if path := next((path for path, part in parts.items() if part is value), None):
                return self._expression(whole) + path
        return None

    def _in_project(self, value: Any) -> str | None:
        places: dict[str, Any] = {f"models[{name!r}]": model for name, model in self._project.models.items()}
        for cohort, saved in self._project.groupings.items():
            places |= {f"groupings[{cohort!r}][{name!r}]": grouping for name, grouping in saved.items()}
        path = next((path for path, held in places.items() if held is value), None)
        return path and self._saved(type(value).__name__.lower(), path)

    def _spelt_out(self, value: Any) -> str:
        if isinstance(value, list | tuple):
            return f"[{', '.join(map(self._expression, value))}]"
        if dataclasses.is_dataclass(value) and not isinstance(value, Result | Cohort):
            changed = (f for f in dataclasses.fields(value) if getattr(value, f.name) is not f.default)
            return (
                f"{self._callable(type(value))}("
                f"{', '.join(f'{f.name}={self._expression(getattr(value, f.name))}' for f in changed)})"
            )
        if isinstance(value, Cohort):
            self._methods.append(input_text(value))
        self._whole = False
        return "..."
