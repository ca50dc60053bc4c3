"""Live readings of the CPU and host memory: from Linux's files where they exist, otherwise from psutil."""

import re
import time
from functools import partial
from statistics import fmean

from sv_gui.evidence.readings import Sensor
from sv_gui.inventory.linux.topology import CPUS
from sv_gui.inventory.memory import system_available_bytes, total_bytes
from sv_gui.inventory.optional import ask_psutil
from sv_gui.inventory.probes import Probe, Unavailable, Value
from sv_gui.inventory.root import Root
from sv_gui.language import N_

_CPU_THERMOMETERS = ("coretemp", "k10temp", "zenpower", "cpu_thermal")
# Ten ticks of the kernel's accounting; a shorter interval gives noise.
_SHORTEST_INTERVAL_S = 0.1
# After a pause, an average over all of it would not be a live reading.
_LONGEST_INTERVAL_S = 5
# No CPU that runs this app idles lower. psutil has given 4 MHz for an Apple M4.
_LOWEST_CLOCK_HZ = 1e8


def cpu_probes(root: Root) -> list[Probe]:
    source = "Linux" if root.exists("proc") else "psutil"
    return [
        Probe(Sensor.LOAD, source, _Load(root)),
        Probe(Sensor.MEMORY_USED, source, partial(_memory, root)),
        Probe(Sensor.CLOCK, source, partial(_clock, root)),
        Probe(Sensor.TEMPERATURE, "hwmon", partial(_temperature, root)),
        Probe(Sensor.POWER, "RAPL", _Power(root)),
        Probe(Sensor.ECC_CORRECTED, "EDAC", partial(_ecc, root, "ce_count")),
        Probe(Sensor.ECC_UNCORRECTED, "EDAC", partial(_ecc, root, "ue_count")),
    ]


class _Load:
    """The share of time that each CPU was busy since the last call."""

    def __init__(self, root: Root) -> None:
        self._root = root
        self._last: list[tuple[float, float]] = []
        self._last_at = 0.0

    def __call__(self) -> Value:
        if not self._last or time.monotonic() - self._last_at > _LONGEST_INTERVAL_S:
            self._last, self._last_at = self._times(), time.monotonic()
        time.sleep(max(0.0, self._last_at + _SHORTEST_INTERVAL_S - time.monotonic()))
        before, now = self._last, self._times()
        self._last, self._last_at = now, time.monotonic()
        if len(before) != len(now):
            raise Unavailable(N_("a CPU went on or off line"))
        spans = [(new[0] - old[0], new[1] - old[1]) for old, new in zip(before, now, strict=True)]
        if not any(total > 0 for _, total in spans):
            raise Unavailable(N_("the system's CPU times do not advance"))
        loads = tuple(min(100.0, max(0.0, 100 - 100 * idle / total)) if total > 0 else 0.0 for idle, total in spans)
        return Value(fmean(loads), 100, loads)

    def _times(self) -> list[tuple[float, float]]:
        """Idle and total time of each CPU."""
        # Guest time, in the columns after the eighth, is already counted as user time.
        lines = re.findall(r"^cpu\d+ +(\d+(?: \d+){3,7})", self._root.text("proc/stat") or "", re.MULTILINE)
        if ticks := [[float(word) for word in line.split()] for line in lines]:
            return [(sum(cpu[3:5]), sum(cpu)) for cpu in ticks]
        times = ask_psutil(lambda psutil: psutil.cpu_times(percpu=True)) if self._root.live else None
        if not times:
            raise Unavailable(N_("the system does not let this app read CPU times"))
        # Windows counts interrupt time within system time as well, so the fields cannot all be summed.
        return [(cpu.idle, cpu.idle + cpu.user + cpu.system + getattr(cpu, "nice", 0)) for cpu in times]


def _memory(root: Root) -> Value:
    total, available = total_bytes(root), system_available_bytes(root)
    if total is None or available is None:
        raise Unavailable(N_("the system does not report its memory"))
    return Value(total - available, total)


def _clock(root: Root) -> Value:
    """The mean over CPUs."""
    policies = root.numbered(f"{CPUS}/cpufreq", "policy")
    khz = [root.integer(f"{CPUS}/cpufreq/policy{policy}/scaling_cur_freq") for policy in policies]
    clocks = [value * 1e3 for value in khz if value]
    if not clocks:
        stated = re.findall(r"^cpu MHz\s*: (\d+(?:\.\d+)?)", root.text("proc/cpuinfo") or "", re.MULTILINE)
        clocks = [float(mhz) * 1e6 for mhz in stated]
    if not clocks and root.live and (mhz := ask_psutil(lambda psutil: psutil.cpu_freq().current)):
        clocks = [mhz * 1e6]
    if not clocks:
        raise Unavailable(N_("the system does not report the CPU's clock"))
    if (clock := fmean(clocks)) < _LOWEST_CLOCK_HZ:
        raise Unavailable(N_(f"the system gave {clock / 1e6:g} MHz, which cannot be"))
    return Value(clock)


def _temperature(root: Root) -> Value:
    """The hottest package."""
    folders = [f"sys/class/hwmon/{name}" for name in root.names("sys/class/hwmon")]
    paths = [f"{folder}/temp1_input" for folder in folders if root.text(f"{folder}/name") in _CPU_THERMOMETERS]
    if not paths:
        zones = [f"sys/class/thermal/thermal_zone{n}" for n in root.numbered("sys/class/thermal", "thermal_zone")]
        paths = [f"{zone}/temp" for zone in zones if re.match("cpu|x86_pkg", root.text(f"{zone}/type") or "")]
    if not (values := [value for path in paths if (value := root.integer(path)) is not None]):
        raise Unavailable(N_("no CPU thermometer is exposed"))
    return Value(max(values) / 1000)


class _Power:
    """The packages' energy counters, over a short interval."""

    def __init__(self, root: Root) -> None:
        self._root = root

    def __call__(self) -> Value:
        root = self._root
        zones = [f"sys/class/powercap/intel-rapl:{n}" for n in root.numbered("sys/class/powercap", "intel-rapl:")]
        # The "psys" zone covers the whole board, packages included.
        zones = [zone for zone in zones if (root.text(f"{zone}/name") or "").startswith("package")]
        if not zones:
            raise Unavailable(N_("no CPU energy counter is exposed"))
        start, before = time.monotonic(), self._counters(zones)
        time.sleep(_SHORTEST_INTERVAL_S)
        elapsed, after = time.monotonic() - start, self._counters(zones)
        microjoules = sum(
            new - old if new >= old else new - old + (root.integer(f"{zone}/max_energy_range_uj") or 0)
            for zone, old, new in zip(zones, before, after, strict=True)
        )
        return Value(microjoules / 1e6 / elapsed)

    def _counters(self, zones: list[str]) -> list[int]:
        counters = [value for zone in zones if (value := self._root.integer(f"{zone}/energy_uj")) is not None]
        if len(counters) < len(zones):
            raise Unavailable(N_("only root may read the CPU's energy counter"))
        return counters


def _ecc(root: Root, counter: str) -> Value:
    folder = "sys/devices/system/edac/mc"
    counts = [root.integer(f"{folder}/mc{number}/{counter}") for number in root.numbered(folder, "mc")]
    if not counts or None in counts:
        raise Unavailable(N_("no ECC memory controller is exposed"))
    return Value(sum(filter(None, counts)))
