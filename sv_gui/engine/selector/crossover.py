"""From which size each destination wins, how sure that is, and when it has repaid its warm-up."""

import math
from dataclasses import dataclass
from itertools import groupby

from sv_gui.engine.selector.prediction import Predictor
from sv_gui.evidence.contrast import RUN_TO_RUN_MARGIN
from sv_gui.evidence.selection import Destination, Selection
from sv_gui.evidence.statistics import median_with_interval
from sv_gui.operations.load import load_of
from sv_gui.operations.signatures import SIGNATURES

_SIDES_A_DOUBLING = 16


@dataclass(frozen=True)
class Reign:
    """A stretch of sizes at which one destination has the lowest prediction."""

    destination: Destination
    first: int
    last: int
    # It may win from the first of these, and does beyond the margin from the second; None if it never does.
    perhaps_from: int
    surely_from: int | None
    # Sizes, each with the number of requests of that size whose savings equal the warm-up.
    repays: dict[int, int]


def _scatter(destination: Destination, kept: bool) -> dict[int, float]:
    """By size: the upper end of the median's interval, over the lower."""
    intervals = {
        side: median_with_interval(sorted(sample.request_ns for sample in samples))
        for side, samples in destination.samples_by_side(kept).items()
    }
    return {side: high / max(1, low) for side, (_, low, high) in intervals.items()}


def _near(scatter: dict[int, float], side: int) -> float:
    """At the calibrated sizes on either side."""
    below = max((found for found in scatter if found <= side), default=min(scatter))
    return max(scatter[below], scatter[min((found for found in scatter if found >= side), default=below)])


def reigns(selection: Selection, kept: bool) -> list[Reign]:
    """Over the calibrated sizes, smallest first."""
    calibrated = [point.side for place in selection.destinations for point in place.points if point.side]
    if not calibrated:
        return []
    low, high = min(calibrated), max(calibrated)
    steps = math.ceil(_SIDES_A_DOUBLING * math.log2(high / low))
    sides = sorted({min(high, round(low * 2 ** (step / _SIDES_A_DOUBLING))) for step in range(steps + 1)})
    operation, dtype = selection.operation, selection.dtype
    predictors = [Predictor(operation, dtype, place) for place in selection.destinations]
    loads = {side: load_of(operation, dtype, SIGNATURES[operation].from_side(side)) for side in sides}
    times = {side: [max(1.0, found.request_ns(load, kept)) for found in predictors] for side, load in loads.items()}

    def rival_ns(at: int, side: int) -> float:
        return min((time for other, time in enumerate(times[side]) if other != at), default=math.inf)

    def lead(at: int, side: int) -> float:
        return rival_ns(at, side) / times[side][at]

    scatters = [_scatter(place, kept) for place in selection.destinations]

    def margin(at: int, side: int) -> float:
        """The noise between runs, or that within the calibrations of it and its closest rival, if that is more."""
        rival = times[side].index(rival_ns(at, side)) if len(predictors) > 1 else at
        # Runs made at different times differ far more than one calibration's samples do.
        return max(1 + RUN_TO_RUN_MARGIN, _near(scatters[at], side), _near(scatters[rival], side))

    stretches: list[tuple[int, list[int]]] = []
    for at, won in groupby(sides, lambda side: times[side].index(min(times[side]))):
        stretch = list(won)
        # A rival's lead that stays within the margin does not interrupt a reign.
        if len(stretches) > 1 and stretches[-2][0] == at:
            rival, between = stretches[-1]
            if all(lead(rival, side) < margin(rival, side) for side in between):
                stretch = [*stretches.pop(-2)[1], *stretches.pop()[1], *stretch]
        stretches.append((at, stretch))

    def reign(at: int, stretch: list[int]) -> Reign:
        place, earliest = selection.destinations[at], sides.index(stretch[0])
        while earliest and lead(at, before := sides[earliest - 1]) * margin(at, before) > 1:
            earliest -= 1
        clear = [side for side in stretch if lead(at, side) >= margin(at, side)]
        repays = {
            side: max(1, math.ceil(place.warm_up_ns / (rival_ns(at, side) - times[side][at])))
            for side in (clear[:1] + clear[-1:] if len(predictors) > 1 else ())
        }
        return Reign(place, stretch[0], stretch[-1], sides[earliest], next(iter(clear), None), repays)

    return [reign(*stretch) for stretch in stretches]
