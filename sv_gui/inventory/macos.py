"""macOS as a scan sees it, through sysctl, system_profiler and ioreg."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

import msgspec
from msgspec.structs import replace

from sv_gui.evidence.hardware import Device, Machine
from sv_gui.evidence.processor import Cache, CoreKind, Processor
from sv_gui.evidence.vocabulary import DeviceKind
from sv_gui.inventory import pci
from sv_gui.inventory.cpu import cpu_device
from sv_gui.inventory.cpu_names import maker_name
from sv_gui.inventory.extensions import arithmetic_extensions
from sv_gui.inventory.optional import program_output
from sv_gui.inventory.platforms import UNNAMED_HYPERVISOR
from sv_gui.inventory.root import parse_fields, parse_size, tidy, to_integer
from sv_gui.language import N_

# By the name after "hw.optional."
_FEATURES = {
    "sse2": "sse2",
    "avx1_0": "avx",
    "avx2_0": "avx2",
    "fma": "fma",
    "avx512f": "avx512f",
    "neon": "asimd",
    "AdvSIMD": "asimd",
    "arm.AdvSIMD": "asimd",
    "arm.FEAT_FP16": "asimdhp",
    "arm.FEAT_DotProd": "asimddp",
    "arm.FEAT_I8MM": "i8mm",
    "arm.FEAT_BF16": "bf16",
    "arm.FEAT_SME": "sme",
    "arm.FEAT_SME2": "sme2",
    "arm.FEAT_SME_F64F64": "smef64f64",
}
_CACHES = (("l1d", 1, "data"), ("l1i", 1, "instruction"), ("l2", 2, "unified"), ("l3", 3, "unified"))
_VENDORS = {"apple": "106b", "amd": pci.AMD, "intel": pci.INTEL, "nvidia": pci.NVIDIA}


class MacOS:
    def __init__(self, run: Callable[..., str | None] = program_output) -> None:
        self._run = run

    @cached_property
    def _sysctl(self) -> dict[str, str]:
        names = ("hw", "machdep.cpu", "kern.osproductversion", "kern.osrelease", "kern.hv_vmm_present")
        return parse_fields(self._run("/usr/sbin/sysctl", *names) or "")

    def _number(self, name: str) -> int | None:
        return to_integer(self._sysctl.get(name)) or None

    def cpu(self) -> Device:
        is_arm, vendor = self._number("hw.optional.arm64"), self._sysctl.get("machdep.cpu.vendor")
        # Level 0 is the fastest.
        levels = [f"hw.perflevel{level}" for level in reversed(range(self._number("hw.nperflevels") or 0))]
        return cpu_device(
            source="macOS",
            name=tidy(self._sysctl.get("machdep.cpu.brand_string")),
            manufacturer="Apple" if is_arm else maker_name(vendor) if vendor else None,
            architecture="aarch64" if is_arm else "x86_64" if vendor else None,
            logical_cpus=self._number("hw.logicalcpu") or os.cpu_count(),
            physical_cores=self._number("hw.physicalcpu"),
            sockets=self._number("hw.packages"),
            # macOS treats all memory as one node.
            numa_nodes=1,
            memory_bytes=self._number("hw.memsize"),
            processor=Processor(
                core_kinds=tuple(
                    CoreKind(name=tidy(self._sysctl.get(f"{level}.name")) or level, cpus=(), physical_cores=cores)
                    for level in levels
                    if (cores := self._number(f"{level}.physicalcpu"))
                ),
                caches=tuple(self._caches(levels or ["hw"])),
                extensions=arithmetic_extensions(self.cpu_flags()),
                max_clock_hz=None if is_arm else self._number("hw.cpufrequency_max"),
                allowed_cpus=self._number("hw.activecpu"),
            ),
        )

    def _caches(self, levels: list[str]) -> Iterator[Cache]:
        for name, depth, kind in _CACHES:
            for level in levels:
                if size := self._number(f"{level}.{name}cachesize"):
                    cpus, sharing = (
                        self._number(f"{level}.logicalcpu"),
                        self._number(f"{level}.cpusper{name}"),
                    )
                    shared = cpus // sharing if cpus and sharing else None
                    instances = self._number(f"{level}.physicalcpu") if depth == 1 else shared
                    yield Cache(level=depth, kind=kind, size_bytes=size, instances=instances)

    def cpu_flags(self) -> frozenset[str]:
        return frozenset(flag for name, flag in _FEATURES.items() if self._number(f"hw.optional.{name}"))

    def machine(self) -> Machine:
        version = tidy(self._sysctl.get("kern.osproductversion"))
        return Machine(
            system="macOS",
            system_release=f"macOS {version}" if version else None,
            kernel=tidy(self._sysctl.get("kern.osrelease")),
            system_maker="Apple",
            system_model=tidy(self._sysctl.get("hw.model")),
            hypervisor=UNNAMED_HYPERVISOR if self._number("kern.hv_vmm_present") else None,
        )

    def environment(self) -> Mapping[str, str]:
        return os.environ

    def accelerators(self) -> tuple[list[Device], tuple[str, ...]]:
        reply = self._run("/usr/sbin/system_profiler", "SPDisplaysDataType", "-json") or ""
        notes: tuple[str, ...] = ()
        try:
            report = msgspec.json.decode(reply, type=dict[str, list[dict[str, object]]])
        except msgspec.DecodeError:
            report, notes = {}, (N_("system_profiler did not list the GPUs, so they may be missing here."),)
        return [*map(_gpu, report.get("SPDisplaysDataType", [])), *self._neural_engine()], notes

    def _neural_engine(self) -> Iterator[Device]:
        for name in ("H11ANEIn", "H1xANELoadBalancer"):
            if reply := self._run("/usr/sbin/ioreg", "-r", "-d", "1", "-w", "0", "-c", name):
                cores = re.search(r'"ANEDevicePropertyNumANECores"\s*=\s*(\d+)', reply)
                yield Device(
                    id="",
                    kind=DeviceKind.NPU,
                    name="Apple Neural Engine",
                    manufacturer="Apple",
                    driver=name,
                    compute_units=int(cores[1]) if cores else None,
                    shares_host_memory=True,
                    listed_by=("macOS",),
                )
                return


def _gpu(entry: Mapping[str, object]) -> Device:
    text = {key: tidy(value) for key, value in entry.items() if isinstance(value, str)}
    # "sppci_vendor_Apple" on recent releases, "NVIDIA (0x10de)" on older ones.
    stated = (text.get("spdisplays_vendor") or "").lower()
    vendor_id = next((code for name, code in _VENDORS.items() if name in stated), None)
    device_id = to_integer(text.get("spdisplays_device-id"), 16)
    name = text.get("sppci_model") or text.get("_name") or N_("Unnamed display adapter")
    card = Device(
        id="",
        kind=DeviceKind.GPU if vendor_id else DeviceKind.DISPLAY,
        name=name,
        manufacturer=pci.vendor_name(vendor_id) if vendor_id else None,
        vendor_id=vendor_id,
        device_id=f"{device_id:04x}" if device_id else None,
        compute_units=to_integer(text.get("sppci_cores")),
        memory_bytes=parse_size(text.get("spdisplays_vram")),
        shares_host_memory=vendor_id == _VENDORS["apple"] or "spdisplays_vram_shared" in text,
        listed_by=("macOS",),
    )
    if "paravirtual" in name.lower():
        note = N_("A virtual Mac's stand-in for its host's GPU. It may be offered to programs and still fail.")
        return replace(card, kind=DeviceKind.DISPLAY, notes=(note,))
    return card
