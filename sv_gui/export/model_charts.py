"""A model experiment's chart: what each token cost, on every device and format."""

from collections.abc import Sequence
from statistics import median

from sv_gui.evidence.quantities import duration
from sv_gui.evidence.record import Result
from sv_gui.evidence.vocabulary import Clock
from sv_gui.export import svg
from sv_gui.export.chart_data import Line, Point
from sv_gui.export.model_tables import case_name
from sv_gui.language import _


def model_charts(results: Sequence[Result]) -> list[svg.Chart]:
    lines = [line for result in results if result.rate_per_s and (line := _line(result)).points]
    title = _("Median time for each token, by its place in the text; the first includes the prompt")
    return [svg.log_chart(title, lines, duration)] if lines else []


def _line(result: Result) -> Line:
    about, timed, steps = result.facts.model, result.facts.times(Clock.DEVICE), result.shape[0] - 1
    if not (about and timed):
        return Line("", [])
    # The timed passes follow one another in the series.
    later = (timed.times_ns[at::steps] for at in range(min(steps, len(timed.times_ns))))
    points = [
        Point(place, median(times) / 1e9, str(place) if place.bit_count() == 1 else "")
        for place, times in enumerate((about.first_token_ns, *later), 1)
        if times and median(times) > 0
    ]
    return Line(case_name(result), points)
