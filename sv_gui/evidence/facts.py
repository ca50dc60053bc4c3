"""Everything that was observed in one case."""

from typing import Literal, TypeVar

from msgspec import UNSET, Struct, UnsetType

from sv_gui.evidence.checks import Check
from sv_gui.evidence.model_facts import ModelFacts
from sv_gui.evidence.vocabulary import Clock, Outcome, Phase, Unit
from sv_gui.language import N_

CheckT = TypeVar("CheckT", bound=Check)


class Series(Struct, frozen=True, kw_only=True):
    """Times per call, in the order taken."""

    clock: Clock
    phase: Phase
    source: str
    # Above 1, each time is the mean of a batch.
    calls_per_sample: int = 1
    times_ns: tuple[int, ...]


class Kernel(Struct, frozen=True, kw_only=True):
    name: str
    kind: Literal["kernel", "upload", "retrieval", "copy"] = "kernel"
    on_device: bool = True
    time_s: float


class Witness(Struct, frozen=True, kw_only=True):
    """What places the work on the device."""

    source: Literal["trace", "statement", "construction"]
    detail: str
    # The runtime's own word on where the output lies.
    output_on_device: bool
    kernels: tuple[Kernel, ...] = ()


class UnitEvidence(Struct, frozen=True, kw_only=True):
    unit: Unit = Unit.UNKNOWN
    name: str = N_("unknown")
    basis: Literal["counter", "kernel_name", "inferred", "none"] = "none"
    detail: str = N_("nothing shows which unit ran")
    # Device-wide hardware counters, in percent of the time.
    counters: dict[str, float] = {}


class Ceiling(Struct, frozen=True, kw_only=True):
    """The stated peak that a rate is held against, or why there is none."""

    peak_per_s: float | None
    headroom: float = 1.0
    source: str


class Activity(Struct, frozen=True, kw_only=True):
    """Use of the device while it was timed, as shares of the whole device."""

    own_share: float | None = None
    total_share: float | None = None
    note: str = ""
    disturbances: tuple[str, ...] = ()


class Method(Struct, frozen=True, kw_only=True):
    """How the call was made, in enough detail to repeat it."""

    call: str
    recipe: str
    arithmetic: str
    # Why the format is not native here; None when it is.
    emulation: str | None
    work: float
    work_unit: Literal["FLOP", "OP", "B", "tok"]
    # Of the operands and the output; and with the copies and workspace that the test needs on the device.
    memory_bytes: int
    planned_bytes: int
    # Whether the operands already lie where the device computes, as on a CPU.
    in_place: bool
    versions: dict[str, str]


class Search(Struct, frozen=True, kw_only=True):
    """How a peak's shape and call were chosen. The trials' own times are unchecked, so they are not kept."""

    trials: int
    spent_s: float
    notes: tuple[str, ...] = ()


class Ending(Struct, frozen=True):
    """Why a case did not run to its end."""

    outcome: Outcome
    message: str


class Facts(Struct, kw_only=True):
    # Whether the runtime opened the device.
    opened: bool = False
    method: Method | None = None
    checks: list[Check] = []
    series: list[Series] = []
    witness: Witness | None = None
    unit: UnitEvidence = UnitEvidence()
    ceiling: Ceiling | None = None
    activity: Activity | None = None
    search: Search | None = None
    stopped_by: Literal["settled", "time_budget", "sample_limit"] | None = None
    ending: Ending | None = None
    # Wall time by kind of work, such as the host's checking.
    spent_s: dict[str, float] = {}
    model: ModelFacts | UnsetType = UNSET

    def check(self, kind: type[CheckT]) -> CheckT | None:
        return next((check for check in self.checks if isinstance(check, kind)), None)

    def times(self, clock: Clock, phase: Phase = Phase.MEASUREMENT) -> Series | None:
        return next((s for s in self.series if s.clock is clock and s.phase is phase and s.times_ns), None)
