"""A record as tables for a terminal or a notebook."""

import io
import os
import sys
from collections.abc import Callable

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from sv_gui.evidence.record import Record
from sv_gui.evidence.standing import Tone, device_status, record_headline, results_of, shortfalls
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.export import tables
from sv_gui.export.plain_text import one_line
from sv_gui.export.study_tables import study_tables
from sv_gui.export.tables import Cell, Table
from sv_gui.language import _

_STYLES = {Tone.GOOD: "green", Tone.BAD: "bold red", Tone.DOUBT: "yellow", Tone.NEUTRAL: ""}
# In the order in which a narrow terminal gives them up.
_OPTIONAL_COLUMNS = ("Memory", "Rel. error", "Unit", "Median")


def plain(cell: Cell) -> Text:
    """Never markup, and never an escape sequence."""
    return Text(one_line(tables.cell_text(cell)), "" if isinstance(cell, str) else _STYLES[cell.tone])


def print_table(console: Console, table: Table) -> None:
    widths = {
        heading: 2 + max(len(tables.cell_text(cell)) for cell in [heading, *(row[at] for row in table.rows)])
        for at, heading in enumerate(table.headings)
    }
    for heading in _OPTIONAL_COLUMNS:
        if sum(widths.values()) > console.width:
            widths.pop(_(heading), None)
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in widths:
        drawn.add_column(plain(heading), justify="right" if heading in table.numeric else "left", overflow="fold")
    for row in table.rows:
        drawn.add_row(*(plain(cell) for cell, heading in zip(row, table.headings, strict=True) if heading in widths))
    console.print(plain(table.title), style="bold")
    console.print(drawn)
    if table.note:
        console.print(plain(table.note), style="dim")
    console.print()


def print_record(console: Console, record: Record) -> None:
    results = record.results
    if results and any(found.kind in ("run", "units") and not found.pairings for found in record.experiments):
        # Where unsupported pairs are many, a grid says it better than a row for each.
        attempted = [result for result in results if result.outcome is not Outcome.UNSUPPORTED]
        surveyed = len(results) - len(attempted) > 3
        print_table(console, tables.results_table(attempted if surveyed else results))
        for device in record.devices if surveyed else ():
            if (grid := tables.grid_table(f"{device.title} ({device.id})", results_of(device, results))).rows:
                print_table(console, grid)
    for experiment in record.experiments:
        for table in study_tables(experiment, record.devices, results):
            print_table(console, table)
    for device in record.devices:
        status = device_status(device, results)
        console.print(plain(status), plain(f" {device.id}: {device.title}. {status.detail}"))
    for report in record.runtimes:
        if report.error:
            console.print(plain(f"{report.runtime} could not be used in full. {report.error}"), style="yellow")
    for line in shortfalls(record):
        console.print(plain(f"Fell short: {line}"), style="yellow")
    console.print(plain(record_headline(record)), style="bold")


def output_console() -> Console:
    """A pipe or a file has no width, and gets enough for every column."""
    return Console(width=None if sys.stdout.isatty() or "COLUMNS" in os.environ else 160)


def printed(print_to: Callable[[Console], None]) -> str:
    page = io.StringIO()
    print_to(Console(file=page, width=140, force_jupyter=False, color_system=None))
    return page.getvalue()


def as_text(record: Record) -> str:
    return printed(lambda console: print_record(console, record))
