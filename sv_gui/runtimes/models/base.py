"""What a runtime provides for a model. The loop that checks and times it is written once, above it."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from sv_gui.evidence.facts import Activity, Witness
from sv_gui.language import N_
from sv_gui.operations.chunks import Array

# Called often during long work. It raises when the user has pressed Stop.
Pulse = Callable[[], None]


class UnusableModel(Exception):
    """The model's files, or the prompt, cannot be used. The message names the cause."""


class Decoder(ABC):
    """A model on one device, ready for one prompt and one number of new tokens."""

    call_name: str

    @abstractmethod
    def start(self) -> int:
        """Reads the prompt afresh, and returns the token with the highest logit."""

    @abstractmethod
    def step(self, token: int) -> int:
        """Reads one more token, and returns the next."""

    @abstractmethod
    def logits(self) -> Array:
        """Those behind the last token returned, as a float32 copy on the host."""

    @abstractmethod
    def witness(self, run: Callable[[], None]) -> Witness:
        """`run` makes one step."""

    @abstractmethod
    def watch(self) -> Callable[[], Activity]:
        """Starts watching the device's use; calling the result ends it."""

    @abstractmethod
    def peak_memory(self) -> tuple[int | None, str]:
        """In bytes, with what was measured."""


def resident_memory() -> tuple[int, str]:
    import psutil

    return psutil.Process().memory_info().rss, N_("the worker's resident memory after generating, libraries included")
