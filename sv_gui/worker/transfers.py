"""The two clocks that count moving the data."""

import time
from collections.abc import Callable

import numpy as np

from sv_gui.evidence.facts import Series
from sv_gui.evidence.statistics import SAMPLES_FOR_P99
from sv_gui.evidence.vocabulary import Clock, Phase
from sv_gui.language import N_
from sv_gui.operations.chunks import Array
from sv_gui.protocol.messages import Budget
from sv_gui.runtimes.base import Placed
from sv_gui.runtimes.host import first_difference
from sv_gui.worker.timing import Timer

# Of the device clock's budget, for each of the two.
_BUDGET_SHARE = 0.2
_SOURCES = {
    Clock.UPLOAD: N_("the device clock around the upload from the transfer buffers"),
    Clock.RETRIEVAL: N_("the host's clock around a retrieval into the transfer buffer"),
    Clock.WITH_TRANSFERS: N_("the host's clock, from the upload's start to the output in the transfer buffer"),
    Clock.REQUEST: N_("the host's clock, from ordinary arrays to an ordinary array, through the transfer buffers"),
}


def time_transfers(placed: Placed, checked: Array, timer: Timer, budget: Budget) -> list[Series]:
    times: dict[Clock, list[int]] = {clock: [] for clock in _SOURCES}
    caller_inputs, caller_output = (
        [np.empty_like(operand) for operand in placed.inputs],
        np.empty_like(checked),
    )
    for caller, staged in zip([*caller_inputs, caller_output], [*placed.inputs, checked], strict=True):
        placed.copy_on_host(caller, staged)

    def with_transfers() -> None:
        started, start = time.perf_counter_ns(), placed.mark()
        placed.upload()
        end = placed.mark()
        placed.call_once()
        placed.fetch()
        fetched = time.perf_counter_ns()
        placed.fetch()
        times[Clock.RETRIEVAL].append(time.perf_counter_ns() - fetched)
        times[Clock.WITH_TRANSFERS].append(fetched - started)
        times[Clock.UPLOAD].append(round(placed.between_ns(start, end)))

    def request() -> None:
        started = time.perf_counter_ns()
        for staged, caller in zip(placed.inputs, caller_inputs, strict=True):
            placed.copy_on_host(staged, caller)
        placed.upload()
        placed.call_once()
        placed.copy_on_host(caller_output, placed.fetch())
        times[Clock.REQUEST].append(time.perf_counter_ns() - started)

    def repeat(sample: Callable[[], None]) -> None:
        until = time.perf_counter() + _BUDGET_SHARE * min(budget.measure_s, 5.0)
        for taken in range(SAMPLES_FOR_P99):
            if taken >= 3 and time.perf_counter() >= until:
                break
            placed.poison()
            placed.wait()
            sample()
            timer.compare_now(1)

    repeat(with_transfers)
    repeat(request)
    if placed.repeatable:
        # The device compared its own copy, so the way back is checked here.
        timer.count_comparison(first_difference(caller_output, checked), 0)
    return [
        Series(
            clock=clock,
            phase=Phase.MEASUREMENT,
            source=f"{source} ({placed.transfer_buffers})",
            times_ns=tuple(times[clock]),
        )
        for clock, source in _SOURCES.items()
    ]
