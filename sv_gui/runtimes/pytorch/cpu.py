"""torch on the CPU."""

import os
import tempfile
from collections.abc import Callable

import torch

from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import UnitEvidence, Witness
from sv_gui.language import N_
from sv_gui.operations.problem import Problem
from sv_gui.protocol.variants import AS_PRODUCT
from sv_gui.runtimes.amx_state import registers_in_use
from sv_gui.runtimes.host import HostPlaced, view_as
from sv_gui.runtimes.pytorch.calls import as_tensor, build_call
from sv_gui.runtimes.unit_rules import unit_from_onednn, unit_from_tiles


class CpuPlaced(HostPlaced):
    def __init__(self, case: Case, problem: Problem, extensions: frozenset[str]) -> None:
        super().__init__(case, problem, extensions)
        torch.set_num_threads(case.threads or 1)
        operands = [as_tensor(a, tensor.element) for a, tensor in zip(self.inputs, problem.inputs, strict=True)]
        self._viewed = self._latest = as_tensor(self.output, problem.output.element)
        self._call = build_call(case, operands, self._latest)
        self.call_name = self._call.name
        # MKL promises the same order of sums only in a slower mode that is off by default.
        self.repeatable = not (problem.signature.is_product and case.dtype in ("fp64", "fp32"))

    def upload(self) -> None:
        if self._call.repack:
            self._call.repack()

    def call(self) -> None:
        self._latest = self._call.run()

    def wait(self) -> None:
        # Where the library allocates each output, the latest is poisoned before its memory is used again.
        if self._latest is not self._viewed:
            self._viewed = self._latest
            self.output = view_as(self._latest.view(-1).view(torch.uint8).numpy(), self.problem.output)

    def witness(self, run: Callable[[], None]) -> tuple[Witness, UnitEvidence]:
        multiplies = self.problem.signature.is_product or self.case.variant == AS_PRODUCT
        # These never reach oneDNN, and one more large call would cost seconds.
        goes_to_blas = self.case.dtype == "fp64" or (self.case.dtype, self.case.operation) == (
            "fp32",
            "matmul",
        )
        named = unit_from_onednn(_onednn_log(run)) if multiplies and not goes_to_blas else None
        if named is None and multiplies and not goes_to_blas and "amx_tile" in self._extensions:
            # oneDNN's int8 product names no kernel, so the processor is asked instead.
            named = unit_from_tiles(registers_in_use(run))
        witness = self.by_construction(N_("torch, given CPU tensors,"), on_cpu=self._latest.device.type == "cpu")
        return witness, named or self.inferred_unit()


def _onednn_log(run: Callable[[], None]) -> str:
    """oneDNN prints from native code, so only the file descriptor can catch it."""
    if not torch.backends.mkldnn.is_available():
        return ""
    with tempfile.TemporaryFile() as log:
        saved = os.dup(1)
        os.dup2(log.fileno(), 1)
        try:
            with torch.backends.mkldnn.verbose(torch.backends.mkldnn.VERBOSE_ON):
                run()
        finally:
            os.dup2(saved, 1)
            os.close(saved)
        log.seek(0)
        return log.read().decode(errors="replace")
