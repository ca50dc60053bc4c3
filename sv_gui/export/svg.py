"""Geometry for the report's charts. `figures` turns it into shapes."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from sv_gui.export.chart_data import COLOURS, Line, SoakRun, log_ticks, size_ticks, soak_panels
from sv_gui.language import _

WIDTH, HEIGHT = 560, 280
LEFT, RIGHT, TOP, BOTTOM = 104, 535, 12, 250


@dataclass(frozen=True)
class Curve:
    name: str
    colour: str
    dashed: bool
    # x, y, and the two ends of the interval, which equal y where there is none.
    points: list[tuple[float, float, float, float]]


@dataclass(frozen=True)
class Chart:
    title: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    curves: list[Curve]
    # Spans of x that are shaded, what that means, and places that are marked as wrong.
    shaded: Sequence[tuple[float, float]] = ()
    shading: str = ""
    wrong: Sequence[float] = ()


def linear_scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    return lambda value: round(start + (end - start) * (value - low) / (high - low), 1)


def _log_scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    if high <= low:
        return lambda _value: (start + end) / 2
    return lambda value: round(start + (end - start) * math.log(value / low) / math.log(high / low), 1)


def log_chart(title: str, lines: Sequence[Line], label: Callable[[float], str]) -> Chart:
    points = [point for line in lines for point in line.points]
    ticks = log_ticks(lines)
    to_x = _log_scale(min(p.x for p in points), max(p.x for p in points), LEFT + 24, RIGHT - 24)
    to_y = _log_scale(ticks[0], ticks[-1], BOTTOM, TOP)
    x_ticks: list[tuple[float, str]] = []
    for x, text in [(to_x(size), text) for size, text in size_ticks(lines)]:
        if not x_ticks or x - x_ticks[-1][0] > 4 * (len(text) + len(x_ticks[-1][1])):
            x_ticks.append((x, text))
    return Chart(title, x_ticks, [(to_y(tick), label(tick)) for tick in ticks], _curves(lines, to_x, to_y))


def _curves(lines: Sequence[Line], to_x: Callable[[float], float], to_y: Callable[[float], float]) -> list[Curve]:
    return [
        Curve(
            line.name,
            COLOURS[index % len(COLOURS)],
            index >= len(COLOURS),
            [(to_x(p.x), to_y(p.y), to_y(p.low or p.y), to_y(p.high or p.y)) for p in line.points],
        )
        for index, line in enumerate(lines)
    ]


def round_steps(highest: float, most: int = 6) -> list[float]:
    """From 0 to at least `highest`, in up to `most` round steps."""
    decade = 10.0 ** math.floor(math.log10(highest / most))
    step = next(factor * decade for factor in (1, 2, 5, 10, 20) if most * factor * decade >= highest)
    return [step * index for index in range(math.ceil(highest / step) + 1)]


def soak_charts(runs: Mapping[str, SoakRun]) -> list[Chart]:
    end_s = max(run.windows[-1].end_s for run in runs.values()) or 1.0
    throttled = [window for run in runs.values() for window in run.windows if window.throttling]
    to_x = linear_scale(0, end_s, LEFT, RIGHT)

    def chart(title: str, lines: Sequence[Line], label: Callable[[float], str]) -> Chart:
        y_ticks = round_steps(1.05 * max(point.y for line in lines for point in line.points) or 1.0)
        to_y = linear_scale(0, y_ticks[-1], BOTTOM, TOP)
        return Chart(
            _("{quantity} during the soak").format(quantity=title),
            [(to_x(tick), f"{tick:g} s") for tick in round_steps(end_s) if tick <= end_s],
            [(to_y(tick), label(tick) if tick else "0") for tick in y_ticks],
            _curves(lines, to_x, to_y),
            sorted({(to_x(window.end_s - window.span_s), to_x(window.end_s)) for window in throttled}),
            ", ".join(dict.fromkeys(_(cause) for window in throttled for cause in window.throttling)),
            sorted({round(to_x(found.after_s)) for run in runs.values() for found in run.mismatches}),
        )

    return [chart(*panel) for panel in soak_panels(runs) if any(line.points for line in panel[1])]
