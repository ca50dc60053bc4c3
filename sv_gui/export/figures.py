"""Charts, latencies and time splits, as figures."""

from collections import Counter
from collections.abc import Sequence

from sv_gui.evidence.quantities import duration, whole
from sv_gui.evidence.record import Result
from sv_gui.export import svg
from sv_gui.export.chart_data import COLOURS, SPLIT_PARTS, THROTTLED, WARM_UP, WRONG, Trace, time_split
from sv_gui.export.drawing import RULE, Box, Dot, Drawing, Figure, Key, Label, Shape, Stroke
from sv_gui.export.tables import case_title
from sv_gui.language import _

SHADE_OPACITY = 0.25
_MOST_DOTS = 24
_TRACE_COLUMNS, _BARS = 220, 60
_SPLITS_A_FIGURE, _SPLIT_ROW = 12, 34
_BELOW_AXIS = svg.HEIGHT - svg.BOTTOM
_Ticks = Sequence[tuple[float, str]]


def _axes(x_ticks: _Ticks, y_ticks: _Ticks, bottom: float) -> list[Shape]:
    return [
        *(Box(svg.LEFT, y - 0.5, svg.RIGHT - svg.LEFT, 1, RULE, 0.35) for y, _text in y_ticks),
        *(Label(svg.LEFT - 8, y + 4, text, "end") for y, text in y_ticks),
        *(Label(x, bottom + 20, text, "middle") for x, text in x_ticks),
    ]


def _shade(start: float, end: float, bottom: float, colour: str) -> Box:
    return Box(start, svg.TOP, end - start, bottom - svg.TOP, colour, SHADE_OPACITY)


