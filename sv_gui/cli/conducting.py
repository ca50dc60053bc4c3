"""The options that studies share, and how a command runs one and reports it."""

import os
import re
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from sv_gui import api
from sv_gui.cli.hosts import Command, host_options, take_host, telling_the_fix
from sv_gui.cli.progress import Progress
from sv_gui.cli.records import BadInput, refusing_bad_input
from sv_gui.export.formats import SUFFIXES
from sv_gui.operations.formats import FORMATS
from sv_gui.protocol.runtimes import CORE, OPTIONAL
from sv_gui.store.folders import write_atomically
from sv_gui.store.record_file import to_json


class _OutPath(click.Path):
    """A name that ends in a slash is a folder, which is made. Otherwise every node would write over one file."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if str(value).endswith(("/", os.sep)):
            try:
                Path(value).mkdir(exist_ok=True)
            except OSError as error:
                raise BadInput(f"The folder {value} cannot be made: {error.strerror}.") from error
        return super().convert(value, param, ctx)


device_option = click.option("--device", multiple=True, metavar="ID", help="An id from `devices`, or a kind.")
runtime_option = click.option("--runtime", multiple=True, metavar="NAME", help=f"{', '.join(CORE + OPTIONAL)}.")
dtype_option = click.option("--dtype", multiple=True, metavar="NAME", help=f"{', '.join(FORMATS)}, or all.")
size_option = click.option("--size", multiple=True, help="N, MxNxK, a sweep such as 256..4096, small, or fill.")
threads_option = click.option("--threads", type=int, help="CPU threads. Default: the cores that may be used.")
seed_option = click.option("--seed", type=int, default=0, help="The seed of all inputs.")
out_option = click.option(
    "--out",
    type=_OutPath(path_type=Path),
    help=f"Also write to this file ({', '.join(SUFFIXES)}), or a record of its own into this folder.",
)
_label_option = click.option("--label", help="What to call the machine in this record, such as a node's name.")
_identify_option = click.option(
    "--identify", is_flag=True, help="Add the host name, serial numbers and UUIDs, for a support claim."
)
memory_percent_option = click.option(
    "--memory-percent", type=float, help="Of the free memory, to test. Default: 80, or 10 on a CPU."
)


def study_options(command: Command) -> Command:
    """What every study takes."""
    command = host_options(click.argument("more_devices", nargs=-1, metavar="")(command))
    return out_option(_label_option(_identify_option(command)))


def conduct(study: Callable[..., api.Run], out: Path | None, options: dict[str, Any]) -> api.Run:
    if (more := options.pop("more_devices")) and not options["device"]:
        raise BadInput(f"Unexpected argument {more[0]!r}. Put quotes around a value that holds spaces.")
    options["device"] += more
    if out is not None and not os.path.isdir(out.parent):
        raise BadInput(f"The folder {out.parent} does not exist.")
    if out is not None and out.suffix.lower() in (".txt", ".journal") and not os.path.isdir(out):
        raise BadInput(f"Cannot write {out.name}: the name must end in {', '.join(SUFFIXES)}.")
    if out is not None and not out.suffix and (out.is_file() or not os.path.exists(out)):
        # Meant as a folder, it would be one file that every node replaces.
        raise BadInput(f"{out} has no ending. For a record give {out}.json, and for a folder {out}/.")
    stop, progress = threading.Event(), Progress()
    for ending in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        # Under nohup it is ignored already, and must stay so.
        if signal.getsignal(ending) is signal.SIG_IGN:
            continue
        signal.signal(ending, lambda *_: stop.set())
    try:
        with refusing_bad_input(), telling_the_fix():
            host = take_host(options)
            return study(listener=progress, stop=stop, host=host, **options)
    finally:
        progress.clear()


def finish(done: api.Run, out: Path | None, *, quiet: bool = False) -> None:
    places, written = [done.path] if done.path else [], out is None
    for error in filter(None, (done.link_error, done.save_error)):
        click.echo(error, err=True)
    if out is not None and os.path.isdir(out):
        out /= _own_name(done.record)
    if out is not None and (written := _write(done, out)):
        places.append(out)
    # With nowhere else, the record exists only in this process, which is about to end.
    while not places:
        if not sys.stdin.isatty():
            click.echo("So that it is not lost, the record follows. Use --out FILE to choose a place.", err=True)
            click.echo(to_json(done.record), err=True)
            break
        if _write(done, other := Path(click.prompt("Save the record as", err=True)).expanduser()):
            places.append(other)
    if not quiet:
        from sv_gui.export.terminal import output_console, print_record

        print_record(output_console(), done.record)
    for place in places:
        click.echo(f"Saved as {place}", err=quiet)
    sys.exit(0 if done.ok and written else 1)


def _own_name(record: api.Record) -> str:
    """No two runs get the same, however many nodes write to one folder."""
    label = re.sub(r"[^\w-]+", "-", record.machine.label or "", flags=re.ASCII).strip("-")[:60]
    return f"{label or 'sv-gui'}-{re.sub(r'[^0-9T]', '', record.started[:19])}-{record.id}.json"


def _write(done: api.Run, out: Path) -> bool:
    try:
        if out.suffix.lower() in SUFFIXES:
            api.export_to(done, out)
        else:
            write_atomically(out, to_json(done.record))
    except (OSError, ValueError) as error:
        click.echo(f"{out} could not be written: {getattr(error, 'strerror', error)}.", err=True)
        return False
    return True
