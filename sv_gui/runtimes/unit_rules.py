"""Reads the unit that computed from kernel names, oneDNN's log and hardware counters."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import structs

from sv_gui.evidence.facts import Kernel, UnitEvidence
from sv_gui.evidence.vocabulary import Unit
from sv_gui.language import N_

# "xmma" alone says nothing: NVIDIA uses it for both units.
_NVIDIA_MATRIX = re.compile(
    r"nvjet|tensorop|tensor\d+x\d+x\d+|warpgroupsize|wmma|_[hsidzc](?:884|1688|16816|8816|16832|16864)"
)
_NVIDIA_GENERAL = re.compile(r"ffma|_simt_|gemv|gemmSN|magma_|^(?:volta|turing|ampere|maxwell)_(?:\w+_)?[sdhczi]gemm")
_AMD_MATRIX = re.compile(r"^Cijk_.*_MI\d+x\d+x\d+")
# torch's own kernels, whose source holds no matrix instruction.
_TORCH_GENERAL = re.compile(r"at::native::.*(?:elementwise_kernel|reduce_kernel)")
# Percent of the time. The load before can leave a few tenths behind.
_COUNTER_ACTIVE = 0.5
# Of the time that the multiprocessors were busy.
_TENSOR_SHARE = 0.02
_NVIDIA_NAMES = {Unit.MATRIX: "Tensor Cores", Unit.GENERAL: N_("CUDA cores")}
_AMD_NAMES = {Unit.MATRIX: N_("Matrix cores (MFMA or WMMA)"), Unit.GENERAL: N_("Vector units")}


def unit_of_kernel(name: str, *, amd: bool = False) -> Unit:
    if (_AMD_MATRIX if amd else _NVIDIA_MATRIX).search(name):
        return Unit.MATRIX
    general = _TORCH_GENERAL.search(name) or (not amd and _NVIDIA_GENERAL.search(name))
    return Unit.GENERAL if general else Unit.UNKNOWN


def unit_from_kernels(kernels: Sequence[Kernel], *, amd: bool = False) -> UnitEvidence:
    times: Counter[Unit] = Counter()
    for kernel in kernels:
        if kernel.kind == "kernel":
            times[unit_of_kernel(kernel.name, amd=amd)] += round(kernel.time_s * 1e12) + 1
    if not times:
        return UnitEvidence(detail=N_("the trace holds no kernel") if not kernels else N_("it only moves data"))
    # Helper kernels surround a product, so general units get the credit only when nothing else may have run.
    unit = Unit.MATRIX if times[Unit.MATRIX] > times[Unit.UNKNOWN] else Unit.GENERAL
    if unit is Unit.GENERAL and times[Unit.UNKNOWN] + times[Unit.MATRIX] > times[Unit.GENERAL]:
        return UnitEvidence(detail=N_("no rule matches the kernel's name"))
    return UnitEvidence(
        unit=unit,
        name=(_AMD_NAMES if amd else _NVIDIA_NAMES)[unit],
        basis="kernel_name",
        detail=N_(f"kernels named for this unit took {times[unit] / times.total():.0%} of the traced time"),
    )


def unit_from_counters(counters: Mapping[str, float], named: UnitEvidence) -> UnitEvidence:
    if not counters:
        return named
    tensor = counters["tensor"]
    general = max(counters.get("fp32", 0.0), counters.get("fp64", 0.0))
    if tensor >= max(_COUNTER_ACTIVE, _TENSOR_SHARE * counters.get("multiprocessors", 100.0)):
        unit = Unit.MATRIX
    elif tensor < _COUNTER_ACTIVE and general >= 10 * _COUNTER_ACTIVE:
        unit = Unit.GENERAL
    else:
        return structs.replace(named, counters=dict(counters))
    detail = N_(f"the Tensor Cores were active {tensor:.2g}% of the time, device-wide")
    if named.unit not in (unit, Unit.UNKNOWN):
        return UnitEvidence(detail=N_(f"{detail}, but kernel names say {named.name}"), counters=dict(counters))
    if named.unit is unit:
        detail += N_(f", and {named.detail}")
    return UnitEvidence(unit=unit, name=_NVIDIA_NAMES[unit], basis="counter", detail=detail, counters=dict(counters))


def unit_from_onednn(log: str) -> UnitEvidence | None:
    """Only lines for executed primitives count: the header names what the CPU could do."""
    found = re.findall(r",exec,cpu,(?:matmul|convolution|inner_product),([^,]+),", log)
    if not found:
        return None
    name = Counter(found).most_common(1)[0][0]
    detail = N_(f"oneDNN ran {name}")
    if "amx" in name:
        return UnitEvidence(unit=Unit.MATRIX, name="AMX", basis="kernel_name", detail=detail)
    for mark, title in (("avx512", "AVX-512"), ("avx10", "AVX-512"), ("avx2", "AVX2"), ("sve", "SVE")):
        if mark in name and "_ace" not in name:
            return UnitEvidence(unit=Unit.GENERAL, name=title, basis="kernel_name", detail=detail)
    return None


def unit_from_tiles(looks: tuple[int, int] | None) -> UnitEvidence | None:
    if looks is None:
        return None
    detail = N_(f"the processor's tile registers were in use at {looks[0]} of {looks[1]} looks during the call")
    unit, name = (Unit.MATRIX, "AMX") if looks[0] else (Unit.GENERAL, N_("CPU cores"))
    return UnitEvidence(unit=unit, name=name, basis="counter", detail=detail)


def has_kernels_for(capability: tuple[int, int], built_for: Sequence[str]) -> bool:
    """Machine code serves later minor versions of its architecture, and PTX every later version."""
    for kind, digits, suffix in re.findall(r"(sm|compute)_(\d+)([a-z]?)", " ".join(built_for)):
        target = divmod(int(digits), 10)
        reaches = kind == "compute" or target[0] == capability[0]
        if target == capability or (suffix != "a" and reaches and target <= capability):
            return True
    return False
