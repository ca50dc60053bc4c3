"""Gathers the samples of the case in progress, and has them drawn no more often than the test can afford."""

import os
import time
from typing import TYPE_CHECKING

from sv_gui.evidence.case import Case
from sv_gui.evidence.vocabulary import Phase
from sv_gui.language import _
from sv_gui.ui.results_view import ResultsView

if TYPE_CHECKING:
    from sv_gui.protocol.messages import Samples

_REDRAW_S = 1 / 15
# When the test has every core, each redraw delays a sample, so few samples may meet one.
_CROWDED_REDRAW_S = 0.5
_CROWDED_SAMPLES = 8


class LiveTrace:
    def __init__(self, view: ResultsView, case: Case, cores: int | None) -> None:
        from sv_gui.export.chart_data import Trace

        self._view = view
        title = f"{case.device} · {case.runtime} · {case.operation} {case.dtype} {case.size}"
        self._trace = Trace(_("{case} (running)").format(case=title))
        self._crowded = (case.threads or 0) >= (cores or os.cpu_count() or 1)
        self._drawn_at, self._undrawn = time.monotonic() if self._crowded else 0.0, 0

    def add(self, samples: "Samples") -> None:
        trace = self._trace
        trace.calls_per_sample = samples.calls_per_sample
        (trace.warm_up_ns if samples.phase is Phase.WARM_UP else trace.measured_ns).extend(samples.times_ns)
        self._undrawn += len(samples.times_ns)
        waited_s = time.monotonic() - self._drawn_at
        due = (
            waited_s >= _CROWDED_REDRAW_S and self._undrawn >= _CROWDED_SAMPLES
            if self._crowded
            else waited_s >= _REDRAW_S
        )
        if due and self._view.plots and self._view.follows:
            self._view.plots.show_live(trace)
            self._drawn_at, self._undrawn = time.monotonic(), 0
