"""What runtimes share whose device has its own buffers and queue, but no clock that can be trusted."""

import math
import time
from abc import abstractmethod
from collections.abc import Callable

from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import Activity
from sv_gui.language import N_
from sv_gui.operations.chunks import Array, copy_into
from sv_gui.operations.problem import Problem
from sv_gui.runtimes.adapter import has_one_answer, unwatched
from sv_gui.runtimes.base import Placed
from sv_gui.runtimes.host import allocate
from sv_gui.runtimes.host_activity import watch_cpu

# Waking the device and hearing back from it takes up to about 0.1 ms, which a sample this long dwarfs.
_SAMPLE_NS = 5_000_000
_MAX_CALLS_PER_SAMPLE = 250


class QueuedPlaced(Placed):
    in_place = False
    clock_source = N_("the host's clock, from an idle queue to an idle queue; a short call shows its launch")

    def __init__(self, case: Case, problem: Problem) -> None:
        self.case, self.problem = case, problem
        self.inputs = [allocate(tensor) for tensor in problem.inputs]
        self.repeatable = has_one_answer(problem)

    @property
    def on_cpu(self) -> bool:
        return self.case.threads is not None

    @abstractmethod
    def compile(self) -> None: ...

    @abstractmethod
    def launch(self, calls: int) -> None:
        """Starts this many calls, one after another."""

    @abstractmethod
    def keep_on_device(self) -> None: ...

    def prepare(self) -> None:
        self.compile()
        self.launch(1)
        # A short sample's time is mostly its launch, so the batch grows in steps.
        while not self.on_cpu and self.calls_per_sample < _MAX_CALLS_PER_SAMPLE:
            start = self.mark()
            self.call()
            if (sample_ns := self.mark() - start) >= _SAMPLE_NS:
                break
            wanted = math.ceil(1.2 * self.calls_per_sample * _SAMPLE_NS / max(sample_ns, 1))
            self.calls_per_sample = min(_MAX_CALLS_PER_SAMPLE, wanted)
        self.wait()

    def call(self) -> None:
        self.launch(self.calls_per_sample)

    def call_once(self) -> None:
        self.launch(1)

    def mark(self) -> int:
        self.wait()
        return time.perf_counter_ns()

    def keep(self) -> Array:
        self.keep_on_device()
        lasting = allocate(self.problem.output)
        copy_into(lasting, self.fetch())
        return lasting

    def watch(self) -> Callable[[], Activity]:
        return watch_cpu(self.case.threads or 1) if self.on_cpu else unwatched
