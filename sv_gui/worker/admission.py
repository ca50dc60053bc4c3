"""Decides, before anything large is allocated, whether a case fits the memory and the time."""

import math
import os
import time

from msgspec import structs

from sv_gui.evidence.case import Case, Shape
from sv_gui.evidence.quantities import duration, memory
from sv_gui.inventory.memory import available_bytes
from sv_gui.language import N_
from sv_gui.operations.chunks import MAX_THREADS
from sv_gui.operations.problem import Problem
from sv_gui.operations.problems import problem_for
from sv_gui.runtimes.base import Runtime

NATIVE_LIMIT_S = 180.0
EMULATED_LIMIT_S = 20.0
# The challenge, the probe, two patterns, the checked call, three samples, the clock's check, the witness and the shift.
CALLS_IN_A_CASE = 11
# Each checking thread's temporaries, and the interpreter's own growth.
_HOST_SLACK_BYTES = (64 + 32 * min(MAX_THREADS, os.cpu_count() or 1)) * 2**20
# Work that even an emulated format finishes within a second or so needs no pilot.
_PILOT_FROM = {True: 2**29, False: 2**40}
# A shorter pilot says more about overheads, and about waiting for a busy core, than about the rate.
_TELLING_PILOT_S = 0.15
# Halved dimensions stay multiples of this, which every format accepts.
_PILOT_MULTIPLE = 32


class Refused(Exception):
    pass


def admit_memory(runtime: Runtime, handle: str, case: Case, problem: Problem) -> int:
    """The bytes that the case needs on its device."""
    inputs, output = sum(tensor.size_bytes for tensor in problem.inputs), problem.output.size_bytes
    on_device = inputs + 2 * output + runtime.scratch_bytes(handle, case, problem)
    # The challenge's whole numbers, and each checking thread's rows in float64.
    checking = 2 * sum(math.prod(tensor.shape) for tensor in problem.inputs) + _HOST_SLACK_BYTES
    checking += 64 * max(problem.rows, problem.columns, problem.terms)

    def shortage() -> str | None:
        free = runtime.free_bytes(handle)
        # Beside an accelerator, the host holds pinned buffers and the arrays of an ordinary caller.
        on_host = checking + (on_device if free is None else 2 * inputs + 3 * output)
        needs = (on_device, free, N_("device memory")), (on_host, available_bytes(), N_("host memory"))
        for needed, there, where in needs:
            if there is not None and needed > there:
                return N_(f"This size needs {memory(needed)} of {where}, and {memory(there)} is available.")
        return None

    if shortage():
        runtime.release()
        if why := shortage():
            raise Refused(why)
    return on_device


def admit_time(runtime: Runtime, handle: str, case: Case, problem: Problem, limit_s: float) -> float:
    """The predicted time of one call, from the same call at a smaller size; 0 where it is surely short."""
    work, _ = problem.signature.work(case.shape, problem.form)
    threshold = _PILOT_FROM[case.threads is not None]
    if not problem.signature.is_product or work <= threshold:
        return 0.0
    target = threshold // 8
    while True:
        shape = _shrunk(problem, target)
        pilot_s = pilot(runtime, handle, structs.replace(case, shape=shape))
        call_s = pilot_s * work / problem.signature.work(shape, problem.form)[0]
        if call_s * CALLS_IN_A_CASE <= limit_s:
            return call_s
        if pilot_s >= _TELLING_PILOT_S or target >= work:
            raise Refused(
                N_(
                    f"A pilot predicts {duration(call_s)} a call and {duration(call_s * CALLS_IN_A_CASE)} in all, "
                    f"above the time limit of {duration(limit_s)}. Choose a smaller size, or raise the limit."
                )
            )
        target *= 4


def _shrunk(problem: Problem, target: int) -> Shape:
    shape = list(problem.shape)
    while problem.signature.work(tuple(shape), problem.form)[0] > target:
        largest = shape.index(max(shape))
        half = shape[largest] // 2
        shape[largest] = half - half % _PILOT_MULTIPLE or half
    return tuple(shape)


def pilot(runtime: Runtime, handle: str, case: Case, calls: int = 2) -> float:
    """The shortest of a few unchecked calls."""
    problem = problem_for(case.operation, case.shape, case.dtype)
    placed = runtime.place(handle, case, problem)
    problem.fill_dense(placed.inputs, case.seed)
    placed.upload()
    placed.prepare()
    times = []
    for _ in range(calls):
        placed.wait()
        started = time.perf_counter()
        placed.call_once()
        placed.wait()
        times.append(time.perf_counter() - started)
    return min(times)
