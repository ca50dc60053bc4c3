"""sv-gui devices: what the machine has, and why any of it cannot be used."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sv_gui.cli.hosts import host_options, take_host, telling_the_fix
from sv_gui.cli.records import refusing_bad_input

if TYPE_CHECKING:
    from rich.console import Console

    from sv_gui.evidence.hardware import Device, Inventory


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print everything as JSON.")
@click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Read a recorded /proc and /sys under DIR, and open no runtime.",
)
@click.option("--details", is_flag=True, help="Print the full sheet of each device and of the platform.")
@host_options
def devices(as_json: bool, root: Path | None, details: bool, **options: Any) -> None:
    """List processors and accelerators, and say why one cannot be used."""
    import msgspec

    from sv_gui.api import studies as api

    with refusing_bad_input(), telling_the_fix():
        inventory = api.inventory(root, host=take_host(options))
    if as_json:
        # As bytes, so that it is UTF-8 whatever the terminal's encoding.
        click.echo(msgspec.json.format(msgspec.json.encode(inventory)))
        return
    from rich.console import Console

    # Names come from firmware and drivers, and may hold brackets and colons.
    console = Console(markup=False, emoji=False, highlight=False)
    if details:
        _print_details(console, inventory)
    else:
        _print_list(console, inventory)


def _print_list(console: "Console", inventory: "Inventory") -> None:
    from sv_gui.inventory import describe
    from sv_gui.inventory.lacking import lacking

    rows = [
        (device.id, f"{device.title}\n{describe.summary(device)}".strip(), describe.status(device))
        for device in inventory.devices
    ]
    _print_rows(console, rows, columns=("Id", "Device", "Status"))
    # Eight like cards share one answer.
    answers: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for device in inventory.devices:
        if device.obstacles:
            answers.setdefault(tuple(describe.why_facts(device)), []).append(device.id)
    for answer, ids in answers.items():
        _print_rows(console, answer, title=f"Why not {', '.join(ids)}?")
    console.print()
    rows_below = [("Platform", describe.platform_summary(inventory.machine))]
    if label := inventory.machine.label:
        rows_below.append(("Your label", label))
    rows_below += [(device.id, note) for device in inventory.devices for note in device.notes]
    extras = (extra for some in (inventory.elsewhere or lacking(inventory)).installable.values() for extra in some)
    rows_below += dict.fromkeys(("Optional", f"{it.title} ({it.size}): {it.command}") for it in extras)
    _print_rows(console, rows_below + [("Note", line) for line in describe.absences(inventory)])


def _print_details(console: "Console", inventory: "Inventory") -> None:
    from sv_gui.inventory import describe

    for device in inventory.devices:
        rows = [("Status", describe.status(device)), *describe.why_facts(device), *describe.facts(device)]
        _print_rows(console, rows, title=f"{device.id}: {device.title}")
        _print_stated(console, device)
    notes = [("Note", line) for line in describe.absences(inventory)]
    _print_rows(console, describe.platform_facts(inventory.machine) + notes, title="Platform")
    _print_rows(console, describe.runtime_facts(inventory), title="Runtimes")


def _print_stated(console: "Console", device: "Device") -> None:
    from sv_gui.catalogue.models import find_family
    from sv_gui.catalogue.sheet import PEAK_COLUMNS, numbered_sources, stated_sheet

    if find_family(device):
        sheet = stated_sheet(device)
        _print_rows(console, sheet.facts, title=f"{device.id}: stated, not measured")
        _print_rows(console, sheet.peaks, columns=PEAK_COLUMNS)
        _print_rows(console, numbered_sources(sheet))


def _print_rows(
    console: "Console", rows: Sequence[Sequence[str]], title: str = "", columns: Sequence[str] = ()
) -> None:
    from rich.table import Table

    if not rows:
        return
    if title:
        console.print()
        console.print(_printable(title, console), style="bold")
    table = Table(box=None, show_header=bool(columns), pad_edge=False)
    for position, name in enumerate(columns or [""] * len(rows[0])):
        table.add_column(name, no_wrap=position == 0, overflow="fold")
    for row in rows:
        table.add_row(*(_printable(cell, console) for cell in row))
    console.print(table)


def _printable(text: str, console: "Console") -> str:
    """An old Windows console, or a pipe from one, cannot encode every sign."""
    return text.encode(console.encoding, errors="replace").decode(console.encoding)
