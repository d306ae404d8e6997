"""Compiling a loop once, and keeping it on disk."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """The dashboard and scripts import this package under two names, and numba's cache holds the one that filled it.
    Its files go by the function's name, so the module's is made part of that."""
    function.__qualname__ = f"{function.__module__}.{function.__qualname__}".replace(".", "_")
    return njit(cache=True, nogil=True)(function)
