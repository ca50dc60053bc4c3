"""The options that name another machine."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from sv_gui.cli.records import BadInput, printable
from sv_gui.engine.host import Host, HostError, host_named

Command = TypeVar("Command", bound=Callable[..., None])
_DETAILS = {
    "user": ("NAME", "The user there. Default: as in your ssh configuration."),
    "port": ("N", "The port of its ssh server."),
    "key_file": ("FILE", "The private key to log in with."),
    "installed_in": ("PATH", "Where SV GUI is there: its clone, environment or Python."),
}


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def host_options(command: Command) -> Command:
    for name, (metavar, text) in reversed(_DETAILS.items()):
        command = click.option(_flag(name), metavar=metavar, help=text)(command)
    text = "Work on another machine, through ssh. It may be user@name:port."
    return click.option("--host", metavar="ADDRESS", help=text)(command)


@contextmanager
def telling_the_fix() -> Iterator[None]:
    """ssh's words, and a command to copy, keep their lines."""
    try:
        yield
    except HostError as error:
        raise BadInput("\n".join(map(printable, str(error).split("\n")))) from error


def take_host(options: dict[str, Any]) -> Host | None:
    """Takes those options out. Raises ValueError."""
    address, details = options.pop("host"), {name: options.pop(name) for name in _DETAILS}
    if address is None and (stray := [name for name, value in details.items() if value is not None]):
        raise ValueError(f"{_flag(stray[0])} describes another machine, so it needs --host.")
    return None if address is None else host_named(address, **details)
