"""The file dialogs of exports, in which the kind of file chooses the format."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from sv_gui.evidence.record import Record
from sv_gui.language import N_, _, current_language
from sv_gui.ui.file_dialogs import ask_for_files, documents_folder

_SAMPLES = N_("Table with a row for each sample")
_FORMATS = {
    N_("Report, with its record inside"): "html",
    N_("Report for printing"): "pdf",
    N_("Report as Markdown"): "md",
    N_("Table with a row for each result"): "csv",
    _SAMPLES: "csv",
    N_("Charts as a picture"): "png",
    N_("Charts as a vector drawing"): "svg",
    N_("Record"): "json",
}


def ask_where_to_save(
    parent: QWidget, title: str, name: str, suffixes: Mapping[str, str], then: Callable[[Path, str], None]
) -> QFileDialog:
    """`suffixes` are by kind of file, untranslated. `then` gets the path, and the kind that was chosen."""
    kinds = {f"{_(kind)} (*.{suffix})": kind for kind, suffix in suffixes.items()}
    dialog = QFileDialog(parent, title, str(documents_folder()), ";;".join(kinds))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(suffixes.values())))
    dialog.selectFile(name)
    dialog.filterSelected.connect(lambda shown: dialog.setDefaultSuffix(suffixes[kinds[shown]]))
    ask_for_files(dialog, lambda paths: then(paths[0], kinds.get(dialog.selectedNameFilter(), "")))
    return dialog


def ask_export(parent: QWidget, record: Record, then: Callable[[Path, Callable[[], Path]], None]) -> QFileDialog:
    """`then` gets the path, and the job that writes it. That is for another thread, and keeps this one's language."""

    def chosen(path: Path, kind: str) -> None:
        # A suffix that was typed outranks the kind.
        samples = kind == _SAMPLES and path.suffix.lower() == ".csv"
        then(path, partial(_export, record, path, samples, current_language()))

    name = "sv-gui-" + "".join(filter(str.isalnum, record.started[:19]))
    return ask_where_to_save(parent, _("Export"), name, _FORMATS, chosen)


def _export(record: Record, path: Path, samples: bool, language: str) -> Path:
    from sv_gui.api import export_to

    return export_to(record, path, samples=samples, language=language)
