"""The `sv-gui` command. Each subcommand is imported only when it is used."""

import io
import os
import sys
from importlib import import_module
from pathlib import Path

import click

from sv_gui.version import VERSION

_COMMANDS = {
    "devices": "devices",
    "run": "studies",
    "units": "studies",
    "selftest": "studies",
    "peak": "studies",
    "soak": "studies",
    "accept": "studies",
    "select": "selector",
    "model": "models",
    "plan": "plans",
    "compare": "comparing",
    "verify": "records",
    "export": "records",
    "schema": "records",
    "window": "window",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.lower()
        return getattr(import_module(f"sv_gui.cli.{_COMMANDS[name]}"), name) if name in _COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        names_record = args and args[0].lower() not in _COMMANDS and (Path(args[0]).suffix or os.path.exists(args[0]))
        return super().parse_args(ctx, ["window", *args] if not args or names_record else args)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="sv-gui")
def main() -> None:
    """Shows which processors this machine has, whether each really computes, and how fast.

    With no command, or with the names of records, it opens the window.
    """
    # A console that lacks ✓ or µ should show a ?, not end the run.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
