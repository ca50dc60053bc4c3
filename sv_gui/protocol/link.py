"""What crosses the one ssh connection to another machine, where a steward starts the workers."""

from msgspec import Struct

from sv_gui.evidence.hardware import Inventory, RuntimeReport
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.protocol.wire import Reply, Request


class Frame(Struct, frozen=True, tag=True):
    # Which worker, lease or question it belongs to.
    number: int


class Start(Frame, frozen=True):
    name: str
    environment: dict[str, str]


class Tell(Frame, frozen=True):
    request: Request


class Hold(Frame, frozen=True):
    """Asks for the machine's timing lease."""


class End(Frame, frozen=True):
    """Kills the worker, or gives the lease back."""


class Introduce(Frame, frozen=True):
    """Asks who the machine is, after making the changes that are given."""

    label: str | None = None
    enable_tpu: bool = False


class Survey(Frame, frozen=True):
    """Asks for the inventory: why a device cannot be used depends on what is installed there."""

    scanned: Inventory | None
    reports: tuple[RuntimeReport, ...]


class Said(Frame, frozen=True):
    reply: Reply


class Ended(Frame, frozen=True):
    cause: str
    outcome: Outcome = Outcome.ERROR


class Held(Frame, frozen=True):
    # False while other work has the lease.
    granted: bool


class Introduced(Frame, frozen=True):
    machine_id: str
    runtimes: tuple[str, ...]


class Surveyed(Frame, frozen=True):
    inventory: Inventory


Order = Start | Tell | Hold | End | Introduce | Survey
Answer = Said | Ended | Held | Introduced | Surveyed
