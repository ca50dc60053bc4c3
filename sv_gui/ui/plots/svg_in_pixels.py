"""Qt writes a plot in the units of its data. Viewers then drop a bar 1e-7 wide, or a line 1e14 high."""

import re
from xml.etree import ElementTree

_SVG = "http://www.w3.org/2000/svg"
# Qt writes absolute points only, and never nests transforms.
_POINT = re.compile(r"([-+.\de]+),([-+.\de]+)")
_SCALING = re.compile(r"matrix\(([^,]+),-?0,-?0,([^,]+),([^,]+),([^,]+)\)")
_SHAPES = {f"{{{_SVG}}}{name}" for name in ("path", "polyline", "rect")}


def in_pixels(svg: bytes) -> bytes:
    drawing = ElementTree.fromstring(svg)
    for group in drawing.iter(f"{{{_SVG}}}g"):
        scaling = _SCALING.fullmatch(group.get("transform", ""))
        if scaling and all(shape.tag in _SHAPES for shape in group):
            del group.attrib["transform"]
            for shape in group:
                _place(shape, *map(float, scaling.groups()))
    ElementTree.register_namespace("", _SVG)
    return bytes(ElementTree.tostring(drawing, "utf-8"))


def _place(shape: ElementTree.Element, across: float, down: float, left: float, top: float) -> None:
    def point(found: re.Match[str]) -> str:
        return f"{left + across * float(found[1]):.2f},{top + down * float(found[2]):.2f}"

    for name in {"d", "points"} & shape.attrib.keys():
        shape.set(name, _POINT.sub(point, shape.attrib[name]))
    if "width" in shape.attrib:
        for start, extent, scale, shift in (("x", "width", across, left), ("y", "height", down, top)):
            edge, size = shift + scale * float(shape.attrib[start]), scale * float(shape.attrib[extent])
            shape.set(start, f"{min(edge, edge + size):.2f}")
            shape.set(extent, f"{abs(size):.2f}")
