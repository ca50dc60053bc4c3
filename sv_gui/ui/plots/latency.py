"""Latency sample by sample, and its distribution."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from sv_gui.evidence.quantities import duration, whole
from sv_gui.export.chart_data import COLOURS, WARM_UP, Trace
from sv_gui.language import _
from sv_gui.ui.plots.canvas import Canvas, series_pen

_SAMPLES, _MEDIAN, _P99 = COLOURS[:3]
# More points than this are drawn as each column's fastest and slowest sample.
_MAX_POINTS = 700


class _Marked(Canvas):
    """With a line each for the median and the p99."""

    def add_marks(self, angle: int) -> None:
        pens = [series_pen(colour, style=Qt.PenStyle.DashLine) for colour in (_MEDIAN, _P99)]
        self._median, self._p99 = (pg.InfiniteLine(angle=angle, pen=pen) for pen in pens)
        self.plot.addItem(self._median)
        self.plot.addItem(self._p99)

    def show_marks(self, trace: Trace, *others: tuple[str, str, str]) -> float:
        """Returns the longest time worth showing."""
        median, p99 = trace.marks()
        self._median.setPos(median)
        self._p99.setVisible(p99 is not None)
        self._p99.setPos(p99 or 0)
        entries = [("━", _SAMPLES, trace.samples_text()), *(("╍", mark[0], mark[1]) for mark in trace.named_marks())]
        slowest = _("slowest {time}").format(time=duration(trace.slowest_s))
        self.show_legend([*entries, *others, ("", _SAMPLES, slowest)])
        self.caption.setText(trace.title)
        self.show_axes(True)
        return trace.longest_shown_s()


class LatencyPlot(_Marked):
    def __init__(self) -> None:
        super().__init__(lambda sample: whole(sample) if sample == int(sample) else "", duration, _("sample"))
        self.warm_up = pg.LinearRegionItem(movable=False, brush=WARM_UP + "40", pen=pg.mkPen(None))
        self.curve, self._dots = (
            pg.PlotCurveItem(pen=series_pen(_SAMPLES)),
            pg.ScatterPlotItem(size=5, pen=None, brush=_SAMPLES),
        )
        for item in (self.warm_up, self.curve, self._dots):
            self.plot.addItem(item)
        self.add_marks(0)

    def show_trace(self, trace: Trace) -> None:
        times = np.array(trace.warm_up_ns + trace.measured_ns) / 1e9
        count, numbers = len(times), np.arange(1, len(times) + 1)
        if count > _MAX_POINTS:
            starts = np.linspace(0, count, _MAX_POINTS // 2, endpoint=False).astype(int)
            extremes = np.minimum.reduceat(times, starts), np.maximum.reduceat(times, starts)
            numbers, times = np.repeat(starts + 1, 2), np.column_stack(extremes).ravel()
        top = 1.15 * self.show_marks(trace, *[("■", WARM_UP, _("warm-up"))] * bool(trace.warm_up_ns)) or 1
        times = np.minimum(times, top)
        self.curve.setData(numbers, times)
        self._dots.setData(*((numbers, times) if count <= 40 else ([], [])))
        self.warm_up.setRegion((0.5, len(trace.warm_up_ns) + 0.5))
        self.plot.setRange(xRange=(0.5, count + 0.5), yRange=(0, top), padding=0)


class DistributionPlot(_Marked):
    def __init__(self) -> None:
        super().__init__(duration, lambda count: whole(count) if count == int(count) else "", _("latency"))
        self.bars = pg.BarGraphItem(x0=[0], width=0, height=[0], brush=_SAMPLES, pen=pg.mkPen(None))
        self.plot.addItem(self.bars)
        self.add_marks(90)

    def show_trace(self, trace: Trace) -> None:
        times = np.array(trace.measured_ns or trace.warm_up_ns) / 1e9
        low, high = 0.98 * times.min(), 1.02 * self.show_marks(trace) + 1e-9
        # The last bar also holds whatever is slower still.
        counts, edges = np.histogram(np.minimum(times, high), 60, (low, high))
        self.bars.setOpts(x0=edges[:-1], width=0.9 * (edges[1] - edges[0]), height=counts)
        self.plot.setRange(xRange=(low, high), yRange=(0, 1.1 * counts.max()), padding=0)
