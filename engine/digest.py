"""Full-content digests, which key every cache."""

import dataclasses
import hashlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd


def digest(*parts: object) -> str:
    """A SHA-256 over all the content of plain data, arrays, frames and dataclasses."""
    hasher = hashlib.sha256()
    for chunk in _chunks(parts):
        hasher.update(chunk)
    return hasher.hexdigest()


def field_values(instance: Any) -> dict[str, Any]:
    """A dataclass's fields by name, without the deep copy that `dataclasses.asdict` makes."""
    return {field.name: getattr(instance, field.name) for field in dataclasses.fields(instance)}


def _chunks(value: Any) -> Iterator[bytes | memoryview]:
    yield f"<{type(value).__name__}>".encode()
    if isinstance(value, pd.DataFrame):
        uniform = value.dtypes.nunique() == 1 and value.dtypes.iloc[0] in (np.float32, np.float64)
        content = value.to_numpy().T if uniform else [column for _, column in value.items()]
        yield from _chunks((value.index, value.columns, content))
    elif isinstance(value, pd.Series):
        order = value.cat.categories if isinstance(value.dtype, pd.CategoricalDtype) else None
        yield from _chunks((pd.util.hash_pandas_object(value).to_numpy(), order))
    elif isinstance(value, pd.Index):
        yield from _chunks(pd.util.hash_pandas_object(value, categorize=False).to_numpy())
    elif isinstance(value, np.ndarray):
        yield f"{value.shape}{value.dtype}".encode()
        if value.dtype.kind in "biuf":
            for row in value if value.ndim == 2 and not value.flags.c_contiguous else [value]:
                yield np.ascontiguousarray(row).reshape(-1).data
        else:
            yield from _chunks(value.tolist())
    elif dataclasses.is_dataclass(value):
        yield from _chunks(getattr(value, "digest", None) or field_values(value))
    elif isinstance(value, Mapping):
        yield from _chunks(list(value.items()))
    elif isinstance(value, set | frozenset):
        yield from _chunks(sorted(value))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _chunks(item)
        yield b"</>"
    elif isinstance(value, bytes):
        yield value
    elif value is None or isinstance(value, str | int | float | range | np.generic):
        yield repr(value).encode()
    else:
        raise TypeError(f"A {type(value).__name__} has no digest.")
