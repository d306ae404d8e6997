"""The largest input that is taken, checked before its memory is spent."""

from ..errors import InputError

MOST_BYTES = 2_000_000_000
MOST_SAMPLES = 10_000
MOST_FEATURES = 1_000_000
MOST_VALUES = 500_000_000
MOST_SHEET_CELLS = 20_000_000
"""For workbooks and clinical sheets, whose cells are held one by one."""


def check_bytes(name: str, size: int, *, unpacked: bool = False) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{name} {'unpacks to' if unpacked else 'is'} more than {MOST_BYTES / 1e9:g} GB, the most that can be "
            "loaded. Keep the samples or features that you need, and try again."
        )


def check_shape(name: str, features: int, samples: int) -> None:
    for count, most, what in (
        (samples, MOST_SAMPLES, "samples"),
        (features, MOST_FEATURES, "features"),
        (features * samples, MOST_VALUES, "values"),
    ):
        if count > most:
            cells = " If these are single cells, sum each tumour's cells into one column." * (what == "samples")
            raise InputError(f"{name} has about {count:,} {what}; the limit is {most:,}. Load a part of it.{cells}")


def check_cells(name: str, cells: int) -> None:
    if cells > MOST_SHEET_CELLS:
        raise InputError(
            f"{name} has about {cells:,} cells; the limit for a workbook or clinical sheet is "
            f"{MOST_SHEET_CELLS:,}. Save a large matrix as CSV, and remove the columns that a sheet does not need."
        )
