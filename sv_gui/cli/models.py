"""`sv-gui model`: a real model as the workload."""

import sys
from pathlib import Path
from typing import Any

import click

from sv_gui import api
from sv_gui.cli.conducting import conduct, device_option, finish, seed_option, study_options, threads_option
from sv_gui.cli.progress import Progress
from sv_gui.protocol.model_presets import PRESETS
from sv_gui.protocol.models import USUAL_TOKENS, download_progress


class _WithDownloads(Progress):
    """A download's size is told before it starts, and its progress in a log too."""

    def __init__(self) -> None:
        super().__init__()
        self._tenths: int | None = None

    def on_step(self, name: str) -> None:
        if progress := download_progress(name):
            tenths = 10 * progress[0] // max(1, progress[1])
            if self._tenths is None or (tenths > self._tenths and not sys.stderr.isatty()):
                self.clear()
                click.echo(name, err=True)
            self._tenths = tenths
        super().on_step(name)


@click.command()
@click.option("--model", "-m", metavar="NAME", help=f"A hub name (owner/name), a folder, or: {', '.join(PRESETS)}.")
@click.option("--revision", help="A branch, tag or commit on the hub. Default: main.")
@click.option("--download", is_flag=True, help="Fetch the model from the hub. Without this, nothing uses the network.")
@click.option("--offline", is_flag=True, help="Build the architecture with seeded random weights.")
@device_option
@click.option("--runtime", multiple=True, metavar="NAME", help="torch, or jax for Marian and T5.")
@click.option("--dtype", multiple=True, metavar="NAME", help="fp32, fp16, bf16, or int8 (weights only).")
@click.option("--prompt", help="The text to continue or translate.")
@click.option("--tokens", type=int, help=f"How many tokens to generate. Default: {USUAL_TOKENS}.")
@click.option("--contrast/--no-contrast", default=True, help="Time an accelerator's model on the CPU too.")
@click.option("--corrupt", is_flag=True, help="Also run with one corrupted layer, which the check must catch.")
@threads_option
@seed_option
@study_options
def model(out: Path | None, **options: Any) -> None:
    """Run a text-generation or translation model: check its logits against the CPU's, then time it."""
    finish(conduct(lambda **given: api.model(**given | {"listener": _WithDownloads()}), out, options), out)