def _joined(spans: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """Spans that touch would leave seams, and those that overlap would darken."""
    found: list[tuple[float, float]] = []
    for start, end in sorted(spans):
        if found and start <= found[-1][1] + 0.5:
            start, earlier_end = found.pop()
            end = max(end, earlier_end)
        found.append((start, end))
    return found


def chart_figure(chart: svg.Chart) -> Figure:
    shapes: list[Shape] = [_shade(start, end, svg.BOTTOM, THROTTLED) for start, end in _joined(chart.shaded)]
    shapes += _axes(chart.x_ticks, chart.y_ticks, svg.BOTTOM)
    shapes += [Stroke([(x, svg.BOTTOM - 14), (x, svg.BOTTOM)], WRONG, 2) for x in chart.wrong]
    for curve in chart.curves:
        if len(curve.points) > 1:
            shapes.append(Stroke([point[:2] for point in curve.points], curve.colour, 2, curve.dashed))
        if len(curve.points) <= _MOST_DOTS:
            shapes += [Dot(x, y, curve.colour) for x, y, _low, _high in curve.points]
            shapes += [
                Stroke([(x, low), (x, high)], curve.colour, 2) for x, _y, low, high in curve.points if low != high
            ]
    keys = [Key(curve.colour, curve.name, "dashes" if curve.dashed else "line") for curve in chart.curves]
    if chart.shading:
        keys.append(Key(THROTTLED, _("held back by {cause}").format(cause=chart.shading), "shade"))
    if chart.wrong:
        keys.append(Key(WRONG, _("wrong output")))
    return Figure(chart.title, Drawing(svg.WIDTH, svg.HEIGHT, shapes), keys)


def _trace_keys(trace: Trace) -> list[Key]:
    return [
        Key(COLOURS[0], trace.samples_text()),
        *(Key(colour, text, "dashes") for colour, text, _seconds in trace.named_marks()),
    ]


def latency_figure(trace: Trace, height: float = svg.HEIGHT) -> Figure:
    """Where samples are many, each column keeps its fastest and its slowest."""
    times, bottom = [*trace.warm_up_ns, *trace.measured_ns], height - _BELOW_AXIS
    y_ticks = svg.round_steps(max(1, *times) / 1e9, 6 if height >= svg.HEIGHT else 3)
    to_x = svg.linear_scale(0.5, len(times) + 0.5, svg.LEFT, svg.RIGHT)
    to_y = svg.linear_scale(0, y_ticks[-1], bottom, svg.TOP)
    step = -(-len(times) // _TRACE_COLUMNS)
    points = [
        (to_x(start + 1), to_y(pick(times[start : start + step]) / 1e9))
        for start in range(0, len(times), step)
        for pick in ((min, max) if step > 1 else (min,))
    ]
    numbers = [tick for tick in svg.round_steps(max(6, len(times))) if 1 <= tick <= len(times)]
    shapes = _axes(
        [(to_x(number), whole(number)) for number in numbers],
        [(to_y(tick), duration(tick) if tick else "0") for tick in y_ticks],
        bottom,
    )
    keys = _trace_keys(trace)
    if trace.warm_up_ns:
        shapes.append(_shade(svg.LEFT, to_x(len(trace.warm_up_ns) + 0.5), bottom, WARM_UP))
        keys.append(Key(WARM_UP, _("warm-up"), "shade"))
    shapes.append(Stroke(points, COLOURS[0]) if len(points) > 1 else Dot(*points[0], COLOURS[0]))
    for colour, _text, seconds in trace.named_marks():
        shapes.append(Stroke([(svg.LEFT, to_y(seconds)), (svg.RIGHT, to_y(seconds))], colour, dashed=True))
    caption = _("Latency of each sample: {case}").format(case=trace.title)
    return Figure(caption, Drawing(svg.WIDTH, height, shapes), keys)


def distribution_figure(trace: Trace) -> Figure:
    times = [time / 1e9 for time in trace.measured_ns]
    low, high = 0.98 * min(times), 1.02 * trace.longest_shown_s() + 1e-9
    # The last bar also holds whatever is slower still.
    counts = Counter(min(_BARS - 1, int(_BARS * (time - low) / (high - low))) for time in times)
    y_ticks = svg.round_steps(max(6, *counts.values()))
    to_x = svg.linear_scale(low, high, svg.LEFT, svg.RIGHT)
    to_y = svg.linear_scale(0, y_ticks[-1], svg.BOTTOM, svg.TOP)
    width = (svg.RIGHT - svg.LEFT) / _BARS
    x_ticks = [low + (high - low) * share for share in (0.1, 0.3, 0.5, 0.7, 0.9)]
    shapes = _axes([(to_x(x), duration(x)) for x in x_ticks], [(to_y(y), whole(y)) for y in y_ticks], svg.BOTTOM)
    shapes += [
        Box(svg.LEFT + width * bar, to_y(count), 0.9 * width, svg.BOTTOM - to_y(count), COLOURS[0])
        for bar, count in counts.items()
    ]
    for colour, _text, seconds in trace.named_marks():
        shapes.append(Stroke([(to_x(seconds), svg.TOP), (to_x(seconds), svg.BOTTOM)], colour, dashed=True))
    caption = _("Distribution of latency: {case}").format(case=trace.title)
    return Figure(caption, Drawing(svg.WIDTH, svg.HEIGHT, shapes), _trace_keys(trace))


def split_figures(results: Sequence[Result]) -> list[Figure]:
    """Each bar is one whole request. A figure holds no more of them than fit on a page."""
    splits = [(result, split) for result in results if (split := time_split(result)) and sum(split)]
    keys = [Key(colour, _(part), "area") for colour, part in zip(COLOURS, SPLIT_PARTS, strict=False)]
    figures = []
    for start in range(0, len(splits), _SPLITS_A_FIGURE):
        rows, shapes = splits[start : start + _SPLITS_A_FIGURE], list[Shape]()
        for row, (result, split) in enumerate(rows):
            x, y = 0.0, _SPLIT_ROW * row + 16
            shapes.append(Label(0, y, f"{result.device} · {result.runtime} · {case_title(result)}"))
            shapes.append(Label(svg.RIGHT, y, duration(sum(split)), "end"))
            for colour, seconds in zip(COLOURS, split, strict=False):
                width = svg.RIGHT * seconds / sum(split)
                shapes += [Box(x, y + 4, width, 12, colour)] if width else []
                x += width
        drawing = Drawing(svg.WIDTH, _SPLIT_ROW * len(rows) + 8, shapes)
        figures.append(Figure(_("Where a request's time goes"), drawing, keys))
    return figures
