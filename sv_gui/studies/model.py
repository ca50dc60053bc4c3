"""A real model as the workload: checked against float64, timed, and set against the CPU."""

import os
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from msgspec import structs

from sv_gui.engine.bench import Bench
from sv_gui.engine.choices import Choices, choose, true_or_false, whole_number
from sv_gui.engine.lab import Lab
from sv_gui.engine.plan import NO_RUNTIME, asked_for, matching, refusal, threads_for
from sv_gui.engine.process import WorkerLost
from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import Ending, Facts
from sv_gui.evidence.hardware import Inventory, Offer, Route
from sv_gui.evidence.model_facts import MODEL, MODEL_FORMATS, model_title
from sv_gui.evidence.record import Experiment
from sv_gui.evidence.vocabulary import Outcome, Support
from sv_gui.language import N_, _
from sv_gui.protocol.faults import CORRUPTED_LAYER
from sv_gui.protocol.messages import Done, News, SoFar
from sv_gui.protocol.model_presets import DEFAULT_PRESET, preset_named
from sv_gui.protocol.models import (
    HUB_NAME,
    MAX_PROMPT_CHARACTERS,
    MAX_TOKENS,
    MODEL_RUNTIMES,
    USUAL_TOKENS,
    ModelJob,
    Quoted,
    QuoteModel,
    RunModel,
)
from sv_gui.studies.peak import accelerators_or_cpu

_SHARED = ("device", "runtime", "dtype", "threads", "seed", "contrast")
_REVISION = re.compile(r"\w[\w.+-]*(/\w[\w.+-]*)*", re.ASCII)
_MAX_NAME = 4096
_BLANKS = "\ufeff \t\r\n"
# Only a first guess at the time left, which finished cases replace.
_ROUGH_CASE_S = 15.0


@dataclass(frozen=True)
class _Planned:
    case: Case
    route: Route | None = None
    activations: str = ""
    emulation: str | None = None
    # Set where the end is known without asking a worker.
    ending: Ending | None = None


def job_from(options: dict[str, Any]) -> ModelJob:
    """Raises ValueError, naming the cause."""
    model = _text(_("The model"), options.get("model"), _MAX_NAME).strip("\"'") or DEFAULT_PRESET
    # The address of a model's page is its name too.
    model = re.sub(r"^https?://(www\.)?(huggingface\.co|hf\.co)/([^/]+/[^/?#]+)/?$", r"\3", model)
    revision = _text(_("The revision"), options.get("revision"), 200)
    if revision and not _REVISION.fullmatch(revision):
        raise ValueError(_("{revision!r} is no branch, tag or commit.").format(revision=revision))
    # Spaces and line ends at a prompt's edges are tokens too.
    prompt = _text(_("The prompt"), options.get("prompt"), MAX_PROMPT_CHARACTERS, "\ufeff").replace("\r\n", "\n")
    return ModelJob(
        model=preset.hub_name if (preset := preset_named(model)) else model,
        revision=revision or None,
        download=true_or_false("download", options.get("download", False)),
        random_weights=true_or_false("offline", options.get("offline", False)),
        prompt=prompt if prompt.strip() else None,
    )


def _text(what: str, given: object, longest: int, blanks: str = _BLANKS) -> str:
    text = os.fspath(given) if isinstance(given, os.PathLike) else "" if given is None else given
    if not isinstance(text, str) or len(text) > longest or re.search("[\0\ud800-\udfff]", text):
        raise ValueError(_("{what} must be text of at most {count:,} characters.").format(what=what, count=longest))
    return text.strip(blanks)


def model_study(options: dict[str, Any]) -> partial[None]:
    """Raises ValueError, naming the cause, before anything is started."""
    choices = choose(**{name: options[name] for name in _SHARED if name in options})
    if choices.every_dtype:
        choices = replace(choices, dtypes=MODEL_FORMATS)
    for given, known in ((choices.dtypes, MODEL_FORMATS), (choices.runtimes, MODEL_RUNTIMES)):
        if unknown := [name for name in given if name not in known]:
            text = _("Models do not run in {name}. Choose from {known}.")
            raise ValueError(text.format(name=unknown[0], known=", ".join(known)))
    tokens = options.get("tokens")
    tokens = whole_number(N_("The number of tokens"), USUAL_TOKENS if tokens is None else tokens, 2, MAX_TOKENS)
    return partial(
        _conduct, choices, job_from(options), tokens, true_or_false("corrupt", options.get("corrupt", False))
    )


def download_bytes(options: dict[str, Any], lab: Lab) -> int:
    """Asks the hub how much the lab's machine still lacks of a model. Raises ValueError, naming the cause."""
    try:
        quoted = lab.ask(None, QuoteModel(job_from(options)), Quoted, threading.Event(), lambda _: None)
    except WorkerLost as lost:
        raise ValueError(str(lost)) from lost
    if quoted.refusal:
        raise ValueError(quoted.refusal)
    return quoted.size_bytes


