"""What surrounds every run of a page: warming up between runs, and autosaving after them."""

import contextlib
import importlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from .autosave import autosave
from .sweeper import start_sweeping

_SLOW_IMPORTS = (
    "plotly.subplots",
    "scipy.linalg",
    "scipy.optimize",
    "scipy.stats",
    "lifelines",
    "sklearn.neighbors",
    "numba",
)
_PAUSE_SECONDS = 1.5


class _Runs:
    """How many pages are running, and since when none has."""

    lock, warming = threading.Lock(), threading.Lock()
    count, last_ended = 0, 0.0


@contextlib.contextmanager
def visit() -> Iterator[None]:
    with _Runs.lock:
        _Runs.count += 1
    try:
        with autosave():
            yield
    finally:
        with _Runs.lock:
            _Runs.count, _Runs.last_ended = _Runs.count - 1, time.monotonic()
        if not os.environ.get("SUBTYPE_EXPLORER_NO_WARM_UP") and _Runs.warming.acquire(blocking=False):
            threading.Thread(target=_warm_up, daemon=True).start()
        start_sweeping()


def _warm_up() -> None:
    """Import slow libraries while no page runs, since two threads importing at once can see half a module."""
    waiting = list(_SLOW_IMPORTS)
    while waiting:
        time.sleep(0.1)
        with _Runs.lock:
            if not _Runs.count and time.monotonic() - _Runs.last_ended > _PAUSE_SECONDS:
                importlib.import_module(waiting.pop(0))
    # Compiling holds Python's lock for a minute, so another process fills numba's cache on disk.
    quiet = subprocess.DEVNULL
    subprocess.run(
        [sys.executable, "-m", "engine.compile"], cwd=Path(__file__).parents[2], stdout=quiet, stderr=quiet, check=False
    )
