"""Times whole requests at one destination, from small sizes up to those that take too long."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from sv_gui.engine.process import STOPPED, WorkerLost
from sv_gui.engine.selector.lanes import Declined, Lane, Weights
from sv_gui.engine.selector.made_up import MadeUp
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
        # In the caller's own process nothing is sent, so there is nothing to keep.
        ways = (False, True) if self._signature.takes_weights and self._lane.path != "in_process" else (False,)
        for side in SIDES:
            shape = self._signature.from_side(side)
            if found and self._expected_ns(found[-1], shape) > _LONGEST_REQUEST_NS:
                break
            try:
                found += [self._point(shape, side, kept) for kept in ways]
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
        best = min(before.samples, key=lambda sample: sample.request_ns)
        moving_ns = (best.request_ns - best.compute_ns) * new.input_bytes / old.input_bytes
        return moving_ns + best.compute_ns * new.work / old.work

    def _point(self, shape: Shape, side: int | None, kept: bool) -> Point:
        weights = Weights(()) if kept else None
        first = self.request(shape, weights)
        # With weights, it is the second request that finds them on the device.
        samples = [self.request(shape, weights, checked=kept)]
        while _wants_more(samples):
            samples.append(self.request(shape, weights, checked=False))
        return Point(shape=shape, side=side, kept=kept, first=first, samples=tuple(samples))


def _wants_more(samples: Sequence[Spent]) -> bool:
    in_time = sum(sample.request_ns for sample in samples) < _POINT_NS
    return len(samples) < (_MOST_SAMPLES if in_time else _FEWEST_SAMPLES)
