"""The Records tab's file dialogs."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from sv_gui.language import _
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
        names = {"html": "HTML", "pdf": "PDF", "md": "Markdown", "csv": "CSV", "json": "JSON"}
        suffixes = {f"{name} (*.{suffix})": suffix for suffix, name in names.items()}
        dialog = self._dialog(_("Export the comparison"), ";;".join(suffixes), QFileDialog.FileMode.AnyFile)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("html")
        dialog.selectFile("sv-gui-comparison")
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(suffixes[kind]))
        ask_for_files(dialog, then)
