"""What every runtime shares when it computes in the host's own memory."""

import sys
from collections.abc import Callable

import numpy as np

from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import Activity, UnitEvidence, Witness
from sv_gui.evidence.vocabulary import Unit
from sv_gui.language import N_
from sv_gui.operations.chunks import Array, as_words, copy_into, row_slices
from sv_gui.operations.problem import Problem
from sv_gui.operations.signatures import Tensor
from sv_gui.runtimes.base import POISON_BYTE, SAME, Placed
from sv_gui.runtimes.host_activity import watch_cpu

CPU = "cpu"
# A cache line, which is also the widest vector load.
_ALIGNMENT = 64


def view_as(raw: Array, tensor: Tensor) -> Array:
    return raw[: tensor.size_bytes].view(tensor.element.storage).reshape(tensor.shape)


def aligned_bytes(count: int, alignment: int = _ALIGNMENT) -> Array:
    raw = np.empty(count + alignment, np.uint8)
    return raw[-raw.ctypes.data % alignment :][:count]


def allocate(tensor: Tensor) -> Array:
    return view_as(aligned_bytes(tensor.size_bytes), tensor)


def first_difference(output: Array, kept: Array) -> int:
    ours, theirs = as_words(output.reshape(-1)), as_words(kept.reshape(-1))
    # On this thread alone: waking others between two timed calls would disturb the second.
    for part in row_slices(ours.size, 1):
        if (differs := ours[part] != theirs[part]).any():
            return int(part.start + differs.argmax())
    return SAME


class HostPlaced(Placed):
    in_place = True
    output: Array

    def __init__(self, case: Case, problem: Problem, extensions: frozenset[str]) -> None:
        self.case, self.problem, self._extensions = case, problem, extensions
        self.inputs = [allocate(tensor) for tensor in problem.inputs]
        self.output = allocate(problem.output)

    def fetch(self) -> Array:
        self.wait()
        return self.output

    def poison(self) -> None:
        self.output.view(np.uint8).fill(POISON_BYTE)

    def overwrite(self, output: Array) -> None:
        np.copyto(self.output, output)

    def keep(self) -> Array:
        self._kept = allocate(self.problem.output)
        copy_into(self._kept, self.fetch())
        return self._kept

    def compare(self) -> int:
        self.wait()
        return first_difference(self.output, self._kept)

    def to_device(self, words: Array) -> Array:
        return words

    def watch(self) -> Callable[[], Activity]:
        return watch_cpu(self.case.threads or 1)

    def by_construction(self, library: str, *, on_cpu: bool = True) -> Witness:
        detail = N_(f"{library} computes on the CPU alone, in the host's own arrays.")
        return Witness(source="construction", detail=detail, output_on_device=on_cpu)

    def inferred_unit(self) -> UnitEvidence:
        """For calls whose library names no kernel."""
        # Every Apple processor has a matrix unit, which no flag announces before the M4.
        has_other_unit = sys.platform == "darwin" or "sme" in self._extensions
        if not self.problem.signature.is_product and self.case.variant == "stock":
            why = N_("a matrix unit only multiplies matrices")
        elif has_other_unit or not self._extensions:
            return UnitEvidence(detail=N_("the library does not say which unit it used"))
        elif not any(flag.startswith("amx") for flag in self._extensions):
            why = N_("this CPU has no matrix unit")
        elif self.case.dtype in ("fp64", "fp32") or self.case.runtime == "numpy":
            why = N_(f"{self.case.runtime} has no {self.case.dtype} path to AMX")
        else:
            return UnitEvidence(detail=N_("the library does not say which unit it used"))
        return UnitEvidence(unit=Unit.GENERAL, name=N_("CPU cores"), basis="inferred", detail=why)
