"""Opens OpenVINO, and lists the devices of its plug-ins."""

import re
from typing import Any

import openvino as ov

from sv_gui.evidence.case import Case
from sv_gui.evidence.hardware import Route, RuntimeReport, Sighting
from sv_gui.evidence.privacy import describe
from sv_gui.evidence.vocabulary import DeviceKind, Support
from sv_gui.language import N_
from sv_gui.operations.problem import Problem
from sv_gui.runtimes.adapter import WIDENED, Offers, native_if, require_stock, software_chain
from sv_gui.runtimes.base import Placed, Runtime
from sv_gui.runtimes.graph import widening_bytes
from sv_gui.runtimes.vino.placed import VinoPlaced

_KINDS = {"CPU": DeviceKind.CPU, "GPU": DeviceKind.GPU, "NPU": DeviceKind.NPU}
_INTEL = "8086"


def _offers(kind: DeviceKind, capabilities: list[str]) -> Offers:
    # An NPU takes an fp32 model, and computes it in fp16.
    real = set(capabilities) - ({"FP32"} if kind is DeviceKind.NPU else set())
    floats = {
        dtype: native_if(
            dtype.upper() in real,
            Support.UNSUPPORTED,
            N_(f"OpenVINO would compute {dtype} in another format here"),
        )
        for dtype in ("fp32", "fp16", "bf16")
    }
    plain = {
        dtype: WIDENED if kind is DeviceKind.CPU and dtype != "fp32" and dtype.upper() in real else offer
        for dtype, offer in floats.items()
    }
    # Their narrow forms would round between layers, which the limits of these operations do not allow.
    single = {"fp32": floats["fp32"]}
    return {
        **dict.fromkeys(("matmul", "bmm", "conv2d"), floats),
        **dict.fromkeys(("add", "fma"), plain),
        **dict.fromkeys(("sum", "attention"), single),
    }


class VinoRuntime(Runtime):
    def __init__(self, extensions: frozenset[str]) -> None:
        self._extensions, self._core = extensions, ov.Core()

    def report(self) -> RuntimeReport:
        versions: dict[str, str | None] = {"openvino": ov.get_version()}
        sightings, error = [], None
        for device in self._core.available_devices:
            plugin = device.partition(".")[0]
            try:
                if plugin in _KINDS and (sighting := self._sighting(device, _KINDS[plugin])):
                    sightings.append(sighting)
                    versions[f"{plugin} plug-in"] = self._core.get_versions(plugin)[plugin].build_number
                    for layer in ("compiler", "driver"):
                        found = self._ask(device, f"{plugin}_{layer.upper()}_VERSION")
                        versions[f"{plugin} {layer}"] = found and str(found)
            except RuntimeError as failure:
                error = describe(failure)
        return RuntimeReport(
            runtime="openvino", error=error, versions=software_chain(versions), sightings=tuple(sightings)
        )

    def _ask(self, device: str, name: str) -> Any:
        known = self._core.get_property(device, "SUPPORTED_PROPERTIES")
        return self._core.get_property(device, name) if name in known else None

    def _sighting(self, device: str, kind: DeviceKind) -> Sighting | None:
        # The GPU plug-in lists any OpenCL GPU, but is made for Intel's alone.
        vendor = re.search(r"vendor=0x(\w+)", str(self._ask(device, "DEVICE_ARCHITECTURE")))
        if vendor and vendor[1] != _INTEL:
            return None
        name, pci = self._ask(device, "FULL_DEVICE_NAME").strip(), self._ask(device, "DEVICE_PCI_INFO")
        route = Route(
            runtime="openvino",
            handle=device,
            name=name,
            offers=_offers(kind, self._ask(device, "OPTIMIZATION_CAPABILITIES") or []),
        )
        return Sighting(
            kind=kind,
            name=name,
            pci_address=pci and f"{pci.domain:04x}:{pci.bus:02x}:{pci.device:02x}.{pci.function}",
            vendor_id=None if kind is DeviceKind.CPU else _INTEL,
            device_id=(product := self._ask(device, "GPU_DEVICE_ID")) and f"{int(product, 16):04x}",
            route=route,
        )

    def check_shape(self, handle: str, case: Case) -> None:
        require_stock(case)

    def scratch_bytes(self, handle: str, case: Case, problem: Problem) -> int:
        return widening_bytes(case, problem)

    def place(self, handle: str, case: Case, problem: Problem) -> Placed:
        return VinoPlaced(case, problem, self._extensions, self._core, handle)
