"""The one timing loop. Every sample's output is poisoned before it and compared after it."""

import math
import time
from collections.abc import Callable
from typing import Literal

from sv_gui.checks.second_run import compare_runs
from sv_gui.evidence.checks import ClockCheck, Mismatch, RepeatCheck
from sv_gui.evidence.facts import Series
from sv_gui.evidence.statistics import SAMPLES_FOR_P99, has_settled
from sv_gui.evidence.verdict import clock_holds
from sv_gui.evidence.vocabulary import Clock, Phase
from sv_gui.language import N_
from sv_gui.operations.chunks import Array
from sv_gui.operations.problem import Problem
from sv_gui.protocol.messages import Budget, Samples
from sv_gui.runtimes.base import SAME, Placed
from sv_gui.worker.channel import Channel

MAX_SAMPLES = 100_000
# Enough for a settled median and a p99; more would only swell the record.
_ENOUGH_SAMPLES = 2_000
# Samples are reported this often, and a queue is filled this far ahead.
_BURST_S = 0.02
_MAX_QUEUED = 64
_WARM_UP_SHARE = 0.1
_MAX_WARM_UP_S = 0.2
# The batch that the clock is held against must dwarf the check's own slack.
_CLOCK_BATCH_S = 0.01
_CLOCK_TRIES = 7
_FEW = 16

StoppedBy = Literal["settled", "time_budget", "sample_limit"]


