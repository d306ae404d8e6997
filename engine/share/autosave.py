"""Keeping one browser's work in the user's own folder."""

import os
import secrets
import shutil
import threading
import time
from pathlib import Path

import platformdirs

from ..project import Project
from .project_file import SUFFIX, save_project

KEPT = 3
"""The latest projects kept for each browser: one for each tab or visit."""


def folder_of(browser: str) -> Path:
    return (
        Path(os.environ.get("SUBTYPE_EXPLORER_HOME") or platformdirs.user_data_dir("subtype-explorer"))
        / "autosave"
        / browser
    )


def autosaves(browser: str) -> list[tuple[Path, float]]:
    """Each file with the time that it was written, latest first."""
    try:
        return sorted(
            ((path, path.stat().st_mtime) for path in folder_of(browser).glob(f"*{SUFFIX}")), key=lambda pair: -pair[1]
        )
    except OSError:
        return []


class Autosaver:
    """Writes the latest project that it was given, in the background, and at most a fifth of the time."""

    def __init__(self, browser: str) -> None:
        self.browser, self.path = browser, folder_of(browser) / f"{secrets.token_hex(8)}{SUFFIX}"
        self.failure = ""
        self._waiting: Project | None = None
        self._running = False
        self._state, self._writing = threading.Lock(), threading.Lock()

    def save(self, project: Project) -> None:
        with self._state:
            self._waiting = project
            if not self._running:
                self._running = True
                threading.Thread(target=self._work).start()

    def _work(self) -> None:
        while True:
            time.sleep(0.5)
            started = time.monotonic()
            with self._writing:
                with self._state:
                    project, self._waiting, self._running = self._waiting, None, self._waiting is not None
                if project is None:
                    return
                self._write(project)
            time.sleep(4 * (time.monotonic() - started))

    def _write(self, project: Project) -> None:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if project.cohorts or project.pins or project.models:
                save_project(project, self.path)
            else:
                self.path.unlink(missing_ok=True)
            for path, _ in autosaves(self.browser)[KEPT:]:
                path.unlink(missing_ok=True)
            self.failure = ""
        except OSError as error:
            self.failure = str(error.strerror)

    def erase(self) -> None:
        """Remove all of this browser's saved work."""
        with self._writing, self._state:
            self._waiting = None
            shutil.rmtree(self.path.parent, ignore_errors=True)
