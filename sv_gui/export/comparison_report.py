"""A comparison or a fleet as a report, a table or JSON. None of them carries a record."""

import json
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from sv_gui.evidence.comparison import Comparison, Match
from sv_gui.evidence.fleet import Fleet
from sv_gui.evidence.standing import LIMIT_OF_VERIFY, Status
from sv_gui.export.blocks import Block, Grid, Heading, Outline, Paragraph
from sv_gui.export.compare_tables import comparison_headline, comparison_tables
from sv_gui.export.fleet_tables import fleet_headline, fleet_tables
from sv_gui.export.tables import Table
from sv_gui.language import _, translation_notice

if TYPE_CHECKING:
    from rich.console import Console

Compared = Comparison | Fleet
# More sound devices than this would push the flagged ones off the screen.
_MOST_LISTED = 16
SUFFIXES = (".html", ".pdf", ".md", ".csv", ".json")


def headline_of(found: Compared) -> Status:
    return fleet_headline(found) if isinstance(found, Fleet) else comparison_headline(found)


def tables_of(found: Compared) -> list[Table]:
    """None that is empty."""
    return [t for t in (fleet_tables(found) if isinstance(found, Fleet) else comparison_tables(found)) if t.rows]


def print_compared(console: "Console", found: Compared, *, every_device: bool = False) -> None:
    from sv_gui.export.terminal import plain, print_table

    # A fleet's flagged devices come last, where a terminal leaves them in view.
    tables = fleet_tables(found, None if every_device else _MOST_LISTED)[::-1] if isinstance(found, Fleet) else None
    for table in tables or tables_of(found):
        if table.rows:
            print_table(console, table)
    console.print(plain(headline_of(found)), style="bold")


def outline_of(found: Compared) -> Outline:
    blocks: list[Block] = []
    for table in tables_of(found):
        blocks += [Heading(table.title), Grid(table), *([Paragraph(table.note, quiet=True)] if table.note else [])]
    byline = _("SV GUI fleet report") if isinstance(found, Fleet) else _("SV GUI comparison")
    return Outline(
        " · ".join([byline, *translation_notice()]),
        headline_of(found),
        [*blocks, Paragraph(_(LIMIT_OF_VERIFY), quiet=True)],
    )


def _match_row(match: Match) -> dict[str, Any]:
    work, (ratio, low, high) = match.work, match.ratio or (None, None, None)
    return {
        **work._asdict(),
        "shape": "x".join(map(str, work.shape)),
        **{"difference": match.difference, "ratio": ratio, "low": low, "high": high, "runs": match.runs},
        **{"a": match.a.where, "a_rate_per_s": match.a.rate_per_s},
        **{"b": match.b.where, "b_rate_per_s": match.b.rate_per_s},
        "work_unit": next((measure.work_unit for measure in (*match.a.measures, *match.b.measures)), ""),
        "failed": match.failed,
        "why_not": match.why_not,
    }


def _rows(found: Compared) -> list[dict[str, Any]]:
    return (
        [vars(member) for member in found.members] if isinstance(found, Fleet) else list(map(_match_row, found.matches))
    )


def as_json(found: Compared) -> str:
    if isinstance(found, Fleet):
        spreads = [spread._asdict() | {"work": spread.work._asdict()} for spread in found.spreads]
        skipped = [file._asdict() for file in found.skipped]
        content = {"nodes": found.nodes, "devices": _rows(found), "rates": spreads, "skipped": skipped}
    else:
        content = {name: getattr(found, name) for name in ("a", "b", "interleaved", "clock")}
        content |= {"cases": _rows(found), "conditions": [condition._asdict() for condition in found.conditions]}
    return json.dumps({"ok": found.ok, **content}, indent=1)


def suffix_of(name: str) -> str:
    if (suffix := PurePath(name).suffix.lower()) not in SUFFIXES:
        raise ValueError(f"Cannot export to {name}: the name must end in one of {', '.join(SUFFIXES)}.")
    return suffix


def rendered(found: Compared, suffix: str) -> bytes:
    """Each format's libraries load only when it is wanted."""
    if suffix == ".json":
        return (as_json(found) + "\n").encode()
    if suffix == ".csv":
        from sv_gui.export.csv_table import csv_bytes

        rows = _rows(found)
        return csv_bytes(list(rows[0]) if rows else [], [list(row.values()) for row in rows])
    outline = outline_of(found)
    if suffix == ".md":
        from sv_gui.export.markdown import outline_markdown

        return outline_markdown(outline).encode()
    if suffix == ".pdf":
        from sv_gui.export.pdf import outline_pdf

        return outline_pdf(outline, outline.byline)
    from sv_gui.export.html import outline_html

    return outline_html(outline).encode()
