"""Says live readings in plain words."""

from collections.abc import Sequence

from sv_gui.evidence.readings import Reading, Sensor
from sv_gui.inventory.describe import Row, format_bytes, format_hertz, unknown_text
from sv_gui.language import N_, _, retold

SENSOR_NAMES = {
    Sensor.LOAD: N_("Load"),
    Sensor.MEMORY_USED: N_("Memory used"),
    Sensor.CLOCK: N_("Clock"),
    Sensor.MEMORY_CLOCK: N_("Memory clock"),
    Sensor.TEMPERATURE: N_("Temperature"),
    Sensor.POWER: N_("Power"),
    Sensor.PCIE_GENERATION: N_("PCIe generation"),
    Sensor.PCIE_WIDTH: N_("PCIe lanes"),
    Sensor.ECC_CORRECTED: N_("Corrected ECC errors"),
    Sensor.ECC_UNCORRECTED: N_("Uncorrected ECC errors"),
}


def value_text(reading: Reading) -> str:
    if reading.value is None:
        return unknown_text(reading.reason)
    text = _amount(reading.value, reading.unit)
    if reading.limit and reading.unit != "%":
        return _("{amount} of {limit}").format(amount=text, limit=_amount(reading.limit, reading.unit))
    return text


def unplotted_facts(readings: Sequence[Reading]) -> list[Row]:
    """Values first. Sensors that are silent for the same reason share a row."""
    silent: dict[str | None, list[str]] = {}
    for reading in readings:
        if reading.value is None:
            silent.setdefault(reading.reason, []).append(_(SENSOR_NAMES[reading.field]))
    return [
        *((_(SENSOR_NAMES[each.field]), value_text(each)) for each in readings if each.value is not None),
        *((_("Unknown"), f"{', '.join(names)}: {retold(reason or '')}") for reason, names in silent.items()),
    ]


def _amount(value: float, unit: str) -> str:
    if unit == "B":
        return format_bytes(value)
    if unit == "Hz":
        return format_hertz(value)
    return f"{value:.0f}" + {"%": "%", "W": " W", "°C": " °C"}.get(unit, "")
