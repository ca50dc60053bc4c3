"""A record without its samples and checks: enough to list, catalogue and compare it, and quick to load."""

import hashlib
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct, UnsetType

from sv_gui.evidence.case import Shape
from sv_gui.evidence.checks import SoakCheck
from sv_gui.evidence.contrast import WHOLE_CLOCKS
from sv_gui.evidence.hardware import Device, Machine
from sv_gui.evidence.record import Record, Result
from sv_gui.evidence.soak import calls_per_s
from sv_gui.evidence.standing import Status, Tone, is_decisive, result_status, shortfalls
from sv_gui.evidence.vocabulary import Clock, DeviceKind, Outcome, Timing
from sv_gui.language import N_, _, retold

_SEARCHED_ROLES = ("burst", "sustained")
_ROLE_TITLES = {"burst": N_("{case}, peak"), "sustained": N_("{case}, sustained"), "soak": N_("{case}, soak")}


class Work(NamedTuple):
    """What two results must share for their rates to be set side by side."""

    operation: str
    dtype: str
    role: str
    # Empty for a peak, where each device looks for its own best shape and call.
    shape: Shape
    variant: str
    # For a model, a digest of its weights and its prompt.
    subject: str = ""

    @property
    def title(self) -> str:
        variant = f"({self.variant})" if self.variant not in ("", "stock") else ""
        case = " ".join(filter(None, (self.operation, variant, self.dtype, "×".join(map(str, self.shape)))))
        return _(_ROLE_TITLES[self.role]).format(case=case) if self.role in _ROLE_TITLES else case


def work_of(case: "Measure") -> Work:
    if case.role in _SEARCHED_ROLES:
        return Work(case.operation, case.dtype, case.role, (), "")
    role = "test" if case.role == "contrast" else case.role
    return Work(case.operation, case.dtype, role, case.shape, case.variant, case.subject)


class Measure(Struct, frozen=True, kw_only=True, array_like=True, gc=False):
    """One result."""

    experiment: str
    device: str
    runtime: str
    operation: str
    dtype: str
    shape: Shape
    variant: str
    subject: str
    role: str
    threads: int | None
    outcome: Outcome
    failed: bool
    simulated: bool
    emulated: bool
    # By each of WHOLE_CLOCKS. None unless it is verified, on a real device, and timed by that clock.
    rates_per_s: tuple[float | None, ...]
    work_unit: str
    unit: str
    disturbances: tuple[str, ...]
    # Why it is not verified, or why its timing is invalid.
    problem: str

    @property
    def verified(self) -> bool:
        return self.outcome is Outcome.PASSED and not self.failed

    def rate(self, clock: Clock = Clock.DEVICE) -> float | None:
        return self.rates_per_s[WHOLE_CLOCKS.index(clock)]


class Part(Struct, frozen=True, kw_only=True, array_like=True, gc=False):
    """One device."""

    id: str
    kind: DeviceKind
    title: str
    manufacturer: str | None
    device_id: str | None
    hashed_id: str | None
    memory_bytes: int | None
    logical_cpus: int | None
    compute_units: int | None
    partitions: int
    driver_version: str | None
    simulated: bool


class Ended(StrEnum):
    VERIFIED = "verified"
    SIMULATED = "simulated"
    FAILED = "failed"
    SHORT = "short"
    STOPPED = "stopped"
    INTERRUPTED = "interrupted"


_ENDINGS = {
    Ended.VERIFIED: (N_("Verified"), Tone.GOOD),
    Ended.SIMULATED: (N_("Simulated only"), Tone.NEUTRAL),
    Ended.FAILED: (N_("Failed"), Tone.BAD),
    Ended.SHORT: (N_("Fell short"), Tone.DOUBT),
    Ended.STOPPED: (N_("Stopped"), Tone.DOUBT),
    Ended.INTERRUPTED: (N_("Interrupted"), Tone.DOUBT),
}


