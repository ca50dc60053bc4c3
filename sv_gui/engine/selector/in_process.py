"""NumPy in the caller's own process."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from sv_gui.engine.selector.lanes import Answer, Lane, Staging, Weights
from sv_gui.evidence.case import Case
from sv_gui.evidence.selection import Spent
from sv_gui.operations.chunks import Array, blas
from sv_gui.operations.copying import COPY_THREADS
from sv_gui.operations.load import Load
from sv_gui.operations.numpy_calls import numpy_call
from sv_gui.operations.signatures import SIGNATURES

# A BLAS does less than this on one thread.
_THREADED_WORK = 2**19
# From here on, half of the threads would lose more than the copies gain.
_LONG_WORK = 2**32
# Half of the threads take from one to two times as long.
_SLOWING = 1.5


class InProcessLane(Lane):
    path = "in_process"

    def __init__(self, case: Case, staging: Staging, threads: int | None) -> None:
        """With no number of threads, NumPy keeps the caller's."""
        super().__init__(case)
        self._staging, self._threads = staging, threads
        self._libraries = blas().lib_controllers if SIGNATURES[case.operation].is_product else []

    def threads(self) -> int | None:
        return self._threads or max((library.num_threads for library in self._libraries), default=None)

    def _gives_way(self, work: int, now_ns: int) -> bool:
        return now_ns < self._staging.feeding_until_ns and _THREADED_WORK < work < _LONG_WORK and not self._threads

    def slowing(self, load: Load, now_ns: int) -> float:
        return _SLOWING if self._libraries and self._gives_way(load.work, now_ns) else 1.0

    def compute(self, work: int, now_ns: int, call: Callable[..., Any], *operands: Array) -> Any:
        if work <= _THREADED_WORK or not (self._threads or self._gives_way(work, now_ns)):
            return call(*operands)
        # threadpoolctl's own context manager costs more than a small request.
        usual = [(library, library.get_num_threads()) for library in self._libraries]
        for library, threads in usual:
            library.set_num_threads(self._threads or min(threads, COPY_THREADS))
        try:
            return call(*operands)
        finally:
            for library, threads in usual:
                library.set_num_threads(threads)

    def serve(self, load: Load, operands: Sequence[Array], weights: Weights | None, expected_ns: float) -> Answer:
        started = time.perf_counter_ns()
        output = self._staging.outputs.new(load.shapes[-1], self._storage, load.output_bytes)
        self.compute(load.work, started, numpy_call(self.case.operation, operands, output)[1])
        return output, Spent(compute_ns=time.perf_counter_ns() - started)
