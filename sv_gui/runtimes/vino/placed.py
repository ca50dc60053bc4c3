"""A model compiled for one OpenVINO device, which is always named outright: never AUTO or HETERO."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import openvino as ov

from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import Kernel, UnitEvidence, Witness
from sv_gui.evidence.vocabulary import Unit
from sv_gui.language import N_
from sv_gui.operations.chunks import Array
from sv_gui.operations.problem import Problem
from sv_gui.runtimes.adapter import traced_kernels
from sv_gui.runtimes.base import Unsupported
from sv_gui.runtimes.graph import GraphPlaced
from sv_gui.runtimes.unit_rules import unit_from_onednn
from sv_gui.runtimes.vino.models import build_model, type_of

_HINT = "INFERENCE_PRECISION_HINT"


class VinoPlaced(GraphPlaced):
    def __init__(self, case: Case, problem: Problem, extensions: frozenset[str], core: Any, device: str) -> None:
        super().__init__(case, problem, extensions)
        self._core, self._device, self._type = core, device, type_of(problem.form.left)
        self._busy = False
        self.call_name = N_(f"an OpenVINO model of {case.operation}; the kernels of its {device} plug-in compute")

    def prepare(self) -> None:
        self._use(profiled=False)
        # OpenVINO takes a hint that it cannot follow without a word. A narrower one is the probe's to find.
        used = self._precision()
        if used is not None and used != self._type and used.bitwidth >= self._type.bitwidth:
            raise Unsupported(N_(f"OpenVINO would compute {self.case.dtype} as {used.get_type_name()} here."))

    def _precision(self) -> Any:
        compiled = self._compiled
        return compiled.get_property(_HINT) if _HINT in compiled.get_property("SUPPORTED_PROPERTIES") else None

    def _use(self, *, profiled: bool) -> None:
        wanted = {
            _HINT: self._type,
            # ACCURACY would widen the narrow formats.
            "EXECUTION_MODE_HINT": "ACCURACY" if self.case.dtype == "fp32" else "PERFORMANCE",
            "PERFORMANCE_HINT": "LATENCY",
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0,
            "PERF_COUNT": profiled,
        }
        if self.on_cpu:
            # Pinning would outlast the case, and bind the checks that follow to one core.
            wanted |= {"INFERENCE_NUM_THREADS": self.case.threads, "ENABLE_CPU_PINNING": False}
        known = self._core.get_property(self._device, "SUPPORTED_PROPERTIES")
        settings = {name: value for name, value in wanted.items() if name in known}
        self._compiled = self._core.compile_model(build_model(self.problem), self._device, settings)
        self._request = request = self._compiled.create_infer_request()
        for position, array in enumerate(self.inputs):
            request.set_input_tensor(position, self._shared(array))
        request.set_output_tensor(0, self._shared(self.output))
        # Without share_outputs, each call would end by copying its output.
        self._start = partial(request.infer, share_outputs=True) if self.on_cpu else request.start_async

    def _shared(self, array: Array) -> Any:
        return ov.Tensor(array, ov.Shape(array.shape), self._type)

    def call(self) -> None:
        self.wait()
        self._start()
        self._busy = not self.on_cpu

    def wait(self) -> None:
        if self._busy:
            self._request.wait()
            self._busy = False

    def mark(self) -> Any:
        self.wait()
        return super().mark()

    def witness(self, run: Callable[[], None]) -> tuple[Witness, UnitEvidence]:
        # Counting costs time, so it gets a compilation of its own.
        timed = self._compiled, self._request, self._start
        self._use(profiled=True)
        run()
        layers = [layer for layer in self._request.profiling_info if layer.status.name == "EXECUTED"]
        used = execution_devices(timed[0]) + execution_devices(self._compiled)
        here = all(_same_device(name, self._device) for name in used)
        self._compiled, self._request, self._start = timed
        events = ((f"{it.node_type} ({it.exec_type})", here, it.real_time.total_seconds()) for it in layers)
        kernels, precision = traced_kernels(events, 1), self._precision()
        detail = N_(
            f"OpenVINO reports execution on {' and '.join(dict.fromkeys(used)) or N_('no device')}, "
            f"in {N_('a format that it does not tell') if precision is None else precision.get_type_name()}."
        )
        # Its CPU counters call a layer that took under a microsecond "not run".
        witness = Witness(
            source="statement" if self.on_cpu and used else "trace",
            detail=detail,
            output_on_device=here,
            kernels=kernels if used else (),
        )
        return witness, self._unit(kernels)

    def _unit(self, kernels: Sequence[Kernel]) -> UnitEvidence:
        kind = kernels[0].name.rpartition("(")[2].rstrip(")") if kernels else ""
        if self.on_cpu:
            # The CPU plug-in names its kernels as oneDNN, which it is built on, does.
            named = self.problem.signature.is_product and unit_from_onednn(f",exec,cpu,matmul,{kind},")
            return named or self.inferred_unit()
        if kind == "DPU":
            why = N_("the longest layer ran on the DPU alone")
            return UnitEvidence(unit=Unit.MATRIX, name="NPU array", basis="kernel_name", detail=why)
        # "Shave" is also given to a layer that used both, and a GPU kernel's name does not tell XMX.
        return UnitEvidence(detail=N_("the kernel's name does not say which unit ran"))


def execution_devices(compiled: Any) -> list[str]:
    """The NPU plug-in gives one string where others give a list, and AUTO puts a stand-in in brackets."""
    found = compiled.get_property("EXECUTION_DEVICES")
    return [name.strip("()") for name in ([found] if isinstance(found, str) else found)]


def _same_device(reported: str, asked: str) -> bool:
    """A lone GPU is asked for as GPU, and reported as GPU.0."""
    (kind, _, number), (asked_kind, _, asked_number) = reported.partition("."), asked.partition(".")
    return kind == asked_kind and (number == asked_number or not (number and asked_number))
