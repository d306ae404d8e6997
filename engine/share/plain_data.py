"""Projects' objects as JSON and arrays, and back. Only the classes listed here can ever be made from a file."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..cohort import Cohort, Layer
from ..digest import field_values
from ..grouping import Grouping
from ..model import Model
from ..project import Pin, Project

_CLASSES: dict[str, Any] = {kind.__name__: kind for kind in (Project, Cohort, Layer, Grouping, Model, Pin)}


def encode(value: Any, keep: Callable[[np.ndarray], str]) -> Any:
    """A JSON scalar, or [tag, content]. `keep` stores an array and returns its name."""

    def each(*items: Any) -> list[Any]:
        return [encode(item, keep) for item in items]

    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, pd.DataFrame):
        if value.shape[1] > 1 and value.dtypes.nunique() == 1 and value.dtypes.iloc[0] in (np.float32, np.float64):
            return ["matrix", each(value.to_numpy(), value.index, value.columns)]
        return ["frame", each([column.array for _, column in value.items()], value.index, value.columns)]
    if isinstance(value, pd.Series):
        return ["series", each(value.array, value.index, value.name)]
    if isinstance(value, pd.RangeIndex):
        return ["range", each(value.start, value.stop, value.step, value.name)]
    if isinstance(value, pd.MultiIndex):
        return ["levels", each(*(value.get_level_values(i) for i in range(value.nlevels)))]
    if isinstance(value, pd.Index):
        return ["index", each(value.array, value.name)]
    if isinstance(value, pd.Categorical):
        return ["categorical", each(value.codes, value.categories, value.ordered)]
    if isinstance(value, pd.api.extensions.ExtensionArray):
        if isinstance(value.dtype, pd.StringDtype):
            return ["text", value.to_numpy(object, na_value=None).tolist()]
        value = value.to_numpy()
    if isinstance(value, np.ndarray):
        return ["array", keep(value)] if value.dtype.kind in "biufU" else ["objects", each(*value.astype(object))]
    if type(value).__name__ in _CLASSES:
        return [type(value).__name__, {name: encode(item, keep) for name, item in field_values(value).items()}]
    if isinstance(value, Mapping):
        return ["dict", [each(*pair) for pair in value.items()]]
    if isinstance(value, list | tuple | frozenset):
        return [type(value).__name__, each(*(sorted(value) if isinstance(value, frozenset) else value))]
    return str(value)


def _frame(columns: list[Any], index: pd.Index, names: pd.Index) -> pd.DataFrame:
    return (
        pd.DataFrame(
            {i: pd.Series(column, dtype=column.dtype) for i, column in enumerate(columns)}, pd.RangeIndex(len(index))
        )
        .set_axis(index)
        .set_axis(names, axis=1)
    )


def _range(start: int, stop: int, step: int, name: Any) -> pd.RangeIndex:
    if len(range(start, stop, step)) > 50_000_000:
        raise ValueError("too long")
    return pd.RangeIndex(start, stop, step, name=name)


_MAKERS: dict[str, Callable[..., Any]] = {
    "matrix": lambda values, index, columns: pd.DataFrame(values, index, columns, copy=False),
    "frame": _frame,
    "series": lambda values, index, name: pd.Series(values, index, values.dtype, name),
    "range": _range,
    "levels": lambda *levels: pd.MultiIndex.from_arrays(levels),
    "index": lambda values, name: pd.Index(values, values.dtype, name=name),
    "categorical": pd.Categorical.from_codes,
    "objects": lambda *items: np.fromiter(items, object, len(items)),
    "list": lambda *items: list(items),
    "tuple": lambda *items: items,
    "frozenset": lambda *items: frozenset(items),
}
_FIELD_TYPES: dict[str, Any] = {
    "str": str, "bool": bool, "DataFrame": pd.DataFrame, "Series": pd.Series, "tuple": tuple, "frozenset": frozenset,
    "Mapping": dict, "dict": dict, "list": list,
}  # fmt: skip


def decode(data: Any, fetch: Callable[[str], np.ndarray]) -> Any:
    if not isinstance(data, list):
        return data
    tag, content = data
    if tag == "array":
        return fetch(content)
    if tag == "text":
        return pd.array(content, dtype="str")
    if tag == "dict":
        return {decode(key, fetch): decode(item, fetch) for key, item in content}
    if tag not in _CLASSES:
        return _MAKERS[tag](*(decode(item, fetch) for item in content))
    fields = {name: decode(item, fetch) for name, item in content.items()}
    for field in dataclasses.fields(_CLASSES[tag]):
        if not isinstance(fields[field.name], _FIELD_TYPES.get(getattr(field.type, "__name__", ""), object)):
            raise TypeError(field.name)
    return _CLASSES[tag](**fields)
