"""Opens torch, and lists the devices that it can really use."""

import platform
import re
import warnings
from functools import cache
from typing import Any

import torch

from sv_gui.evidence.case import Case
from sv_gui.evidence.hardware import Obstacle, Route, RuntimeReport, Sighting
from sv_gui.evidence.privacy import anonymous, hashed_id
from sv_gui.evidence.vocabulary import DeviceKind
from sv_gui.language import N_
from sv_gui.operations.problem import Problem
from sv_gui.runtimes.adapter import require_stock, software_chain
from sv_gui.runtimes.base import Placed, Runtime
from sv_gui.runtimes.host import CPU
from sv_gui.runtimes.nvidia import NvidiaMonitor, driver_version
from sv_gui.runtimes.pytorch import offers
from sv_gui.runtimes.pytorch.calls import set_precision, uses_flash
from sv_gui.runtimes.pytorch.cpu import CpuPlaced
from sv_gui.runtimes.pytorch.eager import EagerPlaced, XpuPlaced
from sv_gui.runtimes.pytorch.eager_devices import mps_sightings, xpu_sightings
from sv_gui.runtimes.pytorch.fnuz import FnuzPlaced
from sv_gui.runtimes.pytorch.gpu import GpuPlaced, TransferPlaced
from sv_gui.runtimes.pytorch.pinned import PinnedBuffers
from sv_gui.runtimes.unit_rules import has_kernels_for

_OLDEST = (2, 9)
# cuBLAS and cuDNN workspaces, and the graphs' own pools.
_GPU_WORKSPACE_BYTES = 256 * 2**20


