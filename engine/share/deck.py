"""The pins as a PowerPoint deck."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

from pptx import Presentation
from pptx.enum.text import PP_ALIGN
from pptx.util import Inches, Pt

from ..project import Pin
from .methods import methods_paragraph
from .report import as_rows

_WIDTH, _HEIGHT, _EDGE, _TOP = Inches(13.333), Inches(7.5), Inches(0.5), Inches(1.75)
_MOST_ROWS, _MOST_COLUMNS = 14, 10


def _write(frame: Any, text: str, size: float) -> None:
    frame.text, frame.word_wrap = text, True
    for paragraph in frame.paragraphs:
        paragraph.font.size, paragraph.alignment = Pt(size), PP_ALIGN.LEFT


def _slide(deck: Any, title: str, caption: str, size: float = 15) -> Any:
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    heading = slide.shapes.title
    heading.left, heading.top, heading.width, heading.height = _EDGE, Inches(0.2), _WIDTH - 2 * _EDGE, Inches(0.7)
    _write(heading.text_frame, title, 28)
    _write(slide.shapes.add_textbox(_EDGE, Inches(0.9), _WIDTH - 2 * _EDGE, Inches(0.8)).text_frame, caption, size)
    return slide


def deck(pins: Sequence[Pin], title: str, pictures: Mapping[int, bytes]) -> bytes:
    """`pictures` holds each figure as PNG, by the position of its pin; the visitor's browser draws them."""
    slides: Any = Presentation()
    slides.slide_width, slides.slide_height = _WIDTH, _HEIGHT
    slides.core_properties.last_modified_by = slides.core_properties.comments = ""
    _slide(slides, title, "Made with Subtype Explorer. For research only; not for treatment decisions.")
    room = (_WIDTH - 2 * _EDGE, _HEIGHT - _TOP - Inches(0.2))
    for position, pin in enumerate(pins):
        shapes = _slide(slides, pin.title, pin.caption, 15 if len(pin.caption) < 280 else 12).shapes
        if position in pictures:
            picture = shapes.add_picture(io.BytesIO(pictures[position]), 0, _TOP)
            scale = min(room[0] / picture.width, room[1] / picture.height)
            picture.width, picture.height = int(picture.width * scale), int(picture.height * scale)
            picture.left = (_WIDTH - picture.width) // 2
        elif pin.table is not None and pin.table.shape[1]:
            rows = [row[:_MOST_COLUMNS] for row in as_rows(pin.table, _MOST_ROWS)]
            grid = shapes.add_table(len(rows), len(rows[0]), _EDGE, _TOP, room[0], Inches(0.32) * len(rows)).table
            for i, row in enumerate(rows):
                for j, cell in enumerate(row):
                    _write(
                        grid.cell(i, j).text_frame,
                        cell if len(cell) * len(row) < 260 else cell[: 260 // len(row)] + "…",
                        11,
                    )
            if len(pin.table) > _MOST_ROWS:
                _write(
                    shapes.add_textbox(_EDGE, _HEIGHT - Inches(0.45), room[0], Inches(0.3)).text_frame,
                    f"The first {_MOST_ROWS} of {len(pin.table):,} rows.",
                    11,
                )
    _slide(slides, "Methods", methods_paragraph(pins), 13)
    buffer = io.BytesIO()
    slides.save(buffer)
    return buffer.getvalue()
