"""What differed between two sides of a comparison, apart from their speed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sv_gui.evidence.hardware import Machine
from sv_gui.evidence.quantities import memory
from sv_gui.evidence.summary import Measure, Part
from sv_gui.language import _, retold


class Condition(NamedTuple):
    name: str
    a: str
    b: str


def differing(a: Mapping[str, str | None], b: Mapping[str, str | None]) -> list[Condition]:
    """An empty text means that there is none, and None that it is not known."""

    def shown(value: str | None) -> str:
        return _("unknown") if value is None else value or _("none")

    pairs = {name: (a.get(name, ""), b.get(name, "")) for name in {**a, **b}}
    return [Condition(name, shown(x), shown(y)) for name, (x, y) in pairs.items() if x != y]


def _listed(values: Iterable[object]) -> str:
    return ", ".join(sorted({str(value) for value in values if value}))


def machine_conditions(machine: Machine) -> dict[str, str | None]:
    return {
        _("Machine"): machine.id[:8] or None,
        _("Label"): machine.label or "",
        _("Operating system"): machine.system_release or machine.system,
        _("Kernel"): machine.kernel,
        _("System model"): machine.system_model,
        _("Platform"): _listed((machine.notebook, machine.cloud, machine.hypervisor, machine.container)),
        **machine.variables,
    }


def device_conditions(parts: Sequence[Part]) -> dict[str, str | None]:
    return {
        _("Device"): _listed(retold(part.title) for part in parts),
        _("Memory"): _listed(part.memory_bytes and memory(part.memory_bytes) for part in parts) or None,
        _("Logical CPUs"): _listed(part.logical_cpus for part in parts),
        _("Compute units"): _listed(part.compute_units for part in parts),
        _("Driver"): _listed(part.driver_version for part in parts),
        _("Device's hashed id"): _listed(part.hashed_id for part in parts),
    }


def run_conditions(measures: Sequence[Measure], versions: Mapping[str, Mapping[str, str]]) -> dict[str, str | None]:
    """Of the results that were set side by side."""
    runtimes = sorted({measure.runtime for measure in measures})
    libraries = dict.fromkeys(library for runtime in runtimes for library in versions.get(runtime, {}))
    return {
        _("Runtime"): _listed(runtimes),
        _("CPU threads"): _listed(measure.threads for measure in measures),
        _("Unit"): _listed(measure.unit for measure in measures if measure.verified and measure.unit != "unknown"),
        _("Emulated formats"): _listed(measure.dtype for measure in measures if measure.emulated),
        _("Disturbed timings"): _listed([sum(bool(measure.disturbances) for measure in measures)]),
        **{name: _listed(versions.get(runtime, {}).get(name) for runtime in runtimes) for name in libraries},
    }
