"""Real models as workloads."""

from functools import partial
from typing import Any

from sv_gui.api.runs import Run, conduct_with
from sv_gui.studies.catalogue import study_named


def model(model: Any = None, **options: Any) -> Run:
    """Runs a text-generation or translation model: checks its logits against float64 on the CPU, then times it.

    `model` is a preset, a hub name or a folder. Options: revision, download (without it, nothing uses the network),
    offline (seeded random weights), prompt, tokens, corrupt (also run with a corrupted layer, which must be caught),
    device, runtime, dtype, threads, seed, contrast, and those that every study takes.
    """
    return conduct_with(partial(study_named, "model"), options | {"model": model})
