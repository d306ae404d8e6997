"""One visitor's results. They live in the visitor's own session, within a bounded size."""

import dataclasses
import sys
from collections.abc import Callable, Mapping
from typing import Any, ParamSpec, TypeVar

import numpy as np
import pandas as pd
import streamlit as st
from cachetools import LRUCache

from engine.digest import field_values
from engine.errors import UnavailableError
from engine.share.recipe import Call

from .text import show_refusal

P = ParamSpec("P")
T = TypeVar("T")

MOST_BYTES = 600_000_000
LEAST_BYTES = 1_000_000
"""Charged for every result, which also bounds their number."""


def _size(value: Any) -> int:
    if isinstance(value, pd.DataFrame):
        return 8 * value.size
    if isinstance(value, np.ndarray | pd.Series | pd.Index):
        return int(value.nbytes)
    if dataclasses.is_dataclass(value):
        return _size(field_values(value))
    if isinstance(value, Mapping):
        return _size(tuple(value.values()))
    if isinstance(value, list | tuple):
        return 60 * len(value) if value and isinstance(value[0], str) else sum(map(_size, value))
    return sys.getsizeof(value)


def _charge(call: Call) -> int:
    return min(MOST_BYTES // 2, max(LEAST_BYTES, _size(call.value)))


def calls() -> LRUCache[str, Call]:
    return st.session_state.setdefault("calls", LRUCache(MOST_BYTES, getsizeof=_charge))


def outcome(function: Callable[P, Any], /, *args: P.args, **kwargs: P.kwargs) -> Call:
    """The call with its value or its refusal, computed once for the same content. It shows nothing but
    a spinner. Arguments are plain data, frames or dataclasses."""
    call = Call(function, args, kwargs)
    key = call.key
    if key in calls():
        return calls()[key]
    with st.spinner("Working…", show_time=True):
        return keep(key, call.made())


def keep(key: str, call: Call) -> Call:
    if not isinstance(call.error, UnavailableError):
        calls()[key] = call
    return call


def value_or_stop(call: Call) -> Any:
    if call.error:
        show_refusal(call.error)
        st.stop()
    return call.value


def remember(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """The function's result, computed once. A refusal is shown and ends the page."""
    return value_or_stop(outcome(function, *args, **kwargs))


def attempt(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T | None:
    """As `remember`, but after showing a refusal the page goes on with None."""
    call = outcome(function, *args, **kwargs)
    if call.error:
        show_refusal(call.error)
    return call.value
