"""A project in one file: a zip of `project.json` and `.npy` arrays. docs/sharing.md describes the format."""

import io
import json
import os
import zipfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import IO

import numpy as np

from ..cohort import Cohort
from ..errors import InputError
from ..grouping import Grouping
from ..model import DAMAGE, Model, array_from_bytes
from ..project import Pin, Project
from ..resources import replacing
from ..version import VERSION
from .plain_data import decode, encode

FORMAT = 1
SUFFIX = ".subtypes"
MOST_BYTES, _MOST_JSON, _MOST_SWELLING = 12_000_000_000, 500_000_000, 100
_HEADER = "project.json"

Place = str | os.PathLike[str] | IO[bytes]


def save_project(project: Project, path: Place) -> None:
    """Write all of the file or none of it. Each cohort takes the name that the project holds it under."""
    if not isinstance(project, Project):
        raise InputError("Only a Project can be saved, such as Project(cohorts={cohort.name: cohort}).")
    named = {name: c if c.name == name else replace(c, name=name) for name, c in project.cohorts.items()}
    project = replace(project, cohorts=named)
    if isinstance(path, str | os.PathLike):
        with replacing(Path(path)) as stream:
            return save_project(project, stream)
    with zipfile.ZipFile(path, "w") as archive:
        names: dict[tuple[object, ...], tuple[str, np.ndarray]] = {}

        def keep(array: np.ndarray) -> str:
            """An array that several cohorts share is stored once."""
            key = (array.__array_interface__["data"][0], array.shape, array.strides, array.dtype.str)
            if key not in names:
                names[key] = (f"{len(names)}.npy", array)
                with archive.open(zipfile.ZipInfo(names[key][0]), "w", force_zip64=True) as stream:
                    np.lib.format.write_array(stream, array, version=(1, 0), allow_pickle=False)
            return names[key][0]

        header = {"format": FORMAT, "written by": VERSION, "project": encode(project, keep)}
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header))
    return None


def project_bytes(project: Project) -> bytes:
    buffer = io.BytesIO()
    save_project(project, buffer)
    return buffer.getvalue()


def open_project(path: Place) -> Project:
    """Refuses a file that is damaged, too large, or from a newer release."""
    try:
        with zipfile.ZipFile(path) as archive:
            entries = archive.infolist()
            room = min(MOST_BYTES, _MOST_SWELLING * sum(entry.compress_size for entry in entries))
            if sum(entry.file_size for entry in entries) > room or archive.getinfo(_HEADER).file_size > _MOST_JSON:
                raise InputError("This file unpacks to far more than a project can hold, so it was not opened.")
            header = json.loads(archive.read(_HEADER))
            if header["format"] > FORMAT:
                raise InputError(
                    f"This project was saved by a newer Subtype Explorer ({header.get('written by')}). Upgrade to "
                    "open it."
                )
            project = decode(header["project"], cache(lambda name: array_from_bytes(archive.read(name))))
        _check(project)
    except InputError:
        raise
    except FileNotFoundError as error:
        raise InputError(f"{path} does not exist.") from error
    except (*DAMAGE, AttributeError, IndexError, OverflowError) as error:
        raise InputError("This is not a Subtype Explorer project, or it is damaged. Nothing was changed.") from error
    return project


def _check(project: Project) -> None:
    groupings = [grouping for own in project.groupings.values() for grouping in own.values()]
    for kind, items in (
        (Cohort, project.cohorts.values()),
        (Grouping, groupings),
        (Model, project.models.values()),
        (Pin, project.pins),
    ):
        if not all(isinstance(item, kind) for item in items):
            raise TypeError(kind.__name__)
    if any(name != cohort.name for name, cohort in project.cohorts.items()):
        raise ValueError("names")
    for pin in project.pins:
        if pin.figure is not None and not isinstance(json.loads(pin.figure)["data"], list):
            raise TypeError("figure")
