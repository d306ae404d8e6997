"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from ..errors import InputError
from . import limits
from .files import File
from .grid import Table, table_of_rows


def read_workbook(file: File) -> list[Table]:
    """A table for each visible sheet that holds anything."""
    try:
        _check_extent(file)
        with CalamineWorkbook.from_filelike(io.BytesIO(file.content)) as workbook:
            sheets = {}
            for about in workbook.sheets_metadata:
                if about.visible == SheetVisibleEnum.Visible:
                    sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                    limits.check_cells(file.name, sheet.height * sheet.width)
                    sheets[about.name] = [[_text(cell) for cell in row] for row in sheet.to_python()]
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in calamine is no Exception
        raise InputError(
            f"{file.name} is not a workbook that can be opened: it is another kind of document, is damaged or has a "
            "password. Save the table as .xlsx or CSV."
        ) from error
    sheets = {name: rows for name, rows in sheets.items() if any(map(any, rows))}
    if not sheets:
        raise InputError(f"{file.name} is empty.")
    return [table_of_rows(file.name + f" ({name})" * (len(sheets) > 1), rows) for name, rows in sheets.items()]


def _check_extent(file: File) -> None:
    """Calamine sets memory aside for every cell up to the farthest one used, so find that first."""
    if not file.content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        for entry in archive.infolist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", entry.filename):
                limits.check_cells(file.name, entry.file_size // 50)
                xml = archive.read(entry)
                letters = max(
                    set(re.findall(rb'c r="([A-Z]+)\d+"[^>/]*>', xml)), key=lambda c: (len(c), c), default=b""
                )
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
                last = re.findall(
                    rb'c r="[A-Z]+(\d+)"[^>/]*>', xml[max(xml.rfind(b"<v>"), xml.rfind(b"<is>"), 200) - 200 :]
                )
                limits.check_cells(file.name, columns * max(map(int, last), default=0))


def _text(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else " ".join(str(cell).split())
