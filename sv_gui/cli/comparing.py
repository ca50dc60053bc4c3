"""Compares two devices now, two stored runs, or a fleet."""

import os
import sys
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from sv_gui.api import comparing
from sv_gui.cli.conducting import conduct, dtype_option, finish, seed_option, size_option, study_options, threads_option
from sv_gui.cli.records import BadInput, printable, refusing_bad_input
from sv_gui.evidence.comparison import Comparison
from sv_gui.evidence.fleet import Fleet
from sv_gui.evidence.ratios import MIN_RUNS
from sv_gui.export.comparison_report import as_json, print_compared, suffix_of

_ALWAYS = ("more_devices", "out", "json_wanted")


class _Compare(click.Command):
    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return ["[OPTIONS]", "A B | RECORD | FOLDER"]


@click.command(cls=_Compare)
@click.option("--op", multiple=True, metavar="NAME", help="Live. Default: matmul.")
@size_option
@dtype_option
@click.option("--runs", type=int, help=f"Live: the fewest runs a side. Default: {MIN_RUNS}. More follow if in doubt.")
@click.option("--seconds", type=float, help="Live: measure each run this long, instead of until its median settles.")
@threads_option
@seed_option
@click.option("--clock", help="device (the default), with-transfers or request.")
@click.option("--device", multiple=True, metavar="ID", help="Stored: the device on both sides, or one for each.")
@click.option("--nodes", type=int, help="Fleet: how many nodes there should be.")
@click.option("--all", "every_device", is_flag=True, help="Fleet: list every device, however many there are.")
@click.option("--json", "json_wanted", is_flag=True, help="Print the figures as JSON.")
@study_options
def compare(out: Path | None, json_wanted: bool, **options: Any) -> None:
    """Say which is faster, or which nodes of a fleet are failed or slow.

    \b
    sv-gui compare gpu0 cpu/numpy   live: runs the two in turns
    sv-gui compare A.json B.json    stored runs, with a stated margin
    sv-gui compare A.json           two devices of one record
    sv-gui compare FOLDER           a fleet: one record a node

    The exit status is 1 if a result failed, nothing could be compared, or a node is flagged.
    """
    given = options["more_devices"]
    if not given:
        raise BadInput("Give two devices, one or two records, or a folder of records.")
    if devices := [side for side in given if comparing.names_a_device(side)]:
        if not len(devices) == len(given) == 2:
            raise BadInput(f"{devices[0]} is a device. Give two devices, or pick from records with --device.")
        _live(given, out, json_wanted, options)
    with refusing_bad_input():
        if out is not None:
            suffix_of(out.name)
        found = _stored(given, options)
    if json_wanted:
        click.echo(as_json(found))
    else:
        _print(found, options["every_device"])
    if out is not None:
        _export(found, out)
    sys.exit(0 if found.ok else 1)


def _refuse_unless(what: str, *taken: str) -> None:
    """An option that would be ignored is a mistake."""
    context = click.get_current_context()
    for option in context.command.params:
        name = option.name or ""
        if name not in (*_ALWAYS, *taken) and context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise BadInput(f"{option.opts[0]} does not apply to {what}.")


def _live(sides: tuple[str, str], out: Path | None, json_wanted: bool, options: dict[str, Any]) -> None:
    def study(device: object, **rest: Any) -> Any:
        return comparing.compare_live(*sides, **rest)

    stored_only = ("device", "nodes", "every_device")
    _refuse_unless("a live comparison", *options.keys() - stored_only)
    options = {name: value for name, value in options.items() if name not in stored_only}
    done = conduct(study, out, options | {"more_devices": (), "device": (), "clock": options["clock"] or "device"})
    if json_wanted:
        click.echo(as_json(comparing.compare(done)))
    finish(done, out, quiet=json_wanted)


def _stored(given: tuple[str, ...], options: dict[str, Any]) -> Comparison | Fleet:
    if len(given) > 2 or any(map(os.path.isdir, given)) or options["nodes"] is not None:
        _refuse_unless("a fleet", "nodes", "every_device")
        return comparing.fleet(*given, nodes=options["nodes"])
    if missing := next((side for side in given if not os.path.exists(side)), None):
        raise ValueError(f"{missing} is neither a file nor a device, such as gpu0 or cpu/numpy.")
    _refuse_unless("stored runs", "device", "clock")
    return comparing.compare(*given, device=options["device"], clock=options["clock"])


def _print(found: Comparison | Fleet, every_device: bool) -> None:
    from sv_gui.export.terminal import output_console

    print_compared(output_console(), found, every_device=every_device)


def _export(found: Comparison | Fleet, out: Path) -> None:
    try:
        with refusing_bad_input():
            comparing.export_comparison(found, out)
    except OSError as error:
        raise click.ClickException(printable(f"{out} could not be written: {error.strerror}.")) from error
    click.echo(f"Wrote {out}", err=True)
