"""What came of a comparison: its headline, and a tab for each table."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QTabBar, QVBoxLayout, QWidget

from sv_gui.evidence.comparison import Comparison
from sv_gui.evidence.fleet import Fleet, Member
from sv_gui.evidence.quantities import whole
from sv_gui.evidence.standing import Status, Tone
from sv_gui.export.comparison_report import Compared, headline_of, tables_of
from sv_gui.export.tables import Table
from sv_gui.language import _
from sv_gui.ui.inspector.labels import plain_label
from sv_gui.ui.properties import having
from sv_gui.ui.records.long_table import LongTable
from sv_gui.ui.status_label import StatusLabel


class ComparedView(QWidget):
    open_wanted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.found: Compared | None = None
        self._tables: list[Table] = []
        # In a fleet, the devices in each of the first tables.
        self._members: list[list[Member]] = []
        self.headline, self.table, self.note = StatusLabel(1.1), LongTable(_("Comparison")), plain_label(muted=True)
        self.titles = having(QTabBar(), accessibleName=_("Tables"), expanding=False, drawBase=False)
        self.open, self.export = QPushButton(_("Open its record")), QPushButton(_("Export…"))
        layout, top = QVBoxLayout(self), QHBoxLayout()
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addLayout(top)
        for widget in (self.headline, self.open, self.export):
            top.addWidget(widget, widget is self.headline)
        for part in (self.titles, self.table, self.note):
            layout.addWidget(part, part is self.table)
        self.titles.currentChanged.connect(self._show_table)
        self.table.chosen.connect(lambda: self.open.setEnabled(self._file() is not None))
        self.table.opened.connect(self.open.click)
        self.open.clicked.connect(lambda: self.open_wanted.emit([self._file()]))
        self.tell("")

    def tell(self, text: str, tone: Tone = Tone.NEUTRAL) -> None:
        self._show(None, Status(text, tone), [])

    def show_compared(self, found: Compared) -> None:
        self._show(found, headline_of(found), tables_of(found))

    def show_so_far(self, found: Comparison) -> None:
        """Only the cases that have enough runs to judge, or have gone wrong."""
        judged = replace(found, matches=[match for match in found.matches if match.ratio or match.failed])
        tables = tables_of(judged) if judged.matches else []
        self._show(None, Status(_("Running. The Test tab plots each run."), Tone.NEUTRAL), tables)

    def _show(self, found: Compared | None, headline: Status, tables: list[Table]) -> None:
        self.found, self._tables, front = (
            found,
            [],
            self.titles.currentIndex() if type(found) is type(self.found) else 0,
        )
        groups = (found.flagged, found.unflagged) if isinstance(found, Fleet) else ()
        self._members = [group for group in groups if group]
        while self.titles.count():
            self.titles.removeTab(0)
        for at, table in enumerate(tables):
            title = table.title if groups or at else _("Cases")
            self.titles.addTab(f"{title} ({whole(len(table.rows))})".replace("&", "&&"))
        self.titles.setCurrentIndex(front)
        self._tables = tables
        self.headline.show_status(headline)
        self.export.setEnabled(found is not None)
        self.open.setVisible(bool(groups))
        self._show_table()

    def _show_table(self) -> None:
        table = self._tables[self.titles.currentIndex()] if self._tables else Table("", [], [])
        self.table.show_table(table)
        self.note.setText(table.note)
        self.open.setEnabled(False)

    def _file(self) -> Path | None:
        front, rows = self.titles.currentIndex(), self.table.selected
        file = self._members[front][rows[0]].file if rows and 0 <= front < len(self._members) else None
        return Path(file) if file else None
