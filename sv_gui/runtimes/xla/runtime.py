"""Opens JAX, and lists the devices of each platform that was asked for by name."""

import re
from importlib import metadata
from typing import Any

import jax

from sv_gui.evidence.case import Case
from sv_gui.evidence.hardware import Route, RuntimeReport, Sighting
from sv_gui.evidence.privacy import describe, hashed_id
from sv_gui.evidence.vocabulary import DeviceKind
from sv_gui.language import N_
from sv_gui.operations.problem import Problem
from sv_gui.runtimes.adapter import require_stock, software_chain
from sv_gui.runtimes.base import Placed, Runtime, Unsupported
from sv_gui.runtimes.graph import widening_bytes
from sv_gui.runtimes.nvidia import NvidiaMonitor, driver_version
from sv_gui.runtimes.xla import offers
from sv_gui.runtimes.xla.cuda_identity import cuda_identity
from sv_gui.runtimes.xla.placed import JaxPlaced

_VENDORS = {"cuda": "10de", "rocm": "1002", "tpu": "1ae0"}
# The packages beneath each platform.
_LAYERS = {
    "cuda": r"jax-cuda\d+-pjrt|nvidia-(cublas|cudnn)(-cu\d+)?",
    "rocm": r"jax-rocm\d+-pjrt",
    "tpu": "libtpu",
}


class JaxRuntime(Runtime):
    def __init__(self, platforms: list[str]) -> None:
        self._devices: dict[str, Any] = {}
        self._errors: list[str] = []
        self._monitors: dict[str, NvidiaMonitor] = {}
        try:
            jax.devices()
        except RuntimeError as error:
            # Only the first call says why a platform failed, such as a TPU that another process holds.
            self._errors.append(describe(error))
        for platform in platforms:
            try:
                found = jax.local_devices(backend=platform)[: 1 if platform == "cpu" else None]
                self._devices |= {f"{platform}:{device.id}": device for device in found}
            except RuntimeError as error:
                self._errors.append(describe(error))

    def report(self) -> RuntimeReport:
        platforms = {handle.partition(":")[0]: device for handle, device in self._devices.items()}
        versions: dict[str, str | None] = {"jax": jax.__version__, "jaxlib (XLA)": metadata.version("jaxlib")}
        for platform in platforms.keys() - {"cpu"}:
            for package in metadata.distributions():
                if re.fullmatch(_LAYERS[platform], (package.name or "").replace("_", "-")):
                    versions[package.name] = package.version
            versions["PJRT"] = " ".join(platforms[platform].client.platform_version.split())
        versions["NVIDIA driver"] = driver_version() if "cuda" in platforms else None
        return RuntimeReport(
            runtime="jax",
            error=next(iter(self._errors), None),
            build=next(reversed(platforms), None),
            versions=software_chain(versions),
            sightings=tuple(self._sighting(handle, device) for handle, device in self._devices.items()),
        )

    def _sighting(self, handle: str, device: Any) -> Sighting:
        platform, address, uuid = handle.partition(":")[0], None, None
        if platform == "cuda":
            address, uuid = cuda_identity(device.local_hardware_id) or (None, None)
            self._monitors[handle] = NvidiaMonitor(uuid)
            table = offers.gpu_offers(tuple(map(int, device.compute_capability.split("."))))
        elif platform == "rocm":
            table = offers.gpu_offers(None)
        else:
            table = offers.tpu_offers(device.device_kind) if platform == "tpu" else offers.cpu_offers()
        route = Route(
            runtime="jax",
            handle=handle,
            name=device.device_kind,
            compute_units=getattr(device, "core_count", None),
            offers=table,
        )
        return Sighting(
            kind=DeviceKind(device.platform),
            name=device.device_kind,
            pci_address=address,
            hashed_id=uuid and hashed_id(uuid),
            vendor_id=_VENDORS.get(platform),
            route=route,
        )

    def check_shape(self, handle: str, case: Case) -> None:
        require_stock(case)
        if case.operation == "sum" and case.shape[1] == 1:
            raise Unsupported(N_("XLA turns the sum of one column into a copy, which adds nothing."))

    def scratch_bytes(self, handle: str, case: Case, problem: Problem) -> int:
        return widening_bytes(case, problem)

    def free_bytes(self, handle: str) -> int | None:
        stats = self._devices[handle].memory_stats() or {}
        return stats["bytes_limit"] - stats["bytes_in_use"] if "bytes_limit" in stats else None

    def is_out_of_memory(self, error: Exception) -> bool:
        return super().is_out_of_memory(error) or "RESOURCE_EXHAUSTED" in str(error)

    def place(self, handle: str, case: Case, problem: Problem) -> Placed:
        return JaxPlaced(case, problem, self._devices[handle], self._monitors.get(handle))
