"""How much faster one side is than another, and whether that is more than noise."""

import math
from collections.abc import Sequence
from enum import StrEnum
from functools import cache
from statistics import median
from typing import NamedTuple

from sv_gui.evidence.contrast import RUN_TO_RUN_MARGIN

# The fewest runs a side for which an interval can reach CONFIDENCE.
MIN_RUNS = 5
# Above the 95% that is promised, since runs are added while the interval is wide, and neighbours share their noise.
CONFIDENCE = 0.99
# Two cards of one model differ by about this much, however often they are run.
SMALLEST_GAP = 0.03
# An interval this narrow cannot hold both 1 and a gap of 20%.
_NARROW = 1.15


class Difference(StrEnum):
    FASTER = "faster"
    SLOWER = "slower"
    UNCLEAR = "no clear difference"
    NOT_COMPARABLE = "not comparable"


class Ratio(NamedTuple):
    """The rate of side A over that of side B."""

    value: float
    low: float
    high: float

    @property
    def difference(self) -> Difference:
        if self.low > 1 and self.value > 1 + SMALLEST_GAP:
            return Difference.FASTER
        if self.high < 1 and self.value < 1 / (1 + SMALLEST_GAP):
            return Difference.SLOWER
        return Difference.UNCLEAR

    @property
    def settled(self) -> bool:
        """Narrow, or so far from 1 that more runs would not change the verdict."""
        return self.high <= _NARROW * self.low or self.low > _NARROW or self.high < 1 / _NARROW


def ratio_with_margin(a: float, b: float) -> Ratio:
    """For runs that were made apart, whose own samples say nothing of the noise between them."""
    return Ratio(a / b, a / b / (1 + RUN_TO_RUN_MARGIN), a / b * (1 + RUN_TO_RUN_MARGIN))


def ratio_of_runs(a: Sequence[float], b: Sequence[float]) -> Ratio | None:
    """The Hodges–Lehmann estimate with its Mann–Whitney interval: by ranks, so a disturbed run counts only once."""
    runs = min(len(a), len(b))
    if runs < MIN_RUNS:
        return None
    logs = sorted(math.log(first / second) for first in a[:runs] for second in b[:runs])
    outside = _pairs_outside(runs)
    return Ratio(math.exp(median(logs)), math.exp(logs[outside]), math.exp(logs[-1 - outside]))


@cache
def _pairs_outside(runs: int) -> int:
    """The largest U that two identical sides stay at or under with no more than half the allowed risk."""
    # The orderings with each U are the coefficients of the Gaussian binomial (2·runs choose runs).
    orderings = [1] + [0] * (runs * runs // 2)
    for step in range(1, runs + 1):
        for u in range(len(orderings) - 1, runs + step - 1, -1):
            orderings[u] -= orderings[u - runs - step]
        for u in range(step, len(orderings)):
            orderings[u] += orderings[u - step]
    allowed, u = (1 - CONFIDENCE) / 2 * math.comb(2 * runs, runs) - orderings[0], 0
    while allowed >= orderings[u + 1]:
        u += 1
        allowed -= orderings[u]
    return u
