"""Driving the dashboard in Chromium, for tests, benchmarks and screenshots."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path

APP = Path(__file__).resolve().parent.parent / "app.py"
# Upload boxes go by their labels, since the browser may draw them in any order.
MATRIX_BOX, SHEET_BOX, PROJECT_BOX = (
    f"section[aria-label*='{label}'] input[type=file]" for label in ("Tumour data", "Clinical sheet", "A saved project")
)


def chromium() -> str | None:
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextlib.contextmanager
def serving(*options: str, **environment: str) -> Iterator[tuple[str, int]]:
    """Run the dashboard on a free loopback port, and give its address and process id."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    settings = [f"--server.port={port}", "--server.headless=true", "--client.showErrorDetails=full", *options]
    command = [sys.executable, "-m", "streamlit", "run", str(APP), *settings]
    with subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL) as process:
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            for _ in range(1200):
                with contextlib.suppress(OSError), direct.open(f"{url}/_stcore/health"):
                    break
                time.sleep(0.05)
            yield url, process.pid
        finally:
            process.kill()
