"""Figures as one drawing, with captions and legends set in it, for formats that lay out no text themselves."""

from collections.abc import Sequence

from sv_gui.export.drawing import INK, Box, Drawing, Figure, Key, Label, Shape, Stroke
from sv_gui.export.figures import SHADE_OPACITY
from sv_gui.export.lettering import width_of, wrapped

_CAPTION, _LEGEND, _LINE, _MARK, _MARGIN = 13, 11, 17, 23, 16


def _mark(key: Key, x: float, y: float) -> Shape:
    if key.mark in ("area", "shade"):
        return Box(x, y - 9, 18, 10, key.colour, SHADE_OPACITY if key.mark == "shade" else 1)
    return Stroke([(x, y - 4), (x + 18, y - 4)], key.colour, 3, dashed=key.mark == "dashes")


def captioned(figure: Figure) -> Drawing:
    width = figure.drawing.width
    caption = wrapped(figure.caption, width, _CAPTION, bold=True) if figure.caption else []
    shapes: list[Shape] = [
        Label(0, _LINE * at + _CAPTION, line, size=_CAPTION, bold=True, colour=INK) for at, line in enumerate(caption)
    ]
    top = _LINE * len(caption)
    x, y = 0.0, top + figure.drawing.height + _LEGEND
    for key in figure.keys:
        needed = _MARK + width_of(key.text, _LEGEND)
        if x and x + needed > width:
            x, y = 0, y + _LINE
        lines = wrapped(key.text, width - _MARK, _LEGEND)
        shapes.append(_mark(key, x, y))
        shapes += [Label(x + _MARK, y + _LINE * at, line, size=_LEGEND, colour=INK) for at, line in enumerate(lines)]
        x, y = x + needed + 14, y + _LINE * (len(lines) - 1)
    return Drawing(width, y + 6, shapes, [(0, top, figure.drawing)])


def sheet(figures: Sequence[Figure]) -> Drawing:
    """On white, two to a row."""
    parts, y = [], float(_MARGIN)
    for start in range(0, len(figures), 2):
        row = [captioned(figure) for figure in figures[start : start + 2]]
        parts += [(_MARGIN + at * (row[0].width + 2 * _MARGIN), y, drawing) for at, drawing in enumerate(row)]
        y += max(drawing.height for drawing in row) + _MARGIN
    width = max(x + drawing.width for x, _y, drawing in parts) + _MARGIN
    return Drawing(width, y, [Box(0, 0, width, y, "#ffffff")], parts)
