"""torch on Intel's GPUs (XPU) and Apple's (MPS), where calls are launched one by one."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import UnitEvidence, Witness
from sv_gui.evidence.vocabulary import Unit
from sv_gui.language import N_
from sv_gui.operations.chunks import Array
from sv_gui.operations.problem import Problem
from sv_gui.runtimes.adapter import traced_kernels
from sv_gui.runtimes.base import POISON_BYTE, SAME
from sv_gui.runtimes.host import allocate
from sv_gui.runtimes.pytorch.calls import as_tensor, build_call
from sv_gui.runtimes.queued import QueuedPlaced

# "… will fall back to run on the CPU", or "Aten Op fallback from XPU to CPU".
_FALLBACK = re.compile(r"fall ?back.*CPU", re.IGNORECASE)
# torch warns of a fallback once in a process, so the warning is kept for later cases of the same work.
_fallbacks: dict[str, str] = {}


@contextmanager
def noting_fallback(work: str) -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield
    for warning in caught:
        if _FALLBACK.search(str(warning.message)):
            _fallbacks[work] = str(warning.message)[:300]


def stated_witness(work: str, stated: str, on_device: bool) -> Witness:
    fallback = _fallbacks.get(work)
    detail = N_(f"torch warned: {fallback}") if fallback else stated
    return Witness(source="statement", detail=detail, output_on_device=on_device and not fallback)


def _bytes(tensor: Tensor) -> Tensor:
    return tensor.view(-1).view(torch.uint8)


class EagerPlaced(QueuedPlaced):
    """Timed on the host: MPS events can hang, and no XPU's have been held against another clock."""

    def __init__(self, case: Case, problem: Problem, device: torch.device) -> None:
        super().__init__(case, problem)
        self._device, self._backend = device, torch.get_device_module(device)
        self._work = f"{case.operation} {case.dtype}"
        self._retrieved = allocate(problem.output)
        self._staged = [as_tensor(a, t.element) for a, t in zip(self.inputs, problem.inputs, strict=True)]
        self._landing = as_tensor(self._retrieved, problem.output.element)
        self._operands = [torch.empty_like(tensor, device=device) for tensor in self._staged]
        self._output = torch.empty_like(self._landing, device=device)
        self._call = build_call(case, self._operands, self._output)
        self.call_name = N_(f"{self._call.name}, computed by torch's {device.type.upper()} back end")

    def upload(self) -> None:
        for operand, staged in zip(self._operands, self._staged, strict=True):
            operand.copy_(staged)

    def compile(self) -> None:
        with noting_fallback(self._work):
            self.launch(1)

    def launch(self, calls: int) -> None:
        for _ in range(calls):
            self._output = self._call.run()

    def wait(self) -> None:
        self._backend.synchronize()

    def fetch(self) -> Array:
        self._landing.copy_(self._output)
        return self._retrieved

    def poison(self) -> None:
        _bytes(self._output).fill_(POISON_BYTE)

    def overwrite(self, output: Array) -> None:
        self._output.copy_(as_tensor(output, self.problem.output.element))

    def keep_on_device(self) -> None:
        self._kept = _bytes(self._output).clone()

    def compare(self) -> int:
        found, byte = (_bytes(self._output) != self._kept).view(torch.uint8).max(dim=0)
        return int(byte) // self._output.element_size() if found else SAME

    def witness(self, run: Callable[[], None]) -> tuple[Witness, UnitEvidence]:
        run()
        stated = N_(f"torch holds the {self._output.dtype} output on {self._output.device}, with its fallback off.")
        return stated_witness(self._work, stated, self._output.device.type == self._device.type), UnitEvidence()


class XpuPlaced(EagerPlaced):
    def witness(self, run: Callable[[], None]) -> tuple[Witness, UnitEvidence]:
        self.wait()
        with torch.autograd.profiler.profile(use_device="xpu", use_kineto=True, use_cpu=False) as profile:
            stated, _ = super().witness(run)
        events = (
            (event.name(), event.device_index() == self._device.index, event.duration_ns() / 1e9)
            for event in profile.kineto_results.events()
            if event.device_type().name == "XPU"
        )
        witness = Witness(
            source="trace",
            detail=N_(f"The GPU's execution trace of the timed call. {stated.detail}"),
            output_on_device=stated.output_on_device,
            kernels=traced_kernels(events, self.calls_per_sample),
        )
        return witness, self._inferred_unit()

    def _inferred_unit(self) -> UnitEvidence:
        """oneDNN chooses XMX inside one kernel, whose name is the same either way."""
        has_xmx = torch.xpu.get_device_properties(self._device).has_subgroup_matrix_multiply_accumulate
        if has_xmx and self.problem.signature.is_product and self.case.dtype in ("fp16", "bf16", "int8"):
            why = N_("the GPU has XMX for this format, though no kernel name confirms its use")
            return UnitEvidence(unit=Unit.MATRIX, name="XMX", basis="inferred", detail=why)
        why = N_("this GPU has no XMX for this operation and format")
        return UnitEvidence(unit=Unit.GENERAL, name=N_("Vector engines"), basis="inferred", detail=why)
