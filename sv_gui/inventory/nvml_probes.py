"""Live readings of NVIDIA cards."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sv_gui.evidence.hardware import Device
from sv_gui.evidence.readings import Sensor
from sv_gui.inventory import nvml
from sv_gui.inventory.cards import match
from sv_gui.inventory.probes import Probe, Unavailable, Value
from sv_gui.language import N_

_Question = Callable[[Any, Any], Value]


class NvmlProbes:
    """Opens NVML inside the first probe that needs it, since opening can hang too."""

    def __init__(self, devices: Sequence[Device]) -> None:
        self._devices = devices
        self._lock = threading.Lock()
        self._library: Any = None
        self._handles: dict[str, Any] = {}
        self._failure: str | None = None

    def probes(self, device: Device) -> list[Probe]:
        return [Probe(field, "NVML", partial(self._ask, device, ask)) for field, ask in _QUESTIONS.items()]

    def _ask(self, device: Device, question: _Question) -> Value:
        with self._lock:
            if self._library is None and self._failure is None:
                self._open()
        if device.id not in self._handles:
            raise Unavailable(self._failure or N_("NVML does not list this card"))
        return question(self._library, self._handles[device.id])

    def _open(self) -> None:
        try:
            self._library = nvml.open_nvml()
        except Exception as error:
            self._failure = N_(f"NVML did not start: {nvml.failure(error)}")
            return
        listed = list(nvml.handles(self._library))
        places = match(self._devices, [nvml.sighting_of(card) for _, card in listed])
        for place, (handle, _) in zip(places, listed, strict=True):
            if place is not None:
                self._handles[self._devices[place].id] = handle


def _limit(library: Any, function: str, *arguments: Any, scale: float = 1) -> float | None:
    try:
        return float(getattr(library, function)(*arguments)) * scale
    except Exception:  # The value stands without its limit.
        return None


def _load(library: Any, handle: Any) -> Value:
    return Value(library.nvmlDeviceGetUtilizationRates(handle).gpu, 100)


def _memory(library: Any, handle: Any) -> Value:
    memory = library.nvmlDeviceGetMemoryInfo(handle)
    return Value(memory.used, memory.total)


def _clock(constant: str, library: Any, handle: Any) -> Value:
    clock = getattr(library, constant)
    return Value(
        library.nvmlDeviceGetClockInfo(handle, clock) * 1e6,
        _limit(library, "nvmlDeviceGetMaxClockInfo", handle, clock, scale=1e6),
    )


def _temperature(library: Any, handle: Any) -> Value:
    try:
        return Value(library.nvmlDeviceGetTemperatureV(handle, library.NVML_TEMPERATURE_GPU))
    except Exception:  # Older drivers have only the call that this one replaces.
        return Value(library.nvmlDeviceGetTemperature(handle, library.NVML_TEMPERATURE_GPU))


def _power(library: Any, handle: Any) -> Value:
    return Value(
        library.nvmlDeviceGetPowerUsage(handle) / 1000,
        _limit(library, "nvmlDeviceGetEnforcedPowerLimit", handle, scale=1e-3),
    )


def _link(aspect: str, library: Any, handle: Any) -> Value:
    return Value(
        getattr(library, f"nvmlDeviceGetCurrPcieLink{aspect}")(handle),
        _limit(library, f"nvmlDeviceGetMaxPcieLink{aspect}", handle),
    )


def _ecc(constant: str, library: Any, handle: Any) -> Value:
    """Errors since the driver was loaded."""
    return Value(library.nvmlDeviceGetTotalEccErrors(handle, getattr(library, constant), library.NVML_VOLATILE_ECC))


_QUESTIONS: dict[Sensor, _Question] = {
    Sensor.LOAD: _load,
    Sensor.MEMORY_USED: _memory,
    Sensor.CLOCK: partial(_clock, "NVML_CLOCK_SM"),
    Sensor.MEMORY_CLOCK: partial(_clock, "NVML_CLOCK_MEM"),
    Sensor.TEMPERATURE: _temperature,
    Sensor.POWER: _power,
    Sensor.PCIE_GENERATION: partial(_link, "Generation"),
    Sensor.PCIE_WIDTH: partial(_link, "Width"),
    Sensor.ECC_CORRECTED: partial(_ecc, "NVML_MEMORY_ERROR_TYPE_CORRECTED"),
    Sensor.ECC_UNCORRECTED: partial(_ecc, "NVML_MEMORY_ERROR_TYPE_UNCORRECTED"),
}
