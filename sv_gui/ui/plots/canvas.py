"""A plot with a caption above it and its legend outside the data."""

from collections.abc import Callable, Sequence
from html import escape

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette, QPen, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QSizePolicy, QVBoxLayout, QWidget

from sv_gui.language import _
from sv_gui.ui.inspector.labels import plain_label
from sv_gui.ui.plots.save_button import SavePlotButton

# In a lower canvas, the data needs the room more than the x axis needs its title.
_ROOM_FOR_TITLE = 200
# pyqtgraph's name for each, and its mark in a legend.
SYMBOLS = (("o", "●"), ("s", "■"), ("t1", "▲"), ("d", "◆"))


def legend_text(entries: Sequence[tuple[str, str, str]]) -> str:
    """Each entry is a mark, its colour and its meaning."""
    keys = [
        f'<span style="color:{colour}">{mark}</span>&nbsp;{escape(name).replace(" ", "&nbsp;")}'
        for mark, colour, name in entries
    ]
    return f"<p>{' &nbsp; '.join(keys)}&nbsp;</p>"


def series_pen(colour: str, width: float = 1, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    """pyqtgraph counts a pen's width in the screen's own pixels, which at 200% leaves a hairline."""
    pen: QPen = pg.mkPen(colour, width=width * QGuiApplication.primaryScreen().devicePixelRatio(), style=style)
    return pen


class Axis(pg.AxisItem):  # type: ignore[misc]
    """Writes each tick with its own unit."""

    def __init__(self, side: str, text: Callable[[float], str]) -> None:
        super().__init__(side, maxTickLength=0)
        self.text = text
        self.setStyle(maxTickLevel=0, maxTextLevel=0)
        self.enableAutoSIPrefix(False)

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self.text(value) if value else "0" for value in values]


class Canvas(QWidget):
    def __init__(self, x_text: Callable[[float], str], y_text: Callable[[float], str], x_title: str = "") -> None:
        super().__init__()
        self.caption, self.legend = plain_label(), QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.x_axis, self.y_axis = Axis("bottom", x_text), Axis("left", y_text)
        self.save_button = SavePlotButton(self)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.plot = pg.PlotWidget(
            axisItems={"bottom": self.x_axis, "left": self.y_axis},
            enableMenu=False,
        )
        self.plot.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        self.plot.disableAutoRange()
        self.plot.showGrid(y=True, alpha=0.15)
        self.plot.getPlotItem().layout.setContentsMargins(4, 10, 16, 2)
        self.plot.setAccessibleName(_("Plot"))
        # The context menu is the canvas's, and the keyboard has nothing to do here.
        for part in (self.plot, self.caption):
            part.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._take_colours()
        self.y_axis.setWidth(self.fontMetrics().horizontalAdvance("100 GFLOP/s") + 10)
        if x_title:
            self.x_axis.setLabel(x_title)
        layout, top = QVBoxLayout(self), QHBoxLayout()
        layout.setContentsMargins(6, 4, 6, 4)
        layout.setSpacing(3)
        top.addWidget(self.caption, 1)
        top.addWidget(self.save_button, 0, Qt.AlignmentFlag.AlignTop)
        layout.addLayout(top)
        layout.addWidget(self.plot, 1)
        layout.addWidget(self.legend)

    @property
    def ink(self) -> QColor:
        return self.palette().color(QPalette.ColorRole.Text)

    def _take_colours(self) -> None:
        self.plot.setBackground(self.palette().color(QPalette.ColorRole.Base))
        for axis in (self.x_axis, self.y_axis):
            axis.setPen(self.ink)
            axis.setTextPen(self.ink)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.PaletteChange:
            self._take_colours()
        super().changeEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.x_axis.showLabel(bool(self.x_axis.labelText) and self.height() >= _ROOM_FOR_TITLE)

    def show_legend(self, entries: Sequence[tuple[str, str, str]]) -> None:
        self.legend.setText(legend_text(entries))

    def show_nothing(self, why: str) -> None:
        self.caption.setText(why)
        self.show_legend([])
        self.show_axes(False)

    def show_axes(self, shown: bool) -> None:
        self.plot.getPlotItem().setVisible(shown)
        self.save_button.action.setEnabled(shown)
