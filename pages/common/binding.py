"""Widgets whose value lives in the project, where code may change it too."""

from collections.abc import Callable, MutableMapping
from typing import Any

import streamlit as st


def bound(name: str, value: Any, keep: Callable[[Any], object]) -> dict[str, Any]:
    """Keywords for a widget that shows `value`, and hands the visitor's change to `keep`.

    A widget in a closed popover never hears of a new value, and later sends its old one back as if it were a
    change. So a value that did not come from the widget gets a new widget.
    """
    versions = st.session_state.setdefault("widget versions", {})
    if st.session_state.get(f"{name} #{versions.setdefault(name, 0)}", value) != value:
        versions[name] += 1
    key = f"{name} #{versions[name]}"
    st.session_state[key] = value
    return {"key": key, "on_change": on_change(key, value, keep)}


def on_change(key: str, shown: Any, keep: Callable[[Any], object]) -> Callable[[], None]:
    """After an interrupted run Streamlit may report a change to a widget that is gone, or that has not changed."""

    def changed() -> None:
        nonlocal shown
        if (value := st.session_state.get(key, shown)) != shown:
            keep(shown := value)

    return changed


def stored(store: MutableMapping[str, Any], name: str, default: Any) -> dict[str, Any]:
    """As `bound`, for a value kept in `store[name]`."""
    return bound(name, store.get(name, default), lambda value: store.update({name: value}))
