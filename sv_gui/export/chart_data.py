"""What the charts show, apart from how the window or the report draws it."""

import math
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import geometric_mean

from sv_gui.evidence.checks import Mismatch, SoakCheck, Window
from sv_gui.evidence.peaks import peaks
from sv_gui.evidence.quantities import duration, rate, whole
from sv_gui.evidence.readings import Sensor
from sv_gui.evidence.record import Experiment, Result
from sv_gui.evidence.statistics import median_with_interval, p99_rank
from sv_gui.evidence.unit_gains import pairing_title, unit_gains
from sv_gui.evidence.vocabulary import Clock, Phase, Timing
from sv_gui.export.tables import case_title, operation_text
from sv_gui.language import N_, _, ngettext

# After Okabe and Ito: colour-blind people tell them apart, on light and dark. Green is kept for verified.
COLOURS = ("#0A7FC8", "#E69F00", "#CC79A7", "#56B4E9", "#D55E00", "#8800FF", "#AAAA77", "#775544")
THROTTLED, WRONG, WARM_UP = "#E69F00", "#D62728", "#a0a8b0"
SOAK_PANELS: tuple[tuple[str, Sensor | None, Callable[[float], str] | None], ...] = (
    (N_("Rate"), None, None),
    (N_("Clock"), Sensor.CLOCK, lambda hertz: f"{whole(hertz / 1e6)} MHz"),
    (N_("Temperature"), Sensor.TEMPERATURE, "{:.0f} °C".format),
    (N_("Power"), Sensor.POWER, "{:.0f} W".format),
)
ROOFLINE_TITLE = N_("Roofline of {device}: the attainable rate, by operations per byte moved")
_WIDEST_INTENSITY = 10_000
SPLIT_PARTS = (N_("Upload"), N_("Compute"), N_("Retrieval"), N_("Host copies and overhead"))
# One stray sample must not flatten all the others.
_TALLEST = 4


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    label: str
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Line:
    name: str
    points: list[Point]


@dataclass
class Trace:
    """One case's samples on the device clock."""

    title: str
    calls_per_sample: int = 1
    warm_up_ns: list[int] = field(default_factory=list)
    measured_ns: list[int] = field(default_factory=list)

    def marks(self) -> tuple[float, float | None]:
        """The median and, where there is one, the p99, in seconds."""
        ordered = sorted(self.measured_ns or self.warm_up_ns)
        rank = p99_rank(len(self.measured_ns), self.calls_per_sample)
        return float(median_with_interval(ordered)[0]) / 1e9, None if rank is None else ordered[rank] / 1e9

    def named_marks(self) -> list[tuple[str, str, float]]:
        """Each with its colour and its entry in a legend."""
        median, p99 = self.marks()
        found = [(COLOURS[1], _("median {time}").format(time=duration(median)), median)]
        return [*found, (COLOURS[2], f"p99 {duration(p99)}", p99)] if p99 else found

    @property
    def slowest_s(self) -> float:
        return max(self.measured_ns or self.warm_up_ns) / 1e9

    def longest_shown_s(self) -> float:
        median, p99 = self.marks()
        return min(self.slowest_s, max(_TALLEST * median, p99 or 0))

    def samples_text(self) -> str:
        count, batch = len(self.measured_ns), self.calls_per_sample
        if not count:
            return _("warming up")
        if batch == 1:
            return ngettext("{count:,} call", "{count:,} calls", count).format(count=count)
        text = ngettext("{count:,} mean of {batch} calls", "{count:,} means of {batch} calls", count)
        return text.format(count=count, batch=batch)


def trace_of(result: Result) -> Trace | None:
    measured, warm_up = (result.facts.times(Clock.DEVICE, phase) for phase in (Phase.MEASUREMENT, Phase.WARM_UP))
    if measured is None:
        return None
    title = f"{result.device} · {result.runtime} · {case_title(result)}"
    if result.rate_per_s is None:
        title = _("{case} (not verified)").format(case=title)
    if result.simulated:
        title = _("{case} (simulated)").format(case=title)
    return Trace(title, measured.calls_per_sample, list(warm_up.times_ns if warm_up else ()), list(measured.times_ns))


def _side(shape: tuple[int, ...]) -> tuple[float, str]:
    """The side of the cube or square with as many elements, and a label for it."""
    label = str(shape[0]) if len(set(shape)) == 1 else "×".join(map(str, shape))
    return geometric_mean(shape), label


