"""Runs a plan file."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from sv_gui.api.plans import run_plan
from sv_gui.api.runs import Run
from sv_gui.cli.conducting import conduct, finish, study_options


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--device", multiple=True, metavar="ID", help="Test these instead of the plan's devices.")
@study_options
def plan(file: Path, out: Path | None, **options: Any) -> None:
    """Run the plan in FILE. The exit status is 1 if one of its expectations is not met."""
    if out is not None and out.exists() and file.exists() and out.samefile(file):
        raise click.BadParameter("it names the plan itself, which the record would replace.", param_hint="--out")
    finish(conduct(partial(_run, file), out, options), out)


def _run(file: Path, device: tuple[str, ...], **options: Any) -> Run:
    return run_plan(file, **options, **({"device": device} if device else {}))
