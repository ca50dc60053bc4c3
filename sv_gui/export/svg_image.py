"""A drawing as SVG, for a file or inside a page."""

from html import escape

from sv_gui.export.drawing import DASH, DOT_RADIUS, GAP, Box, Dot, Drawing, Label, Shape, Stroke
from sv_gui.export.plain_text import one_line


def _element(shape: Shape) -> str:
    colour = escape(shape.colour)
    match shape:
        case Box(x, y, width, height, opacity=opacity):
            place = f'x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}"'
            return f'<rect {place} fill="{colour}" opacity="{opacity:g}"/>'
        case Stroke(points, width=width, dashed=dashed):
            pen = f'stroke="{colour}" stroke-width="{width:g}"' + f' stroke-dasharray="{DASH} {GAP}"' * dashed
            path = " ".join(f"{x:g},{y:g}" for x, y in points)
            return f'<polyline fill="none" stroke-linejoin="round" {pen} points="{path}"/>'
        case Dot(x, y):
            return f'<circle cx="{x:g}" cy="{y:g}" r="{DOT_RADIUS}" fill="{colour}"/>'
        case Label(x, y, text, anchor, size, bold):
            style = f'text-anchor="{anchor}" font-size="{size:g}" fill="{colour}"' + ' font-weight="bold"' * bold
            return f'<text x="{x:g}" y="{y:g}" {style}>{escape(one_line(text))}</text>'


def _elements(drawing: Drawing) -> str:
    parts = (f'<g transform="translate({x:g} {y:g})">{_elements(part)}</g>' for x, y, part in drawing.parts)
    return "\n".join([*map(_element, drawing.shapes), *parts])


def svg_markup(drawing: Drawing, title: str) -> str:
    width, height = f"{drawing.width:g}", f"{drawing.height:g}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="DejaVu Sans, Verdana, sans-serif" role="img" aria-label="{escape(one_line(title))}">\n'
        f"{_elements(drawing)}\n</svg>\n"
    )
