"""The options that studies share, and how a command runs one and reports it."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from sv_gui import api
from sv_gui.cli.progress import Progress
from sv_gui.cli.records import BadInput, refusing_bad_input
from sv_gui.operations.formats import FORMATS
from sv_gui.protocol.runtimes import CORE, OPTIONAL
from sv_gui.store.folders import write_atomically
from sv_gui.store.record_file import to_json

device_option = click.option("--device", multiple=True, metavar="ID", help="An id from `devices`, or a kind.")
runtime_option = click.option("--runtime", multiple=True, metavar="NAME", help=f"{', '.join(CORE + OPTIONAL)}.")
dtype_option = click.option("--dtype", multiple=True, metavar="NAME", help=f"{', '.join(FORMATS)}, or all.")
size_option = click.option("--size", multiple=True, help="N, MxNxK, a sweep such as 256..4096, small, or fill.")
threads_option = click.option("--threads", type=int, help="CPU threads. Default: the cores that may be used.")
seed_option = click.option("--seed", type=int, default=0, help="The seed of all inputs.")
out_option = click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the record here (.html: the report).",
)
memory_percent_option = click.option(
    "--memory-percent", type=float, help="Of the free memory, to test. Default: 80, or 10 on a CPU."
)
Command = TypeVar("Command", bound=Callable[..., None])


def study_options(command: Command) -> Command:
    """What every study takes."""
    return out_option(click.argument("more_devices", nargs=-1, metavar="")(command))


def conduct(study: Callable[..., api.Run], out: Path | None, options: dict[str, Any]) -> api.Run:
    if (more := options.pop("more_devices")) and not options["device"]:
        raise BadInput(f"Unexpected argument {more[0]!r}. Put quotes around a value that holds spaces.")
    options["device"] += more
    if out is not None and not os.path.isdir(out.parent):
        raise BadInput(f"The folder {out.parent} does not exist.")
    if out is not None and out.suffix.lower() in (".pdf", ".csv", ".md", ".txt", ".journal"):
        raise BadInput(f"Cannot write {out.name}: a run is saved as .json, or as an .html report.")
    stop, progress = threading.Event(), Progress()
    for ending in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        # Under nohup it is ignored already, and must stay so.
        if signal.getsignal(ending) is signal.SIG_IGN:
            continue
        signal.signal(ending, lambda *_: stop.set())
    try:
        with refusing_bad_input():
            return study(listener=progress, stop=stop, **options)
    finally:
        progress.clear()


def finish(done: api.Run, out: Path | None, *, quiet: bool = False) -> None:
    places, written = [done.path] if done.path else [], out is None
    if done.save_error:
        click.echo(done.save_error, err=True)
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
        from rich.console import Console

        from sv_gui.export.terminal import print_record

        wide = None if sys.stdout.isatty() or "COLUMNS" in os.environ else 160
        print_record(Console(width=wide), done.record)
    for place in places:
        click.echo(f"Saved as {place}", err=quiet)
    sys.exit(0 if done.ok and written else 1)


def _write(done: api.Run, out: Path) -> bool:
    try:
        if out.suffix.lower() == ".html":
            api.export_to(done, out)
        else:
            write_atomically(out, to_json(done.record))
    except OSError as error:
        click.echo(f"{out} could not be written: {error.strerror}.", err=True)
        return False
    return True
