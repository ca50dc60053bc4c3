"""A session on one provider, with all three of ONNX Runtime's fallbacks switched off."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnxruntime as ort

from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import UnitEvidence, Witness
from sv_gui.evidence.privacy import describe
from sv_gui.language import N_
from sv_gui.operations.problem import Problem
from sv_gui.runtimes.adapter import traced_kernels
from sv_gui.runtimes.base import Unsupported
from sv_gui.runtimes.graph import GraphPlaced
from sv_gui.runtimes.ort.models import INPUTS, OUTPUT, build_model
from sv_gui.runtimes.ort.providers import CPU_PROVIDER, PROVIDERS


class OrtPlaced(GraphPlaced):
    def __init__(self, case: Case, problem: Problem, extensions: frozenset[str], provider: str) -> None:
        super().__init__(case, problem, extensions)
        self._name, self._provider = provider, PROVIDERS[provider]
        self.call_name = N_(f"an ONNX model of {case.operation} in {provider}, computed by {self._provider.library}")

    def prepare(self) -> None:
        self._use(ort.SessionOptions())

    def _use(self, options: Any) -> None:
        self._session = self._open(options)
        self._binding = binding = self._session.io_binding()
        for name, array in zip(INPUTS, self.inputs, strict=False):
            binding.bind_input(name, "cpu", 0, array.dtype, array.shape, array.ctypes.data)
        binding.bind_output(OUTPUT, "cpu", 0, self.output.dtype, self.output.shape, self.output.ctypes.data)

    def _open(self, options: Any) -> Any:
        name, settings = self._name, self._provider.options
        options.intra_op_num_threads = self.case.threads or 1
        if name != CPU_PROVIDER:
            options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
        # A plug-in provider is chosen by its device; one built into the library, by its name.
        devices = [] if self.on_cpu else npu_devices(name)
        if devices:
            options.add_provider_for_devices(devices[:1], settings)
        providers = None if devices else [(name, settings)]
        try:
            session = ort.InferenceSession(build_model(self.problem), options, providers, enable_fallback=0)
        except Exception as error:  # Its own errors share no other base.
            if "fallback to CPU EP has been explicitly disabled" in str(error):
                raise Unsupported(N_(f"{name} does not take this model. {describe(error)}")) from error
            raise
        if session.get_providers()[0] != name:
            raise Unsupported(N_(f"{name} did not start, and the CPU would have taken its place."))
        return session

    def call(self) -> None:
        self._session.run_with_iobinding(self._binding)

    def witness(self, run: Callable[[], None]) -> tuple[Witness, UnitEvidence]:
        nodes = self._profiled(run)
        events = (
            (f"{node['args']['op_name']} in {ran}", ran == self._name, node["dur"] / 1e6)
            for node in nodes
            for ran in [node["args"]["provider"]]
        )
        kernels = traced_kernels(events, 1)
        types = {name for node in nodes for found in node["args"].get("input_type_shape", ()) for name in found}
        detail = N_(f"ONNX Runtime's profile of the call, whose nodes took: {', '.join(sorted(types))}.")
        on_device = all(kernel.on_device for kernel in kernels)
        if on_device and self._provider.doubt:
            # The profile names the provider, which is no trace of the device.
            kernels, detail = (), N_(f"{self._name} took the work, but {self._provider.doubt} {detail}")
        witness = Witness(source="trace", detail=detail, output_on_device=on_device, kernels=kernels)
        return witness, self.inferred_unit() if self.on_cpu else UnitEvidence()

    def _profiled(self, run: Callable[[], None]) -> list[Any]:
        """Profiling costs time and can only start with a session, so it gets one of its own."""
        timed, options = (self._session, self._binding), ort.SessionOptions()
        with tempfile.TemporaryDirectory() as folder:
            options.enable_profiling, options.profile_file_prefix = True, str(Path(folder) / "profile")
            self._use(options)
            run()
            events = json.loads(Path(self._session.end_profiling()).read_bytes())
        self._session, self._binding = timed
        return [event for event in events if event["cat"] == "Node" and "provider" in event["args"]]


def npu_devices(provider: str) -> list[Any]:
    return [found for found in ort.get_ep_devices() if found.ep_name == provider and found.device.type.name == "NPU"]
