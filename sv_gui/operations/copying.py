"""Copies of any strides, on as many threads as their size repays."""

import os
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np

from sv_gui.operations.chunks import MAX_THREADS, Array

# Half of the CPUs: the rest are left to the spinning threads of the caller's BLAS.
_USABLE_CPUS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
COPY_THREADS = max(1, min(MAX_THREADS, _USABLE_CPUS // 2))
# Waking a thread costs about as much as copying this.
_BYTES_A_THREAD = 2**19
# Threads wake at different times, and the early ones take more of the pieces.
_PIECES_A_THREAD = 3
Pairs = Sequence[tuple[Array, Array]]


def is_flipped(operand: Array) -> bool:
    """Such an operand crosses as it lies: transposing it on the host would cost more than the product."""
    return abs(operand.strides[-1]) > abs(operand.strides[-2]) and not operand.flags.c_contiguous


def threads_for(pairs: Pairs) -> int:
    return min(COPY_THREADS, sum([target.nbytes for target, _ in pairs]) // _BYTES_A_THREAD)


@cache
def _helper(_number: int) -> "queue.SimpleQueue[Callable[[], None]]":
    """An executor's futures would cost more than a small copy."""
    jobs: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()

    def work() -> None:
        while True:
            jobs.get()()

    threading.Thread(target=work, name="copy", daemon=True).start()
    return jobs


def _pieces(pairs: Pairs, count: int) -> Iterator[tuple[Array, Array, slice]]:
    total = sum([target.nbytes for target, _ in pairs])
    for target, source in pairs:
        if is_flipped(target):
            target, source = target.mT, source.mT
        share = max(1, count * target.nbytes // total)
        axis = next((axis for axis, length in enumerate(target.shape) if length >= share), 0)
        target, source = target.swapaxes(0, axis), source.swapaxes(0, axis)
        step = -(-len(target) // share)
        yield from ((target, source, slice(start, start + step)) for start in range(0, len(target), step))


class Copying:
    """Goes on in the background. The thread that ends the last piece calls `then`."""

    def __init__(self, pairs: Pairs, helpers: int, threads: int, then: Callable[[], None] = lambda: None) -> None:
        pieces = list(_pieces(pairs, threads * _PIECES_A_THREAD))
        self._waiting, self._unfinished, self._then = iter(pieces), list(range(len(pieces))), then
        self._ended, self.ended_ns = threading.Lock(), 0
        self._ended.acquire()
        for number in range(helpers):
            _helper(number).put(self._drain)

    def _drain(self) -> None:
        for target, source, part in self._waiting:
            try:
                np.copyto(target[part], source[part])
            finally:
                if self._unfinished.pop() == 0:
                    self.ended_ns = time.perf_counter_ns()
                    self._then()
                    self._ended.release()

    def finish(self) -> None:
        self._drain()
        self._ended.acquire()


def copy_all(pairs: Pairs) -> None:
    if (threads := threads_for(pairs)) > 1:
        Copying(pairs, threads - 1, threads).finish()
    else:
        for target, source in pairs:
            np.copyto(target, source)
