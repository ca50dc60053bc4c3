"""NumPy on the CPU."""

import platform
from collections.abc import Callable

import numpy as np

from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import UnitEvidence, Witness
from sv_gui.evidence.hardware import Offer, Route, RuntimeReport, Sighting
from sv_gui.evidence.vocabulary import DeviceKind, Support
from sv_gui.language import N_
from sv_gui.operations.chunks import blas
from sv_gui.operations.numpy_calls import numpy_call
from sv_gui.operations.problem import Problem
from sv_gui.protocol.variants import STOCK
from sv_gui.runtimes.base import Placed, Runtime, Unsupported
from sv_gui.runtimes.host import CPU, HostPlaced

_NATIVE = Offer(Support.NATIVE)
_FLOATS = {"fp64": _NATIVE, "fp32": _NATIVE}
_HALF = {"fp16": Offer(Support.EMULATED, N_("NumPy widens each fp16 number to fp32 in software"))}
_ANY = _FLOATS | _HALF | {"int16": _NATIVE, "int8": _NATIVE}
OFFERS = {
    "matmul": _FLOATS | _HALF,
    "bmm": _FLOATS | _HALF,
    "add": _ANY,
    "fma": _ANY,
    "sum": _ANY,
    "copy": _ANY | {"fp16": _NATIVE},
}


def numpy_versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "numpy": np.__version__}
    for library in blas().info():
        kernels = f" ({library['architecture']} kernels)" if library.get("architecture") else ""
        versions[library["internal_api"]] = f"{library['version']}{kernels}"
    return versions


class NumpyPlaced(HostPlaced):
    def __init__(self, case: Case, problem: Problem, extensions: frozenset[str]) -> None:
        super().__init__(case, problem, extensions)
        self.call_name, self._call = numpy_call(case.operation, self.inputs, self.output)
        # Only BLAS uses threads, and not every BLAS promises the same order of sums each time.
        threaded = problem.signature.is_product and case.dtype in _FLOATS
        self.repeatable = not threaded or all(lib["internal_api"] == "openblas" for lib in blas().info())
        if not threaded:
            self.call_name += N_(", which runs on one thread")

    def call(self) -> None:
        self._call()

    def witness(self, run: Callable[[], None]) -> tuple[Witness, UnitEvidence]:
        return self.by_construction("NumPy"), self.inferred_unit()


class NumpyRuntime(Runtime):
    def __init__(self, extensions: frozenset[str]) -> None:
        self._extensions = extensions

    def report(self) -> RuntimeReport:
        route = Route(runtime="numpy", handle=CPU, name="CPU", offers=OFFERS)
        sighting = Sighting(kind=DeviceKind.CPU, name="CPU", route=route)
        return RuntimeReport(runtime="numpy", build="cpu", versions=numpy_versions(), sightings=(sighting,))

    def check_shape(self, handle: str, case: Case) -> None:
        if case.variant != STOCK:
            raise Unsupported(N_(f"NumPy has no variant {case.variant!r}."))

    def place(self, handle: str, case: Case, problem: Problem) -> Placed:
        blas().limit(limits=case.threads)
        return NumpyPlaced(case, problem, self._extensions)
