"""Messages for many requests of one operation and format, whose arrays cross in shared memory."""

from sv_gui.evidence.case import Case, Shape
from sv_gui.evidence.checks import Deviation
from sv_gui.evidence.selection import Spent
from sv_gui.protocol.messages import Message
from sv_gui.protocol.shared_memory import Address

# How many shapes a runtime that compiles each one keeps ready.
PREPARED_SHAPES = 4


class Hold(Message, frozen=True):
    """Keeps a case open under this name. A worker that was started since does not know the name."""

    name: str
    case: Case
    handle: str


class Held(Message, frozen=True):
    # How long the runtime took to open.
    opened_s: float
    prepares: bool


class Serve(Message, frozen=True):
    name: str
    shape: Shape
    # For each operand that is sent, whether its last two axes are stored swapped.
    flipped: tuple[bool, ...]
    # Operands after the first are kept under this number, and left out of later requests.
    weights: int | None
    forget: tuple[int, ...]
    expected_s: float
    # None has the worker draw the operands and check the answer, as it must on another machine.
    memory: Address | None = None
    # The operands may still be on their way: the buffer's mark follows them under this number.
    number: int = 0


class Served(Message, frozen=True):
    spent: Spent | None = None
    # Why it would not take this request. It stays open for others.
    declined: str = ""
    # The case is not open in this worker.
    forgotten: bool = False
    checked: Deviation | None = None


class Drop(Message, frozen=True):
    name: str


ServingRequest = Hold | Serve | Drop
ServingReply = Held | Served
