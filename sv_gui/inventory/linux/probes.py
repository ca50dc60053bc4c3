"""Live readings that kernel drivers publish in sysfs: AMD and Intel cards, and any PCIe link."""

from functools import partial

from sv_gui.evidence.hardware import Device
from sv_gui.evidence.readings import Sensor
from sv_gui.inventory.linux.pci_bus import BUS
from sv_gui.inventory.probes import Probe, Unavailable, Value
from sv_gui.inventory.root import Root, to_integer
from sv_gui.language import N_

# Files to try in turn, each with its factor to the sensor's unit and the file that holds its limit.
# A star stands for the one numbered entry of its folder.
_FILES: dict[Sensor, tuple[tuple[str, float, str | None], ...]] = {
    Sensor.LOAD: (("gpu_busy_percent", 1, None),),
    Sensor.MEMORY_USED: (
        ("mem_info_vram_used", 1, "mem_info_vram_total"),
        ("npu_memory_utilization", 1, None),
    ),
    Sensor.CLOCK: (
        ("hwmon/hwmon*/freq1_input", 1, None),
        ("drm/card*/gt_act_freq_mhz", 1e6, "drm/card*/gt_RP0_freq_mhz"),
        ("tile0/gt0/freq0/act_freq", 1e6, "tile0/gt0/freq0/rp0_freq"),
        ("npu_current_frequency_mhz", 1e6, "npu_max_frequency_mhz"),
    ),
    # An MI300X has no edge thermometer, and starts at its second.
    Sensor.TEMPERATURE: (("hwmon/hwmon*/temp1_input", 1e-3, None), ("hwmon/hwmon*/temp2_input", 1e-3, None)),
    Sensor.POWER: (
        ("hwmon/hwmon*/power1_average", 1e-6, "hwmon/hwmon*/power1_cap"),
        ("hwmon/hwmon*/power1_input", 1e-6, "hwmon/hwmon*/power1_cap"),
    ),
    Sensor.PCIE_WIDTH: (("current_link_width", 1, "max_link_width"),),
}
# By gigatransfers a second.
_GENERATIONS = {"2.5": 1, "5": 2, "8": 3, "16": 4, "32": 5, "64": 6}
_SILENT = N_("its driver does not publish this")


def sysfs_probes(root: Root, device: Device) -> list[Probe]:
    folder = f"{BUS}/{device.pci_address}"
    if not device.pci_address or not root.exists(folder):
        return [Probe(Sensor.LOAD, N_("the system"), _no_sensors)]
    return [
        *(Probe(field, "sysfs", partial(_first_value, root, folder, field)) for field in _FILES),
        Probe(Sensor.PCIE_GENERATION, "sysfs", partial(_generation, root, folder)),
        Probe(Sensor.ECC_CORRECTED, "sysfs", partial(_ecc, root, folder, "ce")),
        Probe(Sensor.ECC_UNCORRECTED, "sysfs", partial(_ecc, root, folder, "ue")),
    ]


def _no_sensors() -> Value:
    raise Unavailable(N_("this app reads no sensors of such a device on this system"))


def _first_value(root: Root, folder: str, field: Sensor) -> Value:
    for path, factor, limit_path in _FILES[field]:
        if (value := _integer(root, f"{folder}/{path}")) is not None:
            limit = _integer(root, f"{folder}/{limit_path}") if limit_path else None
            return Value(value * factor, limit * factor if limit else None)
    raise Unavailable(_SILENT)


def _integer(root: Root, path: str) -> int | None:
    before, star, after = path.partition("*")
    if not star:
        return root.integer(path)
    numbers = root.numbered(*before.rsplit("/", 1))
    return root.integer(f"{before}{numbers[0]}{after}") if numbers else None


def _generation(root: Root, folder: str) -> Value:
    now, most = (
        _GENERATIONS.get((root.text(f"{folder}/{name}_link_speed") or "").partition(" ")[0].removesuffix(".0"))
        for name in ("current", "max")
    )
    if now is None:
        raise Unavailable(N_("it reports no PCIe link"))
    return Value(now, most)


def _ecc(root: Root, folder: str, counter: str) -> Value:
    count = to_integer(root.fields(f"{folder}/ras/umc_err_count").get(counter))
    if count is None:
        raise Unavailable(_SILENT)
    return Value(count)
