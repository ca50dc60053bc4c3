"""The parts that a report is made of. Every text in them is plain, and each format escapes it."""

from collections.abc import Sequence
from dataclasses import dataclass

from sv_gui.evidence.standing import Status
from sv_gui.export.drawing import Figure
from sv_gui.export.tables import Cell, Table


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: str
    quiet: bool = False


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[str]


@dataclass(frozen=True)
class Card:
    title: str
    device_id: str
    status: Status


@dataclass(frozen=True)
class Cards:
    cards: Sequence[Card]


@dataclass(frozen=True)
class Grid:
    table: Table
    # Whether each row leads to the Fold of the same number.
    linked: bool = False


@dataclass(frozen=True)
class Facts:
    rows: Sequence[tuple[Cell, str]]


@dataclass(frozen=True)
class Figures:
    figures: Sequence[Figure]
    # Kept with them, so that a format without pictures can leave out both.
    heading: str = ""


@dataclass(frozen=True)
class Fold:
    """Detail, which a page shows on request."""

    title: str
    status: Status | None
    blocks: Sequence["Block"]
    number: int | None = None
    open: bool = False


Block = Heading | Paragraph | Bullets | Cards | Grid | Facts | Figures | Fold


@dataclass(frozen=True)
class Outline:
    byline: str
    headline: Status
    blocks: Sequence[Block]