class Summary(Struct, frozen=True, kw_only=True, array_like=True, gc=False):
    id: str
    digest: str
    started: str
    # The kind of each experiment, by its id.
    experiments: dict[str, str]
    complete: bool
    ended: Ended
    shortfalls: tuple[str, ...]
    notes: str
    machine: Machine
    parts: tuple[Part, ...]
    # The libraries' versions, by runtime.
    versions: dict[str, dict[str, str]]
    measures: tuple[Measure, ...]

    @property
    def status(self) -> Status:
        word, tone = _ENDINGS[self.ended]
        return Status(_(word), tone, " ".join(map(retold, self.shortfalls[:3])))

    @property
    def when(self) -> str:
        return self.started[:19].replace("T", " ")

    @property
    def extent(self) -> tuple[bool, int]:
        return self.complete, len(self.measures)

    @property
    def tested(self) -> list[Part]:
        used = {measure.device for measure in self.measures}
        return [part for part in self.parts if part.id in used]

    def measures_of(self, part: Part) -> list[Measure]:
        return [measure for measure in self.measures if measure.device == part.id]


def fullest_copies(summaries: Iterable[Summary]) -> dict[str, Summary]:
    """By id. One run may be there twice, as its journal and its record."""
    return {summary.id: summary for summary in sorted(summaries, key=lambda summary: summary.extent)}


def measure_of(result: Result, experiment: str = "", *, ranked: bool = True) -> Measure:
    facts, real = result.facts, not (result.simulated or result.injected_fault)
    disturbed = result.timing is Timing.DISTURBED and facts.activity
    return Measure(
        experiment=experiment,
        device=result.device,
        runtime=result.runtime,
        operation=result.operation,
        dtype=result.dtype,
        shape=result.shape,
        variant=result.variant,
        subject=_subject(result),
        role=result.role,
        threads=result.threads,
        outcome=result.outcome,
        failed=result.failed,
        simulated=result.simulated,
        emulated=result.emulated,
        rates_per_s=tuple(_rate(result, clock) if ranked and real else None for clock in WHOLE_CLOCKS),
        work_unit=facts.method.work_unit if facts.method else "",
        unit=facts.unit.name,
        disturbances=disturbed.disturbances if disturbed else (),
        problem="" if result.verified and not result.failed else result_status(result).detail,
    )


def _subject(result: Result) -> str:
    if isinstance(model := result.facts.model, UnsetType):
        return ""
    return hashlib.sha256(repr((model.weights_digest, model.prompt_tokens)).encode()).hexdigest()[:12]


def _rate(result: Result, clock: Clock) -> float | None:
    method, times, soak = result.facts.method, result.times(clock), result.facts.check(SoakCheck)
    if not result.rate_per_s or method is None:
        return None
    if soak:
        # The result's own rate was taken before the load began.
        return (calls_per_s(soak) * method.work or None) if clock is Clock.DEVICE else None
    return method.work / times.median_s if times and times.median_s > 0 else None


def versions_of(results: Iterable[Result]) -> dict[str, dict[str, str]]:
    versions: dict[str, dict[str, str]] = {}
    for result in results:
        if result.facts.method:
            versions.setdefault(result.runtime, {}).update(result.facts.method.versions)
    return versions


def _part(device: Device) -> Part:
    copied = {name: getattr(device, name) for name in Part.__struct_fields__ if name != "partitions"}
    return Part(partitions=len(device.partitions), **copied)


def _ended(record: Record, measures: Sequence[Measure], problems: Sequence[str]) -> Ended:
    if any(measure.failed for measure in measures):
        return Ended.FAILED
    if record.status != "complete":
        return Ended(record.status)
    if problems and is_decisive(record):
        return Ended.FAILED
    verified = [measure for measure in measures if measure.verified]
    if problems or not verified:
        return Ended.SHORT
    return Ended.SIMULATED if all(measure.simulated for measure in verified) else Ended.VERIFIED


def summary_of(record: Record) -> Summary:
    """Injected faults are left out: they say nothing about a device."""
    owners = {result: experiment for experiment in record.experiments for result in experiment.results}
    # The Selector's results only admit a device. Its times lie in its calibration.
    measures = [
        measure_of(result, owner.id, ranked=owner.kind != "select")
        for result in record.results
        if not result.injected_fault and (owner := owners.get(result.id))
    ]
    problems = shortfalls(record)
    return Summary(
        id=record.id,
        digest=record.digest,
        started=record.started,
        experiments={experiment.id: experiment.kind for experiment in record.experiments},
        complete=record.status == "complete",
        ended=_ended(record, measures, problems),
        shortfalls=tuple(problems),
        notes=record.notes,
        machine=record.machine,
        parts=tuple(map(_part, record.devices)),
        versions=versions_of(record.results),
        measures=tuple(measures),
    )
