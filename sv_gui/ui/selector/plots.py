"""The Selector's plots. Only the one in front is drawn."""

from PySide6.QtWidgets import QCheckBox, QComboBox, QHBoxLayout, QTabWidget, QWidget

from sv_gui.evidence.quantities import duration
from sv_gui.evidence.selection import Selection
from sv_gui.evidence.vocabulary import Clock
from sv_gui.export.selector_charts import splits_at, time_lines
from sv_gui.export.selector_tables import ways_of
from sv_gui.language import _
from sv_gui.ui.plots.by_size import BySizePlot
from sv_gui.ui.plots.canvas import Canvas
from sv_gui.ui.plots.time_split import TimeSplitPlot
from sv_gui.ui.properties import having
from sv_gui.ui.selector.requests_plot import RequestsPlot

_FIRST_SIDE = 1024


class SelectorPlots(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        self.by_size, self.split, self.requests = BySizePlot(), TimeSplitPlot(), RequestsPlot()
        self.addTab(self.by_size, _("By size"))
        self.addTab(self.split, _("Time split"))
        self.addTab(self.requests, _("Predicted and actual"))
        self.tabBar().setAccessibleName(_("Plots"))
        self.kept, self.clock = QCheckBox(_("Weights kept")), having(QComboBox(), accessibleName=_("Clock"))
        self.clock.addItem(_("Request time"), Clock.REQUEST.value)
        self.clock.addItem(_("With transfers"), Clock.WITH_TRANSFERS.value)
        self.clock.addItem(_("Device time"), Clock.DEVICE.value)
        self.side = having(QComboBox(), accessibleName=_("Size"))
        self.side.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        corner = QWidget()
        layout = QHBoxLayout(corner)
        layout.setContentsMargins(0, 0, 0, 2)
        for control in (self.kept, self.clock, self.side):
            layout.addWidget(control)
        self.setCornerWidget(corner)
        self._selection: Selection | None = None
        for changed in (self.currentChanged, self.kept.toggled, self.clock.activated, self.side.activated):
            changed.connect(self._draw)
        self._draw()

    def show_selection(self, selection: Selection | None) -> None:
        self._selection, places = selection, selection.destinations if selection else ()
        sides = sorted({point.side for place in places for point in place.points if point.side})
        wanted = self.side.currentData() or _FIRST_SIDE
        self.side.clear()
        for side in sides:
            self.side.addItem(_("Size: {side}").format(side=side), side)
        self.side.setCurrentIndex(max(0, sum(side <= wanted for side in sides) - 1))
        self._draw()

    def _draw(self) -> None:
        front, selection = self.currentWidget(), self._selection
        self.clock.setVisible(front is self.by_size)
        self.side.setVisible(front is self.split and self.side.count() > 0)
        self.kept.setVisible(front is not self.requests)
        self.kept.setEnabled(selection is not None and True in ways_of(selection))
        kept = self.kept.isEnabled() and self.kept.isChecked()
        if selection is None or not selection.destinations:
            assert isinstance(front, Canvas)
            front.show_nothing(_("Each destination's times appear here once it is verified and calibrated."))
        elif front is self.by_size:
            self.by_size.show_lines(*time_lines(selection, Clock(self.clock.currentData()), kept), duration)
        elif front is self.split:
            splits = sorted(splits_at(selection, self.side.currentData(), kept), key=lambda found: -sum(found[1][::2]))
            title = _("Where a request's time goes. The figures below are for {destination}.")
            if splits:
                self.split.show_splits(title.format(destination=splits[0][0]), splits)
        else:
            self.requests.show_requests(selection)
