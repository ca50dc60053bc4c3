"""Asks for files without a nested event loop, so that a run goes on behind the dialog."""

import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog

from sv_gui.language import _


def ask_for_files(dialog: QFileDialog, then: Callable[[list[Path]], None]) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if sys.platform == "linux" and dialog.acceptMode() is QFileDialog.AcceptMode.AcceptSave:
        # GTK's dialog warns of replacing "report", and only then does Qt make that "report.html".
        dialog.setOption(QFileDialog.Option.DontUseNativeDialog)
    dialog.accepted.connect(lambda: then([Path(name) for name in dialog.selectedFiles()]))
    dialog.open()


def documents_folder() -> Path:
    folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
    return folder if folder.is_dir() else Path.home()


def why_not_written(path: Path, error: Exception) -> str:
    if isinstance(error, OSError):
        return _("{path} could not be written: {cause}.").format(path=path, cause=error.strerror)
    return str(error)
