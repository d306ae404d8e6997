"""Bundled assets, and published files that are downloaded, checked and kept.

Only public data is cached here. It is shared by all visitors for the life of the process.
"""

import contextlib
import csv
import hashlib
import os
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, wraps
from pathlib import Path
from typing import IO, Any

import platformdirs

from .errors import InputError, UnavailableError
from .model import Model
from .progress import Progress, silent
from .version import VERSION

ASSETS = Path(__file__).resolve().parent.parent / "assets"
TIMEOUT_SECONDS = 5


@dataclass(frozen=True)
class PublishedFile:
    name: str
    size: int
    sha256: str
    licence: str
    url: str


@cache
def manifest() -> dict[str, PublishedFile]:
    """Every file that may be downloaded, by its path below the data folder."""
    with (ASSETS / "published.tsv").open(encoding="utf-8", newline="") as table:
        rows = list(csv.reader(table, delimiter="\t"))[1:]
    return {name: PublishedFile(name, int(size), *rest) for name, size, *rest in rows}


def cache_folder() -> Path:
    return Path(os.environ.get("SUBTYPE_EXPLORER_CACHE") or platformdirs.user_cache_dir("subtype-explorer"))


def _places(name: str) -> list[Path]:
    supplied = os.environ.get("SUBTYPE_EXPLORER_DATA")
    return [*([Path(supplied) / name] if supplied else []), cache_folder() / "published" / name]


def is_present(name: str) -> bool:
    """Whether a published file is on this machine."""
    return any(path.is_file() for path in _places(name))


def fetch(name: str) -> Path:
    """The path of a published file with the right checksum, downloading it if need be."""
    file = manifest()[name]
    places = _places(name)
    for path in places:
        if path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == file.sha256:
            return path

    cause = _download(file, places[-1])
    if cause is None:
        return places[-1]
    if is_present(name):
        cause = f"the copy on this machine has the wrong checksum and {cause}"
    raise UnavailableError(
        f"This needs the authors' file {name}, but {cause}. Try again with a network, or get it from "
        f"{file.url} on another computer, save it under that name in a folder, and set "
        "SUBTYPE_EXPLORER_DATA to the folder."
    )


def _download(file: PublishedFile, path: Path) -> str | None:
    """Download to `path`, which pooch fills only once the checksum holds. Returns what went wrong."""
    if os.environ.get("SUBTYPE_EXPLORER_OFFLINE"):
        return "downloads are switched off (SUBTYPE_EXPLORER_OFFLINE)"

    import pooch

    pooch.get_logger().setLevel("WARNING")
    try:
        downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
        pooch.retrieve(file.url, file.sha256, path.name, path.parent, downloader=downloader)
    except ValueError:
        return "the download did not have the expected checksum"
    except OSError as error:
        return f"it could not be saved ({error.strerror})" if error.strerror else "it could not be downloaded"
    return None


def download_all(names: Iterable[str] = (), *, progress: Progress = silent) -> list[Path]:
    """Fetch the named files, or all of them, for offline use."""
    wanted = list(names) or list(manifest())
    paths = []
    for done, name in enumerate(wanted):
        progress(done / len(wanted), f"Getting {name}")
        paths.append(fetch(name))
    return paths


def read_r_data(name: str) -> dict[str, Any]:
    """The R objects in a published file, by name."""
    import rdata

    with warnings.catch_warnings(action="ignore"):  # rdata warns of each R class that it keeps as a dict
        return rdata.read_rda(fetch(name))


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A stream whose content becomes the file only once it is whole. Its owner alone can read it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for stale in path.parent.glob(".writing-*"):  # left by a process that was killed
        with contextlib.suppress(OSError):
            if time.time() - stale.stat().st_mtime > 3600:
                stale.unlink()
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".writing-")
    try:
        with os.fdopen(handle, "wb") as stream:
            yield stream
            stream.flush()
            os.fsync(handle)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


@cache
def bundled_model(name: str) -> Model:
    return Model.from_bytes((ASSETS / "models" / f"{name}.zip").read_bytes())


def parsed(name: str) -> Callable[[Callable[[], Model]], Callable[[], Model]]:
    """Decorate a function that turns the published file `name` into a model, so that it runs once.

    The model is kept in memory and in the cache folder; where that is read-only or full, in memory alone.
    """

    def decorate(parse: Callable[[], Model]) -> Callable[[], Model]:
        @cache
        @wraps(parse)
        def load() -> Model:
            key = f"{parse.__name__.strip('_')}-{manifest()[name].sha256[:16]}-{VERSION}.zip"
            path = cache_folder() / "parsed" / key
            with contextlib.suppress(OSError, InputError):
                return Model.from_bytes(path.read_bytes())
            model = parse()
            with contextlib.suppress(OSError), replacing(path) as stream:
                stream.write(model.to_bytes())
            return model

        return load

    return decorate
