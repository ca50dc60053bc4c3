"""Answers requests of any shape, in one operation and format, from a transfer buffer."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from msgspec import structs

from sv_gui.evidence.case import Case, Shape
from sv_gui.evidence.selection import Spent
from sv_gui.operations.chunks import Array, blas
from sv_gui.operations.copying import copy_all
from sv_gui.operations.numpy_calls import numpy_call
from sv_gui.operations.problem import Problem
from sv_gui.protocol.serving import PREPARED_SHAPES
from sv_gui.runtimes.base import Placed, Runtime


class Service(ABC):
    # Whether a new shape has to be compiled first.
    prepares = False
    # Whether operands have to lie in the transfer buffer.
    stages = True

    def __init__(self) -> None:
        # Operands after the first, by the caller's number for them.
        self.weights: dict[int, Any] = {}

    def use(self, buffer: Array | None) -> None:  # noqa: B027
        """Requests lie in this buffer from now on; None gives the last one up."""

    def serve_arriving(
        self, arrivals: Iterable[int], problem: Problem, operands: Sequence[Array], output: Array, weights: int | None
    ) -> Spent:
        """`arrivals` gives how many of the operands' leading bytes are in place, and ends when all are."""
        for _ in arrivals:
            pass
        return self.serve(problem, operands, output, weights)

    @abstractmethod
    def serve(self, problem: Problem, operands: Sequence[Array], output: Array, weights: int | None) -> Spent:
        """With a number for `weights`, operands after the first are kept if given, and recalled if not."""


class NumpyService(Service):
    """What a caller's own NumPy would do, for a caller on another machine."""

    stages = False

    def __init__(self, case: Case) -> None:
        super().__init__()
        self._case = case

    def serve(self, problem: Problem, operands: Sequence[Array], output: Array, weights: int | None) -> Spent:
        with blas().limit(limits=self._case.threads):
            started = time.perf_counter_ns()
            numpy_call(self._case.operation, operands, output)[1]()
            return Spent(compute_ns=time.perf_counter_ns() - started)


class PlacedService(Service):
    """Through the very call that a case verifies, placed once for each of the latest shapes."""

    prepares = True

    def __init__(self, runtime: Runtime, handle: str, case: Case) -> None:
        super().__init__()
        self._runtime, self._handle, self._case = runtime, handle, case
        # With the weights that each last had.
        self._placed: dict[Shape, tuple[Placed, int | None]] = {}

    def serve(self, problem: Problem, operands: Sequence[Array], output: Array, weights: int | None) -> Spent:
        started = time.perf_counter_ns()
        placed, had = self._placed.pop(problem.shape) if problem.shape in self._placed else (self._place(problem), None)
        prepared = time.perf_counter_ns()
        if weights is not None and len(operands) > 1:
            self.weights[weights] = [np.array(operand) for operand in operands[1:]]
        in_place = weights is not None and had == weights
        given = operands if weights is None or in_place else [operands[0], *self.weights[weights]]
        copy_all(list(zip(placed.inputs, given, strict=False)))
        copied = time.perf_counter_ns()
        placed.upload_first() if in_place else placed.upload()
        placed.wait()
        uploaded = time.perf_counter_ns()
        placed.call_once()
        placed.wait()
        computed = time.perf_counter_ns()
        answer = placed.fetch()
        fetched = time.perf_counter_ns()
        copy_all([(output, answer)])
        self._placed[problem.shape] = placed, weights
        return Spent(
            prepare_ns=prepared - started,
            copy_in_ns=copied - prepared,
            upload_ns=uploaded - copied,
            compute_ns=computed - uploaded,
            retrieval_ns=fetched - computed,
            copy_out_ns=time.perf_counter_ns() - fetched,
        )

    def _place(self, problem: Problem) -> Placed:
        if len(self._placed) >= PREPARED_SHAPES:
            del self._placed[next(iter(self._placed))]
        placed = self._runtime.place(self._handle, structs.replace(self._case, shape=problem.shape), problem)
        for staged in placed.inputs:
            staged.fill(0)
        placed.upload()
        placed.prepare()
        return placed


def service_for(runtime: Runtime, handle: str, case: Case) -> Service:
    if case.runtime == "torch" and handle.startswith(("cpu", "cuda")):
        from sv_gui.runtimes.pytorch.serving import CpuService, GpuService

        return CpuService(case) if handle == "cpu" else GpuService(handle, case)
    return NumpyService(case) if case.runtime == "numpy" else PlacedService(runtime, handle, case)
