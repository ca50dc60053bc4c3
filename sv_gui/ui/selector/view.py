"""What the Selector found and decided, in a run or in a record."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QVBoxLayout, QWidget

from sv_gui.evidence.selection import Selection
from sv_gui.export import selector_tables as tables
from sv_gui.export.tables import Table
from sv_gui.language import _
from sv_gui.ui.inspector.labels import plain_label
from sv_gui.ui.selector.plots import SelectorPlots
from sv_gui.ui.table_view import TableView

_MOST_ROWS = 500


class SelectionView(QSplitter):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self.plots, self.tabs, self.note = SelectorPlots(), QTabWidget(), plain_label(muted=True)
        self._selection: Selection | None = None
        self._tables: list[tuple[str, Callable[[Selection], Table], str]] = [
            (_("Who wins"), tables.reigns_table, _("No destination is verified yet. See Refusals and drift.")),
            (_("Calibration"), tables.calibration_table, _("Nothing is calibrated yet.")),
            (_("Requests"), tables.requests_table, _("No request has been answered.")),
            (_("Decisions"), partial(tables.decisions_table, latest=_MOST_ROWS), _("No request has been made.")),
            (_("Misses"), partial(tables.misses_table, most=_MOST_ROWS), _("No request has missed its prediction.")),
            (_("Refusals and drift"), tables.remarks_table, _("Nothing was refused, and nothing has drifted.")),
        ]
        for title, _table, _if_empty in self._tables:
            self.tabs.addTab(TableView(title), title)
        self.tabs.tabBar().setAccessibleName(_("Tables"))
        below = QWidget()
        layout = QVBoxLayout(below)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.tabs, 1)
        layout.addWidget(self.note)
        self.addWidget(self.plots)
        self.addWidget(below)
        self.setChildrenCollapsible(False)
        self.setSizes([3000, 2300])
        self.tabs.currentChanged.connect(self._show_table)
        self._show_table()

    @property
    def table(self) -> TableView:
        front = self.tabs.currentWidget()
        assert isinstance(front, TableView)
        return front

    def show_selection(self, selection: Selection | None) -> None:
        self._selection = selection
        self.plots.show_selection(selection)
        self._show_table()

    def show_refusals(self) -> None:
        self.tabs.setCurrentIndex(len(self._tables) - 1)

    def _show_table(self) -> None:
        _title, table_of, if_empty = self._tables[self.tabs.currentIndex()]
        table = table_of(self._selection) if self._selection else None
        self.table.show_table(table if table and table.rows else Table("", [], []))
        if table is None:
            self.note.setText(_("Press Calibrate and try, to see where this operation finishes first at each size."))
        else:
            self.note.setText(table.note if table.rows else if_empty)
        self.note.setVisible(bool(self.note.text()))
