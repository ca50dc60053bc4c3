"""A table of thousands of rows, which works out only those in view."""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, QModelIndex, Qt, Signal
from PySide6.QtWidgets import QTableView

from sv_gui.export.tables import Cell, Table, cell_text
from sv_gui.ui.table_view import PADDING, alignment, dress, tooltip
from sv_gui.ui.theme import tone_colour

_Role = Qt.ItemDataRole
_ROWS_MEASURED = 40
# In average characters. A longer text is cut short, and shown whole in its tooltip.
_WIDEST = 44


class _Model(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.headings: Sequence[str] = ()
        self.numeric: Collection[str] = ()
        self.count = 0
        self.row: Callable[[int], Sequence[Cell]] = lambda _at: ()

    def rowCount(self, parent: Any = None) -> int:
        return self.count

    def columnCount(self, parent: Any = None) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        if orientation is Qt.Orientation.Horizontal and section < len(self.headings):
            if role == _Role.DisplayRole:
                return self.headings[section] + "  " * (self.headings[section] in self.numeric)
            if role == _Role.TextAlignmentRole:
                return alignment(numeric=self.headings[section] in self.numeric)
        return None

    def data(self, index: Any, role: int = _Role.DisplayRole) -> object:
        shown = _SHOWN.get(role)
        if shown is None or not index.isValid():
            return None
        return shown(self.row(index.row())[index.column()], self.headings[index.column()] in self.numeric)


_SHOWN: dict[int, Callable[[Cell, bool], object]] = {
    _Role.DisplayRole: lambda cell, numeric: cell_text(cell) + "  " * numeric,
    _Role.TextAlignmentRole: lambda _cell, numeric: alignment(numeric=numeric),
    _Role.ForegroundRole: lambda cell, _numeric: None if isinstance(cell, str) else tone_colour(cell.tone),
    _Role.ToolTipRole: lambda cell, _numeric: tooltip(cell if isinstance(cell, str) else cell.detail),
}


class LongTable(QTableView):
    chosen = Signal()
    # By a double click or Enter.
    opened = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.rows = _Model(self)
        self.setModel(self.rows)
        dress(self, name)
        self.horizontalHeader().setStretchLastSection(True)
        self.selectionModel().selectionChanged.connect(self.chosen)
        self.activated.connect(self._on_activated)

    def _on_activated(self, index: QModelIndex) -> None:
        self.opened.emit(index.row())

    def show_table(self, table: Table) -> None:
        self.show_rows(table.headings, len(table.rows), table.rows.__getitem__, table.numeric)

    def show_rows(
        self, headings: Sequence[str], count: int, row: Callable[[int], Sequence[Cell]], numeric: Collection[str] = ()
    ) -> None:
        rows, metrics, same = self.rows, self.fontMetrics(), headings == self.rows.headings
        widths = [self.columnWidth(column) if same else 0 for column in range(len(headings))]
        rows.beginResetModel()
        rows.headings, rows.count, rows.row, rows.numeric = headings, count, cache(row), numeric
        rows.endResetModel()
        # Wide enough for a heading's sorting mark.
        first = [[f"{heading}    " for heading in headings], *map(rows.row, range(min(count, _ROWS_MEASURED)))]
        for column, cells in enumerate(zip(*first, strict=True)):
            wanted = max(map(metrics.horizontalAdvance, set(map(cell_text, cells)))) + PADDING
            wanted += metrics.horizontalAdvance("  ") * (headings[column] in numeric)
            if column < len(headings) - 1:
                wanted = max(widths[column], min(wanted, _WIDEST * metrics.averageCharWidth()))
            self.setColumnWidth(column, wanted)

    @property
    def selected(self) -> list[int]:
        spans = self.selectionModel().selection().toList()
        return sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})

    def select(self, rows: Sequence[int]) -> None:
        selection, flag = QItemSelection(), QItemSelectionModel.SelectionFlag
        for row in rows:
            selection.select(self.rows.index(row, 0), self.rows.index(row, len(self.rows.headings) - 1))
        if rows:
            self.selectionModel().setCurrentIndex(self.rows.index(rows[0], 0), flag.NoUpdate)
        self.selectionModel().select(selection, flag.ClearAndSelect)
