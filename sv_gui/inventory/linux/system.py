"""Linux as a scan sees it."""

from collections.abc import Mapping

from sv_gui.evidence.hardware import Device, Machine
from sv_gui.inventory.linux.cpu import read_cpu
from sv_gui.inventory.linux.cpuinfo import CpuInfo
from sv_gui.inventory.linux.machine import read_machine
from sv_gui.inventory.linux.other_buses import read_other_devices
from sv_gui.inventory.linux.pci_bus import BUS, read_pci_devices
from sv_gui.inventory.root import Root
from sv_gui.language import N_


class Linux:
    def __init__(self, root: Root) -> None:
        self._root = root

    def cpu(self) -> Device:
        return read_cpu(self._root)

    def cpu_flags(self) -> frozenset[str]:
        return CpuInfo(self._root).flags()

    def machine(self) -> Machine:
        return read_machine(self._root)

    def environment(self) -> Mapping[str, str]:
        return self._root.environment()

    def accelerators(self) -> tuple[list[Device], tuple[str, ...]]:
        cards = read_pci_devices(self._root)
        unlisted = N_("The PCI bus is absent or could not be read, so a device on it may be missing here.")
        return [*cards, *read_other_devices(self._root, cards)], () if self._root.names(BUS) else (unlisted,)
