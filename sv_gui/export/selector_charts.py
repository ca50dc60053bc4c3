"""The Selector's calibration, as lines and splits for the window and the report."""

from collections.abc import Callable, Sequence
from statistics import median

from sv_gui.evidence.quantities import duration
from sv_gui.evidence.selection import Destination, Selection, Spent
from sv_gui.evidence.statistics import median_with_interval
from sv_gui.evidence.vocabulary import Clock
from sv_gui.export import svg
from sv_gui.export.chart_data import SPLIT_PARTS, Line, Point
from sv_gui.export.selector_tables import WAYS, ways_of
from sv_gui.language import N_, _

_CLOCKS: dict[Clock, tuple[str, Callable[[Spent], int]]] = {
    Clock.REQUEST: (N_("Request time by size, {way}"), lambda spent: spent.request_ns),
    Clock.WITH_TRANSFERS: (
        N_("Time with transfers by size, {way}"),
        lambda spent: spent.upload_ns + spent.compute_ns + spent.retrieval_ns,
    ),
    Clock.DEVICE: (N_("Device time by size, {way}"), lambda spent: spent.compute_ns),
}


def _label(side: int) -> str:
    return str(side) if side.bit_count() == 1 else ""


def time_lines(selection: Selection, clock: Clock, kept: bool) -> tuple[str, list[Line]]:
    """With their title."""
    title, time_of = _CLOCKS[clock]

    def point(side: int, samples: Sequence[Spent]) -> Point:
        middle, low, high = (max(1, time) / 1e9 for time in median_with_interval(sorted(map(time_of, samples))))
        return Point(side, middle, _label(side), low, high)

    lines = [
        Line(place.name, [point(*found) for found in place.samples_by_side(kept).items()])
        for place in selection.destinations
    ]
    return _(title).format(way=_(WAYS[kept])), lines


def _split(samples: Sequence[Spent]) -> list[float]:
    """Seconds for each of SPLIT_PARTS."""
    parts = [(s.upload_ns, s.compute_ns, s.retrieval_ns) for s in samples]
    rest = [max(0, sample.request_ns - sum(own)) for sample, own in zip(samples, parts, strict=True)]
    return [median(times) / 1e9 for times in (*zip(*parts, strict=True), rest)]


def splits_at(selection: Selection, side: int, kept: bool) -> list[tuple[str, list[float]]]:
    found = ((place.name, place.samples_by_side(kept).get(side)) for place in selection.destinations)
    return [(name, _split(samples)) for name, samples in found if samples]


def _split_lines(destination: Destination) -> list[Line]:
    splits = {side: _split(samples) for side, samples in destination.samples_by_side(kept=False).items()}
    return [
        Line(_(part), [Point(side, split[at], _label(side)) for side, split in splits.items() if split[at] > 0])
        for at, part in enumerate(SPLIT_PARTS)
    ]


def selector_charts(selection: Selection) -> list[svg.Chart]:
    shown = [(clock, kept) for clock in _CLOCKS for kept in ways_of(selection) if not (kept and clock is Clock.DEVICE)]
    found = [time_lines(selection, clock, kept) for clock, kept in shown]
    found += [
        (_("Where a request's time goes at {destination}").format(destination=place.name), lines)
        for place in selection.destinations
        if place.path != "in_process" and (lines := [line for line in _split_lines(place) if line.points])
    ]
    return [svg.log_chart(title, lines, duration) for title, lines in found]
