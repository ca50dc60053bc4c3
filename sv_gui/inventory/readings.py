"""Reads every device's sensors, so that one that fails or hangs costs only its own value."""

import math
import threading
import time
from collections.abc import Callable, Sequence

from sv_gui.evidence.hardware import Device
from sv_gui.evidence.privacy import anonymous
from sv_gui.evidence.readings import Reading, Sensor
from sv_gui.evidence.vocabulary import DeviceKind
from sv_gui.inventory.cpu_probes import cpu_probes
from sv_gui.inventory.linux.probes import sysfs_probes
from sv_gui.inventory.nvml_probes import NvmlProbes
from sv_gui.inventory.pci import NVIDIA
from sv_gui.inventory.probes import Probe
from sv_gui.inventory.root import Root
from sv_gui.language import N_

# Readings are shown once a second.
_PATIENCE_S = 0.8
# Outside these a sensor is broken or its unit misread, as when a library gives 4 MHz for an Apple M4.
_PLAUSIBLE = {
    Sensor.LOAD: (0, 100),
    Sensor.CLOCK: (0, 1e10),
    Sensor.TEMPERATURE: (-60, 150),
    Sensor.POWER: (0, 1e4),
    Sensor.PCIE_WIDTH: (1, 32),
    Sensor.PCIE_GENERATION: (1, 8),
}


class Sampler:
    def __init__(self, devices: Sequence[Device], probes: Callable[[Device], Sequence[Probe]] | None = None) -> None:
        self._nvml = NvmlProbes(devices)
        real = [device for device in devices if device.computes and not device.simulated]
        self._tasks = [_Task(device.id, probe) for device in real for probe in (probes or self._probes)(device)]

    def read(self) -> tuple[Reading, ...]:
        """Returns within a second, whatever the probes do."""
        deadline = time.monotonic() + _PATIENCE_S
        # A probe that is still stuck is neither started again nor waited for again.
        for thread in [thread for task in self._tasks if (thread := task.start())]:
            thread.join(max(0.0, deadline - time.monotonic()))
        return tuple(task.reading for task in self._tasks)

    def _probes(self, device: Device) -> Sequence[Probe]:
        if device.kind is DeviceKind.CPU:
            return cpu_probes(Root())
        if device.vendor_id == NVIDIA and device.driver != "nouveau":
            return self._nvml.probes(device)
        return sysfs_probes(Root(), device)


class _Task:
    """One probe, run in a thread of its own: a call into a driver cannot be interrupted."""

    def __init__(self, device: str, probe: Probe) -> None:
        self._device, self._probe = device, probe
        self._thread: threading.Thread | None = None
        self.reading = self._unknown(N_("not read yet"))

    def start(self) -> threading.Thread | None:
        if self._thread and self._thread.is_alive():
            return None
        self.reading = self._unknown(N_(f"{self._probe.source} did not answer in time"))
        self._thread = threading.Thread(target=self._run, name=f"probe {self._probe.field}", daemon=True)
        self._thread.start()
        return self._thread

    def _run(self) -> None:
        field = self._probe.field
        try:
            value, limit, per_cpu = self._probe.read()
        except Exception as error:  # Drivers and psutil raise anything.
            self.reading = self._unknown(anonymous(str(error)) or type(error).__name__)
            return
        low, high = _PLAUSIBLE.get(field, (0, math.inf))
        if not low <= value <= high:
            self.reading = self._unknown(N_(f"{self._probe.source} gave {value:g} {field.unit}, which cannot be"))
            return
        self.reading = Reading(
            device=self._device,
            field=field,
            unit=field.unit,
            source=self._probe.source,
            value=float(value),
            limit=float(limit) if limit else None,
            per_cpu=per_cpu,
        )

    def _unknown(self, reason: str) -> Reading:
        field = self._probe.field
        return Reading(device=self._device, field=field, unit=field.unit, source=self._probe.source, reason=reason)
