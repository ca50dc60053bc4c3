"""A report as Markdown with pipe tables, for a ticket or a wiki. It has no pictures."""

import re
from collections.abc import Iterable, Iterator, Sequence

from sv_gui.evidence.record import Record
from sv_gui.export.blocks import Block, Bullets, Cards, Facts, Figures, Fold, Grid, Heading, Outline, Paragraph
from sv_gui.export.outline import report_outline
from sv_gui.export.plain_text import lines_of
from sv_gui.export.tables import Cell, cell_text
from sv_gui.language import _

# Anywhere: inline markup, formulas, mentions and bare addresses. An underscore within a word is none of them.
_INLINE = re.compile(r"[\\`*\[\]|~$#@{}]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)
# At the start of a line: lists, rules and underlined headings.
_OPENING = re.compile(r"^(\d*)((?<=\d)[.)](?= |$)|^[-+=:])")
# Not every dialect lets a backslash escape these.
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def _escaped(cell: Cell, line_break: str = " ") -> str:
    lines = (_INLINE.sub(r"\\\g<0>", line.strip()).translate(_ENTITIES) for line in lines_of(cell_text(cell).strip()))
    return line_break.join(_OPENING.sub(r"\1\\\2", line) for line in lines)


def _row(cells: Iterable[Cell]) -> str:
    return f"| {' | '.join(map(_escaped, cells))} |"


def _parts(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Heading(text, level):
                yield f"{'#' * level} {_escaped(text)}"
            case Paragraph(text):
                yield _escaped(text, "  \n")
            case Bullets(lines):
                yield "\n".join(f"- {_escaped(line)}" for line in lines)
            case Cards(cards):
                yield "\n".join(
                    f"- {_escaped(card.title)} ({_escaped(card.device_id)}): **{_escaped(card.status)}**. "
                    f"{_escaped(card.status.detail)}"
                    for card in cards
                )
            case Grid(table):
                rule = "|".join("--:" if heading in table.numeric else "---" for heading in table.headings)
                yield "\n".join([_row(table.headings), f"|{rule}|", *map(_row, table.rows)])
            case Facts(rows):
                yield "\n".join(f"- **{_escaped(name)}**: {_escaped(value)}" for name, value in rows)
            case Figures(heading=heading) if heading:
                yield _escaped(_("The HTML and PDF reports also have charts."))
            case Fold(title, status, inner):
                yield f"### {_escaped(title)}" + (f" · {_escaped(status)}" if status else "")
                yield from _parts(inner)


def render_markdown(record: Record) -> str:
    return outline_markdown(report_outline(record))


def outline_markdown(outline: Outline) -> str:
    parts = [f"# {_escaped(outline.headline.word)}", _escaped(outline.byline), *_parts(outline.blocks)]
    return "\n\n".join(filter(None, parts)) + "\n"
