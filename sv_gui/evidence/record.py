"""The record: one machine, its devices, and what was run on them."""

from typing import Final, Literal

from msgspec import UNSET, Struct, UnsetType, structs

from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import Facts
from sv_gui.evidence.hardware import Device, Machine, RuntimeReport
from sv_gui.evidence.selection import Selection
from sv_gui.evidence.statistics import Statistics
from sv_gui.evidence.verdict import judge
from sv_gui.evidence.vocabulary import Clock, Outcome, Stage, Timing
from sv_gui.language import ENGLISH, speaking

FORMAT: Final = "sv-gui-record"
SCHEMA_VERSION = 2


class Result(Case, frozen=True, kw_only=True):
    """A case, the facts observed, and the verdict that follows from them."""

    id: str
    simulated: bool = False
    stage: Stage
    outcome: Outcome
    reason: str
    timing: Timing | None
    timing_reason: str
    emulated: bool
    rate_per_s: float | None
    statistics: dict[Clock, Statistics]
    facts: Facts

    @property
    def failed(self) -> bool:
        return self.outcome.is_failure or self.timing is Timing.INVALID

    @property
    def verified(self) -> bool:
        return self.stage is Stage.VERIFIED

    def times(self, clock: Clock) -> Statistics | None:
        """Where the operands already lie with the device, the three clocks are one measurement."""
        if self.facts.method and self.facts.method.in_place and clock in _WHOLE_CLOCKS:
            clock = Clock.DEVICE
        return self.statistics.get(clock)


_WHOLE_CLOCKS = (Clock.WITH_TRANSFERS, Clock.REQUEST)


def case_of(result: Result, **changes: object) -> Case:
    return Case(**{name: getattr(result, name) for name in Case.__struct_fields__} | changes)  # type: ignore[arg-type]


def conclude(result_id: str, case: Case, facts: Facts, *, simulated: bool = False) -> Result:
    with speaking(ENGLISH):
        verdict = structs.asdict(judge(case, facts))
    return Result(id=result_id, simulated=simulated, facts=facts, **structs.asdict(case), **verdict)


class Asked(Struct, frozen=True, kw_only=True):
    """What has to be verified for the run to count as a success. Empty means whatever fits."""

    devices: tuple[str, ...] = ()
    operations: tuple[str, ...] = ()
    dtypes: tuple[str, ...] = ()


class Side(Struct, frozen=True):
    dtype: str
    variant: str = "stock"


class Pairing(Struct, frozen=True):
    """The same operation, meant once for the matrix unit and once for the general units."""

    device: str
    operation: str
    matrix: Side
    general: Side


class Expected(Struct, frozen=True, kw_only=True):
    """What the user says was bought or rented."""

    model: str | None = None
    count: int | None = None
    memory_gb: float | None = None


class LeastRate(Struct, frozen=True):
    per_s: float
    # As a result counts its work: FLOP, OP, B or tok.
    unit: str


class Expectation(Struct, frozen=True, kw_only=True):
    """What a plan demands: that a device is verified and, with a rate, at least that fast."""

    # An id, or a kind.
    device: str
    operation: str | None = None
    dtype: str | None = None
    rate: LeastRate | None = None


class Experiment(Struct, frozen=True, kw_only=True):
    id: str
    kind: Literal["run", "units", "selftest", "peak", "soak", "accept", "select", "model", "compare"]
    asked: Asked = Asked()
    results: tuple[str, ...] = ()
    # What a comparison of units compares, and by which clock.
    pairings: tuple[Pairing, ...] = ()
    clock: Clock = Clock.DEVICE
    expected: Expected = Expected()
    # Fields that format 1 lacked default to UNSET, so that its records are written again as they were sealed.
    selection: Selection | UnsetType = UNSET
    # In a live comparison, the ids of each side's results.
    sides: tuple[tuple[str, ...], ...] | UnsetType = UNSET
    expectations: tuple[Expectation, ...] | UnsetType = UNSET


class Record(Struct, frozen=True, kw_only=True):
    format: Literal["sv-gui-record"]
    schema_version: int
    rules_version: int
    app_version: str
    id: str
    # ISO 8601, in UTC.
    started: str
    status: Literal["complete", "stopped", "interrupted"]
    machine: Machine
    runtimes: tuple[RuntimeReport, ...]
    devices: tuple[Device, ...]
    experiments: tuple[Experiment, ...]
    results: tuple[Result, ...]
    # The user's own words. They lie outside the digest.
    notes: str = ""
    digest: str = ""

    def device(self, device_id: str) -> Device | None:
        return next((device for device in self.devices if device.id == device_id), None)
