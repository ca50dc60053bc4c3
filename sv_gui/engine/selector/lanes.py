"""What every way from a caller to a destination shares."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from sv_gui.evidence.case import Case, Shape
from sv_gui.evidence.checks import Deviation
from sv_gui.evidence.quantities import memory
from sv_gui.evidence.selection import Path, Spent
from sv_gui.inventory.memory import available_bytes
from sv_gui.language import N_
from sv_gui.operations.chunks import Array
from sv_gui.operations.load import Load, output_element
from sv_gui.operations.staging import Outputs
from sv_gui.protocol.shared_memory import Address, SharedMemory

# The output, or on another machine the worker's own check of it.
Answer = tuple[Array | Deviation, Spent]


class Declined(Exception):
    """The destination does not take this request, but stays open for others."""


def require_memory(needed_bytes: int) -> None:
    if (free := available_bytes()) is not None and needed_bytes > free:
        raise Declined(N_(f"This size needs {memory(needed_bytes)} of host memory, and {memory(free)} is available."))


class Weights:
    """Operands that many requests share. A device that has been sent them keeps them while this object lives."""

    _numbers = itertools.count()

    def __init__(self, arrays: Sequence[Array]) -> None:
        self.arrays, self.number = tuple(arrays), next(self._numbers)

    def __reduce__(self) -> tuple[type["Weights"], tuple[object, ...]]:
        """A copy gets a number of its own: in another process, this one may stand for other weights."""
        return Weights, (self.arrays,)


class Staging:
    """The transfer buffer and the outputs' memory, which all of a caller's lanes share."""

    def __init__(self, least_bytes: int) -> None:
        self._least_bytes, self.outputs = least_bytes, Outputs()
        self._memory: SharedMemory | None = None
        self.requests, self.feeding_until_ns = 0, 0

    def buffer(self, needed_bytes: int) -> tuple[Array, Address]:
        if self._memory is None or self._memory.address.size_bytes < needed_bytes:
            require_memory(2 * needed_bytes)
            self._close_memory()
            self._memory = SharedMemory(max(needed_bytes, self._least_bytes))
        return np.frombuffer(self._memory.mapped, np.uint8), self._memory.address

    def _close_memory(self) -> None:
        if self._memory is not None:
            self._memory.close()
        self._memory = None

    def close(self) -> None:
        self._close_memory()
        self.outputs.release()


class Lane(ABC):
    path: Path
    prepares = False
    # How long its runtime took to open.
    opened_s = 0.0

    def __init__(self, case: Case) -> None:
        self.case, self._storage = case, np.dtype(output_element(case.operation, case.dtype).storage)
        self.prepared: dict[Shape, None] = {}

    def lacks(self, weights: Weights) -> bool:
        return False

    def threads(self) -> int | None:
        return self.case.threads

    def slowing(self, load: Load, now_ns: int) -> float:
        """Against its calibration, by the Selector's own doing."""
        return 1.0

    @abstractmethod
    def serve(self, load: Load, operands: Sequence[Array], weights: Weights | None, expected_ns: float) -> Answer:
        """Raises Declined or WorkerLost. The request's whole time is left at 0 where the caller can take it."""

    def close(self) -> None:  # noqa: B027
        pass
