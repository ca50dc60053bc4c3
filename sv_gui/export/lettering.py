"""The font of PDFs and pictures: what it can draw, and where its lines break."""

import unicodedata
from functools import cache
from pathlib import Path

from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont

from sv_gui.export.plain_text import lines_of, one_line

_FONTS = Path(__file__).parents[1] / "resources" / "fonts"
# Drawn from left to right, one by one, such letters would spell something else.
_RIGHT_TO_LEFT = ("R", "AL", "RLE", "RLO", "RLI")


def font_file(bold: bool) -> Path:
    return _FONTS / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")


@cache
def font_name(bold: bool) -> str:
    """As ReportLab knows it."""
    return str(_font(bold).fontName)


@cache
def _font(bold: bool) -> TTFont:
    font = TTFont(font_file(bold).stem, font_file(bold))
    registerFont(font)
    return font


@cache
def _drawn_as(character: str, bold: bool) -> str:
    code = ord(character)
    # ReportLab can tell a reader which character a glyph stands for only up to U+FFFF.
    known = code <= 0xFFFF and code in _font(bold).face.charToGlyph
    return character if known and unicodedata.bidirectional(character) not in _RIGHT_TO_LEFT else f"[U+{code:04X}]"


def drawable(text: str, *, bold: bool = False) -> str:
    """A character that the font cannot draw is given by its code point, so that nothing vanishes."""
    text = one_line(text)
    if text.isascii():
        return text
    return "".join(_drawn_as(character, bold) for character in unicodedata.normalize("NFC", text))


@cache
def _advance(character: str, bold: bool) -> float:
    return float(_font(bold).stringWidth(_drawn_as(character, bold), 1))


def width_of(text: str, size: float, *, bold: bool = False) -> float:
    return size * sum(_advance(character, bold) for character in one_line(text))


def wrapped(text: str, width: float, size: float, *, bold: bool = False) -> list[str]:
    """Breaks at spaces, and inside a word only where it is wider than a line."""
    found = []
    for line in lines_of(text):
        start, after_space, used, since_space = 0, 0, 0.0, 0.0
        for at, character in enumerate(line):
            advance = size * _advance(character, bold)
            if used + advance > width and character != " " and at > start:
                cut, used = (after_space, since_space) if after_space > start else (at, 0.0)
                found.append(line[start:cut].rstrip())
                start = cut
            used, since_space = used + advance, since_space + advance
            if character == " ":
                after_space, since_space = at + 1, 0.0
        found.append(line[start:])
    return found
