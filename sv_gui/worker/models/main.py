"""Answers a worker's requests about models."""

import gc
import os
import sys
from collections.abc import Callable

from sv_gui.evidence.facts import Ending, Facts
from sv_gui.evidence.hardware import RuntimeReport
from sv_gui.evidence.privacy import scrub
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.inventory.extras import MODELS
from sv_gui.language import N_
from sv_gui.protocol.messages import Done
from sv_gui.protocol.models import ModelJob, ModelRequest, Quoted, QuoteModel
from sv_gui.runtimes.base import Runtime
from sv_gui.runtimes.models.base import UnusableModel
from sv_gui.worker.channel import Channel
from sv_gui.worker.endings import ended

# Importing transformers from a cold disk.
_IMPORT_S = 20.0


def answer(
    request: ModelRequest, opened: Callable[[], tuple[Runtime, RuntimeReport]], channel: Channel
) -> Done | Quoted:
    if not MODELS.installed:
        why = N_(f"Models need the extra `models`, which is not installed. Run: {scrub(MODELS.command)}")
        if isinstance(request, QuoteModel):
            return Quoted(refusal=why)
        return Done(Facts(opened=True, ending=Ending(Outcome.REFUSED, why)))
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", USE_HUB_KERNELS="0")
    # Where this package is installed, transformers downloads kernels from the hub and runs them.
    sys.modules["kernels"] = None  # type: ignore[assignment]
    if isinstance(request, QuoteModel):
        channel.step(N_("Asking the hub"), _IMPORT_S)
        return _quote(request.job)
    channel.step(N_("Loading transformers"), _IMPORT_S)
    runtime, report = opened()
    from sv_gui.worker.models.run import ModelRun, forget_weights

    run = ModelRun(runtime, report, request, channel)
    done = ended(run.perform, run.facts, runtime)
    del run
    if not request.keep or channel.cancelled:
        forget_weights()
    # A model's modules refer to each other, and the next case needs their memory.
    gc.collect()
    if done.healthy:
        runtime.release()
    return done


def _quote(job: ModelJob) -> Quoted:
    from sv_gui.worker.models.download import order
    from sv_gui.worker.models.files import find_here, hub_name

    try:
        if (name := hub_name(job)) is None:
            find_here(job)
            return Quoted()
        return Quoted(order(name, job.revision, weights=not job.random_weights).size_bytes)
    except UnusableModel as reason:
        return Quoted(refusal=str(reason))
