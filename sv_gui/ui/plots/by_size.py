"""Rates or speed-ups over sizes, on logarithmic axes."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import pyqtgraph as pg

from sv_gui.export.chart_data import COLOURS, Line, log_ticks, size_ticks
from sv_gui.export.drawing import RULE
from sv_gui.ui.plots.canvas import SYMBOLS, Canvas, series_pen


class BySizePlot(Canvas):
    def __init__(self) -> None:
        super().__init__(str, str)
        # Items are reused: making and dropping them is most of pyqtgraph's cost.
        self.curves: list[pg.PlotDataItem] = []
        self._intervals = pg.PlotCurveItem(pen=series_pen(RULE), connect="pairs")
        self.plot.addItem(self._intervals)

    def show_lines(self, title: str, lines: Sequence[Line], text: Callable[[float], str]) -> None:
        legend = []
        for index, line in enumerate(lines):
            colour, (symbol, mark) = COLOURS[index % len(COLOURS)], SYMBOLS[index // len(COLOURS) % len(SYMBOLS)]
            if index == len(self.curves):
                style = {"symbol": symbol, "symbolSize": 7, "symbolBrush": colour, "symbolPen": None}
                self.curves.append(self.plot.plot(pen=series_pen(colour, 2), antialias=True, **style))
            self.curves[index].setData(np.log10([p.x for p in line.points]), np.log10([p.y for p in line.points]))
            legend.append((mark, colour, line.name))
        for unused in self.curves[len(lines) :]:
            unused.setData([], [])
        points = [point for line in lines for point in line.points]
        ends = [(point.x, end) for point in points for end in (point.low, point.high) if end]
        self._intervals.setData(*np.log10(np.reshape(ends, (-1, 2))).T)
        ticks, sizes = log_ticks(lines), {math.log10(size): label for size, label in size_ticks(lines)}
        self.x_axis.setTicks([list(sizes.items())])
        self.y_axis.setTicks([[(math.log10(tick), text(tick)) for tick in ticks]])
        y_range = (math.log10(ticks[0]), math.log10(ticks[-1]))
        self.plot.setRange(xRange=(min(sizes) - 0.1, max(sizes) + 0.1), yRange=y_range, padding=0.06)
        self.caption.setText(title)
        self.show_legend(legend)
        self.show_axes(True)
