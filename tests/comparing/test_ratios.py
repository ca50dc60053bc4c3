"""The live comparison's own interval and stopping rule, on seeded noise."""

import math
import random
from collections import Counter
from itertools import combinations

import pytest

from sv_gui.evidence.ratios import CONFIDENCE, MIN_RUNS, Difference, ratio_of_runs, ratio_with_margin
from sv_gui.studies.compare import wants_another_round

TRIALS = 1000


def independent(draw):
    """The median of one CPU case was measured to move by 4% between runs."""
    while True:
        yield draw.gauss(0, 0.04)


def drifting(draw):
    level = 0
    while True:
        level = 0.9 * level + draw.gauss(0, 0.025)
        yield level + draw.gauss(0, 0.02)


def disturbed(draw):
    """One run in ten loses up to half its speed to a neighbour."""
    while True:
        yield draw.gauss(0, 0.04) - draw.uniform(0, 0.7) * (draw.random() < 0.1)


def verdicts(noise, gap):
    draw, found = random.Random(1), Counter()
    for _ in range(TRIALS):
        a, b, runs, ratio = [], [], noise(draw), None
        while wants_another_round(len(a), MIN_RUNS, ratio is None or ratio.settled):
            a.append(gap * math.exp(next(runs)))
            b.append(math.exp(next(runs)))
            ratio = ratio_of_runs(a, b)
        found[ratio.difference] += 1
    return found


@pytest.mark.parametrize("noise", [independent, drifting, disturbed])
def test_identical_sides_show_no_clear_difference_and_a_fifth_is_found(noise):
    assert verdicts(noise, 1)[Difference.UNCLEAR] >= 0.95 * TRIALS
    assert verdicts(noise, 1.2)[Difference.FASTER] >= 0.95 * TRIALS
    assert verdicts(noise, 0.8)[Difference.SLOWER] >= 0.95 * TRIALS


@pytest.mark.parametrize("runs", [5, 6, 7])
def test_the_interval_keeps_its_confidence_over_every_ordering_of_the_runs(runs):
    rates = range(1, 2 * runs + 1)
    ratios = [ratio_of_runs(a, [rate for rate in rates if rate not in a]) for a in combinations(rates, runs)]
    misses = sum(not ratio.low <= 1 <= ratio.high for ratio in ratios) / len(ratios)
    assert (1 - CONFIDENCE) / 2 < misses <= 1 - CONFIDENCE


def test_four_runs_a_side_give_no_ratio():
    assert ratio_of_runs([2.0] * 4, [1.0] * 9) is None


def test_stored_runs_differ_only_beyond_the_margin():
    found = [ratio_with_margin(rate, 1).difference for rate in (1.2, 1.14, 1, 1 / 1.14, 0.8)]
    assert found == [Difference.FASTER, *[Difference.UNCLEAR] * 3, Difference.SLOWER]
