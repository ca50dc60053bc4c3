"""The CPU, from /proc/cpuinfo, sysfs and the process's limits."""

import os
import platform
import re
from collections.abc import Sequence

from sv_gui.evidence.hardware import Device
from sv_gui.evidence.processor import CoreKind, Processor
from sv_gui.inventory.cgroups import Cgroups
from sv_gui.inventory.cpu import cpu_device
from sv_gui.inventory.cpu_names import arm_implementer_name, chip_name, maker_name
from sv_gui.inventory.extensions import arithmetic_extensions
from sv_gui.inventory.linux import android, kfd, topology
from sv_gui.inventory.linux.core_kinds import find_core_kinds
from sv_gui.inventory.linux.cpuinfo import CpuInfo
from sv_gui.inventory.memory import total_bytes
from sv_gui.inventory.optional import ask_psutil
from sv_gui.inventory.root import Root, parse_list
from sv_gui.language import N_


def read_cpu(root: Root) -> Device:
    info, limits = CpuInfo(root), Cgroups(root)
    online = topology.online_cpus(root, info)
    if not online and root.live:
        online = frozenset(range(os.cpu_count() or 0))
    cores = topology.find_cores(root, info, online)
    physical_cores = len(cores) if cores else None
    if physical_cores is None and root.live:
        physical_cores = ask_psutil(lambda psutil: psutil.cpu_count(logical=False))
    kinds = find_core_kinds(root, info, cores) if cores else ()
    allowed = _allowed_cpus(root, limits, online)
    numa_nodes = topology.count_numa_nodes(root) or kfd.count_cpu_nodes(root)
    chip, chip_maker = _chip(root, info)
    sockets = topology.count_packages(root, info, cores or [(cpu,) for cpu in online])
    is_arm = info.first("CPU implementer") is not None
    if is_arm and (numa_nodes or 1) == 1 and (chip or len(kinds) > 1 or not root.exists("sys/class/dmi")):
        # On a phone or a board, the kernel's "packages" are the clusters of one chip.
        sockets = 1
    maker, unknown = chip_maker or _core_maker(info), {}
    if maker == "Arm":
        maker, unknown = (
            None,
            {"manufacturer": N_("Arm designed the cores, but the chip's maker is not reported")},
        )
    return cpu_device(
        source="Linux",
        name=_name(info, chip, chip_maker, kinds),
        manufacturer=maker,
        architecture=platform.machine() if root.live else info.architecture(),
        logical_cpus=len(online) or None,
        physical_cores=physical_cores,
        sockets=sockets,
        numa_nodes=numa_nodes,
        memory_bytes=total_bytes(root),
        allowed_cores=sum(not allowed.isdisjoint(core) for core in cores) if cores else None,
        unknown=unknown,
        processor=Processor(
            signature=_signature(info),
            core_kinds=kinds,
            caches=topology.find_caches(root, cores or []),
            extensions=arithmetic_extensions(info.flags()),
            max_clock_hz=max((kind.max_clock_hz or 0 for kind in kinds), default=0) or None,
            offline_cpus=topology.offline_count(root, online),
            allowed_cpus=len(allowed) or None,
            quota_cpus=limits.quota_cpus(),
            memory_limit_bytes=limits.memory_limit_bytes(),
        ),
    )


def _allowed_cpus(root: Root, limits: Cgroups, online: frozenset[int]) -> frozenset[int]:
    if root.live and hasattr(os, "sched_getaffinity"):
        # The process's first thread: the calling one may have been pinned. The kernel applies the cpuset.
        try:
            return frozenset(os.sched_getaffinity(os.getpid()))
        except OSError:
            pass
    affinity = parse_list(root.fields("proc/self/status").get("Cpus_allowed_list"))
    return online & (affinity or online) & (limits.cpuset() or online)


def _chip(root: Root, info: CpuInfo) -> tuple[str | None, str | None]:
    """The model and maker of a system on a chip."""
    if info.first("flags"):
        return None, None
    properties = android.properties(root)
    model, maker = properties.get("ro.soc.model"), properties.get("ro.soc.manufacturer")
    if root.line("sys/devices/soc0/family") == "Snapdragon":
        model, maker = model or root.line("sys/devices/soc0/machine"), maker or "Qualcomm"
    hardware = info.first("Hardware") or ""
    if found := re.match(r"Qualcomm Technologies, Inc\.? (.+)", hardware):
        model, maker = model or found[1], maker or "Qualcomm"
    # A device tree lists the board first and its chip last.
    compatible = (root.line("sys/firmware/devicetree/base/compatible") or "").split()
    if not model and len(compatible) > 1 and (found := re.fullmatch(r"(\w+),(\S*\d\S*)", compatible[-1])):
        model, maker = found[2].upper(), found[1]
    return model or hardware or None, maker_name(maker) if maker else None


def _name(info: CpuInfo, chip: str | None, maker: str | None, kinds: Sequence[CoreKind]) -> str | None:
    stated = info.first("model name", "Model Name", "uarch", "cpu model", "cpu")
    # ARM kernels print only "ARMv8 Processor rev 1 (v8l)" there.
    if stated and not re.match(r"ARMv\d|AArch64", stated):
        return stated
    if chip and maker:
        return f"{maker} {chip_name(chip)}"
    if info.first("CPU implementer") and kinds:
        cores = " + ".join(dict.fromkeys(kind.name for kind in reversed(kinds)))
        designer = _core_maker(info)
        name = f"{designer} {cores}" if designer and not cores.startswith(designer) else cores
        # With no maker beside it, the kernel's "Hardware" may be a chip or a board.
        return f"{name} in {chip}" if chip else name
    return stated or chip or info.first("Processor", "isa", "vendor_id", "vendor")


def _core_maker(info: CpuInfo) -> str | None:
    if part := info.arm_part(min(info.cpus, default=0)):
        return arm_implementer_name(part[0])
    uarch = info.first("uarch") or ""
    code = info.first("vendor_id", "vendor") or (uarch.partition(",")[0] if "," in uarch else None)
    return maker_name(code) if code else None


def _signature(info: CpuInfo) -> str | None:
    numbers = {
        "family": info.first("cpu family"),
        "model": info.first("model"),
        "stepping": info.first("stepping"),
    }
    if not numbers["family"]:
        return None
    return ", ".join(f"{label} {number}" for label, number in numbers.items() if number)
