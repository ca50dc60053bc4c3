"""Every step of one model case, in order: equivalence first, and then speed."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import metadata
from typing import Any

from msgspec import structs

from sv_gui.checks.logits import ExactLogits
from sv_gui.evidence.checks import LogitCheck
from sv_gui.evidence.facts import Facts, Method, Series
from sv_gui.evidence.findings import findings
from sv_gui.evidence.hardware import RuntimeReport
from sv_gui.evidence.model_facts import TOKEN_UNIT, ModelFacts
from sv_gui.evidence.privacy import describe
from sv_gui.evidence.statistics import SAMPLES_FOR_P99
from sv_gui.evidence.vocabulary import Clock, Phase
from sv_gui.language import N_
from sv_gui.operations.chunks import Array
from sv_gui.protocol.messages import Samples, SoFar
from sv_gui.protocol.model_presets import preset_named
from sv_gui.protocol.models import MAX_PROMPT_TOKENS, RunModel
from sv_gui.runtimes.base import Runtime, Unsupported
from sv_gui.runtimes.models import placing, source, weights
from sv_gui.runtimes.models.base import Decoder, UnusableModel
from sv_gui.runtimes.models.reference import Reference, run_reference
from sv_gui.runtimes.models.text import Wording, usual_prompt
from sv_gui.worker import admission as case_admission
from sv_gui.worker.channel import Cancelled, Channel
from sv_gui.worker.endings import Wrong
from sv_gui.worker.models import admission
from sv_gui.worker.models.files import Located, find_here, hub_name, weight_files

_CLOCK_SOURCE = N_("the host's clock, from handing over one token to holding the next")
# Timed passes go on until there is a p99 and a few first tokens, or this time is up.
_MEASURE_S, _LEAST_PASSES = 3.0, 3
_PULSE_EVERY_S = 1.0
# A slow disk's or a slow core's pace through the weights, to tell a long step from a hang.
_SLOW_BYTES_PER_S = 2e8
# The kernels kept of a token's trace, beside any that ran elsewhere.
_KERNELS_KEPT = 24


@dataclass
class _Pass:
    tokens: list[int] = field(default_factory=list)
    logits: list[Array] = field(default_factory=list)
    # The first is the prompt's.
    times_ns: list[int] = field(default_factory=list)


# The weights of the experiment in progress, with how long they took to read.
_kept: dict[object, tuple[source.Source, float]] = {}
forget_weights = _kept.clear


class ModelRun:
    def __init__(self, runtime: Runtime, report: RuntimeReport, request: RunModel, channel: Channel) -> None:
        self.facts = Facts(opened=True)
        self._runtime, self._report, self._request, self._channel = runtime, report, request, channel
        self._case, self._job = request.case, request.job
        self._form = weights.Format(weights.DTYPES[request.activations], self._case.dtype == "int8")
        self._expected_s, self._pulsed = 0.0, time.monotonic()

    def perform(self) -> None:
        placing.use_threads(self._request.host_threads)
        try:
            located, bare = self._admit_and_fetch()
            wording = Wording(bare.config, None if self._job.random_weights else located.folder)
            self._about.prompt_tokens = tuple(wording.tokens(self._about.prompt, self._case.shape[0]))
            model = self._read(located, bare)
        except UnusableModel as reason:
            raise case_admission.Refused(str(reason)) from reason
        decoder = self._place(model)
        self._step(N_("Generating"))
        first = self._generate(decoder, Phase.WARM_UP)
        self._note(Phase.FIRST_CALL, first.times_ns[:1], N_("the host's clock, with compiling and recording the call"))
        self._note(Phase.WARM_UP, first.times_ns[1:], _CLOCK_SOURCE)
        self._about.peak_memory_bytes, self._about.peak_memory_source = decoder.peak_memory()
        self._about.output_tokens, self._about.output_text = tuple(first.tokens), wording.text(first.tokens)
        self._measure(decoder, first, self._check(model, first))
        self._witness(decoder, first.tokens[0])

    def _admit_and_fetch(self) -> tuple[Located, Any]:
        job, name = self._job, hub_name(self._job)
        if name is None or not job.download:
            if located := find_here(job):
                return located, self._admit(located)
            raise UnusableModel(_not_here(name or job.model))
        from sv_gui.worker.models import download

        self._channel.step(N_("Asking the hub"), 10)
        ordered = download.order(name, job.revision, weights=not job.random_weights)
        bare = self._admit(ordered.located)
        download.fetch(ordered, self._channel)
        return ordered.located, bare

    def _admit(self, located: Located) -> Any:
        self._channel.step(N_("Planning"), 10)
        case, job, bare = self._case, self._job, source.skeleton(located.config)
        self.facts.model = self._about = ModelFacts(
            name=located.name,
            origin=located.origin,
            revision=located.revision,
            random_weights=job.random_weights,
            architecture=type(bare).__name__,
            task="translation" if bare.config.is_encoder_decoder else "generation",
            parameters=weights.parameter_count(bare),
            activations=self._request.activations,
            prompt=job.prompt or usual_prompt(bare.config),
            decoding=N_("greedy, one sequence, with no chat template and no stop at the end of the text"),
        )
        placing.check_takes(case.runtime, bare, self._form)
        self._expected_s = 4 * self._about.parameters / _SLOW_BYTES_PER_S + 10
        # The tokenizer may not be here yet, and a token is at least one byte.
        longest_prompt = min(MAX_PROMPT_TOKENS, len(self._about.prompt.encode()))
        drawn_bytes = 2 * self._about.parameters * (job.random_weights and not _kept)
        self._runtime.release()
        admission.admit(
            case, bare, self._form, longest_prompt, self._runtime.free_bytes(self._request.handle), drawn_bytes
        )
        return bare

    def _read(self, located: Located, bare: Any) -> Any:
        self._step(N_("Drawing random weights") if self._job.random_weights else N_("Reading the weights"))
        files = [] if self._job.random_weights or not located.folder else weight_files(located.folder)
        key = repr(located), self._case.seed, tuple((path.stat().st_mtime_ns, path.stat().st_size) for path in files)
        if key not in _kept:
            forget_weights()
            started = time.perf_counter()
            if self._job.random_weights:
                read = source.random_source(bare, self._case.seed, self._pulse)
            else:
                read = source.read_source(bare, files, self._pulse)
            _kept[key] = read, time.perf_counter() - started
        read, self._about.read_s = _kept[key]
        # The files may hold apart what the configuration ties together.
        self._about.weights_digest, self._about.parameters = read.digest, weights.parameter_count(read.model)
        return read.model

    def _place(self, model: Any) -> Decoder:
        self._step(N_("Loading the model onto the device"))
        case, form, request, prompt = self._case, self._form, self._request, self._about.prompt_tokens
        started = time.perf_counter()
        held = source.corrupted(model) if case.injected_fault else model
        decoder = placing.place(case, request.handle, held, form, prompt, self._pulse)
        self._about.place_s = time.perf_counter() - started
        int8 = N_(f"int8 weights with one scale a row, and {request.activations} arithmetic")
        self.facts.method = Method(
            call=decoder.call_name,
            recipe=source.RANDOM_RECIPE if self._job.random_weights else "safetensors",
            arithmetic=int8 if form.int8_weights else N_(f"{case.dtype} weights and arithmetic"),
            emulation=request.emulation,
            work=1.0,
            work_unit=TOKEN_UNIT,
            memory_bytes=weights.held_bytes(model, form),
            planned_bytes=admission.planned_bytes(model, form, len(prompt) + case.shape[0]),
            # One clock covers a token from the host and back to it.
            in_place=True,
            versions=self._report.versions | {name: metadata.version(name) for name in ("torch", "transformers")},
        )
        self._channel.send(SoFar(self.facts))
        return decoder

    def _generate(self, decoder: Decoder, phase: Phase, fed: Sequence[int] | None = None) -> _Pass:
        """With `fed`, it reads those tokens instead of its own, so that a near-tie cannot change the text."""
        done = _Pass()
        for position in range(self._case.shape[0]):
            self._pulse()
            previous = (fed or done.tokens)[position - 1] if position else None
            started = time.perf_counter_ns()
            token = decoder.start() if previous is None else decoder.step(previous)
            done.times_ns.append(time.perf_counter_ns() - started)
            done.tokens.append(token)
            done.logits.append(decoder.logits())
            if position:
                self._channel.send(Samples(phase, 1, (done.times_ns[-1],)))
        return done

    def _reference(self, model: Any, tokens: Sequence[int]) -> Reference:
        """The device has no part in it, so its failure says nothing against the device."""
        try:
            return run_reference(model, self._form, self._about.prompt_tokens, tokens, self._case.seed, self._pulse)
        except Cancelled:
            raise
        except Exception as error:
            why = N_(f"This architecture cannot be run in float64, so its logits cannot be checked. {describe(error)}")
            raise Unsupported(why) from error

    def _check(self, model: Any, first: _Pass) -> ExactLogits:
        self._step(N_("Checking against float64"))
        started, about = time.perf_counter(), self._about
        reference = self._reference(model, first.tokens)
        if reference.largest > weights.largest_number(self._form):
            raise Unsupported(
                N_(
                    f"Its activations reach {reference.largest:.3g}, which {about.activations} cannot hold on any "
                    "device. Choose bf16 or fp32."
                )
            )
        exact = ExactLogits(reference.exact)
        self.facts.spent_s["checking"] = round(time.perf_counter() - started, 6)
        self._judge(
            LogitCheck(
                vocabulary=reference.exact.shape[1],
                passes=(exact.error_of(first.logits, first.tokens),),
                simulated=tuple(map(exact.error_of, reference.simulated)),
                derivation=reference.derivation,
                choice_gaps=exact.gaps(first.tokens),
            )
        )
        return exact

    def _measure(self, decoder: Decoder, first: _Pass, exact: ExactLogits) -> None:
        self._step(N_("Timing"))
        facts, about, times = self.facts, self._about, list[int]()
        started, finish_watching = time.perf_counter(), decoder.watch()
        while facts.stopped_by is None:
            timed, check = self._generate(decoder, Phase.MEASUREMENT, first.tokens), facts.check(LogitCheck)
            assert check is not None
            self._judge(structs.replace(check, passes=(*check.passes, exact.error_of(timed.logits, timed.tokens))))
            about.first_token_ns += (timed.times_ns[0],)
            times += timed.times_ns[1:]
            if len(times) >= SAMPLES_FOR_P99 and len(about.first_token_ns) >= _LEAST_PASSES:
                facts.stopped_by = "sample_limit"
            elif time.perf_counter() - started >= _MEASURE_S:
                facts.stopped_by = "time_budget"
        facts.activity = finish_watching()
        self._note(Phase.MEASUREMENT, times, _CLOCK_SOURCE)

    def _witness(self, decoder: Decoder, token: int) -> None:
        def run() -> None:
            decoder.step(token)

        self._step(N_("Witness"))
        decoder.start()
        seen = decoder.witness(run)
        kept = [kernel for at, kernel in enumerate(seen.kernels) if at < _KERNELS_KEPT or not kernel.on_device]
        self.facts.witness = structs.replace(seen, kernels=tuple(kept))

    def _judge(self, check: LogitCheck) -> None:
        self.facts.checks[:] = [check]
        self._channel.send(SoFar(self.facts))
        if any(found.outcome.is_wrong for found in findings(self._case, self.facts)):
            raise Wrong

    def _note(self, phase: Phase, times_ns: Sequence[int], clock: str) -> None:
        self.facts.series.append(Series(clock=Clock.DEVICE, phase=phase, source=clock, times_ns=tuple(times_ns)))

    def _step(self, name: str) -> None:
        self._channel.step(name, self._expected_s)
        self._pulsed = time.monotonic()

    def _pulse(self) -> None:
        self._channel.raise_if_cancelled()
        if time.monotonic() - self._pulsed > _PULSE_EVERY_S:
            self._step("")


def _not_here(name: str) -> str:
    if preset := preset_named(name):
        return N_(
            f"{name} is not on this machine. "
            f"Download it (--download, about {preset.size}), or use random weights (--offline)."
        )
    return N_(f"{name} is not on this machine. Download it (--download), or give a folder.")
