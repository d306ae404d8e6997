"""Models as plain, versioned data: named arrays and a JSON description in one zip, never a pickle."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from .digest import digest
from .errors import InputError

FORMAT = 1
MOST_BYTES = 500_000_000
_HEADER = "model.json"


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    """Parameters of any classifier or score. `kind` says which code evaluates them."""

    kind: str
    name: str
    arrays: Mapping[str, np.ndarray]
    """Numbers, or text with a fixed-width dtype."""
    meta: Mapping[str, Any] = field(default_factory=dict)
    """JSON values: settings and provenance."""

    def __post_init__(self) -> None:
        for array in self.arrays.values():
            array.flags.writeable = False

    @cached_property
    def digest(self) -> str:
        return digest(self.kind, self.name, dict(self.arrays), json.dumps(self.meta, sort_keys=True))

    def to_bytes(self) -> bytes:
        """The saved form. The same model always gives the same bytes."""
        header = {"format": FORMAT, "kind": self.kind, "name": self.name, "meta": self.meta}
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header), zipfile.ZIP_DEFLATED)
            for name, array in self.arrays.items():
                content = io.BytesIO()
                np.save(content, array, allow_pickle=False)
                archive.writestr(zipfile.ZipInfo(f"{name}.npy"), content.getvalue(), zipfile.ZIP_DEFLATED)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Model":
        """Open a saved model, refusing one that is damaged, too large or from a newer release."""
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
                    raise InputError(f"This model unpacks to more than {MOST_BYTES // 10**6} MB.")
                header = json.loads(archive.read(_HEADER))
                if header["format"] > FORMAT:
                    raise InputError("This model was saved by a newer Subtype Explorer. Upgrade to open it.")
                arrays = {
                    name.removesuffix(".npy"): array_from_bytes(archive.read(name))
                    for name in archive.namelist()
                    if name != _HEADER
                }
            return cls(kind=str(header["kind"]), name=str(header["name"]), arrays=arrays, meta={**header["meta"]})
        except InputError:
            raise
        except DAMAGE as error:
            raise InputError("This is not a Subtype Explorer model, or it is damaged.") from error


DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, EOFError, OSError, RuntimeError)
"""What reading a damaged zip of JSON and arrays can raise."""


def array_from_bytes(content: bytes) -> np.ndarray:
    """Read a `.npy` file without trusting the size that its header claims, as `numpy.load` would."""
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, fortran, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.kind not in "biufU":
        raise ValueError(f"{dtype} is not plain data")
    return np.frombuffer(content, dtype, offset=stream.tell()).reshape(shape, order="F" if fortran else "C")
