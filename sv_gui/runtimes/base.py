"""What a runtime provides. Timing, checking and judging are written once, above it."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, SupportsInt

from sv_gui.evidence.case import Case, Shape
from sv_gui.evidence.facts import Activity, UnitEvidence, Witness
from sv_gui.evidence.hardware import RuntimeReport
from sv_gui.language import N_
from sv_gui.operations.chunks import Array, copy_into
from sv_gui.operations.problem import Problem

# NaN or a huge number in every format, and never an answer to the exact challenge.
POISON_BYTE = 0x7F
SAME = -1


class Unsupported(Exception):
    """The runtime has no call for this case."""


@dataclass
class Course:
    """What a search for the peak may try on one device, in one format."""

    # The first is the one at which the variants are raced.
    shapes: list[Shape]
    variants: list[str]
    # Readies a call on unchecked random data, and returns what times it in seconds. Raises Unsupported.
    enter: Callable[[Shape, str], Callable[[], float]]


class Placed(ABC):
    """A problem with its buffers on one device, ready to be called."""

    call_name: str
    # Host arrays to write the inputs into, before upload().
    inputs: list[Array]
    # Whether the device computes in those very arrays.
    in_place: bool
    # Whether the library promises the same bits for the same call.
    repeatable = True
    # Whether call() may return before the work is done.
    queues = False
    calls_per_sample = 1
    transfer_buffers = N_("ordinary host memory")
    clock_source = N_("the host's monotonic clock around the call")

    def upload(self) -> None:  # noqa: B027
        """Starts sending `inputs` to the device."""

    def upload_first(self) -> None:
        """The other inputs have not changed. A runtime that cannot keep them sends them again."""
        self.upload()

    def prepare(self) -> None:  # noqa: B027
        """Compiles or records the call. It runs once, after the first upload."""

    @abstractmethod
    def call(self) -> None:
        """Starts one sample: `calls_per_sample` calls."""

    def call_once(self) -> None:
        self.call()

    def wait(self) -> None:  # noqa: B027
        """Returns when all started work is done."""

    @abstractmethod
    def fetch(self) -> Array:
        """The output on the host, valid until the next call or fetch."""

    @abstractmethod
    def poison(self) -> None:
        """Overwrites the output, so that a call that does nothing shows."""

    @abstractmethod
    def overwrite(self, output: Array) -> None:
        """Replaces the output on the device. Only injected faults use it."""

    @abstractmethod
    def keep(self) -> Array:
        """Keeps the present output for compare(), and returns a lasting copy on the host."""

    @abstractmethod
    def compare(self) -> SupportsInt:
        """The index of an element at or near the first difference from the kept output, or SAME.

        It may be read only after wait().
        """

    def mark(self) -> Any:
        """A point on the device clock."""
        return time.perf_counter_ns()

    def between_ns(self, start: Any, end: Any) -> float:
        return float(end - start)

    @abstractmethod
    def witness(self, run: Callable[[], None]) -> tuple[Witness, UnitEvidence]:
        """`run` makes the timed call and waits for it."""

    def count_units(self, run: Callable[[], None], named: UnitEvidence) -> UnitEvidence:
        """Adds what hardware counters show while `run` is repeated, where there are any."""
        return named

    def course(self) -> Course | None:
        """None where the runtime offers nothing to choose among."""
        return None

    def copy_on_host(self, target: Array, source: Array) -> None:
        copy_into(target, source)

    def to_device(self, words: Array) -> Any:
        """For the memory test: these int64 words in the device's memory, as an array that has ^, != and sum."""
        raise Unsupported(N_("This runtime has no memory test."))

    def throttling(self) -> tuple[str, ...]:
        """Why the device is holding its clocks down right now."""
        return ()

    @abstractmethod
    def watch(self) -> Callable[[], Activity]:
        """Starts watching the device's use; calling the result ends it."""


class Runtime(ABC):
    @abstractmethod
    def report(self) -> RuntimeReport: ...

    @abstractmethod
    def place(self, handle: str, case: Case, problem: Problem) -> Placed: ...

    def check_shape(self, handle: str, case: Case) -> None:  # noqa: B027
        """Raises Unsupported where the call does not take this shape or variant."""

    def scratch_bytes(self, handle: str, case: Case, problem: Problem) -> int:
        """What the library allocates beside operands and output."""
        return 0

    def free_bytes(self, handle: str) -> int | None:
        """Free memory on the device, or None where it computes in the host's."""
        return None

    def release(self) -> None:  # noqa: B027
        """Gives back buffers that were kept for the next case."""

    def is_out_of_memory(self, error: Exception) -> bool:
        return isinstance(error, MemoryError)
