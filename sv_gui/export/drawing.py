"""Pictures as plain shapes, which SVG, PNG and PDF each know how to draw. The origin is at the top left."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sv_gui.evidence.standing import Tone

INK, QUIET, RULE, TINT = "#1c2127", "#5b6470", "#8C96A3", "#f4f6f8"
# On white paper.
TONE_COLOURS = {Tone.GOOD: "#187a55", Tone.BAD: "#960927", Tone.DOUBT: "#8b6303", Tone.NEUTRAL: INK}
DOT_RADIUS = 3.5
DASH, GAP = 4, 3


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float
    colour: str
    opacity: float = 1


@dataclass(frozen=True)
class Stroke:
    points: Sequence[tuple[float, float]]
    colour: str
    width: float = 1
    dashed: bool = False


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    colour: str


@dataclass(frozen=True)
class Label:
    x: float
    # Of the baseline.
    y: float
    text: str
    anchor: Literal["start", "middle", "end"] = "start"
    size: float = 12
    bold: bool = False
    colour: str = QUIET


Shape = Box | Stroke | Dot | Label


@dataclass(frozen=True)
class Drawing:
    width: float
    height: float
    shapes: Sequence[Shape]
    # Smaller drawings, each with the place of its corner.
    parts: Sequence[tuple[float, float, "Drawing"]] = ()


@dataclass(frozen=True)
class Key:
    """One entry of a legend."""

    colour: str
    text: str
    mark: Literal["line", "dashes", "area", "shade"] = "line"


@dataclass(frozen=True)
class Figure:
    caption: str
    drawing: Drawing
    keys: Sequence[Key]
