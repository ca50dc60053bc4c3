"""Where one request's time goes, beside the CPU's."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg

from sv_gui.evidence.quantities import duration
from sv_gui.export.chart_data import COLOURS, SPLIT_PARTS
from sv_gui.language import _
from sv_gui.ui.plots.canvas import Canvas


class TimeSplitPlot(Canvas):
    def __init__(self) -> None:
        super().__init__(duration, str, _("time for one request"))
        self.plot.showGrid(x=True, y=False, alpha=0.15)
        self.parts = [
            pg.BarGraphItem(x0=[0], width=[0], y=[0], height=0.6, brush=colour, pen=pg.mkPen(None))
            for colour in COLOURS[: len(SPLIT_PARTS)]
        ]
        for part in self.parts:
            self.plot.addItem(part)

    def show_splits(self, title: str, splits: Sequence[tuple[str, Sequence[float]]]) -> None:
        widths, rows = np.array([split for _name, split in splits]), -np.arange(len(splits))
        starts = np.cumsum(widths, axis=1) - widths
        for index, part in enumerate(self.parts):
            part.setOpts(x0=starts[:, index], width=widths[:, index], y=rows)
        self.y_axis.setWidth(max(self.fontMetrics().horizontalAdvance(name) for name, _split in splits) + 14)
        self.y_axis.setTicks([[(row, name) for row, (name, _split) in zip(rows, splits, strict=True)]])
        self.plot.setRange(xRange=(0, 1.05 * widths.sum(axis=1).max()), yRange=(rows[-1] - 0.7, 0.7), padding=0)
        self.caption.setText(title)
        own = zip(COLOURS, SPLIT_PARTS, widths[0], strict=False)
        self.show_legend([("■", colour, f"{_(name)} {duration(time)}") for colour, name, time in own if time])
        self.show_axes(True)