def rate_lines(results: Sequence[Result], operation: str) -> list[Line]:
    """One line for each device, runtime and format, through its best verified rate at each size."""
    best: dict[str, dict[tuple[int, ...], float]] = {}
    disturbed: set[str] = set()
    for result in results:
        if result.operation == operation and result.rate_per_s and result.shape and not result.injected_fault:
            name = f"{result.device} {result.runtime} {result.dtype}{operation_text(result).removeprefix(operation)}"
            rates = best.setdefault(name, {})
            rates[result.shape] = max(rates.get(result.shape, 0.0), result.rate_per_s)
            disturbed.update([name] if result.timing is Timing.DISTURBED else [])
    return [
        Line(
            _("{case} (disturbed)").format(case=name) if name in disturbed else name,
            [Point(x, rates[shape], label) for (x, label), shape in sorted((_side(s), s) for s in rates)],
        )
        for name, rates in best.items()
    ]


def log_ticks(lines: Sequence[Line]) -> list[float]:
    """Round values that just enclose every point and interval."""
    values = [value for line in lines for p in line.points for value in (p.y, p.low, p.high) if value]
    first, last = math.floor(math.log10(min(values))) - 1, math.floor(math.log10(max(values))) + 1
    steps = (1, 2, 5) if max(values) < 100 * min(values) else (1,)
    ticks = [step * 10.0**power for power in range(first, last + 1) for step in steps]
    return ticks[bisect_right(ticks, min(values)) - 1 : bisect_right(ticks, max(values)) + 1]


def rate_unit(results: Sequence[Result], operation: str) -> str:
    units = {r.facts.method.work_unit for r in results if r.operation == operation and r.facts.method}
    return units.pop() if len(units) == 1 else "OP"


def gain_lines(experiment: Experiment, results: Sequence[Result]) -> list[Line]:
    lines: dict[str, list[Point]] = {}
    for gain in unit_gains(experiment, results):
        if gain.speed_up is not None:
            x, label = _side(gain.shape)
            name = f"{gain.pairing.device} {pairing_title(gain.pairing)}"
            lines.setdefault(name, []).append(Point(x, gain.speed_up, label, gain.low, gain.high))
    return [Line(name, sorted(points, key=lambda point: point.x)) for name, points in lines.items()]


def time_split(result: Result) -> tuple[float, ...] | None:
    """Seconds for each of SPLIT_PARTS. They are separate medians, so the last is what remains of the request."""
    if result.rate_per_s is None:
        return None
    parts = [
        times.median_s if (times := result.times(clock)) else 0.0
        for clock in (Clock.UPLOAD, Clock.DEVICE, Clock.RETRIEVAL, Clock.REQUEST)
    ]
    return (*parts[:3], max(0.0, parts[3] - sum(parts[:3])))


def roofline(results: Sequence[Result], device: str) -> list[Line]:
    """The most that each format can do for the operations it makes of each byte, from verified peaks."""
    found = [peak.burst for peak in peaks(results) if peak.burst.device == device]
    bandwidth = next((result.rate_per_s for result in found if result.operation == "copy"), None)
    lines = []
    for result in found:
        if bandwidth and result.rate_per_s and result.operation == "matmul":
            corners = (1, min(_WIDEST_INTENSITY, max(1, result.rate_per_s / bandwidth)), _WIDEST_INTENSITY)
            lines.append(Line(result.dtype, [Point(x, min(result.rate_per_s, x * bandwidth), "") for x in corners]))
    return lines


def size_ticks(lines: Sequence[Line]) -> list[tuple[float, str]]:
    """The points' own labels, or powers of ten where they have none."""
    labelled = {point.x: point.label for line in lines for point in line.points if point.label}
    return sorted(labelled.items()) or [(10**power, whole(10**power)) for power in range(5)]


@dataclass(frozen=True)
class SoakRun:
    work: float
    work_unit: str
    windows: Sequence[Window]
    mismatches: Sequence[Mismatch]


def soak_runs(results: Sequence[Result]) -> dict[str, SoakRun]:
    return {
        result.device: SoakRun(method.work, method.work_unit, soak.windows, soak.mismatches)
        for result in results
        if (soak := result.facts.check(SoakCheck)) and soak.windows and (method := result.facts.method)
    }


def soak_panels(runs: Mapping[str, SoakRun]) -> list[tuple[str, list[Line], Callable[[float], str]]]:
    """For each panel: its title, a line for each device, and how to write a value."""

    def points(run: SoakRun, sensor: Sensor | None) -> list[Point]:
        if sensor is None:
            return [Point(w.end_s, run.work * w.calls / w.span_s, "") for w in run.windows]
        return [Point(w.end_s, w.sensors[sensor].mean, "") for w in run.windows if sensor in w.sensors]

    unit = next(iter(runs.values())).work_unit
    return [
        (
            _(title),
            [Line(name, points(run, sensor)) for name, run in runs.items()],
            text or partial(rate, unit=unit),
        )
        for title, sensor, text in SOAK_PANELS
    ]
