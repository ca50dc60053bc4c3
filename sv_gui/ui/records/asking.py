"""The Records tab's file dialogs."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from sv_gui.language import _
from sv_gui.ui.export_dialog import ask_where_to_save
from sv_gui.ui.file_dialogs import ask_for_files, documents_folder

_Then = Callable[[list[Path]], None]


class Asker:
    def __init__(self, parent: QWidget) -> None:
        self._parent = parent
        self.dialog: QFileDialog | None = None

    def _dialog(self, title: str, kinds: str, mode: QFileDialog.FileMode) -> QFileDialog:
        self.dialog = QFileDialog(self._parent, title, str(documents_folder()), kinds)
        self.dialog.setFileMode(mode)
        return self.dialog

    def record(self, then: _Then, *, several: bool = False) -> None:
        mode = QFileDialog.FileMode.ExistingFiles if several else QFileDialog.FileMode.ExistingFile
        kinds = _("Records and reports (*.json *.html *.journal);;All files (*)")
        ask_for_files(self._dialog(_("Choose records"), kinds, mode), then)

    def folder(self, then: _Then) -> None:
        ask_for_files(self._dialog(_("Choose a folder of records"), "", QFileDialog.FileMode.Directory), then)

    def target(self, then: _Then) -> None:
        suffixes = {"HTML": "html", "PDF": "pdf", "Markdown": "md", "CSV": "csv", "JSON": "json"}
        self.dialog = ask_where_to_save(
            self._parent, _("Export the comparison"), "sv-gui-comparison", suffixes, lambda path, _kind: then([path])
        )
