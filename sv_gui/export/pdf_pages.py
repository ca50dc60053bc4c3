"""A4 pages that are filled from the top, with lines of text and with drawings."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

from sv_gui.export.drawing import DASH, DOT_RADIUS, GAP, INK, QUIET, Box, Dot, Drawing, Label, Shape, Stroke
from sv_gui.export.lettering import drawable, font_name, width_of, wrapped
from sv_gui.language import _, current_language

MARGIN = 40
WIDTH = A4[0] - 2 * MARGIN
LEADING = 1.35
_END = A4[1] - 50
_SHIFTS = {"start": 0, "middle": 0.5, "end": 1}


@dataclass(frozen=True)
class Column:
    """Text that is wrapped between two places on the page."""

    text: str
    left: float = 0
    width: float = WIDTH
    colour: str = INK
    bold: bool = False
    right_aligned: bool = False

    def lines(self, size: float) -> list[str]:
        return wrapped(self.text, self.width, size, bold=self.bold)


class Pages:
    def __init__(self, title: str, footer: str) -> None:
        self._file, self._footer = io.BytesIO(), footer
        # The stubs take the font's name for a number.
        font: Any = font_name(False)
        self._canvas = Canvas(self._file, A4, initialFontName=font, lang=current_language())
        self._canvas.setTitle(title)
        self._canvas.setAuthor("")
        self._canvas.setSubject("")
        self._canvas.setCreator("SV GUI")
        self._has_code_points = False
        # From the top of the page to where the next thing goes.
        self.y: float = MARGIN

    def make_room(self, height: float) -> bool:
        """Whether that took a new page. What no page could hold starts where it is."""
        if turned := self.y + height > _END and height <= _END - MARGIN:
            self._end_page()
        return turned

    def _end_page(self) -> None:
        footer = [Label(0, 20, self._footer, size=7), Label(WIDTH, 20, str(self._canvas.getPageNumber()), "end", 7)]
        if self._has_code_points:
            text = _("[U+…] stands for a character that this font lacks. The HTML report shows it.")
            footer.append(Label(0, 10, text, size=7, colour=QUIET))
        self.y = _END
        self.draw(Drawing(WIDTH, 0, footer))
        self._canvas.showPage()
        self.y, self._has_code_points = MARGIN, False

    def bookmark(self, title: str) -> None:
        key = f"{self._canvas.getPageNumber()}-{self.y}"
        self._canvas.bookmarkHorizontalAbsolute(key, A4[1] - self.y)
        self._canvas.addOutlineEntry(title, key)

    def height_of(self, columns: Sequence[Column], size: float) -> float:
        return LEADING * size * max(len(column.lines(size)) for column in columns)

    def write(self, columns: Sequence[Column], size: float) -> None:
        """Side by side, line by line, and on to the next page if need be."""
        lines = [column.lines(size) for column in columns]
        for at in range(max(map(len, lines))):
            self.make_room(LEADING * size)
            for column, own in zip(columns, lines, strict=True):
                if at < len(own) and own[at]:
                    shift = column.width - width_of(own[at], size, bold=column.bold) if column.right_aligned else 0
                    x, y = MARGIN + column.left + shift, A4[1] - self.y - size
                    self._text(x, y, own[at], size, column.bold, column.colour)
            self.y += LEADING * size

    def _text(self, x: float, y: float, text: str, size: float, bold: bool, colour: str) -> None:
        drawn = drawable(text, bold=bold)
        self._has_code_points |= len(drawn) > len(text)
        self._canvas.setFont(font_name(bold), size)
        self._canvas.setFillColor(colour)
        self._canvas.drawString(x, y, drawn)

    def draw(self, drawing: Drawing, left: float = 0, scale: float = 1) -> None:
        """Where the next thing goes, without moving that place."""
        self._draw_at(drawing, MARGIN + left, A4[1] - self.y, scale)

    def _draw_at(self, drawing: Drawing, x: float, y: float, scale: float) -> None:
        self._canvas.saveState()
        self._canvas.transform(scale, 0, 0, scale, x, y)
        for shape in drawing.shapes:
            self._shape(shape)
        for part_x, part_y, part in drawing.parts:
            self._draw_at(part, part_x, -part_y, 1)
        self._canvas.restoreState()

    def _shape(self, shape: Shape) -> None:
        """A page's y runs upwards."""
        canvas = self._canvas
        match shape:
            case Box(x, y, width, height, colour, opacity):
                canvas.setFillColor(colour, opacity)
                canvas.rect(x, -y - height, width, height, stroke=0, fill=1)
                canvas.setFillAlpha(1)
            case Stroke(points, colour, width, dashed):
                canvas.setStrokeColor(colour)
                canvas.setLineWidth(width)
                canvas.setLineJoin(1)
                canvas.setDash([DASH, GAP] if dashed else [])
                # As operators, because a ReportLab path is slow to write its numbers.
                steps = (f"{x:.1f} {-y:.1f} {'l' if at else 'm'}" for at, (x, y) in enumerate(points))
                canvas.addLiteral(" ".join([*steps, "S"]))
            case Dot(x, y, colour):
                canvas.setFillColor(colour)
                canvas.circle(x, -y, DOT_RADIUS, stroke=0, fill=1)
            case Label(x, y, text, anchor, size, bold, colour):
                self._text(x - _SHIFTS[anchor] * width_of(text, size, bold=bold), -y, text, size, bold, colour)

    def finish(self) -> bytes:
        self._end_page()
        self._canvas.save()
        return self._file.getvalue()
