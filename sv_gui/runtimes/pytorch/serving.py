"""torch reads requests where they lie, and needs no preparing for a new shape."""

import time
from collections.abc import Iterable, Sequence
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

_SMALLEST_UPLOAD_BYTES, _MOST_EARLY_UPLOADS = 2**21, 16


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
        self._stream = torch.cuda.Stream(self._device)
        self._marks, self._early_marks = _events(4), [_events(2) for _ in range(_MOST_EARLY_UPLOADS)]
        self._buffer: Array | None = None

    def use(self, buffer: Array | None) -> None:
        """The buffer gets a twin on the device, so that a request allocates nothing."""
        torch.cuda.set_device(self._device)
        if self._buffer is not None:
            unpin(self._buffer)
        self._buffer, self._twin, self._pinned = None, torch.empty(0), torch.empty(0)
        torch.cuda.empty_cache()
        if buffer is not None:
            self._twin = torch.empty(buffer.size, dtype=torch.uint8, device=self._device)
            pin(buffer)
            self._buffer, self._pinned = buffer, torch.from_numpy(buffer)

    def _offset(self, array: Array) -> int:
        return int(array.ctypes.data - self._pinned.data_ptr())

    def _on_device(self, array: Array, tensor: Tensor) -> Tensor:
        start = self._offset(array) // array.itemsize
        return self._twin.view(tensor.dtype).as_strided(tensor.shape, tensor.stride(), start)

    def serve(self, problem: Problem, operands: Sequence[Array], output: Array, weights: int | None) -> Spent:
        return self.serve_arriving((), problem, operands, output, weights)

    def _upload(self, start: int, end: int, marks: Sequence[torch.cuda.Event]) -> None:
        marks[0].record(self._stream)
        self._twin[start:end].copy_(self._pinned[start:end], non_blocking=True)
        marks[1].record(self._stream)

    def serve_arriving(
        self, arrivals: Iterable[int], problem: Problem, operands: Sequence[Array], output: Array, weights: int | None
    ) -> Spent:
        """Uploads what has arrived while the caller is still copying the rest."""
        torch.cuda.set_device(self._device)
        torch.cuda.set_stream(self._stream)
        set_precision(self._case.dtype)
        landing = as_tensor(output, problem.output.element)
        inputs = [self._on_device(operand, as_tensor(operand, problem.form.left)) for operand in operands]
        target, first, last = self._on_device(output, landing), self._offset(operands[0]), self._offset(output)
        least_bytes, sent, early = max(_SMALLEST_UPLOAD_BYTES, (last - first) // _MOST_EARLY_UPLOADS + 1), first, 0
        for leading_bytes in arrivals:
            # The padding between operands only makes this fall short of what is there.
            if first + leading_bytes >= sent + least_bytes:
                self._upload(sent, sent := first + leading_bytes, self._early_marks[early])
                early += 1
        self._upload(sent, last, self._marks)
        answer = self._compute(problem, self._with_weights(inputs, weights), target)
        self._marks[2].record(self._stream)
        landing.copy_(answer, non_blocking=True)
        self._marks[3].record(self._stream)
        self._marks[3].synchronize()
        upload, compute, retrieval = (_between_ns(*marks) for marks in pairwise(self._marks))
        hidden = sum(_between_ns(*marks) for marks in self._early_marks[:early])
        # The caller adds its whole copy, of which this much went by during the upload.
        return Spent(copy_in_ns=-hidden, upload_ns=upload + hidden, compute_ns=compute, retrieval_ns=retrieval)


def _events(count: int) -> list[torch.cuda.Event]:
    return [torch.cuda.Event(enable_timing=True) for _ in range(count)]


def _between_ns(start: torch.cuda.Event, end: torch.cuda.Event) -> int:
    return round(float(start.elapsed_time(end)) * 1e6)
