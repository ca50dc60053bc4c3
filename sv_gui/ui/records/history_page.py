"""Every saved record: search, notes, and deletion that can be undone."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget

from sv_gui.evidence.entry import Entry, Reading
from sv_gui.evidence.standing import Status, Tone
from sv_gui.export.library_tables import HISTORY_COLUMNS, entry_status, history_row, holds_words, search_text
from sv_gui.export.tables import cell_text
from sv_gui.language import _, ngettext
from sv_gui.ui.banner import Banner
from sv_gui.ui.inspector.labels import plain_label
from sv_gui.ui.properties import having
from sv_gui.ui.records.long_table import LongTable
from sv_gui.ui.records.notes_editor import NotesEditor
from sv_gui.ui.records.shelf import Shelf
from sv_gui.ui.status_label import StatusLabel

_MOST_OPENED = 8
_DETAIL_CHARACTERS = 260


class HistoryPage(QWidget):
    open_wanted = Signal(object)
    compare_wanted = Signal(object)
    export_wanted = Signal(object)

    def __init__(self, shelf: Shelf, banner: Banner) -> None:
        super().__init__()
        self._shelf, self._banner = shelf, banner
        self.shown: list[Entry] = []
        self._texts: dict[Path, tuple[Reading | None, str]] = {}
        self._wanted: set[Path] = set()
        # Each deletion's files, the latest last.
        self._deletions: list[list[Path]] = []
        self.search = having(QLineEdit(), accessibleName=_("Search"), clearButtonEnabled=True)
        self.search.setPlaceholderText(_("Search devices, cases, verdicts, dates and notes"))
        self.show_deleted, self.table = QCheckBox(_("Deleted records")), LongTable(_("History"))
        self.table.setSelectionMode(LongTable.SelectionMode.ExtendedSelection)
        self.import_files, self.import_folder = QPushButton(_("Import…")), QPushButton(_("Import a folder…"))
        self.open, self.export = QPushButton(_("Open")), QPushButton(_("Export…"))
        self.compare = having(QPushButton(_("Compare")), toolTip=_("Two records, or more of them as a fleet"))
        self.delete, self.restore = QPushButton(_("Delete")), QPushButton(_("Restore"))
        self.erase = QPushButton(_("Erase for good"))
        self.count, self.verdict, self.detail = plain_label(muted=True), StatusLabel(), plain_label(muted=True)
        self.notes = NotesEditor(shelf)
        self._lay_out()
        self._connect()
        self._show_rows()

    def _lay_out(self) -> None:
        top, buttons, bottom, about = QHBoxLayout(), QHBoxLayout(), QHBoxLayout(), QVBoxLayout()
        top.addWidget(self.search, 1)
        for widget in (self.show_deleted, self.import_files, self.import_folder):
            top.addWidget(widget)
        for button in (self.open, self.compare, self.export, self.delete, self.restore, self.erase):
            buttons.addWidget(button)
        self.count.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        buttons.addWidget(self.count, 1)
        about.addWidget(self.verdict)
        about.addWidget(self.detail, 1)
        for fixed, lines in ((self.notes, 6), (self.detail, 4)):
            fixed.setFixedHeight(lines * self.fontMetrics().lineSpacing())
        self.detail.setMinimumWidth(1)
        bottom.addLayout(about, 1)
        bottom.addWidget(self.notes, 1)
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        layout.addWidget(self.table, 1)
        layout.addLayout(buttons)
        layout.addLayout(bottom)

    def _connect(self) -> None:
        header = self.table.horizontalHeader()
        header.setSortIndicator(0, Qt.SortOrder.DescendingOrder)
        header.setSortIndicatorShown(True)
        for signal in (self._shelf.changed, self.search.textChanged, self.show_deleted.toggled):
            signal.connect(self._show_rows)
        header.sortIndicatorChanged.connect(self._show_rows)
        self.table.chosen.connect(self._show_selected)
        self.table.opened.connect(self.open.click)
        self.notes.failed.connect(self._banner.tell)
        self.open.clicked.connect(lambda: self.open_wanted.emit(self._paths()))
        self.compare.clicked.connect(lambda: self.compare_wanted.emit(self._paths()))
        self.export.clicked.connect(lambda: self.export_wanted.emit(self._paths()[0]))
        self.delete.clicked.connect(self._delete)
        self.restore.clicked.connect(lambda: self._restore(self._paths()))
        self.erase.clicked.connect(self._offer_to_erase)
        key, within = QKeySequence.StandardKey, Qt.ShortcutContext.WidgetWithChildrenShortcut
        QShortcut(key.Delete, self.table, self.delete.click, context=within)
        QShortcut(key.Undo, self, self._undo, context=within)
        QShortcut(key.Find, self, self.search.setFocus)

    @property
    def selected(self) -> list[Entry]:
        return [self.shown[row] for row in self.table.selected]

    def _paths(self) -> list[Path]:
        self.notes.save()
        return [entry.path for entry in self.selected]

    def reveal(self, paths: Sequence[Path]) -> None:
        """Selects them once they are listed. An old record would otherwise vanish far down the list."""
        if paths:
            self.search.clear()
            self.show_deleted.setChecked(False)
            self._wanted = set(paths)
            self._show_rows()

    def _text(self, entry: Entry) -> str:
        known = self._texts.get(entry.path)
        if known is None or known[0] is not entry.reading:
            known = self._texts[entry.path] = (entry.reading, search_text(entry))
        return known[1]

    def _show_rows(self) -> None:
        held = self._shelf.deleted if self.show_deleted.isChecked() else self._shelf.kept
        before, words, header = (
            {entry.path for entry in self.selected},
            self.search.text(),
            self.table.horizontalHeader(),
        )
        # Editing a record's notes must not take it from under the cursor.
        editing = before if self.notes.hasFocus() else ()
        shown = [e for e in held if e.path in editing or holds_words(self._text(e), words)] if words else list(held)
        if column := header.sortIndicatorSection():
            shown.sort(key=lambda entry: cell_text(history_row(entry)[column]).casefold(), reverse=True)
        if header.sortIndicatorOrder() is Qt.SortOrder.AscendingOrder:
            shown.reverse()
        self.shown, place = shown, self.table.verticalScrollBar().value()
        self.table.blockSignals(True)
        self.table.show_rows(list(map(_, HISTORY_COLUMNS)), len(shown), lambda at: history_row(shown[at]))
        self.table.select([at for at, entry in enumerate(shown) if entry.path in before] if before else [])
        self.table.blockSignals(False)
        self.table.verticalScrollBar().setValue(place)
        if self._wanted and len(rows := [at for at, e in enumerate(shown) if e.path in self._wanted]) == len(
            self._wanted
        ):
            self._wanted = set()
            self.table.select(rows)
            self.table.scrollTo(self.table.currentIndex())
        self._show_count(len(held))
        self._show_selected()

    def _show_count(self, held: int) -> None:
        text = ngettext("{shown:,} of {held:,} record", "{shown:,} of {held:,} records", held)
        parts = [text.format(shown=len(self.shown), held=held)]
        if unread := self._shelf.unread:
            parts.append(ngettext("{count:,} still to check", "{count:,} still to check", unread).format(count=unread))
        self.count.setText(" · ".join(parts))

    def _show_selected(self) -> None:
        selected, deleted = self.selected, self.show_deleted.isChecked()
        count, one = len(selected), selected[0] if len(selected) == 1 else None
        self.open.setEnabled(0 < count <= _MOST_OPENED)
        self.export.setEnabled(bool(one and one.summary))
        self.compare.setEnabled(count > 0)
        for button, shown in ((self.delete, not deleted), (self.restore, deleted), (self.erase, deleted)):
            button.setVisible(shown)
            button.setEnabled(shown and count > 0)
        self.notes.show_entry(one)
        status = entry_status(one) if one else Status("", Tone.NEUTRAL, self._hint())
        self.verdict.setVisible(one is not None)
        self.verdict.show_status(status)
        detail = status.detail[:_DETAIL_CHARACTERS] + "…" * (len(status.detail) > _DETAIL_CHARACTERS)
        self.detail.setText("\n".join(filter(None, (detail, one and one.path.name))))

    def _hint(self) -> str:
        if self.shown:
            return _("Select a record to write notes on it, or two to compare them. Drop files here to import them.")
        if self.search.text().strip():
            return _("No record holds all of those words.")
        if self.show_deleted.isChecked():
            return _("Deleted records stay here until you erase them.")
        return _("There is no record yet. Each test is saved here, and you can drop records or reports here too.")

    def _delete(self) -> None:
        self._shelf.change(partial(self._shelf.library.delete, self._paths()), self._on_deleted)

    def _on_deleted(self, moved: list[Path]) -> None:
        if count := len(moved):
            self._deletions.append(moved)
            text = ngettext("{count:,} record was deleted.", "{count:,} records were deleted.", count)
            self._banner.tell(text.format(count=count), Tone.NEUTRAL, (_("Undo"), self._undo))

    def _undo(self) -> None:
        if self._deletions:
            self._restore(self._deletions.pop())

    def _restore(self, paths: Sequence[Path]) -> None:
        def tell(moved: list[Path]) -> None:
            text = ngettext("{count:,} record was restored.", "{count:,} records were restored.", len(moved))
            self._banner.tell(text.format(count=len(moved)), Tone.NEUTRAL)
            if not self.show_deleted.isChecked():
                self.reveal(moved)

        self._shelf.change(partial(self._shelf.library.restore, paths), tell)

    def _offer_to_erase(self) -> None:
        paths = self._paths()
        erase = partial(self._shelf.change, partial(self._shelf.library.erase, paths), lambda _nothing: None)
        text = ngettext(
            "Erase {count:,} record? This cannot be undone.",
            "Erase {count:,} records? This cannot be undone.",
            len(paths),
        )
        self._banner.tell(text.format(count=len(paths)), Tone.DOUBT, (_("Erase"), erase))
