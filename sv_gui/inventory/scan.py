"""Lists a machine's processors and accelerators without opening any runtime."""

import sys
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from sv_gui.evidence.hardware import Device, Inventory, Machine
from sv_gui.inventory.cards import in_bus_order, numbered
from sv_gui.inventory.obstacles import explained
from sv_gui.inventory.platforms import allowed_variables, notebook_name
from sv_gui.inventory.root import Root
from sv_gui.inventory.system import System
from sv_gui.language import N_


def scan(root: Path | None = None) -> Inventory:
    """What the operating system shows, or what a recording of Linux's /proc and /sys under `root` does."""
    if root is not None and not root.is_dir():
        raise ValueError(N_(f"{root} is not a folder. Give one that holds a recorded proc and sys."))
    return scan_system(_system(root))


def scan_system(system: System) -> Inventory:
    cpu, environment = system.cpu(), system.environment()
    machine: Machine = replace(
        system.machine(),
        architecture=cpu.architecture or "unknown",
        notebook=notebook_name(environment),
        variables=allowed_variables(environment),
    )
    cards, notes = system.accelerators()
    return explained(Inventory(machine=machine, devices=(cpu, *numbered(in_bus_order(cards))), notes=notes))


def scan_cpu() -> Device:
    """The CPU alone, which is quick on every system."""
    return _system(None).cpu()


def scan_with_drivers() -> Inventory:
    """The scan, with what NVML and py-cpuinfo add. A driver can hang or crash, so call it in a worker."""
    from sv_gui.inventory.cpuid import add_cpuid
    from sv_gui.inventory.nvml import add_nvml

    inventory = scan()
    cpu, *cards = inventory.devices
    return explained(replace(inventory, devices=(add_cpuid(cpu), *add_nvml(cards))))


@cache
def cpu_extensions() -> frozenset[str]:
    """This CPU's flags, as Linux spells them."""
    return _system(None).cpu_flags()


def _system(root: Path | None) -> System:
    # Imported here, so that each system pays for its own reader only.
    if root is None and sys.platform == "win32":
        from sv_gui.inventory.windows.replies import LiveReplies
        from sv_gui.inventory.windows.system import Windows

        return Windows(LiveReplies())
    if root is None and sys.platform == "darwin":
        from sv_gui.inventory.macos import MacOS

        return MacOS()
    from sv_gui.inventory.linux.system import Linux

    return Linux(Root(root))
