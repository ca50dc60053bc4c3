"""The views of a run. Only the one in front is drawn."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtWidgets import QTabWidget

from sv_gui.evidence.contrast import contrast_of
from sv_gui.evidence.quantities import rate
from sv_gui.evidence.record import Experiment, Result
from sv_gui.export import chart_data
from sv_gui.export.chart_data import Trace
from sv_gui.export.tables import case_title
from sv_gui.language import N_, _
from sv_gui.ui.plots.by_size import BySizePlot
from sv_gui.ui.plots.latency import DistributionPlot, LatencyPlot
from sv_gui.ui.plots.soak import SoakPlot
from sv_gui.ui.plots.time_split import TimeSplitPlot

_NOT_YET = N_("Latency appears here as soon as a test is being timed.")
_NO_RATE = N_("A result that is not verified has no rate.")


class PlotTabs(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        self.latency, self.distribution = LatencyPlot(), DistributionPlot()
        self.by_size, self.split = BySizePlot(), TimeSplitPlot()
        self.addTab(self.latency, _("Latency"))
        self.addTab(self.distribution, _("Distribution"))
        self.addTab(self.by_size, _("By size"))
        self.addTab(self.split, _("Time split"))
        self.soak = SoakPlot()
        self.setTabVisible(self.addTab(self.soak, _("Soak")), False)
        self._soaks: Mapping[str, chart_data.SoakRun] = {}
        self._trace: Trace | None = None
        self._selected: Result | None = None
        self._results: Sequence[Result] = ()
        self._experiment: Experiment | None = None
        self.currentChanged.connect(self._draw)
        self._draw()

    def show_live(self, trace: Trace) -> None:
        self._trace = trace
        if self.currentWidget() in (self.latency, self.distribution):
            self._draw()

    def show_soaks(self, runs: Mapping[str, chart_data.SoakRun]) -> None:
        appeared, self._soaks = bool(runs) and not self._soaks, runs
        self.setTabVisible(self.indexOf(self.soak), bool(runs))
        if appeared:
            self.setCurrentWidget(self.soak)
        elif runs and self.currentWidget() is self.soak:
            self._draw()

    def show_result(self, selected: Result | None, results: Sequence[Result], experiment: Experiment | None) -> None:
        self._selected, self._results, self._experiment = selected, results, experiment
        self._trace = chart_data.trace_of(selected) if selected else None
        self.show_soaks(chart_data.soak_runs(results))
        self._draw()

    def _draw(self) -> None:
        front = self.currentWidget()
        if front is self.by_size:
            self._draw_by_size()
        elif front is self.soak and self._soaks:
            self.soak.show_soaks(self._soaks)
        elif front is self.split:
            self._draw_split()
        elif isinstance(front, LatencyPlot | DistributionPlot):
            if self._trace is None:
                front.show_nothing(_("This case was not timed.") if self._selected else _(_NOT_YET))
            else:
                front.show_trace(self._trace)

    def _draw_by_size(self) -> None:
        operation = self._selected.operation if self._selected else ""
        if self._experiment and (gains := chart_data.gain_lines(self._experiment, self._results)):
            title = _("Speed-up of the matrix unit over the general units, with the range of its runs")
            self.by_size.show_lines(title, gains, lambda ratio: f"{ratio:g}×")
        elif self._selected and (roof := chart_data.roofline(self._results, self._selected.device)):
            title = _(chart_data.ROOFLINE_TITLE).format(device=self._selected.device)
            self.by_size.show_lines(title, roof, partial(rate, unit="OP"))
        elif lines := chart_data.rate_lines(self._results, operation):
            text = partial(rate, unit=chart_data.rate_unit(self._results, operation))
            title = _("{operation}: verified rates on the device clock").format(operation=operation)
            self.by_size.show_lines(title, lines, text)
        else:
            self.by_size.show_nothing(_(_NO_RATE) if self._selected else _("Verified rates appear here, by size."))

    def _draw_split(self) -> None:
        selected = self._selected
        if selected is None or selected.rate_per_s is None:
            self.split.show_nothing(_(_NO_RATE) if selected else _("Upload, compute and retrieval appear here."))
            return
        contrast = contrast_of(selected, self._results)
        shown = [selected, contrast.cpu] if contrast else [selected]
        splits = [(f"{r.device} {r.dtype}", split) for r in shown if (split := chart_data.time_split(r))]
        title = f"{selected.device} · {case_title(selected)}"
        if selected.threads is not None:
            title = _("{case}: the CPU computes in place, so nothing is transferred").format(case=title)
        self.split.show_splits(title, splits)
