"""A drawing as PNG."""

import io
import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from PIL import Image, ImageColor, ImageDraw, ImageFont

from sv_gui.export.drawing import DASH, DOT_RADIUS, GAP, Box, Dot, Drawing, Label, Stroke
from sv_gui.export.lettering import drawable, font_file

# Pixels for each unit of the drawing. Pillow smooths no edge, so it is drawn twice as large again and then halved.
_DENSITY = 2
_SCALE = 2 * _DENSITY
_ANCHORS = {"start": "ls", "middle": "ms", "end": "rs"}
_Point = tuple[float, float]


@cache
def _font(size: float, bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_file(bold), size * _SCALE, layout_engine=ImageFont.Layout.BASIC)


def _dashes(points: Sequence[_Point]) -> Iterator[list[_Point]]:
    period, gone = DASH + GAP, 0.0
    for (x, y), (next_x, next_y) in pairwise(points):
        length = math.hypot(next_x - x, next_y - y)
        for dash in range(int(gone // period), math.ceil((gone + length) / period)):
            start, end = max(0, dash * period - gone), min(length, dash * period + DASH - gone)
            if start < end:
                yield [(x + (next_x - x) * at / length, y + (next_y - y) * at / length) for at in (start, end)]
        gone += length


def _draw(pen: ImageDraw.ImageDraw, drawing: Drawing, left: float, top: float) -> None:
    def placed(*points: _Point) -> list[_Point]:
        return [((left + x) * _SCALE, (top + y) * _SCALE) for x, y in points]

    for shape in drawing.shapes:
        match shape:
            case Box(x, y, width, height, colour, opacity):
                fill = (*ImageColor.getrgb(colour), round(255 * opacity))
                pen.rectangle(placed((x, y), (x + width, y + height)), fill)
            case Stroke(points, colour, width, dashed):
                for run in _dashes(points) if dashed else [points]:
                    pen.line(placed(*run), colour, round(width * _SCALE))
            case Dot(x, y, colour):
                pen.circle(placed((x, y))[0], DOT_RADIUS * _SCALE, colour)
            case Label(x, y, text, anchor, size, bold, colour):
                pen.text(placed((x, y))[0], drawable(text, bold=bold), colour, _font(size, bold), _ANCHORS[anchor])
    for x, y, part in drawing.parts:
        _draw(pen, part, left + x, top + y)


def render_png(drawing: Drawing) -> bytes:
    image = Image.new("RGB", (math.ceil(drawing.width) * _SCALE, math.ceil(drawing.height) * _SCALE), "white")
    _draw(ImageDraw.Draw(image, "RGBA"), drawing, 0, 0)
    file = io.BytesIO()
    image.reduce(2).save(file, "PNG", dpi=(96 * _DENSITY,) * 2, compress_level=3)
    return file.getvalue()
