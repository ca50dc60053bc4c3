"""Windows as a scan sees it."""

from collections.abc import Mapping

from sv_gui.evidence.hardware import Device, Machine
from sv_gui.evidence.processor import Processor
from sv_gui.inventory.cpu import cpu_device, usual_architecture
from sv_gui.inventory.cpu_names import maker_name
from sv_gui.inventory.extensions import arithmetic_extensions
from sv_gui.inventory.platforms import Firmware, cloud_name, hypervisor_name, meaningful
from sv_gui.inventory.root import tidy, to_integer
from sv_gui.inventory.windows import topology
from sv_gui.inventory.windows.devices import read_devices
from sv_gui.inventory.windows.replies import Replies
from sv_gui.language import N_

CPU_KEY = r"HARDWARE\DESCRIPTION\System\CentralProcessor\0"
BIOS_KEY = r"HARDWARE\DESCRIPTION\System\BIOS"
VERSION_KEY = r"SOFTWARE\Microsoft\Windows NT\CurrentVersion"
# The PF_ numbers of winnt.h. There is none for VNNI or AMX.
_FEATURES = {
    10: "sse2",
    39: "avx",
    40: "avx2",
    41: "avx512f",
    29: "asimd",
    43: "asimddp",
    46: "sve",
    47: "sve2",
    66: "i8mm",
    67: "asimdhp",
    68: "bf16",
    70: "sme",
    71: "sme2",
}
_FIRST_BUILD_OF_11 = 22000
# An affinity mask covers one group of processors, and so says nothing on a larger machine.
_GROUP_SIZE = 64


class Windows:
    def __init__(self, replies: Replies) -> None:
        self._replies = replies

    def cpu(self) -> Device:
        replies = self._replies
        values, layout = replies.registry(CPU_KEY), topology.decode(replies.processor_information())
        threads = sum(len(kind.cpus) for kind in layout.core_kinds)
        vendor = _text(values, "VendorIdentifier")
        return cpu_device(
            source="Windows",
            name=_text(values, "ProcessorNameString"),
            manufacturer=maker_name(vendor) if vendor else None,
            architecture=usual_architecture(replies.environment().get("PROCESSOR_ARCHITECTURE", "")),
            logical_cpus=threads or to_integer(replies.environment().get("NUMBER_OF_PROCESSORS")),
            physical_cores=sum(kind.physical_cores for kind in layout.core_kinds) or None,
            sockets=layout.sockets or None,
            numa_nodes=layout.numa_nodes or None,
            memory_bytes=replies.memory_bytes(),
            processor=Processor(
                signature=_text(values, "Identifier"),
                core_kinds=layout.core_kinds,
                caches=layout.caches,
                extensions=arithmetic_extensions(self.cpu_flags()),
                allowed_cpus=replies.allowed_cpus() if threads <= _GROUP_SIZE else None,
            ),
            unknown={"matrix_extensions": N_("Windows does not tell whether a CPU has AMX")}
            if vendor == "GenuineIntel" and "avx512f" in self.cpu_flags()
            else {},
        )

    def cpu_flags(self) -> frozenset[str]:
        return frozenset(flag for number, flag in _FEATURES.items() if self._replies.has_feature(number))

    def machine(self) -> Machine:
        bios, version = self._replies.registry(BIOS_KEY), self._replies.registry(VERSION_KEY)
        firmware = Firmware(
            maker=meaningful(_text(bios, "SystemManufacturer")),
            model=meaningful(_text(bios, "SystemProductName")),
            bios_maker=_text(bios, "BIOSVendor"),
        )
        release, build = _text(version, "ProductName"), _text(version, "CurrentBuildNumber")
        if release and (to_integer(build) or 0) >= _FIRST_BUILD_OF_11:
            # Windows 11 still calls itself 10 here.
            release = release.replace("Windows 10", "Windows 11")
        return Machine(
            system="Windows",
            system_release=release,
            kernel=build,
            system_maker=firmware.maker,
            system_model=firmware.model,
            cloud=cloud_name(firmware),
            hypervisor=hypervisor_name(firmware),
        )

    def environment(self) -> Mapping[str, str]:
        return self._replies.environment()

    def accelerators(self) -> tuple[list[Device], tuple[str, ...]]:
        return read_devices(self._replies)


def _text(values: Mapping[str, object], name: str) -> str | None:
    value = values.get(name)
    return tidy(value) if isinstance(value, str) else None
