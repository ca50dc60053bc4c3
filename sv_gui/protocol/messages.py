"""What the engine and a worker say to each other about cases and devices."""

from typing import Literal

from msgspec import Struct

from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import Facts, Search
from sv_gui.evidence.hardware import Device, Identifiers, Inventory, RuntimeReport
from sv_gui.evidence.readings import Reading
from sv_gui.evidence.soak import Pulse
from sv_gui.evidence.vocabulary import Phase

MAX_MESSAGE_BYTES = 64 * 2**20
# The worker that has no runtime, and answers for the machine itself.
SYSTEM = "system"
# The variable that lists the simulated runtime's devices: each is sound, slow or wrong.
SIMULATED_DEVICES = "SV_GUI_SIMULATED_DEVICES"


class Budget(Struct, frozen=True, kw_only=True):
    """How long a case may take, and how thorough it is."""

    measure_s: float = 0.15
    # False keeps measuring for all of measure_s.
    stop_when_settled: bool = True
    min_samples: int = 3
    # A case predicted to take longer is refused. None picks a limit by whether the format is native.
    limit_s: float | None = None
    transfers: bool = True
    # Hardware counters lag, so reading them costs about half a second.
    counters: Literal["never", "if_unknown", "always"] = "if_unknown"
    # For a case whose role is soak: how long, and what share of the free memory to test first.
    soak_s: float = 0.0
    memory_share: float = 0.0


class Message(Struct, frozen=True, tag=True):
    pass


class Scan(Message, frozen=True):
    pass


class Read(Message, frozen=True):
    devices: tuple[Device, ...]


class Identify(Message, frozen=True):
    devices: tuple[Device, ...]


class Identified(Message, frozen=True):
    identifiers: tuple[Identifiers, ...]


class Expect(Message, frozen=True):
    """Asks for an exact challenge's projections, from its seed."""

    case: Case


class Expected(Message, frozen=True):
    projections: tuple[int, ...] | None


class Open(Message, frozen=True):
    pass


class Run(Message, frozen=True):
    case: Case
    handle: str
    budget: Budget
    # For its sensors, in a soak.
    device: Device | None = None


class Find(Message, frozen=True):
    """Asks for the shape, variant and threads at which this case's format runs fastest."""

    case: Case
    handle: str
    threads: tuple[int, ...]


class Found(Message, frozen=True):
    case: Case
    search: Search


class Soaking(Message, frozen=True):
    device: str
    pulse: Pulse


class Release(Message, frozen=True):
    """Gives back the buffers that were kept for the next case. It has no reply."""


class Cancel(Message, frozen=True):
    """Ends the case in progress, if there is one."""


class Hello(Message, frozen=True):
    version: str


class Scanned(Message, frozen=True):
    inventory: Inventory


class Readings(Message, frozen=True):
    readings: tuple[Reading, ...]


class Opened(Message, frozen=True):
    report: RuntimeReport


class Step(Message, frozen=True):
    """What the worker does next, and how long that should take."""

    name: str
    expected_s: float


class Samples(Message, frozen=True):
    phase: Phase
    calls_per_sample: int
    times_ns: tuple[int, ...]


class SoFar(Message, frozen=True):
    """The facts after each check, which outlive a worker that then dies."""

    facts: Facts


class Done(Message, frozen=True):
    facts: Facts
    # False when the runtime may be left in a broken state.
    healthy: bool = True


class Failed(Message, frozen=True):
    message: str


News = Step | Samples | Soaking | SoFar
CaseRequest = Scan | Read | Identify | Expect | Open | Run | Find | Release | Cancel
CaseReply = Hello | Scanned | Readings | Identified | Expected | Opened | News | Found | Done | Failed
