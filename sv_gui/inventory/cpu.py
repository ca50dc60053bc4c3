"""Builds the CPU's entry, in the same way for every operating system."""

from sv_gui.evidence.hardware import Device
from sv_gui.evidence.processor import Processor
from sv_gui.evidence.vocabulary import DeviceKind
from sv_gui.inventory.cpu_names import is_masked
from sv_gui.language import N_

_X86 = ("x86_64", "i686")


def cpu_device(
    *,
    source: str,
    name: str | None,
    manufacturer: str | None,
    architecture: str | None,
    logical_cpus: int | None,
    physical_cores: int | None,
    sockets: int | None,
    numa_nodes: int | None,
    memory_bytes: int | None,
    processor: Processor,
    allowed_cores: int | None = None,
    unknown: dict[str, str] | None = None,
) -> Device:
    stated = {
        "name": name,
        "manufacturer": manufacturer,
        "architecture": architecture,
        "logical_cpus": logical_cpus,
        "physical_cores": physical_cores,
        "sockets": sockets,
        "numa_nodes": numa_nodes,
        "memory_bytes": memory_bytes,
        "caches": processor.caches,
        "extensions": processor.extensions,
        "max_clock_hz": processor.max_clock_hz,
        "allowed_cpus": processor.allowed_cpus,
    }
    unreported = {field: N_(f"not reported by {source}") for field, value in stated.items() if not value}
    unknown = unreported | (unknown or {})
    if name and architecture in _X86 and is_masked(name):
        unknown["variant"] = N_("variant not determined: the name that the CPU gives has no model number")
    # Rounded down: a thread that outruns its quota is stopped for the rest of the period.
    quota = max(1, int(processor.quota_cpus)) if processor.quota_cpus else None
    bounds = (allowed_cores, physical_cores, logical_cpus, processor.allowed_cpus, quota)
    return Device(
        id="cpu",
        kind=DeviceKind.CPU,
        name=name or N_("Unidentified CPU"),
        manufacturer=manufacturer,
        architecture=architecture,
        logical_cpus=logical_cpus,
        physical_cores=physical_cores,
        sockets=sockets,
        numa_nodes=numa_nodes,
        memory_bytes=memory_bytes,
        default_threads=min(filter(None, bounds), default=1),
        processor=processor,
        listed_by=(source,),
        unknown=unknown,
    )


def core_role(position: int, kinds: int) -> str:
    """What to call one of several kinds of core, counted from the least powerful."""
    if kinds == 1:
        return N_("Uniform")
    if position == kinds - 1:
        return N_("Performance")
    return N_("Low-power efficiency") if position == 0 and kinds > 2 else N_("Efficiency")


def usual_architecture(machine: str) -> str | None:
    """Linux's spelling of what the system calls its architecture."""
    return {"amd64": "x86_64", "x86": "i686", "arm64": "aarch64"}.get(machine.lower(), machine) or None
