"""torch on a CUDA or ROCm GPU."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, SupportsInt

import numpy as np
import torch
from torch import Tensor

from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import Activity, UnitEvidence, Witness
from sv_gui.language import N_
from sv_gui.operations.chunks import Array, copy_into, fill_bytes
from sv_gui.operations.problem import Problem
from sv_gui.runtimes.base import POISON_BYTE, SAME, Course, Placed
from sv_gui.runtimes.host import allocate, first_difference
from sv_gui.runtimes.nvidia import NvidiaMonitor
from sv_gui.runtimes.pytorch.calls import as_tensor, as_words, build_call
from sv_gui.runtimes.pytorch.course import gpu_course
from sv_gui.runtimes.pytorch.graphs import record
from sv_gui.runtimes.pytorch.pinned import PinnedBuffers
from sv_gui.runtimes.pytorch.trace import trace_kernels
from sv_gui.runtimes.unit_rules import unit_from_counters, unit_from_kernels

# Launching a graph between two events adds a few microseconds, which a sample this long dwarfs.
_SAMPLE_NS = 400_000
_MAX_CALLS_PER_SAMPLE = 250
_OUTPUT_ROLE = -1
_CACHE_KEPT_BYTES = 2**31


@dataclass(frozen=True)
class _Difference:
    """A comparison that the GPU may still be making."""

    found: Tensor
    word: Tensor
    elements_per_word: int

    def __int__(self) -> int:
        return int(self.word) * self.elements_per_word if self.found else SAME


def _bytes(tensor: Tensor) -> Tensor:
    return tensor.view(-1).view(torch.uint8)


class GpuPlaced(Placed):
    in_place = False
    queues = True
    transfer_buffers = N_("pinned and reused")
    clock_source = N_("GPU events around the replay of a graph that holds the call")

    def __init__(self, case: Case, problem: Problem, pinned: PinnedBuffers, monitor: NvidiaMonitor) -> None:
        self._problem, self._monitor, self._index = problem, monitor, torch.cuda.current_device()
        self._case, self._stream = case, torch.cuda.current_stream()
        if torch.cuda.memory_reserved() > _CACHE_KEPT_BYTES:
            # Each finished graph leaves its own pool behind, which nothing else can use.
            torch.cuda.empty_cache()
        self.inputs = [pinned.lend(role, tensor) for role, tensor in enumerate(problem.inputs)]
        self._retrieved = pinned.lend(_OUTPUT_ROLE, problem.output)
        self._staged = [as_tensor(a, tensor.element) for a, tensor in zip(self.inputs, problem.inputs, strict=True)]
        self._landing = as_tensor(self._retrieved, problem.output.element)
        self._operands = [torch.zeros_like(tensor, device="cuda") for tensor in self._staged]
        self._output = torch.empty_like(self._landing, device="cuda")
        self._call = build_call(case, self._operands, self._output)
        self.call_name = self._call.name

    def upload(self) -> None:
        for operand, staged in zip(self._operands, self._staged, strict=True):
            operand.copy_(staged, non_blocking=True)
        if self._call.repack:
            self._call.repack()

    def prepare(self) -> None:
        # Libraries create their handles and workspaces on a first call, which a graph cannot hold.
        self._call.run()
        self._single = self._sample = record(self._call.run, 1)
        # A short sample's time is mostly its launch, so the batch grows in steps.
        while (sample_ns := self._sample.time_ns()) < _SAMPLE_NS and self.calls_per_sample < _MAX_CALLS_PER_SAMPLE:
            wanted = math.ceil(1.2 * self.calls_per_sample * _SAMPLE_NS / max(sample_ns, 1.0))
            self.calls_per_sample = min(_MAX_CALLS_PER_SAMPLE, wanted)
            self._sample = record(self._call.run, self.calls_per_sample)

    def call(self) -> None:
        self._sample.graph.replay()
        self._output = self._sample.output

    def call_once(self) -> None:
        self._single.graph.replay()
        self._output = self._single.output

    def wait(self) -> None:
        # The whole device, so that work on a stream of the library's own is waited for too.
        torch.cuda.synchronize()

    def fetch(self) -> Array:
        self._landing.copy_(self._output, non_blocking=True)
        self._stream.synchronize()
        return self._retrieved

    def poison(self) -> None:
        _bytes(self._sample.output).fill_(POISON_BYTE)
        if self._output is not self._sample.output:
            _bytes(self._output).fill_(POISON_BYTE)

    def overwrite(self, output: Array) -> None:
        self._output = self._sample.output
        self._output.copy_(as_tensor(output, self._problem.output.element))

    def keep(self) -> Array:
        self._kept = as_words(self._output, 8).clone()
        lasting = allocate(self._problem.output)
        copy_into(lasting, self.fetch())
        return lasting

    def compare(self) -> SupportsInt:
        found, word = (as_words(self._output, 8) != self._kept).view(torch.uint8).max(dim=0)
        return _Difference(found, word, self._kept.element_size() // self._output.element_size())

    def mark(self) -> torch.cuda.Event:
        event = torch.cuda.Event(enable_timing=True)
        event.record(self._stream)
        return event

    def between_ns(self, start: Any, end: Any) -> float:
        return float(start.elapsed_time(end)) * 1e6

    def witness(self, run: Callable[[], None]) -> tuple[Witness, UnitEvidence]:
        self.wait()
        kernels = trace_kernels(run, self._index, self.calls_per_sample)
        witness = Witness(
            source="trace",
            detail=N_("The GPU's execution trace of the timed call."),
            output_on_device=self._output.device == torch.device("cuda", self._index),
            kernels=kernels,
        )
        return witness, unit_from_kernels(kernels, amd=bool(torch.version.hip))

    def count_units(self, run: Callable[[], None], named: UnitEvidence) -> UnitEvidence:
        return unit_from_counters(self._monitor.counters(run), named)

    def course(self) -> Course:
        return gpu_course(self._case, [operand.dtype for operand in (*self._operands, self._output)])

    def copy_on_host(self, target: Array, source: Array) -> None:
        # torch's threads are awake, and copy several times faster than NumPy's one.
        torch.from_numpy(target.view(np.uint8)).copy_(torch.from_numpy(source.view(np.uint8)))

    def to_device(self, words: Array) -> Tensor:
        return torch.from_numpy(words).cuda()

    def throttling(self) -> tuple[str, ...]:
        return self._monitor.throttling()

    def watch(self) -> Callable[[], Activity]:
        return self._monitor.watch()


class TransferPlaced(GpuPlaced):
    """The call is itself an upload and a retrieval, so its output lies on the host."""

    in_place = True
    queues = False
    clock_source = N_("GPU events around a copy to the GPU and one back")

    def prepare(self) -> None:
        self.call_name = N_("Tensor.copy_, from pinned memory and back to it")

    def upload(self) -> None:
        pass

    def call(self) -> None:
        super().upload()
        self._landing.copy_(self._operands[0], non_blocking=True)

    def fetch(self) -> Array:
        self.wait()
        return self._retrieved

    def poison(self) -> None:
        _bytes(self._operands[0]).fill_(POISON_BYTE)
        fill_bytes(self.fetch(), POISON_BYTE)

    def overwrite(self, output: Array) -> None:
        copy_into(self.fetch(), output)

    def keep(self) -> Array:
        self._lasting = allocate(self._problem.output)
        copy_into(self._lasting, self.fetch())
        return self._lasting

    def compare(self) -> int:
        return first_difference(self.fetch(), self._lasting)