def _conduct(choices: Choices, job: ModelJob, tokens: int, corrupt: bool, bench: Bench) -> None:
    bench.open_for(choices)
    # The CPU's contrast goes through torch, whichever runtime was named.
    inventory = bench.open(["torch"])
    choices = accelerators_or_cpu(choices, inventory)
    asked = asked_for(choices, inventory)
    bench.announce(Experiment(id="", kind="model", asked=asked))
    is_folder = not HUB_NAME.fullmatch(job.model) or (os.path.isdir(job.model) and not preset_named(job.model))
    if is_folder and not bench.lab.host:
        # A warm worker may have started in another working folder.
        job = structs.replace(job, model=os.path.abspath(os.path.expanduser(job.model)))  # noqa: PTH100, PTH111
    # A folder's path may name its user, so only its last part goes on record.
    name = job.model if HUB_NAME.fullmatch(job.model) else re.split(r"[/\\]", job.model.rstrip("/\\"))[-1]
    base = Case(
        device="",
        runtime=NO_RUNTIME,
        operation=MODEL,
        dtype=(choices.dtypes or ("fp32",))[0],
        shape=(tokens,),
        seed=choices.seed,
        variant=model_title(name, random_weights=job.random_weights),
    )
    own = [found for device in asked.devices for found in _cases_of(device, base, choices, inventory)]
    waiting = own + [
        replace(found, case=structs.replace(found.case, injected_fault=CORRUPTED_LAYER))
        for found in own
        if corrupt and not found.ending
    ]
    waiting += _contrasts(own, choices, inventory) if choices.contrast else []
    threads = threads_for(matching(inventory, "cpu")[0], choices) or 1
    while waiting and not bench.stop.is_set():
        planned = waiting.pop(0)
        bench.begin(planned.case, len(bench.results) + 1 + len(waiting), _ROUGH_CASE_S * (1 + len(waiting)))
        keep = any(not later.ending and later.case.runtime == planned.case.runtime for later in waiting)
        facts = _perform(planned, job, threads, bench, keep=keep)
        result = bench.conclude(planned.case, facts)
        if facts.model and facts.model.weights_digest:
            # Every later case gets these very files, with no further word to the hub.
            job = structs.replace(job, download=False, revision=facts.model.revision)
        if not result.facts.checks:
            waiting = [later for later in waiting if not _pointless(later.case, planned.case, bench, waiting)]


def _pointless(later: Case, unrun: Case, bench: Bench, waiting: list[_Planned]) -> bool:
    """A fault needs a case that runs, and a contrast needs something to be set against."""
    if later.role != "contrast":
        return later == structs.replace(unrun, injected_fault=CORRUPTED_LAYER)
    return not any(r.facts.checks for r in bench.results) and all(
        found.case.role == "contrast" or found.case.injected_fault for found in waiting
    )


def _perform(planned: _Planned, job: ModelJob, threads: int, bench: Bench, *, keep: bool) -> Facts:
    """Whatever befalls the worker costs this case alone."""
    facts = Facts(opened=planned.route is not None, ending=planned.ending)
    if planned.ending or planned.route is None:
        return facts

    def hear(news: News) -> None:
        nonlocal facts
        facts = news.facts if isinstance(news, SoFar) else facts
        bench.progress(news)

    request = RunModel(planned.case, planned.route.handle, job, planned.activations, planned.emulation, threads, keep)
    try:
        with bench.lab.leased(bench.stop, bench.progress):
            return bench.lab.ask(planned.case, request, Done, bench.stop, hear).facts
    except WorkerLost as lost:
        facts.ending = Ending(lost.outcome, str(lost))
        return facts


def _cases_of(name: str, base: Case, choices: Choices, inventory: Inventory) -> Iterator[_Planned]:
    if refused := refusal(name, choices, inventory):
        yield _Planned(structs.replace(base, device=name, runtime=refused[0].case.runtime), ending=refused[0].ending)
        return
    device = matching(inventory, name)[0]
    routes = {route.runtime: route for route in device.routes}
    for runtime in choices.runtimes or [found for found in MODEL_RUNTIMES if found in routes][:1] or ["torch"]:
        case = structs.replace(base, device=name, runtime=runtime, threads=threads_for(device, choices))
        if (route := routes.get(runtime)) is None:
            why = N_(f"Models run through torch and jax, and {runtime} does not reach this device.")
            yield _Planned(case, ending=Ending(Outcome.REFUSED, why))
            continue
        usual = "fp32" if case.threads else _first_native(route, "bf16", "fp16", "fp32")
        yield from (_in_format(case, route, dtype) for dtype in choices.dtypes or [usual])


def _offer(route: Route, dtype: str) -> Offer:
    """A model is mostly matrix products."""
    return route.offers.get("matmul", {}).get(dtype, Offer(Support.UNSUPPORTED, N_("it has no such product")))


def _first_native(route: Route, *dtypes: str) -> str:
    return next((dtype for dtype in dtypes if _offer(route, dtype).support is Support.NATIVE), dtypes[-1])


def _in_format(case: Case, route: Route, dtype: str) -> _Planned:
    case, activations = structs.replace(case, dtype=dtype), dtype
    if dtype == "int8":
        # torch's weight-only kernel for CPUs is written for bf16.
        activations = "bf16" if case.threads else _first_native(route, "bf16", "fp16", "fp32")
    offer = _offer(route, activations)
    if offer.support is Support.UNSUPPORTED:
        why = N_(f"{route.runtime} has no {activations} on this device: {offer.note}.")
        return _Planned(case, route, ending=Ending(Outcome.UNSUPPORTED, why))
    return _Planned(case, route, activations, offer.note if offer.support is Support.EMULATED else None)


def _contrasts(own: list[_Planned], choices: Choices, inventory: Inventory) -> list[_Planned]:
    """In the same format where the CPU has it natively, and otherwise in fp32."""
    cpu, wanted = matching(inventory, "cpu")[0], {}
    route = next((route for route in cpu.routes if route.runtime == "torch"), None)
    for planned in own:
        if route and planned.case.threads is None and not planned.ending:
            mirrored = {"device": cpu.id, "runtime": "torch", "threads": threads_for(cpu, choices), "role": "contrast"}
            dtype = planned.case.dtype
            dtype = dtype if dtype == "int8" else _first_native(route, dtype, "fp32")
            wanted[dtype] = _in_format(structs.replace(planned.case, **mirrored), route, dtype)
    asked = {(found.case.runtime, found.case.dtype) for found in own if found.case.threads}
    return [found for dtype, found in wanted.items() if ("torch", dtype) not in asked]
