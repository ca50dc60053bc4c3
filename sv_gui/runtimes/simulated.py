"""A stand-in accelerator with its own buffers, queue and trace, computing through NumPy.

It lets faults that only an accelerator can have be tried on any machine. Records mark it as simulated.
"""

import os
import time
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import Activity, Kernel, UnitEvidence, Witness
from sv_gui.evidence.hardware import Route, RuntimeReport, Sighting
from sv_gui.evidence.vocabulary import DeviceKind
from sv_gui.language import N_
from sv_gui.operations.chunks import Array, as_words, blas
from sv_gui.operations.numpy_calls import numpy_call
from sv_gui.operations.problem import Problem
from sv_gui.protocol.messages import SIMULATED_DEVICES
from sv_gui.runtimes.base import Placed, Runtime
from sv_gui.runtimes.host import HostPlaced, allocate
from sv_gui.runtimes.numpy_cpu import OFFERS, numpy_versions

_MEMORY_BYTES = 2**28
# Slower than any host, so that the made-up clock never claims less time than has passed.
_LAUNCH_NS, _WORK_PER_NS = 50_000, 1.0
_SLOW_FACTOR = 1.2
_WRONG_EVERY = 3


class SimulatedPlaced(HostPlaced):
    in_place = False
    clock_source = N_("a made-up clock, which counts the simulated device's calls")

    def __init__(self, case: Case, problem: Problem, condition: str) -> None:
        super().__init__(case, problem, frozenset())
        self._operands = [allocate(tensor) for tensor in problem.inputs]
        self._retrieved = allocate(problem.output)
        self.call_name, self._call = numpy_call(case.operation, self._operands, self.output)
        self._queue: list[Callable[[], object]] = []
        self._trace: list[Kernel] | None = None
        self._condition, self._calls = condition, 0
        work, _ = problem.signature.work(case.shape, problem.form)
        self._call_ns = (_LAUNCH_NS + work / _WORK_PER_NS) * (_SLOW_FACTOR if condition == "slow" else 1)

    def _enqueue(self, kind: Literal["kernel", "upload", "retrieval"], work: Callable[[], object]) -> None:
        def traced() -> None:
            started = time.perf_counter()
            work()
            if self._trace is not None:
                self._trace.append(Kernel(name=f"simulated {kind}", kind=kind, time_s=time.perf_counter() - started))

        self._queue.append(traced)

    def upload(self) -> None:
        self._enqueue("upload", lambda: list(map(np.copyto, self._operands, self.inputs)))

    def upload_first(self) -> None:
        self._enqueue("upload", lambda: np.copyto(self._operands[0], self.inputs[0]))

    def call(self) -> None:
        self._enqueue("kernel", self._compute)

    def _compute(self) -> None:
        self._call()
        self._calls += 1

    def call_once(self) -> None:
        """The wrong device passes every short test, and errs only now and then in a soak."""
        self.call()
        if self._condition == "wrong" and self.case.role == "soak" and self._calls % _WRONG_EVERY == 0:
            self._queue.append(self._flip_a_bit)

    def _flip_a_bit(self) -> None:
        as_words(self.output).reshape(-1)[self.output.size // 2] ^= 1

    def wait(self) -> None:
        queue, self._queue = self._queue, []
        for work in queue:
            work()

    def fetch(self) -> Array:
        self._enqueue("retrieval", lambda: np.copyto(self._retrieved, self.output))
        self.wait()
        return self._retrieved

    def poison(self) -> None:
        self._queue.append(super().poison)

    def overwrite(self, output: Array) -> None:
        self._enqueue("upload", lambda: np.copyto(self.output, output))
        self.wait()

    def mark(self) -> list[int]:
        reached: list[int] = []
        self._queue.append(lambda: reached.append(self._calls))
        return reached

    def between_ns(self, start: Any, end: Any) -> float:
        return float((end[0] - start[0]) * self._call_ns)

    def witness(self, run: Callable[[], None]) -> tuple[Witness, UnitEvidence]:
        self.wait()
        self._trace = []
        run()
        kernels, self._trace = tuple(self._trace), None
        detail = N_("The simulated device's own trace.")
        witness = Witness(source="trace", detail=detail, output_on_device=True, kernels=kernels)
        return witness, UnitEvidence(detail=N_("a simulated device has no units"))

    def watch(self) -> Callable[[], Activity]:
        return lambda: Activity(note=N_("not attributable: the device is simulated"))


class SimulatedRuntime(Runtime):
    def __init__(self) -> None:
        self._conditions = os.environ[SIMULATED_DEVICES].split(",")

    def report(self) -> RuntimeReport:
        name = "Simulated accelerator"
        sightings = tuple(
            Sighting(
                kind=DeviceKind.ACCELERATOR,
                name=name,
                memory_bytes=_MEMORY_BYTES,
                simulated=True,
                route=Route(runtime="simulated", handle=str(index), name=name, offers=OFFERS),
            )
            for index in range(len(self._conditions))
        )
        return RuntimeReport(runtime="simulated", versions=numpy_versions(), sightings=sightings)

    def free_bytes(self, handle: str) -> int:
        return _MEMORY_BYTES

    def place(self, handle: str, case: Case, problem: Problem) -> Placed:
        blas().limit(limits=1)
        return SimulatedPlaced(case, problem, self._conditions[int(handle)])
