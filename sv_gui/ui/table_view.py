"""Shows one of the record's tables."""

import html
from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QTableWidget, QTableWidgetItem

from sv_gui.export.tables import Cell, Table, cell_text
from sv_gui.ui.theme import tone_colour

PADDING = 14


def dress(view: QTableView, name: str) -> None:
    view.setAccessibleName(name)
    view.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
    view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
    view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
    view.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.setTabKeyNavigation(False)
    view.setAlternatingRowColors(True)
    view.verticalHeader().hide()
    view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 7)
    view.horizontalHeader().setHighlightSections(False)


def tooltip(text: str) -> str:
    """Qt would take text that looks like markup for markup."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def alignment(*, numeric: bool) -> Qt.AlignmentFlag:
    return (Qt.AlignmentFlag.AlignRight if numeric else Qt.AlignmentFlag.AlignLeft) | Qt.AlignmentFlag.AlignVCenter


class TableView(QTableWidget):
    """Its cells live in Qt, so that painting never waits for Python."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._rows: list[Any] = []
        dress(self, name)
        self._headings: list[str] = []

    def show_table(self, table: Table) -> None:
        """Touches only the rows that changed."""
        if list(table.headings) != self._headings or not table.rows:
            self._show_headings(table)
        self.setRowCount(len(table.rows))
        for at, row in enumerate(table.rows):
            if at >= len(self._rows) or row != self._rows[at]:
                for column, cell in enumerate(row):
                    self._show_cell(at, column, cell, numeric=table.headings[column] in table.numeric)
        self._rows = list(table.rows)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.PaletteChange:
            for at, row in enumerate(self._rows):
                for column, cell in enumerate(row):
                    if not isinstance(cell, str) and (item := self.item(at, column)):
                        item.setForeground(tone_colour(cell.tone))
        super().changeEvent(event)

    def _show_headings(self, table: Table) -> None:
        self._headings, self._rows = list(table.headings), []
        self.setColumnCount(len(table.headings))
        for column, heading in enumerate(table.headings):
            self.setHorizontalHeaderItem(column, _item(heading, numeric=heading in table.numeric))
            self.setColumnWidth(column, self.fontMetrics().horizontalAdvance(heading) + PADDING + 4)

    def _show_cell(self, row: int, column: int, cell: Cell, *, numeric: bool) -> None:
        item = _item(cell_text(cell), numeric=numeric)
        if not isinstance(cell, str):
            item.setForeground(tone_colour(cell.tone))
            item.setToolTip(tooltip(cell.detail))
        self.setItem(row, column, item)
        wanted = self.fontMetrics().horizontalAdvance(item.text()) + PADDING
        if wanted > self.columnWidth(column):
            self.setColumnWidth(column, wanted)


def _item(text: str, *, numeric: bool) -> QTableWidgetItem:
    item = QTableWidgetItem(text + "  " * numeric)
    item.setTextAlignment(alignment(numeric=numeric))
    return item
