"""Times whole requests at one destination, from small sizes up to those that take too long."""

import math
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from sv_gui.engine.process import STOPPED, WorkerLost
from sv_gui.engine.selector.lanes import Declined, Lane, Weights
from sv_gui.engine.selector.made_up import MadeUp
from sv_gui.engine.selector.set_up import SPIN_NS
from sv_gui.evidence.case import Shape
from sv_gui.evidence.selection import Point, Spent
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.operations.load import Load, load_of
from sv_gui.operations.signatures import SIGNATURES

# Closer together where devices usually change places.
SIDES = (16, 32, 64, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096)
_POINT_NS = 12_000_000
_FEWEST_SAMPLES, _MOST_SAMPLES = 2, 15
# By then the rate has levelled off, and larger sizes follow in proportion.
_LONGEST_REQUEST_NS = 60_000_000
_THIN_ROWS = 32
# A size that takes this much longer than the one before lets one expect is timed again.
_SURPRISE, _SURPRISE_SLACK_NS, _MOST_TRIES = 2, 500_000, 3


class Calibrator:
    def __init__(self, lane: Lane, made_up: MadeUp, stop: threading.Event) -> None:
        self._lane, self._made_up, self._stop = lane, made_up, stop
        self._signature = SIGNATURES[lane.case.operation]

    def _load(self, shape: Shape) -> Load:
        return load_of(self._signature.name, self._lane.case.dtype, shape)

    def request(self, shape: Shape, weights: Weights | None = None, *, checked: bool = True) -> Spent:
        """Raises Declined, WrongAnswer or WorkerLost."""
        if self._stop.is_set():
            raise WorkerLost(STOPPED, Outcome.CANCELLED)
        operands = self._made_up.operands(load := self._load(shape))
        started = time.perf_counter_ns()
        answer, spent = self._lane.serve(load, operands, weights, 0)
        spent.request_ns = spent.request_ns or time.perf_counter_ns() - started
        if checked:
            self._made_up.check(load, operands, answer)
        return spent

    def points(self) -> list[Point]:
        """It leaves out the sizes that the destination declines, and raises Declined if that is all of them."""
        found: list[Point] = []
        if self._lane.path == "in_process":
            # The worker that has just verified NumPy has threads of its own, which are still spinning.
            self._stop.wait(SPIN_NS / 1e9)
        # In the caller's own process nothing is sent, so there is nothing to keep.
        ways = (False, True) if self._signature.takes_weights and self._lane.path != "in_process" else (False,)
        for side in SIDES:
            shape = self._signature.from_side(side)
            expected_ns = self._expected_ns(found[-1], shape) if found else math.inf
            if found and expected_ns > _LONGEST_REQUEST_NS:
                break
            try:
                found += [self._undisturbed_point(shape, side, kept, expected_ns) for kept in ways]
            except Declined:
                if side == SIDES[-1] and not found:
                    raise
        if self._signature.name == "matmul":
            width = min(2048, max(found[-1].shape))
            with suppress(Declined):
                found.append(self._point((_THIN_ROWS, width, width), None, len(ways) > 1))
        return found

    def _expected_ns(self, before: Point, shape: Shape) -> float:
        old, new = self._load(before.shape), self._load(shape)
        best = _best(before)
        moving_ns = (best.request_ns - best.compute_ns) * new.input_bytes / old.input_bytes
        return moving_ns + best.compute_ns * new.work / old.work

    def _undisturbed_point(self, shape: Shape, side: int, kept: bool, expected_ns: float) -> Point:
        """A destination that seems slow is never chosen, and so would never show that it was only disturbed."""
        tries = [self._point(shape, side, kept)]
        while _best(tries[-1]).request_ns > _SURPRISE * expected_ns + _SURPRISE_SLACK_NS and len(tries) < _MOST_TRIES:
            self._stop.wait(SPIN_NS / 1e9)
            tries.append(self._point(shape, side, kept))
        return min(tries, key=lambda point: _best(point).request_ns)

    def _point(self, shape: Shape, side: int | None, kept: bool) -> Point:
        weights = Weights(()) if kept else None
        first = self.request(shape, weights)
        # With weights, it is the second request that finds them on the device.
        samples = [self.request(shape, weights, checked=kept)]
        while _wants_more(samples):
            samples.append(self.request(shape, weights, checked=False))
        return Point(shape=shape, side=side, kept=kept, first=first, samples=tuple(samples))


def _best(point: Point) -> Spent:
    return min(point.samples, key=lambda sample: sample.request_ns)


def _wants_more(samples: Sequence[Spent]) -> bool:
    in_time = sum(sample.request_ns for sample in samples) < _POINT_NS
    return len(samples) < (_MOST_SAMPLES if in_time else _FEWEST_SAMPLES)
