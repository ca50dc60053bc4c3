"""A report as PDF, with its charts as vectors."""

from collections.abc import Sequence

from sv_gui.evidence.record import Record
from sv_gui.evidence.standing import Tone
from sv_gui.export.blocks import Block, Bullets, Card, Cards, Facts, Figures, Fold, Grid, Heading, Outline, Paragraph
from sv_gui.export.drawing import INK, QUIET, RULE, TINT, TONE_COLOURS, Box, Drawing, Figure
from sv_gui.export.lettering import width_of
from sv_gui.export.outline import report_outline
from sv_gui.export.pdf_pages import WIDTH, Column, Pages
from sv_gui.export.plain_text import one_line
from sv_gui.export.sheet import captioned
from sv_gui.export.tables import Cell, Table, cell_text
from sv_gui.language import _

_BODY, _SMALL, _SMALLEST = 9, 7.5, 6.3
_HEADINGS = {2: 12.5, 3: 9.5}
_GUTTER, _NAMES = 7, 125
# What a heading needs below it, not to be left alone at the foot of a page.
_FOLLOWING = 48
_CHART_SCALE, _STRIP_SCALE = 0.7, 0.6


def _is_bold(cell: Cell) -> bool:
    return not isinstance(cell, str) and cell.tone is not Tone.NEUTRAL


def _column(cell: Cell, left: float, width: float, colour: str = INK, *, right_aligned: bool = False) -> Column:
    colour = colour if isinstance(cell, str) else TONE_COLOURS[cell.tone]
    return Column(cell_text(cell), left, width, colour, _is_bold(cell), right_aligned)


def _rule(pages: Pages, width: float = WIDTH) -> None:
    pages.draw(Drawing(width, 3, [Box(0, 1, width, 0.4, RULE, 0.6)]))
    pages.y += 3


def _heading(pages: Pages, text: str, level: int, following: float = _FOLLOWING) -> None:
    size = _HEADINGS[level]
    pages.y += size * 0.8
    pages.make_room(2 * size + following)
    if level == 2:
        pages.bookmark(one_line(text))
    pages.write([Column(text, bold=True)], size)
    pages.y += 3


def _card(pages: Pages, card: Card) -> None:
    lines = [
        Column(f"{card.title} ({card.device_id})", 10, WIDTH - 20, bold=True),
        _column(card.status, 10, WIDTH - 20),
        Column(card.status.detail, 10, WIDTH - 20, QUIET),
    ]
    height = 10 + sum(pages.height_of([line], _BODY) for line in lines)
    pages.make_room(height)
    edge = TONE_COLOURS[card.status.tone] if _is_bold(card.status) else QUIET
    pages.draw(Drawing(WIDTH, height, [Box(0, 0, WIDTH, height, TINT), Box(0, 0, 3, height, edge)]))
    pages.y += 5
    for line in lines:
        pages.write([line], _BODY)
    pages.y += 10


def _fitted(table: Table) -> tuple[float, list[float]]:
    """The size of type and the columns' widths. The type shrinks first; then the widest columns wrap."""
    wanted = [
        0.01 + max(width_of(cell_text(cell), 1, bold=_is_bold(cell)) for cell in cells)
        for cells in zip(table.headings, *table.rows, strict=True)
    ]
    room = WIDTH - _GUTTER * (len(wanted) - 1)
    size = max(_SMALLEST if len(wanted) > 5 else _SMALL, min(_SMALL, room / sum(wanted)))
    widths = [0.0] * len(wanted)
    for done, at in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[at] = min(size * wanted[at], (room - sum(widths)) / (len(wanted) - done))
    return size, widths


def _table(pages: Pages, table: Table) -> None:
    size, widths = _fitted(table)
    lefts = [sum(widths[:at]) + _GUTTER * at for at in range(len(widths))]

    def columns(cells: Sequence[Cell], colour: str) -> list[Column]:
        return [
            _column(cell, left, width, colour, right_aligned=heading in table.numeric)
            for cell, left, width, heading in zip(cells, lefts, widths, table.headings, strict=True)
        ]

    for at, row in enumerate(columns(cells, INK) for cells in table.rows):
        turned = pages.make_room(pages.height_of(row, size) + 3)
        for line in (columns(table.headings, QUIET), row) if turned or at == 0 else (row,):
            pages.write(line, size)
            _rule(pages, lefts[-1] + widths[-1])


def _figures(pages: Pages, figures: Sequence[Figure], heading: str) -> None:
    scale = _CHART_SCALE if heading else _STRIP_SCALE
    for at, drawing in enumerate(map(captioned, figures)):
        if heading and at == 0:
            _heading(pages, heading, 2, scale * drawing.height + 10)
        pages.make_room(scale * drawing.height)
        pages.draw(drawing, 0 if heading else _NAMES, scale)
        pages.y += scale * drawing.height + (12 if heading else 0)


def _set(pages: Pages, blocks: Sequence[Block], size: float) -> None:
    for block in blocks:
        match block:
            case Heading(text, level):
                _heading(pages, text, level)
                continue
            case Paragraph(text, quiet):
                pages.write([Column(text, colour=QUIET if quiet else INK)], _SMALL if quiet else size)
            case Bullets(lines):
                for line in lines:
                    pages.write([Column("•"), Column(line, 10, WIDTH - 10)], size)
            case Cards(cards):
                for card in cards:
                    _card(pages, card)
            case Grid(table):
                _table(pages, table)
            case Facts(rows):
                for name, value in rows:
                    row = [_column(name, 0, _NAMES - _GUTTER, QUIET), Column(value, _NAMES, WIDTH - _NAMES)]
                    pages.write(row, _SMALL)
            case Figures(figures, heading):
                _figures(pages, figures, heading)
            case Fold(title, status, inner):
                _heading(pages, title, 3)
                if status:
                    pages.write([_column(status, 0, WIDTH)], _BODY)
                _set(pages, inner, _SMALL)
        pages.y += 5


def render_pdf(record: Record) -> bytes:
    return outline_pdf(report_outline(record), f"{_('SV GUI report')} · {record.id[:64]}")


def outline_pdf(outline: Outline, footer: str) -> bytes:
    title = f"{_('SV GUI report')}: {outline.headline.word}"
    pages = Pages(title, footer)
    pages.write([Column(outline.byline, colour=QUIET)], _SMALL)
    pages.y += 4
    pages.write([Column(outline.headline.word, colour=TONE_COLOURS[outline.headline.tone], bold=True)], 18)
    pages.y += 4
    _set(pages, outline.blocks, _BODY)
    return pages.finish()
