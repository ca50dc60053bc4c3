"""torch reads requests where they lie, and needs no preparing for a new shape."""

import time
from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
from msgspec import structs
from torch import Tensor

from sv_gui.evidence.case import Case
from sv_gui.evidence.selection import Spent
from sv_gui.operations.chunks import Array
from sv_gui.operations.problem import Problem
from sv_gui.runtimes.pytorch.calls import as_tensor, build_call, set_precision
from sv_gui.runtimes.pytorch.pinned import pin, unpin
from sv_gui.runtimes.serving import Service


class _TorchService(Service):
    def __init__(self, case: Case) -> None:
        super().__init__()
        self._case = case

    def _with_weights(self, operands: list[Tensor], weights: int | None) -> list[Tensor]:
        if weights is None:
            return operands
        if len(operands) > 1:
            self.weights[weights] = [operand.clone() for operand in self._laid_out(operands)[1:]]
        return [operands[0], *self.weights[weights]]

    def _laid_out(self, operands: list[Tensor]) -> list[Tensor]:
        """Products of 16 bits or more take either layout. Other calls take the verified one alone."""
        either = self._case.operation in ("matmul", "bmm") and operands[0].element_size() > 1
        return operands if either else [operand.contiguous() for operand in operands]

    def _compute(self, problem: Problem, operands: list[Tensor], output: Tensor) -> Tensor:
        return build_call(structs.replace(self._case, shape=problem.shape), self._laid_out(operands), output).run()


class CpuService(_TorchService):
    def serve(self, problem: Problem, operands: Sequence[Array], output: Array, weights: int | None) -> Spent:
        torch.set_num_threads(self._case.threads or 1)
        set_precision(self._case.dtype)
        started = time.perf_counter_ns()
        inputs = self._with_weights([as_tensor(operand, problem.form.left) for operand in operands], weights)
        landing, kept = as_tensor(output, problem.output.element), time.perf_counter_ns()
        if (answer := self._compute(problem, inputs, landing)) is not landing:
            landing.copy_(answer)
        return Spent(copy_in_ns=kept - started, compute_ns=time.perf_counter_ns() - kept)


class GpuService(_TorchService):
    def __init__(self, handle: str, case: Case) -> None:
        super().__init__(case)
        self._device = torch.device(handle)
        self._marks = [torch.cuda.Event(enable_timing=True) for _ in range(4)]
        self._buffer: Array | None = None

    def use(self, buffer: Array | None) -> None:
        """The buffer gets a twin on the device, so that a request allocates nothing."""
        torch.cuda.set_device(self._device)
        if self._buffer is not None:
            unpin(self._buffer)
        self._buffer, self._twin = None, torch.empty(0)
        torch.cuda.empty_cache()
        if buffer is not None:
            self._twin = torch.empty(buffer.size, dtype=torch.uint8, device=self._device)
            pin(buffer)
            self._buffer = buffer

    def _on_device(self, array: Array, tensor: Tensor) -> Tensor:
        assert self._buffer is not None
        start = (array.ctypes.data - self._buffer.ctypes.data) // array.itemsize
        return self._twin.view(tensor.dtype).as_strided(tensor.shape, tensor.stride(), start)

    def serve(self, problem: Problem, operands: Sequence[Array], output: Array, weights: int | None) -> Spent:
        return self.serve_when(lambda: None, problem, operands, output, weights)

    def serve_when(
        self, ready: Callable[[], None], problem: Problem, operands: Sequence[Array], output: Array, weights: int | None
    ) -> Spent:
        torch.cuda.set_device(self._device)
        set_precision(self._case.dtype)
        staged = [as_tensor(operand, problem.form.left) for operand in operands]
        landing = as_tensor(output, problem.output.element)
        inputs, target = list(map(self._on_device, operands, staged)), self._on_device(output, landing)
        start, uploaded, computed, retrieved = self._marks
        stream = torch.cuda.current_stream()
        ready()
        start.record(stream)
        for on_device, on_host in zip(inputs, staged, strict=True):
            on_device.copy_(on_host, non_blocking=True)
        inputs = self._with_weights(inputs, weights)
        uploaded.record(stream)
        answer = self._compute(problem, inputs, target)
        computed.record(stream)
        landing.copy_(answer, non_blocking=True)
        retrieved.record(stream)
        retrieved.synchronize()
        upload, compute, retrieval = (round(a.elapsed_time(b) * 1e6) for a, b in pairwise(self._marks))
        return Spent(upload_ns=upload, compute_ns=compute, retrieval_ns=retrieval)
