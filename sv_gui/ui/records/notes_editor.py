"""A record's notes, saved as they are typed."""

from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QFocusEvent, QHideEvent
from PySide6.QtWidgets import QPlainTextEdit

from sv_gui.evidence.entry import Entry
from sv_gui.language import _
from sv_gui.ui.records.shelf import Shelf

_SAVE_AFTER_MS = 800


class NotesEditor(QPlainTextEdit):
    failed = Signal(str)

    def __init__(self, shelf: Shelf) -> None:
        super().__init__()
        self._shelf = shelf
        self._path: Path | None = None
        # The notes that the typing began from, and those that the last listing gave.
        self._saved = self._listed = ""
        # What could not be saved, with what it began from. It comes back when its record is selected again.
        self._drafts: dict[Path, tuple[str, str]] = {}
        self.setAccessibleName(_("Notes"))
        self.setPlaceholderText(_("Your notes. They are saved as you type, and the record still verifies."))
        self.setTabChangesFocus(True)
        self._timer = QTimer(self, interval=_SAVE_AFTER_MS, singleShot=True)
        self._timer.timeout.connect(self.save)
        self.textChanged.connect(self._timer.start)

    def show_entry(self, entry: Entry | None) -> None:
        if entry and entry.path == self._path and entry.reading is None:
            # It was just saved, and is being read again.
            return
        path, notes = (entry.path, entry.summary.notes) if entry and entry.summary else (None, "")
        if path != self._path:
            self.save()
            self._path = path
            # Or Undo would bring another record's notes into this one.
            self.setPlainText("")
            self._show(*(self._drafts.get(path, (notes, notes)) if path else ("", "")))
        elif notes != self._listed and not (self.document().isModified() or self.hasFocus()):
            self._show(notes, notes)
        self._listed = notes
        self.setEnabled(path is not None)

    def _show(self, text: str, saved: str) -> None:
        self._saved = saved
        if text != self.toPlainText():
            self.setPlainText(text)
        self.document().setModified(text != saved)

    def save(self) -> None:
        """At once, on this thread: the window may be closing."""
        if self._path is None or not self.document().isModified():
            return
        typed = self.toPlainText()
        try:
            saved = self._shelf.library.set_notes(self._path, typed, before=self._saved)
        except (OSError, ValueError) as error:
            self._drafts[self._path] = (typed, self._saved)
            self.failed.emit(_("The notes could not be saved. {cause}").format(cause=error))
            return
        self._drafts.pop(self._path, None)
        self._saved = saved
        self.document().setModified(False)
        if saved != typed:
            # Another copy of the app wrote some too, and both are kept.
            self._show(saved, saved)
            self.moveCursor(self.textCursor().MoveOperation.End)
        self._shelf.look()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.save()
        super().focusOutEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self.save()
        super().hideEvent(event)
