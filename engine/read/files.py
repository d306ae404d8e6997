"""From paths, open files and archives to the bytes of each file."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO, Any

from ..errors import InputError
from . import limits

_PACKED: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError, ValueError, OverflowError)
_COMPANIONS = re.compile(
    r"(^|/)(\.[^/]*|MANIFEST\.txt|annotations\.txt|README[^/]*|LICEN[CS]E[^/]*|meta_[^/]*|Thumbs\.db)$"
    r"|SJ\.out\.tab$"
    r"|(^|/)(__MACOSX|logs|case_lists)/|\.(summary|log|out|json|parcel|md5|pdf|html|png)$",
    re.IGNORECASE,
)
"""What tools leave beside their tables."""
_CHUNK = 1 << 24


@dataclass(frozen=True)
class File:
    name: str
    content: bytes = field(repr=False)


FileSource = str | os.PathLike[str] | IO[Any] | File


def open_files(source: FileSource) -> Iterator[File]:
    """The file itself or, one at a time, those of a zip or folder; each decompressed."""
    if isinstance(source, str | os.PathLike) and Path(source).is_dir():
        for path in sorted(Path(source).rglob("*")):
            if path.is_file() and not _COMPANIONS.search(name := path.relative_to(source).as_posix()):
                yield _decompressed(File(name, _read(path).content))
        return
    file = _decompressed(_read(source))
    if not file.content.startswith(b"PK\x03\x04"):
        yield file
        return
    try:
        with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
            entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
            room = limits.MOST_BYTES - sum(entry.file_size for entry in entries)
            limits.check_bytes(file.name, limits.MOST_BYTES - room, unpacked=True)
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):  # a workbook
                yield file
                return
            for entry in entries:
                if not entry.is_dir() and not _COMPANIONS.search(entry.filename):
                    member = _decompressed(File(entry.filename, archive.read(entry)))
                    room -= len(member.content) - entry.file_size
                    limits.check_bytes(file.name, limits.MOST_BYTES - room, unpacked=True)
                    yield member
    except InputError:
        raise
    except _DAMAGE as error:
        raise damaged(file.name) from error


def damaged(name: str) -> InputError:
    return InputError(f"{name} is damaged, cut off or locked with a password. Save or download it again.")


def _read(source: FileSource) -> File:
    if isinstance(source, File):
        file = source
    elif isinstance(source, str | os.PathLike):
        path = Path(source)
        try:
            limits.check_bytes(path.name, path.stat().st_size)
            file = File(path.name, path.read_bytes())
        except OSError as error:
            raise InputError(f"{path} cannot be opened: {error.strerror}.") from error
    elif hasattr(source, "read"):
        if source.seekable():
            source.seek(0)
        content = source.getvalue() if hasattr(source, "getvalue") else getattr(source, "buffer", source).read()
        name = Path(str(getattr(source, "name", "The file"))).name
        file = File(name, content.encode() if isinstance(content, str) else content)
    else:
        raise InputError(f"A {type(source).__name__} cannot be loaded. Give a path, an open file or a DataFrame.")
    limits.check_bytes(file.name, len(file.content))
    return file


def _decompressed(file: File) -> File:
    opener = next((opener for magic, opener in _PACKED.items() if file.content.startswith(magic)), None)
    if opener is None:
        return file
    try:
        # Data packs to a tenth at best. A file that swells far more is measured before any of it is kept.
        with opener(io.BytesIO(file.content)) as stream:
            content = stream.read(usual := min(12 * len(file.content) + _CHUNK, limits.MOST_BYTES // 4))
            size = len(content)
            while size >= usual and (chunk := stream.read(_CHUNK)):
                content, size = b"", size + len(chunk)
                limits.check_bytes(file.name, size, unpacked=True)
            if size > len(content):
                stream.seek(0)
                content = stream.read(size)
    except InputError:
        raise
    except _DAMAGE as error:
        raise damaged(file.name) from error
    return File(re.sub(r"\.(gz|bz2|xz)$", "", file.name, flags=re.IGNORECASE), content)


def stem(name: str) -> str:
    """A file's name without its folder and the endings that aligners and counters add."""
    endings = (
        r"[._]?(ReadsPerGene|Aligned)\..*|([._-](txt|tsv|csv|tab|gct|xlsx?|ods|parquet|rds|rda|rdata|zip|gz|bam|sam|"
        r"sorted|genes|results|htseq|featurecounts|counts?|series_matrix))+"
    )
    base = PurePosixPath(name.replace("\\", "/")).name
    return re.sub(rf"({endings})$", "", base, flags=re.IGNORECASE) or base
