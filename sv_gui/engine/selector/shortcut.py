"""Requests so small that NumPy is done before any other destination could answer.

Predicting them would take longer than computing them, so their predictions are filled in when they are read.
"""

import time
from typing import Any

import numpy as np

from sv_gui.engine.selector.dispatch import Dispatcher
from sv_gui.engine.selector.in_process import InProcessLane
from sv_gui.evidence.selection import Decision, Spent
from sv_gui.operations.chunks import Array
from sv_gui.operations.formats import FORMATS
from sv_gui.operations.load import Load, load_of
from sv_gui.operations.signatures import SIGNATURES

_CALLS = {"matmul": np.matmul, "add": np.add}
# Beyond this the usual path's cost no longer shows, and it watches for drift.
_LONGEST_NS = 500_000
_SIDES = range(16, 513, 16)


class Shortcut:
    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher, self._most_work, self._most_elements = dispatcher, 0, 0
        self._storage, self._multiplies = (
            np.dtype(FORMATS[dispatcher.dtype].left.storage),
            dispatcher.operation == "matmul",
        )
        own = next((found for found in dispatcher.candidates if isinstance(found.lane, InProcessLane)), None)
        if own is None or not isinstance(own.lane, InProcessLane) or dispatcher.operation not in _CALLS:
            return
        self._name, self._lane, self._call = own.name, own.lane, _CALLS[dispatcher.operation]
        nothing = Load((), (), 0, 0, 0, 0)
        others = [found.predictor for found in dispatcher.candidates if found is not own]
        floor_ns = min([_LONGEST_NS, *(found.request_ns(nothing, kept) for found in others for kept in (False, True))])
        for side in _SIDES:
            cube = load_of(dispatcher.operation, dispatcher.dtype, SIGNATURES[dispatcher.operation].from_side(side))
            # Predictions never fall as a request grows, so this bounds every shape with no more work and data.
            size_bytes = 2 * (cube.input_bytes + cube.output_bytes)
            work = cube.work if self._multiplies else size_bytes
            if own.predictor.request_ns(Load((), (), work, *[size_bytes] * 3), kept=False) >= floor_ns:
                break
            self._most_work, self._most_elements = work, size_bytes // self._storage.itemsize

    def answer(self, a: Any, b: Any, kept: bool, started_ns: int) -> Array | None:
        """None leaves the request to the usual path, which also says what is wrong with it."""
        if not (type(a) is type(b) is np.ndarray and a.dtype is b.dtype is self._storage and a.ndim == b.ndim == 2):
            return None
        (m, k), (rows, n) = a.shape, b.shape
        if self._multiplies:
            fits, shape, work, elements = k == rows, (m, n, k), 2 * m * n * k, m * k + k * n + m * n
        else:
            fits, shape, work, elements = m == rows and k == n, (m, n), m * n, 3 * m * n  # type: ignore[assignment]
        if not (fits and 0 < work <= self._most_work and elements <= self._most_elements):
            return None
        called_ns = time.perf_counter_ns()
        output: Array = self._lane.compute(work, called_ns, self._call, a, b)
        ended_ns, dispatcher = time.perf_counter_ns(), self._dispatcher
        dispatcher.requests += 1
        spent = Spent(request_ns=ended_ns - started_ns, compute_ns=ended_ns - called_ns)
        dispatcher.decisions.append(
            Decision(number=dispatcher.requests, shape=shape, kept=kept, chosen=self._name, spent=spent)
        )
        if self._multiplies:
            dispatcher.cores.take(self._name, ended_ns - called_ns, ended_ns)
        return output
