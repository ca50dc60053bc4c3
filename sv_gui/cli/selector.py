"""`sv-gui select`."""

from pathlib import Path
from typing import Any

import click

from sv_gui import api
from sv_gui.cli.conducting import (
    conduct,
    device_option,
    finish,
    runtime_option,
    seed_option,
    study_options,
    threads_option,
)
from sv_gui.engine.selector.choices import DTYPES, OPERATIONS


@click.command()
@device_option
@runtime_option
@click.option("--op", metavar="NAME", help=f"One of {', '.join(OPERATIONS)}. Default: matmul.")
@click.option("--dtype", metavar="NAME", help=f"One of {', '.join(DTYPES)}. Default: fp32.")
@click.option("--requests", type=int, help="How many to try after calibrating. Default: 200.")
@click.option("--size", multiple=True, help="Of those requests: N, MxNxK, or a sweep. Default: mixed sizes.")
@click.option("--operands", metavar="WAY", help="sent every time, kept on the device, or both (the default).")
@click.option("--to", metavar="DESTINATION", help="Force a device, a runtime, or both, as in cpu/torch.")
@threads_option
@seed_option
@study_options
def select(out: Path | None, **options: Any) -> None:
    """Find where an operation finishes first at each size, transfers included, and try that on requests."""
    finish(conduct(api.select, out, options), out)