class Timer:
    """Times a call whose output, `checked`, the host has already checked."""

    def __init__(self, placed: Placed, problem: Problem, checked: Array, channel: Channel, call_s: float) -> None:
        self._placed, self._problem, self._checked, self._channel = placed, problem, checked, channel
        # Wall time for one sample with its comparison, which holds even when the device clock is broken.
        self._sample_s = call_s
        self._started = time.perf_counter()
        self._calls = self._compared = self._reordered = 0
        self._mismatches: list[Mismatch] = []

    @property
    def repeats(self) -> RepeatCheck:
        return RepeatCheck(
            calls=self._calls,
            compared=self._compared,
            bit_for_bit=self._placed.repeatable,
            reordered=self._reordered,
            mismatches=tuple(self._mismatches),
        )

    def warm_up(self, budget: Budget) -> Series:
        span_s = min(_MAX_WARM_UP_S, _WARM_UP_SHARE * budget.measure_s)
        # A call longer than the whole warm-up was warmed by the checks before it.
        skipped = self._sample_s > span_s
        return self._loop(Phase.WARM_UP, lambda times, spent_s: skipped or spent_s >= span_s or len(times) >= 500)

    def measure(self, budget: Budget) -> tuple[Series, StoppedBy]:
        def stop(times: list[int], spent_s: float) -> StoppedBy | None:
            if len(times) < budget.min_samples:
                return None
            long_enough = len(times) >= SAMPLES_FOR_P99 or spent_s >= budget.measure_s / 2
            if budget.stop_when_settled and long_enough and has_settled(times):
                return "settled"
            if len(times) >= (_ENOUGH_SAMPLES if budget.stop_when_settled else MAX_SAMPLES):
                return "sample_limit"
            return "time_budget" if spent_s >= budget.measure_s else None

        started = time.perf_counter()
        series = self._loop(Phase.MEASUREMENT, stop)
        return series, stop(list(series.times_ns), time.perf_counter() - started) or "time_budget"

    def _loop(self, phase: Phase, done: Callable[[list[int], float], object]) -> Series:
        placed, started = self._placed, time.perf_counter()
        times: list[int] = []
        while not done(times, time.perf_counter() - started) and not self._mismatches:
            self._channel.raise_if_cancelled()
            burst = self._burst(self._burst_size())
            self._channel.send(Samples(phase, placed.calls_per_sample, tuple(burst)))
            times += burst
        return Series(
            clock=Clock.DEVICE,
            phase=phase,
            source=placed.clock_source,
            calls_per_sample=placed.calls_per_sample,
            times_ns=tuple(times),
        )

    def soak_burst(self) -> tuple[list[int], list[Mismatch]]:
        """Single calls, each compared. The mismatches are handed over, and not counted as repeats."""
        before = len(self._mismatches)
        times = self._burst(self._burst_size(), singly=True)
        self._mismatches, found = self._mismatches[:before], self._mismatches[before:]
        return times, found

    def restart_clock(self) -> None:
        self._started = time.perf_counter()

    def _burst_size(self) -> int:
        # At least two in a queue, so that the device has work while the host waits.
        if self._placed.queues:
            return max(1 + (self._sample_s < 10 * _BURST_S), min(int(_BURST_S / self._sample_s), _MAX_QUEUED))
        return max(1, min(int(_BURST_S / self._sample_s), 500))

    def _burst(self, count: int, *, singly: bool = False) -> list[int]:
        """On a device with a queue, all of it is started before any is waited for."""
        placed, started = self._placed, time.perf_counter()
        call, calls = (placed.call_once, 1) if singly else (placed.call, placed.calls_per_sample)
        poison, mark, marks = placed.poison, placed.mark, []
        if placed.queues and count > 2 and not singly:
            # It keeps the device busy, so that the first sample does not wait for its own launch.
            call()
            self._calls += calls
        for _ in range(count):
            poison()
            start = mark()
            call()
            end = mark()
            difference = placed.compare()
            if not placed.repeatable and int(difference) != SAME and self._only_reordered():
                difference = SAME
            marks.append((start, end, difference))
        placed.wait()
        self._sample_s = (time.perf_counter() - started) / count
        for _, _, difference in marks:
            self.count_comparison(int(difference), calls)
        return [round(placed.between_ns(start, end) / calls) for start, end, _ in marks]

    def compare_now(self, calls: int) -> None:
        """For a call made outside the loop."""
        difference = self._placed.compare()
        self._placed.wait()
        excused = not self._placed.repeatable and int(difference) != SAME and self._only_reordered()
        self.count_comparison(SAME if excused else int(difference), calls)

    def count_comparison(self, difference: int, calls: int) -> None:
        self._calls += calls
        self._compared += 1
        if difference != SAME:
            row, column = divmod(difference, self._problem.columns)
            after_s = time.perf_counter() - self._started
            self._mismatches.append(Mismatch(call=self._calls, after_s=after_s, row=row, column=column))

    def _only_reordered(self) -> bool:
        placed = self._placed
        found = compare_runs(self._problem, placed.inputs, self._checked, placed.fetch(), shifted=False)
        # Another order of sums moves many elements by a rounding; flipped bits move a few.
        lone = found.differing < _FEW and found.outputs >= 64 * _FEW
        excused = found.settled is not None and found.settled.holds and not lone
        self._reordered += excused
        return excused

    def check_clock(self) -> ClockCheck:
        """A busy host can stretch one try, but only a broken clock fails them all."""
        for _ in range(_CLOCK_TRIES):
            self._channel.step(N_("Checking the clock"), self._sample_s)
            if clock_holds(found := self._clock_batch()):
                break
        return found

    def _clock_batch(self) -> ClockCheck:
        placed = self._placed
        placed.wait()
        started = time.perf_counter()
        placed.fetch()
        retrieval_s = time.perf_counter() - started
        count = min(10_000, math.ceil(max(_CLOCK_BATCH_S, 3 * retrieval_s) / self._sample_s))
        placed.poison()
        placed.wait()
        started, start = time.perf_counter(), placed.mark()
        for _ in range(count):
            placed.call()
        end = placed.mark()
        placed.fetch()
        placed.wait()
        through_s = time.perf_counter() - started
        self.compare_now(count * placed.calls_per_sample)
        return ClockCheck(
            calls=count * placed.calls_per_sample,
            device_s=placed.between_ns(start, end) / 1e9,
            through_retrieval_s=through_s,
            retrieval_s=retrieval_s,
        )
