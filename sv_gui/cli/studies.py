"""Commands that put devices to work."""

import json
from pathlib import Path
from typing import Any

import click

from sv_gui import api
from sv_gui.cli.conducting import (
    conduct,
    device_option,
    dtype_option,
    finish,
    memory_percent_option,
    runtime_option,
    seed_option,
    size_option,
    study_options,
    threads_option,
)
from sv_gui.evidence.standing import was_caught
from sv_gui.export.tables import catch_of
from sv_gui.operations.signatures import SIGNATURES


@click.command()
@device_option
@runtime_option
@click.option("--op", multiple=True, metavar="NAME", help=f"{', '.join(SIGNATURES)}, or all.")
@size_option
@dtype_option
@threads_option
@seed_option
@click.option("--seconds", type=float, help="Measure each case this long, instead of until its median settles.")
@click.option("--time-limit", type=float, metavar="SECONDS", help="Refuse a case predicted to take longer.")
@click.option("--contrast/--no-contrast", default=True, help="Run an accelerator's cases on the CPU too.")
@study_options
def run(out: Path | None, **options: Any) -> None:
    """Test devices: check their answers, and time them. Options that take names can be repeated."""
    finish(conduct(api.run, out, options), out)


@click.command()
@device_option
@click.option("--op", multiple=True, metavar="NAME", help="matmul or add. Default: both.")
@size_option
@click.option("--clock", default="device", help="device, with-transfers or request.")
@threads_option
@seed_option
@study_options
def units(out: Path | None, **options: Any) -> None:
    """Compare a device's matrix unit with its general units."""
    finish(conduct(api.units, out, options), out)


@click.command()
@device_option
@runtime_option
@dtype_option
@threads_option
@seed_option
@click.option("--json", "as_json", is_flag=True, help="Print each fault and its fate as JSON.")
@study_options
def selftest(out: Path | None, as_json: bool, **options: Any) -> None:
    """Inject faults into real runs, and show which check caught each."""
    done = conduct(api.selftest, out, options)
    if as_json:
        faults = [
            {
                "fault": result.injected_fault,
                **{key: getattr(result, key) for key in ("device", "runtime", "dtype", "simulated", "outcome")},
                "caught": was_caught(result),
                "caught_by": catch_of(result) if was_caught(result) else None,
            }
            for result in done.results
            if result.injected_fault
        ]
        click.echo(json.dumps({"ok": done.ok, "shortfalls": done.shortfalls, "faults": faults}, indent=1))
    finish(done, out, quiet=as_json)


@click.command()
@device_option
@runtime_option
@dtype_option
@click.option("--seconds", type=float, help="How long each sustained rate is measured. Default: 2.")
@threads_option
@seed_option
@study_options
def peak(out: Path | None, **options: Any) -> None:
    """Find each format's best verified rate. Default: every accelerator, or else the CPU."""
    finish(conduct(api.peak, out, options), out)


@click.command()
@device_option
@runtime_option
@click.option("--op", metavar="NAME", help="Default: matmul.")
@click.option("--dtype", metavar="NAME", help="Default: bf16 on a GPU that has it, otherwise fp32.")
@click.option("--size", help="N or MxNxK. Default: one that fills the device.")
@click.option("--seconds", type=float, help="How long to load the devices. Default: 60.")
@memory_percent_option
@threads_option
@seed_option
@study_options
def soak(out: Path | None, **options: Any) -> None:
    """Test memory, then load devices at once and compare every output."""
    finish(conduct(api.soak, out, options), out)


@click.command()
@click.option("--model", help="Words of the expected name, such as H100.")
@click.option("--count", type=int, help="How many there should be.")
@click.option("--memory-gb", type=float, help="How much memory each should have.")
@device_option
@dtype_option
@click.option("--seconds", type=float, help="The length of the soak. Default: 20.")
@memory_percent_option
@threads_option
@seed_option
@study_options
def accept(out: Path | None, **options: Any) -> None:
    """Pass or fail a machine that you have just bought or rented."""
    finish(conduct(api.accept, out, options), out)
