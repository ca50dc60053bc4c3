"""`sv-gui model`: a real model as the workload."""

from pathlib import Path
from typing import Any

import click

from sv_gui import api
from sv_gui.cli.conducting import conduct, device_option, finish, seed_option, study_options, threads_option


@click.command()
@click.option("--model", "-m", metavar="NAME", help="A preset, a hub name (owner/name), or a folder.")
@click.option("--revision", help="A branch, tag or commit on the hub. Default: main.")
@click.option("--download", is_flag=True, help="Fetch the model from the hub. Without this, nothing uses the network.")
@click.option("--offline", is_flag=True, help="Build the architecture with seeded random weights.")
@device_option
@click.option("--runtime", metavar="NAME", help="torch, or jax for translation models. Default: the first that fits.")
@click.option("--dtype", multiple=True, metavar="NAME", help="fp32, fp16, bf16, or int8 (weights only).")
@click.option("--prompt", help="The text to continue or translate.")
@click.option("--tokens", type=int, help="How many tokens to generate. Default: 32.")
@click.option("--contrast/--no-contrast", default=True, help="Time an accelerator's model on the CPU too.")
@threads_option
@seed_option
@study_options
def model(out: Path | None, **options: Any) -> None:
    """Run a text-generation or translation model: check its logits against the CPU's, then time it."""
    finish(conduct(api.model, out, options), out)
