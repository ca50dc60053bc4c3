"""Destinations behind a worker, on this machine or on another."""

import threading
import time
import uuid
import weakref
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress

from msgspec import structs

from sv_gui.engine.lab import Lab
from sv_gui.engine.process import WorkerLost
from sv_gui.engine.selector.lanes import Answer, Declined, Lane, Staging, Weights
from sv_gui.evidence.case import Case
from sv_gui.language import N_
from sv_gui.operations.chunks import Array
from sv_gui.operations.copying import Copying, copy_all, is_flipped, threads_for
from sv_gui.operations.load import Load
from sv_gui.operations.problems import problem_for
from sv_gui.operations.staging import Mark, buffer_bytes, views
from sv_gui.protocol.messages import Open, Opened
from sv_gui.protocol.serving import PREPARED_SHAPES, Drop, Held, Hold, Serve, Served

# For this long after an accelerator was fed, NumPy leaves half of the cores to the copies. Its idle threads spin,
# and on all cores they would make each copy three times slower.
_FEEDING_NS = 30 * 10**9
# A longer copy could outlast the patience with a worker that waits for it.
_OVERLAPPED_BYTES = 2**30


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

    def _request(self, load: Load, flipped: Sequence[bool], weights: Weights | None, expected_ns: float) -> Serve:
        dropped = tuple(number for number, alive in self._resident.items() if alive() is None)
        number = weights.number if weights else None
        return Serve(self._hold.name, load.shape, tuple(flipped), number, dropped, expected_ns / 1e9)

    def _ask(self, request: Serve, weights: Weights | None) -> Served:
        # Until it has answered, the worker may be gone.
        self._held = False
        served = self._lab.ask(self.case, request, Served, self._stop, lambda _: None)
        self._held = not served.forgotten
        for gone in request.forget:
            del self._resident[gone]
        if served.declined:
            raise Declined(served.declined)
        if weights:
            self._resident[weights.number] = weakref.ref(weights)
        if self.prepares:
            self.prepared.pop(request.shape, None)
            self.prepared = dict.fromkeys([*self.prepared, request.shape][-PREPARED_SHAPES:])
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
        sent, staging = operands[: self._sent(load, weights)], self._staging
        problem = problem_for(self.case.operation, load.shape, self.case.dtype)
        buffer, address = staging.buffer(buffer_bytes(problem))
        flipped, started = list(map(is_flipped, sent)), time.perf_counter_ns()
        *staged, landing = views(buffer, problem, flipped)
        staging.requests += 1
        pairs, mark = list(zip(staged, sent, strict=True)), Mark(buffer, staging.requests)
        copying = None
        if (threads := threads_for(pairs)) > 1 and load.input_bytes < _OVERLAPPED_BYTES:
            # The worker wakes and gets ready meanwhile.
            copying = Copying(pairs, threads, threads, mark.tell)
        else:
            copy_all(pairs)
            mark.tell(None)
        copied = time.perf_counter_ns()
        try:
            request = self._request(load, flipped, weights, expected_ns)
            spent = self._ask(structs.replace(request, memory=address, number=staging.requests), weights).spent
        finally:
            if copying:
                copying.finish()
        if spent is None:
            return None
        answered = time.perf_counter_ns()
        output = staging.outputs.new(landing.shape, self._storage, load.output_bytes)
        copy_all([(output, landing)])
        ended = time.perf_counter_ns()
        if copying and self.case.threads is None:
            staging.feeding_until_ns = ended + _FEEDING_NS
        spent.copy_in_ns = max(0, spent.copy_in_ns + (copying.ended_ns if copying else copied) - started)
        spent.copy_out_ns += ended - answered
        return output, spent


class OnHostLane(WorkerLane):
    """On another machine the worker makes the request up, times it and checks it."""

    path = "on_host"

    def _attempt(
        self, load: Load, operands: Sequence[Array], weights: Weights | None, expected_ns: float
    ) -> Answer | None:
        served = self._ask(self._request(load, [False] * self._sent(load, weights), weights, expected_ns), weights)
        return (served.checked, served.spent) if served.checked and served.spent else None