class TorchRuntime(Runtime):
    def __init__(self, extensions: frozenset[str]) -> None:
        if tuple(map(int, re.findall(r"\d+", torch.__version__)[:2])) < _OLDEST:
            raise RuntimeError(N_(f"torch {torch.__version__} is too old: {_OLDEST[0]}.{_OLDEST[1]} is needed"))
        torch.set_grad_enabled(False)
        self._extensions, self._pinned = extensions, PinnedBuffers()

    def report(self) -> RuntimeReport:
        route = Route(
            runtime="torch",
            handle=CPU,
            name="CPU",
            architecture="amx" if "amx_bf16" in self._extensions else None,
            offers=offers.cpu_offers(self._extensions),
        )
        gpus, error = _gpu_sightings()
        return RuntimeReport(
            runtime="torch",
            error=error,
            build=_build(),
            versions=_versions(),
            sightings=(Sighting(kind=DeviceKind.CPU, name="CPU", route=route), *gpus),
        )

    def check_shape(self, handle: str, case: Case) -> None:
        if handle.startswith(("xpu", "mps")):
            require_stock(case)
        offers.check_shape(case, on_gpu=handle != CPU)

    def scratch_bytes(self, handle: str, case: Case, problem: Problem) -> int:
        operands = problem.signature.memory_bytes(case.shape, problem.form)
        if case.operation == "attention" and not uses_flash(case, torch.device(handle)):
            # Scores, weights and a mask, in each of two graphs.
            return 6 * problem.rows * problem.terms * max(4, problem.output.element.size_bytes)
        if handle != CPU:
            copies = case.operation in ("conv2d", "attention") or "-" in case.dtype or case.dtype == "fp4"
            return _GPU_WORKSPACE_BYTES + 3 * operands * copies
        # Narrow formats may be widened whole, and a convolution may unfold its patches.
        widens = problem.form.left.size_bytes < 4 and (problem.signature.is_product or case.operation == "sum")
        return operands * (8 // problem.form.left.size_bytes if widens else 3 * (case.operation == "conv2d"))

    def free_bytes(self, handle: str) -> int | None:
        if handle.startswith("xpu"):
            # Not every Intel GPU can tell what is free.
            return torch.xpu.get_device_properties(handle).total_memory - torch.xpu.memory_allocated(handle)
        return None if handle in (CPU, "mps") else torch.cuda.mem_get_info(handle)[0]

    def release(self) -> None:
        if torch.cuda.is_initialized():
            self._pinned.release()
            torch.cuda.empty_cache()
        torch.xpu.empty_cache()
        if torch.backends.mps.is_available():
            torch.mps.empty_cache()

    def is_out_of_memory(self, error: Exception) -> bool:
        return isinstance(error, MemoryError | torch.OutOfMemoryError) or "can't allocate memory" in str(error)

    def place(self, handle: str, case: Case, problem: Problem) -> Placed:
        set_precision(case.dtype)
        if handle == CPU:
            return CpuPlaced(case, problem, self._extensions)
        if handle == "mps":
            return EagerPlaced(case, problem, torch.device(handle))
        if handle.startswith("xpu"):
            torch.xpu.set_device(handle)
            return XpuPlaced(case, problem, torch.device(handle))
        torch.cuda.set_device(handle)
        torch.cuda.set_stream(stream_for(handle))
        placed = (
            TransferPlaced if case.operation == "transfer" else FnuzPlaced if case.dtype == "fp8-fnuz" else GpuPlaced
        )
        return placed(case, problem, self._pinned, monitor_for(handle))


@cache
def stream_for(handle: str) -> torch.cuda.Stream:
    """A graph cannot be recorded on the default stream."""
    return torch.cuda.Stream(handle)


@cache
def monitor_for(handle: str) -> NvidiaMonitor:
    return NvidiaMonitor(None if torch.version.hip else f"GPU-{torch.cuda.get_device_properties(handle).uuid}")


def _build() -> str:
    if torch.version.hip or torch.version.cuda:
        return "rocm" if torch.version.hip else "cuda"
    return "xpu" if torch.version.xpu else "mps" if torch.backends.mps.is_built() else "cpu"


def _versions() -> dict[str, str]:
    configuration = torch.__config__.show()
    mkl = re.search(r"Math Kernel Library Version (\S+)", configuration)
    onednn = re.search(r"MKL-DNN v(\S+)", configuration)
    cudnn = re.search(r"CuDNN (\S+)", configuration)
    versions = {
        "torch": str(torch.__version__),
        "MKL": mkl and mkl[1],
        "oneDNN": onednn and onednn[1],
        "CUDA": torch.version.cuda,
        "cuDNN": cudnn and cudnn[1],
        "ROCm": torch.version.hip,
        "SYCL compiler": torch.version.xpu,
        "Intel driver": torch.xpu.get_device_properties(0).driver_version if torch.xpu.is_initialized() else None,
        "macOS": platform.mac_ver()[0],
        "NVIDIA driver": torch.version.cuda and driver_version(),
    }
    return software_chain(versions)


def _gpu_sightings() -> tuple[list[Sighting], str | None]:
    # torch reports a driver that is too old as a warning, and then simply finds no GPU.
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            if not torch.cuda.is_available():
                found = [*xpu_sightings(), *mps_sightings()]
                return found, anonymous(str(caught[0].message)) if caught and not found else None
            return [_gpu_sighting(index) for index in range(torch.cuda.device_count())], None
        except RuntimeError as error:
            return [], anonymous(str(error))


def _gpu_sighting(index: int) -> Sighting:
    # torch's stubs lack the PCI fields.
    found: Any = torch.cuda.get_device_properties(index)
    capability, built_for = (found.major, found.minor), torch.cuda.get_arch_list()
    if torch.version.hip:
        architecture = found.gcnArchName.split(":")[0]
        usable = architecture in {name.split(":")[0] for name in built_for}
        table = offers.rocm_offers(architecture)
    else:
        architecture, usable = f"sm_{found.major}{found.minor}", has_kernels_for(capability, built_for)
        table = offers.cuda_offers(capability, has_sparse_library=torch.backends.cusparselt.is_available())
    route = Route(
        runtime="torch",
        handle=f"cuda:{index}",
        name=found.name,
        compute_units=found.multi_processor_count,
        cache_bytes=found.L2_cache_size,
        memory_bytes=found.total_memory,
        architecture=architecture,
        offers=table,
    )
    obstacle = Obstacle(
        N_(f"This build of torch has no kernels for {architecture}, only for {', '.join(built_for)}."),
        N_(f"Install a build of torch that includes {architecture}."),
    )
    return Sighting(
        kind=DeviceKind.GPU,
        name=found.name,
        # What torch calls the PCI device id is the slot.
        pci_address=f"{found.pci_domain_id:04x}:{found.pci_bus_id:02x}:{found.pci_device_id:02x}.0",
        hashed_id=hashed_id(str(found.uuid)),
        vendor_id="1002" if torch.version.hip else "10de",
        memory_bytes=found.total_memory,
        route=route if usable else None,
        obstacle=None if usable else obstacle,
    )
