"""Each request's actual time against its prediction."""

import math

import numpy as np
import pyqtgraph as pg

from sv_gui.evidence.quantities import duration
from sv_gui.evidence.selection import Selection
from sv_gui.export.chart_data import COLOURS
from sv_gui.export.drawing import RULE
from sv_gui.language import _
from sv_gui.ui.plots.canvas import SYMBOLS, Canvas

# More would only cover each other.
_LATEST = 3000


class RequestsPlot(Canvas):
    def __init__(self) -> None:
        super().__init__(str, str, _("predicted time"))
        self._as_predicted = pg.PlotCurveItem(pen=RULE)
        self.plot.addItem(self._as_predicted)
        self.dots: list[pg.ScatterPlotItem] = []

    def show_requests(self, selection: Selection) -> None:
        if not (served := list(selection.served())[-_LATEST:]):
            self.show_nothing(_("Requests appear here once the calibration is done."))
            return
        times = np.log10(np.maximum(1.0, [(float(predicted), spent.request_ns) for _d, predicted, spent in served])) - 9
        chosen, legend = np.array([decision.chosen for decision, _p, _s in served]), []
        for dots in self.dots:
            dots.clear()
        for index, place in enumerate(selection.destinations):
            colour, (symbol, mark) = COLOURS[index % len(COLOURS)], SYMBOLS[index % len(SYMBOLS)]
            if index == len(self.dots):
                self.dots.append(pg.ScatterPlotItem(size=6, pen=None, brush=colour, symbol=symbol))
                self.plot.addItem(self.dots[-1])
            if (own := times[chosen == place.name]).size:
                self.dots[index].setData(*own.T)
                legend.append((mark, colour, place.name))
        low, high = math.floor(times.min()), math.floor(times.max()) + 1
        self._as_predicted.setData([low, high], [low, high])
        for axis in (self.x_axis, self.y_axis):
            axis.setTicks([[(power, duration(10.0**power)) for power in range(low, high + 1)]])
        self.plot.setRange(xRange=(low, high), yRange=(low, high), padding=0.04)
        self.caption.setText(_("Actual time of each request. Those above the line took longer than predicted."))
        self.show_legend([*legend, ("—", RULE, _("as predicted"))])
        self.show_axes(True)
