"""Rate, clock, temperature and power over a soak, with throttling shaded."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QWidget

from sv_gui.export.chart_data import COLOURS, SOAK_PANELS, THROTTLED, WRONG, SoakRun, soak_panels
from sv_gui.export.svg import round_steps
from sv_gui.language import _
from sv_gui.ui.plots.canvas import Canvas, legend_text, series_pen
from sv_gui.ui.plots.save_button import SavePlotButton


def _unit_size(number: str, value: float) -> float:
    """The power of 1,000 by which `value` was divided to be written as `number`."""
    written = float(re.sub(r"[^\d.]", "", number)) or value
    return float(1000.0 ** round(math.log(value / written, 1000)))


def _in_unit(unit_size: float, value: float) -> str:
    return f"{value / unit_size:g}"


class _Panel(Canvas):
    def __init__(self) -> None:
        super().__init__(str, str)
        # The panels share one legend, and are saved as one picture.
        self.legend.hide()
        self.save_button.hide()
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.curves: list[pg.PlotCurveItem] = []
        self.shade = pg.BarGraphItem(x0=[0], width=[0], height=0, brush=THROTTLED + "40", pen=pg.mkPen(None))
        self.marks = pg.ScatterPlotItem(symbol="x", size=9, pen=None, brush=WRONG)
        self.plot.addItem(self.shade)
        self.plot.addItem(self.marks)


class SoakPlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.panels, self._legend = [_Panel() for _panel in SOAK_PANELS], QLabel(wordWrap=True)
        self.save_button = SavePlotButton(self)
        grid, below = QGridLayout(self), QHBoxLayout()
        grid.setContentsMargins(0, 0, 6, 4)
        grid.setSpacing(0)
        for index, panel in enumerate(self.panels):
            grid.addWidget(panel, 0, index)
        below.addWidget(self._legend, 1)
        below.addWidget(self.save_button)
        grid.addLayout(below, 1, 0, 1, len(self.panels))
        self._legend.setIndent(6)

    def show_soaks(self, runs: Mapping[str, SoakRun]) -> None:
        end_s = max(run.windows[-1].end_s for run in runs.values())
        throttled = [window for run in runs.values() for window in run.windows if window.throttling]
        wrong: Sequence[float] = sorted(
            {round(m.after_s / end_s, 3) * end_s for r in runs.values() for m in r.mismatches}
        )
        unknown = []
        for panel, (title, lines, text) in zip(self.panels, soak_panels(runs), strict=True):
            panel.setVisible(any(line.points for line in lines))
            if panel.isHidden():
                unknown.append(("", THROTTLED, _("{quantity}: no sensor").format(quantity=title)))
                continue
            while len(panel.curves) < len(lines):
                panel.curves.append(pg.PlotCurveItem(pen=series_pen(COLOURS[len(panel.curves) % len(COLOURS)], 2)))
                panel.plot.addItem(panel.curves[-1])
            for index, curve in enumerate(panel.curves):
                points = lines[index].points if index < len(lines) else []
                curve.setData(np.array([point.x for point in points]), np.array([point.y for point in points]))
            top = 1.15 * max(point.y for line in lines for point in line.points) or 1
            starts, spans = (
                [w.end_s - w.span_s for w in throttled] or [0],
                [w.span_s for w in throttled] or [0],
            )
            panel.shade.setOpts(x0=starts, width=spans, height=top)
            panel.marks.setData(wrong, [0.05 * top] * len(wrong))
            # The unit stands once, in the caption: four axes with it would leave a small window no room for data.
            number, _space, unit = text(top).rpartition(" ")
            panel.y_axis.text = partial(_in_unit, _unit_size(number, top))
            panel.y_axis.setWidth(self.fontMetrics().horizontalAdvance(number) + 14)
            panel.x_axis.setTicks([[(tick, f"{tick:g} s") for tick in round_steps(end_s, 3) if tick <= end_s]])
            panel.plot.setRange(xRange=(0, end_s), yRange=(0, top), padding=0)
            panel.caption.setText(f"{title}, {unit}")
            panel.show_axes(True)
        entries = [("━", COLOURS[index % len(COLOURS)], name) for index, name in enumerate(runs)]
        entries += [
            ("■", THROTTLED, _("held back by {cause}").format(cause=_(c)))
            for c in dict.fromkeys(c for w in throttled for c in w.throttling)
        ]
        self._legend.setText(legend_text(entries + [("✕", WRONG, _("wrong output"))] * bool(wrong) + unknown))
