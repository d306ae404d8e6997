"""The pins' tables as an Excel workbook, in which text stays text."""

import io
import math
import re
from collections.abc import Sequence
from numbers import Real

import pandas as pd
import xlsxwriter

from ..project import Pin, unused_name
from .methods import methods_paragraph
from .report import flat

_MOST_ROWS, _MOST_COLUMNS = 1_048_575, 16_384


def workbook(pins: Sequence[Pin]) -> bytes:
    buffer, taken = io.BytesIO(), {"methods", "history"}
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        text, heading = book.add_format({"num_format": "@"}), book.add_format({"num_format": "@", "bold": True})
        for pin in (pin for pin in pins if pin.table is not None):
            title = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", pin.title)[:25].strip() or "Table"
            name = unused_name(title.lower(), taken)
            taken.add(name)
            sheet, table = (
                book.add_worksheet(title + name[len(title.lower()) :]),
                flat(pin.table).iloc[:_MOST_ROWS, :_MOST_COLUMNS],
            )
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, max(table.shape[1] - 1, 0), 16)
            for column, (header, cells) in enumerate(table.items()):
                sheet.write_string(0, column, str(header), heading)
                for row, cell in enumerate(cells, 1):
                    if isinstance(cell, Real) and not isinstance(cell, bool) and math.isfinite(cell):
                        sheet.write_number(row, column, cell)
                    elif pd.isna(cell) is not True:
                        sheet.write_string(row, column, str(cell), text)
        methods = book.add_worksheet("Methods")
        methods.set_column(0, 0, 120)
        methods.write_string(0, 0, methods_paragraph(pins), book.add_format({"text_wrap": True, "valign": "top"}))
    return buffer.getvalue()
