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

_SLOW_IMPORTS = (
    "engine.classifiers.classify",
    "plotly.subplots",
    "scipy.stats",
    "lifelines",
    "sklearn.neighbors",
    "numba",
)
_quiet = threading.Condition()
_running = 0
_warming = threading.Lock()


@contextlib.contextmanager
def visit() -> Iterator[None]:
    global _running
    with _quiet:
        _running += 1
    try:
        with autosave():
            yield
    finally:
        with _quiet:
            _running -= 1
            _quiet.notify()
        if not os.environ.get("SUBTYPE_EXPLORER_NO_WARM_UP") and _warming.acquire(blocking=False):
            threading.Thread(target=_warm_up, daemon=True).start()


def _warm_up() -> None:
    """Import slow libraries while no page runs, since two threads importing at once can see half a module."""
    for name in _SLOW_IMPORTS:
        time.sleep(0.1)
        with _quiet:
            _quiet.wait_for(lambda: not _running)
            importlib.import_module(name)
    # Compiling holds Python's lock for a minute, so another process fills numba's cache on disk.
    command = [sys.executable, "-m", "engine.compile"]
    subprocess.run(
        command, cwd=Path(__file__).parents[2], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False
    )
