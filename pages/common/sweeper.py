"""Giving back the memory of visitors who have left."""

import ctypes
import gc
import platform
import threading
import time
from typing import Any

import pyarrow
from streamlit import runtime
from streamlit.runtime.state import SessionState

_EVERY_SECONDS = 30
_started = threading.Lock()


def start_sweeping() -> None:
    if runtime.exists() and type(runtime.get_instance()) is runtime.Runtime and _started.acquire(blocking=False):
        threading.Thread(target=_sweep, args=(runtime.get_instance(),), daemon=True).start()


def _sweep(server: Any) -> None:
    """Streamlit drops an expired session only when a later visitor leaves, and has no public way to ask sooner."""
    departed = server._session_mgr._session_storage._cache

    def release() -> None:
        for _, visitor in departed.expire():
            visitor.session.shutdown()
            # Streamlit's own loop keeps hold of the last session, and clearing its state would leave the callbacks.
            visitor.session._session_state = SessionState()
            visitor.session._fragment_storage.clear()

    while True:
        time.sleep(_EVERY_SECONDS)
        server._get_async_objs().eventloop.call_soon_threadsafe(release)
        time.sleep(1)
        gc.collect()
        pyarrow.default_memory_pool().release_unused()
        if platform.libc_ver()[0] == "glibc":  # which otherwise keeps freed memory for itself
            ctypes.CDLL(None).malloc_trim(0)
