"""The ways from a caller to a destination."""

import itertools
import threading
import time
import uuid
import weakref
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from sv_gui.engine.lab import Lab
from sv_gui.engine.process import WorkerLost
from sv_gui.evidence.case import Case, Shape
from sv_gui.evidence.checks import Deviation
from sv_gui.evidence.quantities import memory
from sv_gui.evidence.selection import Path, Spent
from sv_gui.inventory.memory import available_bytes
from sv_gui.language import N_
from sv_gui.operations.chunks import Array, blas
from sv_gui.operations.load import Load, output_element
from sv_gui.operations.numpy_calls import numpy_call
from sv_gui.operations.problems import problem_for
from sv_gui.operations.staging import Outputs, buffer_bytes, copy_array, is_flipped, views
from sv_gui.protocol.messages import Open, Opened
from sv_gui.protocol.serving import PREPARED_SHAPES, Drop, Held, Hold, Serve, Served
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


class Staging:
    """The transfer buffer and the outputs' memory, which all of a caller's lanes share."""

    def __init__(self, least_bytes: int) -> None:
        self._least_bytes, self.outputs = least_bytes, Outputs()
        self._memory: SharedMemory | None = None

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

    @abstractmethod
    def serve(self, load: Load, operands: Sequence[Array], weights: Weights | None, expected_ns: float) -> Answer:
        """Raises Declined or WorkerLost. The request's whole time is left at 0 where the caller can take it."""

    def close(self) -> None:  # noqa: B027
        pass


class InProcessLane(Lane):
    path = "in_process"

    def __init__(self, case: Case, staging: Staging, threads: int | None) -> None:
        """With no number of threads, NumPy keeps the caller's."""
        super().__init__(case)
        self._outputs, self._threads = staging.outputs, threads

    def threads(self) -> int | None:
        return self._threads or max((library["num_threads"] for library in blas().info()), default=None)

    def serve(self, load: Load, operands: Sequence[Array], weights: Weights | None, expected_ns: float) -> Answer:
        started = time.perf_counter_ns()
        output = self._outputs.new(load.shapes[-1], self._storage, load.output_bytes)
        call = numpy_call(self.case.operation, operands, output)[1]
        if self._threads is None:
            call()
        else:
            with blas().limit(limits=self._threads):
                call()
        return output, Spent(compute_ns=time.perf_counter_ns() - started)


class WorkerLane(Lane):
    """A case held open in a worker."""

    def __init__(self, case: Case, handle: str, versions: dict[str, str], lab: Lab, stop: threading.Event) -> None:
        super().__init__(case)
        self._hold, self._versions = Hold(uuid.uuid4().hex, case, handle), versions
        self._lab, self._stop, self._held = lab, stop, False
        self._resident: dict[int, weakref.ref[Weights]] = {}

    def lacks(self, weights: Weights) -> bool:
        return weights.number not in self._resident

    def open(self) -> None:
        """A worker that was started since the verification may have loaded other software."""
        self._resident, self.prepared = {}, {}
        report = self._lab.ask(self.case, Open(), Opened, self._stop, lambda _: None).report
        if report.versions != self._versions:
            raise WorkerLost(N_("Its software has changed since it was verified and calibrated."))
        held = self._lab.ask(self.case, self._hold, Held, self._stop, lambda _: None)
        self._held, self.prepares, self.opened_s = True, held.prepares, held.opened_s

    def _sent(self, load: Load, weights: Weights | None) -> int:
        """How many operands have to cross."""
        if not self._held:
            self.open()
        return len(load.shapes) - 1 if weights is None or self.lacks(weights) else 1

    def _ask(
        self, load: Load, address: Address | None, flipped: Sequence[bool], weights: Weights | None, expected_ns: float
    ) -> Served:
        dropped = tuple(number for number, alive in self._resident.items() if alive() is None)
        number = weights.number if weights else None
        request = Serve(self._hold.name, load.shape, address, tuple(flipped), number, dropped, expected_ns / 1e9)
        # Until it has answered, the worker may be gone.
        self._held = False
        served = self._lab.ask(self.case, request, Served, self._stop, lambda _: None)
        self._held = not served.forgotten
        for gone in dropped:
            del self._resident[gone]
        if served.declined:
            raise Declined(served.declined)
        if weights:
            self._resident[weights.number] = weakref.ref(weights)
        if self.prepares:
            self.prepared.pop(load.shape, None)
            self.prepared = dict.fromkeys([*self.prepared, load.shape][-PREPARED_SHAPES:])
        return served

    def serve(self, load: Load, operands: Sequence[Array], weights: Weights | None, expected_ns: float) -> Answer:
        # Other work in the lab may have replaced the worker, and then the case is opened once more.
        for _ in range(2):
            if answer := self._attempt(load, operands, weights, expected_ns):
                return answer
        raise WorkerLost(N_("The worker keeps losing the open case."))

    @abstractmethod
    def _attempt(
        self, load: Load, operands: Sequence[Array], weights: Weights | None, expected_ns: float
    ) -> Answer | None: ...

    def close(self) -> None:
        if self._held:
            self._held = False
            with suppress(WorkerLost):
                self._lab.ask(self.case, Drop(self._hold.name), Served, threading.Event(), lambda _: None)


class SharedMemoryLane(WorkerLane):
    path = "shared_memory"

    def __init__(
        self, case: Case, handle: str, versions: dict[str, str], lab: Lab, stop: threading.Event, staging: Staging
    ) -> None:
        super().__init__(case, handle, versions, lab, stop)
        self._staging = staging

    def _attempt(
        self, load: Load, operands: Sequence[Array], weights: Weights | None, expected_ns: float
    ) -> Answer | None:
        sent, problem = (
            operands[: self._sent(load, weights)],
            problem_for(self.case.operation, load.shape, self.case.dtype),
        )
        buffer, address = self._staging.buffer(buffer_bytes(problem))
        flipped, started = list(map(is_flipped, sent)), time.perf_counter_ns()
        *staged, landing = views(buffer, problem, flipped)
        for target, operand in zip(staged, sent, strict=True):
            copy_array(target, operand)
        copied = time.perf_counter_ns()
        if (spent := self._ask(load, address, flipped, weights, expected_ns).spent) is None:
            return None
        answered = time.perf_counter_ns()
        copy_array(output := self._staging.outputs.new(landing.shape, self._storage, load.output_bytes), landing)
        spent.copy_in_ns += copied - started
        spent.copy_out_ns += time.perf_counter_ns() - answered
        return output, spent


class OnHostLane(WorkerLane):
    """On another machine the worker makes the request up, times it and checks it."""

    path = "on_host"

    def _attempt(
        self, load: Load, operands: Sequence[Array], weights: Weights | None, expected_ns: float
    ) -> Answer | None:
        served = self._ask(load, None, [False] * self._sent(load, weights), weights, expected_ns)
        return (served.checked, served.spent) if served.checked and served.spent else None
