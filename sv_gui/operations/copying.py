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
_LARGEST_PIECE_BYTES = 2**21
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


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_helper.cache_clear)


def _pieces(pairs: Pairs, threads: int) -> Iterator[tuple[Array, Array, slice, int]]:
    """Each with the number of bytes that are in place once it and those before it are."""
    total, before = sum([target.nbytes for target, _ in pairs]), 0
    count = max(threads * _PIECES_A_THREAD, total // _LARGEST_PIECE_BYTES)
    for target, source in pairs:
        if is_flipped(target):
            target, source = target.mT, source.mT
        share = max(1, count * target.nbytes // total)
        axis = next((axis for axis, length in enumerate(target.shape) if length >= share), 0)
        target, source = target.swapaxes(0, axis), source.swapaxes(0, axis)
        step, row_bytes = -(-len(target) // share), 0 if axis else target.nbytes // len(target)
        for start in range(0, len(target), step):
            yield target, source, slice(start, start + step), before + row_bytes * min(len(target), start + step)
        before += target.nbytes


class Copying:
    """Goes on in the background. `tell` hears how many leading bytes are in place, and then None."""

    def __init__(
        self, pairs: Pairs, helpers: int, threads: int, tell: Callable[[int | None], None] = lambda _: None
    ) -> None:
        pieces = list(_pieces(pairs, threads))
        self._waiting, self._tell = enumerate(pieces), tell
        self._reaches: list[int | None] = [*(piece[3] for piece in pieces[:-1]), None]
        self._done, self._leading, self._guard = set[int](), 0, threading.Lock()
        self._ended, self.ended_ns = threading.Lock(), 0
        self._ended.acquire()
        for number in range(helpers):
            _helper(number).put(self._drain)

    def _drain(self) -> None:
        for number, (target, source, part, _) in self._waiting:
            try:
                np.copyto(target[part], source[part])
            finally:
                self._finished(number)

    def _finished(self, number: int) -> None:
        with self._guard:
            self._done.add(number)
            while self._leading in self._done:
                self._tell(self._reaches[self._leading])
                self._leading += 1
            if self._leading == len(self._reaches):
                self.ended_ns = time.perf_counter_ns()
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
