"""Opens wgpu, and lists one adapter for each device."""

from typing import Any

import wgpu
from wgpu.backends import wgpu_native

from sv_gui.evidence.case import Case
from sv_gui.evidence.hardware import Offer, Route, RuntimeReport, Sighting
from sv_gui.evidence.quantities import memory
from sv_gui.evidence.vocabulary import DeviceKind, Support
from sv_gui.language import N_
from sv_gui.operations.problem import Problem
from sv_gui.operations.problems import problem_for
from sv_gui.runtimes.adapter import NATIVE, WIDENED, Offers, native_if, require_stock, software_chain
from sv_gui.runtimes.base import Placed, Runtime, Unsupported
from sv_gui.runtimes.webgpu.adapters import is_software, one_for_each_device, vendor_id
from sv_gui.runtimes.webgpu.placed import WgpuPlaced
from sv_gui.runtimes.webgpu.shaders import MAX_GROUPS, STEP, shader_for

_FEATURES = {"fp64": "shader-f64", "fp16": "shader-f16"}
# llvmpipe silently leaves a shader's loops after 65,535 rounds in all.
_SOFTWARE_TERMS = 60_000 * STEP
# Shaders index with 32 bits.
_MAX_BYTES = 2**32 - 4


def _offers(adapter: Any) -> Offers:
    stored: dict[str, Offer] = {"fp32": NATIVE} | {
        dtype: native_if(feature in adapter.features, Support.UNSUPPORTED, N_(f"the adapter lacks {feature}"))
        for dtype, feature in _FEATURES.items()
    }
    summed = stored | ({"fp16": WIDENED} if stored["fp16"] is NATIVE else {})
    return {
        **dict.fromkeys(("matmul", "bmm", "sum"), summed),
        **dict.fromkeys(("add", "fma"), summed if is_software(adapter.info) else stored),
        "copy": stored,
    }


class WgpuRuntime(Runtime):
    def __init__(self) -> None:
        # Probing OpenGL would open the display, which may lie across a network.
        wgpu_native.extras.set_instance_extras(backends=["Metal", "Vulkan", "DX12"])
        adapters = one_for_each_device(wgpu.gpu.enumerate_adapters_sync())
        self._adapters = {f"{it.info['backend_type']}:{at}": it for at, it in enumerate(adapters)}
        self._devices: dict[str, Any] = {}

    def report(self) -> RuntimeReport:
        versions: dict[str, str | None] = {
            "wgpu": wgpu.__version__,
            "wgpu-native (naga)": ".".join(map(str, wgpu_native.lib_version_info)),
        }
        sightings = []
        for handle, adapter in self._adapters.items():
            info = adapter.info
            versions[f"{info['backend_type']} driver of {info['device']}"] = info["description"]
            sightings.append(
                Sighting(
                    kind=DeviceKind.CPU if is_software(info) else DeviceKind.GPU,
                    name=info["device"],
                    vendor_id=vendor_id(info),
                    device_id=f"{info['device_id']:04x}" if 0 < info["device_id"] <= 0xFFFF else None,
                    route=Route(runtime="wgpu", handle=handle, name=info["device"], offers=_offers(adapter)),
                )
            )
        return RuntimeReport(runtime="wgpu", versions=software_chain(versions), sightings=tuple(sightings))

    def check_shape(self, handle: str, case: Case) -> None:
        require_stock(case)
        adapter, problem = self._adapters[handle], problem_for(case.operation, case.shape, case.dtype)
        limits = adapter.limits
        largest = min(limits["max-storage-buffer-binding-size"], limits["max-buffer-size"], _MAX_BYTES)
        if any(tensor.size_bytes > largest for tensor in (*problem.inputs, problem.output)):
            raise Unsupported(N_(f"This adapter takes operands of at most {memory(largest)}."))
        if max(shader_for(problem).grid) > MAX_GROUPS:
            raise Unsupported(N_(f"This shape needs more than {MAX_GROUPS:,} workgroups along one axis."))
        if is_software(adapter.info) and problem.terms > _SOFTWARE_TERMS:
            raise Unsupported(N_(f"A software renderer cuts sums of over {_SOFTWARE_TERMS:,} terms short."))

    def scratch_bytes(self, handle: str, case: Case, problem: Problem) -> int:
        # The host's arrays, and the driver's staging copy of them.
        return 2 * problem.signature.memory_bytes(case.shape, problem.form)

    def is_out_of_memory(self, error: Exception) -> bool:
        return isinstance(error, MemoryError | wgpu.GPUOutOfMemoryError) or "enough memory" in str(error)

    def place(self, handle: str, case: Case, problem: Problem) -> Placed:
        if handle not in self._devices:
            adapter = self._adapters[handle]
            wanted = adapter.features & {*_FEATURES.values(), "timestamp-query"}
            self._devices[handle] = adapter.request_device_sync(required_features=sorted(wanted))
        return WgpuPlaced(case, problem, self._devices[handle])
