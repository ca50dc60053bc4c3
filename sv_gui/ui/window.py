"""The main window: tabs, opening and exporting records, and the progress line."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, QStandardPaths, Qt, QTimer, QUrl
from PySide6.QtGui import QCloseEvent, QDesktopServices, QKeySequence, QPaintEvent
from PySide6.QtWidgets import QFileDialog, QHBoxLayout, QPushButton, QTabBar, QTabWidget, QVBoxLayout, QWidget

from sv_gui.evidence.record import Record
from sv_gui.evidence.standing import Tone, record_headline
from sv_gui.ui.banner import Banner
from sv_gui.ui.devices_tab import DevicesTab
from sv_gui.ui.driver import Driver
from sv_gui.ui.lazy_tab import LazyTab
from sv_gui.ui.progress_bar import ProgressBar
from sv_gui.ui.record_tab import RecordTab
from sv_gui.ui.testing_tab import TestingTab

if TYPE_CHECKING:
    from sv_gui.api import Lab, Run

_FORMATS = {"Report, with its record inside (*.html)": "html", "Record (*.json)": "json"}


class MainWindow(QWidget):
    def __init__(self, records: Sequence[Path] = (), lab: "Lab | None" = None) -> None:
        super().__init__()
        self.setWindowTitle("SV GUI")
        self.driver, self._to_open, self._painted = Driver(lab), records, False
        self.last_record: Record | None = None
        # Runs that exist only in memory, because their folder could not be written.
        self._unsaved: list[Record] = []
        self._warned_of_loss = False
        self.dialog: QFileDialog | None = None
        self.testing, self.banner, self.progress = TestingTab(self.driver), Banner(), ProgressBar()
        self.devices, self.tabs = DevicesTab(self.driver, self.testing), QTabWidget(tabsClosable=True)
        self.selector, self.models = LazyTab(self._selector_tab), LazyTab(self._models_tab)
        self.records = LazyTab(self._records_tab)
        self.open_button, self.export_button = QPushButton("Open…"), QPushButton("Export report")
        self._lay_out()
        self._connect()
        self._update_export()

    def _selector_tab(self) -> QWidget:
        from sv_gui.ui.selector.tab import SelectorTab

        return SelectorTab(self.driver, self.testing)

    def _models_tab(self) -> QWidget:
        from sv_gui.ui.models.tab import ModelsTab

        return ModelsTab(self.driver, self.testing)

    def _records_tab(self) -> QWidget:
        from sv_gui.ui.records.tab import RecordsTab

        return RecordsTab(self.driver, self.testing, self.banner, self.open_records, self._choose_target)

    def _lay_out(self) -> None:
        pages = (self.testing, self.devices, self.selector, self.models, self.records)
        for page, title in zip(pages, ("Test", "Devices", "Selector", "Models", "Records"), strict=True):
            index = self.tabs.addTab(page, title)
            for side in QTabBar.ButtonPosition:
                self.tabs.tabBar().setTabButton(index, side, None)
        self.open_button.setShortcut(QKeySequence.StandardKey.Open)
        self.export_button.setShortcut(QKeySequence.StandardKey.Save)
        corner = QWidget()
        buttons, layout = QHBoxLayout(corner), QVBoxLayout(self)
        buttons.setContentsMargins(0, 0, 0, 2)
        buttons.addWidget(self.open_button)
        buttons.addWidget(self.export_button)
        self.tabs.setCornerWidget(corner)
        layout.addWidget(self.banner)
        layout.addWidget(self.tabs, 1)
        layout.addWidget(self.progress)
        self.resize(self.screen().availableSize().boundedTo(QSize(1320, 880)))

    def _connect(self) -> None:
        driver, testing = self.driver, self.testing
        self.tabs.currentChanged.connect(self._update_export)
        self.tabs.tabCloseRequested.connect(self._close_tab)
        self.open_button.clicked.connect(self._choose_records)
        self.export_button.clicked.connect(self._export_current)
        self.progress.stop.clicked.connect(driver.stop)
        testing.started.connect(self._on_started)
        testing.refused.connect(self.banner.tell)
        testing.devices.why_wanted.connect(self._show_why)
        driver.plots_importable.connect(testing.view.load_plots)
        driver.case.connect(self.progress.show_case)
        driver.pulse.connect(self.progress.show_pulse)
        driver.step.connect(self.progress.show_step)
        driver.finished.connect(self._on_finished)
        driver.recovered.connect(self._on_recovered)
        driver.failed.connect(self.banner.tell)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._painted:
            self._painted = True
            QTimer.singleShot(0, self, self._after_first_paint)

    def _after_first_paint(self) -> None:
        self.driver.scan()
        self.driver.import_plots()
        self.open_records(self._to_open)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._unsaved and not self._warned_of_loss:
            self._warned_of_loss = True
            self._offer_another_place("A run is not saved. Close again to lose it.")
            event.ignore()
        else:
            self.driver.close()

    def _show_why(self, device_id: str) -> None:
        self.tabs.setCurrentWidget(self.devices)
        if self.devices.inspector:
            self.devices.inspector.select(device_id)

    def _on_started(self) -> None:
        if not self._unsaved:
            self.banner.hide()
        self.progress.show_started()
        self.last_record = None
        self._update_export()

    def _on_finished(self, run: "Run | None") -> None:
        if run is None:
            self.progress.show_idle("Stopped before anything was run.")
            return
        self.last_record = run.record
        ended = "Finished" if run.record.status == "complete" else "Stopped"
        self.progress.show_idle(f"{ended}. Saved as {run.path}" if run.path else f"{ended}, but not saved.")
        if run.save_error:
            self._unsaved.append(run.record)
            self._offer_another_place(f"{run.save_error} It is kept in memory.")
        elif run.record.experiments[0].kind == "accept":
            verdict = record_headline(run.record)
            self.banner.tell(f"{verdict.word}. {verdict.detail}", verdict.tone)
        self._update_export()

    def _offer_another_place(self, why: str) -> None:
        self.banner.tell(why, Tone.BAD, ("Save elsewhere…", partial(self._choose_target, self._unsaved[-1])))

    def _on_recovered(self, paths: list[Path]) -> None:
        if paths:
            text = "An earlier run was interrupted. Its finished results were kept."
            self.banner.tell(text, Tone.DOUBT, ("Open", partial(self.open_records, paths)))

    def _current_record(self) -> Record | None:
        page = self.tabs.currentWidget()
        return page.record if isinstance(page, RecordTab) else self.last_record

    def _update_export(self) -> None:
        self.export_button.setEnabled(self._current_record() is not None)

    def _close_tab(self, index: int) -> None:
        if page := self.tabs.widget(index):
            self.tabs.removeTab(index)
            page.deleteLater()

    def _ask(self, dialog: QFileDialog, then: Callable[[list[Path]], None]) -> None:
        """Without a nested event loop, so that a run goes on behind it."""
        self.dialog = dialog
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.filesSelected.connect(lambda names: then([Path(name) for name in names]))
        dialog.open()

    def _choose_records(self) -> None:
        from sv_gui.store.folders import records_folder

        kinds = "Records and reports (*.json *.html *.journal);;All files (*)"
        dialog = QFileDialog(self, "Open records", str(records_folder()), kinds)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
        self._ask(dialog, self.open_records)

    def open_records(self, paths: Sequence[Path]) -> None:
        for path in paths:
            self.driver.in_background(partial(_load_verified, path), partial(self._on_opened, path))

    def _on_opened(self, path: Path, opened: tuple[Record, list[str]] | Exception) -> None:
        if isinstance(opened, Exception):
            self.banner.tell(str(opened))
        else:
            self.tabs.setCurrentIndex(self.tabs.addTab(RecordTab(*opened), path.name.replace("&", "&&")))

    def _export_current(self) -> None:
        if record := self._current_record():
            self._choose_target(record)

    def _choose_target(self, record: Record) -> None:
        folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
        dialog = QFileDialog(self, "Export", str(folder if folder.is_dir() else Path.home()), ";;".join(_FORMATS))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("html")
        dialog.selectFile("sv-gui-" + "".join(filter(str.isalnum, record.started[:19])))
        dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(_FORMATS[name]))
        self._ask(dialog, lambda paths: self._export(record, paths[0]))

    def _export(self, record: Record, path: Path) -> None:
        from sv_gui.api import export_to

        self.driver.in_background(partial(export_to, record, path), partial(self._on_exported, record, path))

    def _on_exported(self, record: Record, path: Path, outcome: Path | Exception) -> None:
        if isinstance(outcome, Exception):
            why = f"{path} could not be written: {outcome.strerror}." if isinstance(outcome, OSError) else str(outcome)
            self.banner.tell(why, Tone.BAD, ("Save elsewhere…", partial(self._choose_target, record)))
            return
        self._unsaved = [other for other in self._unsaved if other is not record]
        self.banner.tell(f"Exported to {path}", Tone.NEUTRAL, ("Show", partial(_show_file, path)))


def _load_verified(path: Path) -> tuple[Record, list[str]]:
    from sv_gui.api import load_verified

    return load_verified(path)


def _show_file(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))
