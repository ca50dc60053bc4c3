"""A titled grid of text."""

from collections.abc import Sequence

from PySide6.QtWidgets import QGridLayout, QVBoxLayout, QWidget

from sv_gui.language import _
from sv_gui.ui.inspector.labels import heading, plain_label

# In average characters, so that the values of all tables on a page line up.
_LABEL_WIDTH = 27


class FactTable(QWidget):
    """Rows whose first cell is a label. It hides itself while it has none."""

    def __init__(self, title: str = "", columns: Sequence[str] = ()) -> None:
        super().__init__()
        self._columns = columns
        self._rows: Sequence[Sequence[str]] = ()
        self._body = QWidget()
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        if title:
            self._layout.addWidget(heading(title))
        self._layout.addWidget(self._body)
        self.hide()

    def show_rows(self, rows: Sequence[Sequence[str]]) -> None:
        # Rebuilding would drop the text that the user has selected.
        if rows == self._rows:
            return
        self._rows = rows
        body = QWidget()
        grid = QGridLayout(body)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(4)
        grid.setColumnMinimumWidth(0, _LABEL_WIDTH * self.fontMetrics().averageCharWidth())
        for column, name in enumerate(self._columns):
            grid.addWidget(heading(_(name), scale=1), 0, column)
        for row, cells in enumerate(rows, bool(self._columns)):
            for column, text in enumerate(cells):
                label = plain_label(text, muted=column == 0)
                label.setWordWrap(column > 0)
                grid.addWidget(label, row, column)
                grid.setColumnStretch(column, column > 0)
        self._layout.replaceWidget(self._body, body)
        self._body.hide()
        self._body.deleteLater()
        self._body = body
        body.show()
        self.setVisible(bool(rows))
