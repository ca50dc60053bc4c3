"""The main window: tabs, opening and exporting records, and the progress line."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, QTimer, QUrl
from PySide6.QtGui import QCloseEvent, QDesktopServices, QIcon, QPaintEvent
from PySide6.QtWidgets import (
    QApplication,
    QFileDialog,
    QHBoxLayout,
    QPushButton,
    QTabBar,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from sv_gui.evidence.record import Record
from sv_gui.evidence.standing import Tone, is_decisive, record_headline
from sv_gui.language import _
from sv_gui.store.settings import Settings, read_settings, update_settings
from sv_gui.ui.banner import Banner
from sv_gui.ui.devices_tab import DevicesTab
from sv_gui.ui.driver import Driver
from sv_gui.ui.file_dialogs import ask_for_files, why_not_written
from sv_gui.ui.lazy_tab import LazyTab
from sv_gui.ui.progress_bar import ProgressBar
from sv_gui.ui.record_tab import RecordTab
from sv_gui.ui.remembering import Controls, restore, state_of
from sv_gui.ui.settings_button import SettingsButton
from sv_gui.ui.shortcuts import add_shortcuts
from sv_gui.ui.tab_order import move_focus
from sv_gui.ui.table_view import tooltip
from sv_gui.ui.testing_tab import TestingTab
from sv_gui.ui.theme import Themer

if TYPE_CHECKING:
    from sv_gui.api import Lab, Run
    from sv_gui.ui.plans.dialog import PlanDialog

_ICON = Path(__file__).parents[1] / "resources/icons/sv-gui.svg"
_SIZE = QSize(1320, 880)
# Room for a title bar and borders, whose size is known only once the window is on the screen.
_FRAME = QSize(16, 48)
_WIDEST_TITLE = 160


class MainWindow(QWidget):
    def __init__(self, records: Sequence[Path] = (), lab: "Lab | None" = None) -> None:
        super().__init__()
        self.setWindowTitle("SV GUI")
        settings = read_settings()
        self._themer = Themer(self, settings.theme)
        self.driver, self._to_open, self._painted = Driver(lab), records, False
        self.last_record: Record | None = None
        self._last_path: Path | None = None
        # Runs that exist only in memory, because their folder could not be written.
        self._unsaved: list[Record] = []
        self._warned_of_loss = False
        # The controls whose state outlives the window, by page.
        self._remembered: dict[str, Controls] = {}
        self.opened: dict[RecordTab, Path] = {}
        self.reopens = False
        self.dialog: QFileDialog | None = None
        self.plans: PlanDialog | None = None
        self.testing, self.banner, self.progress = TestingTab(self.driver), Banner(), ProgressBar()
        self.devices, self.tabs = DevicesTab(self.driver, self.testing), QTabWidget(tabsClosable=True)
        self.selector, self.models = LazyTab(self._selector_tab), LazyTab(self._models_tab)
        self.records = LazyTab(self._records_tab)
        self.open_button, self.export_button = QPushButton(_("Open…")), QPushButton(_("Export report"))
        self.plan_button, self.settings = QPushButton(_("Plan…")), SettingsButton(settings, self.banner)
        self.plan_button.setToolTip(_("Save the current choices, with what you expect of them, or run saved ones"))
        self._lay_out()
        self._place(settings.geometry)
        self._recall(settings, "test", self.testing)
        self.testing.form.unfold_if_unusual()
        for name, tab in {"selector": self.selector, "models": self.models, "records": self.records}.items():
            tab.built.connect(partial(self._recall, settings, name))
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
        titles = (_("Test"), _("Devices"), _("Selector"), _("Models"), _("Records"))
        for page, title in zip(pages, titles, strict=True):
            index = self.tabs.addTab(page, title)
            for side in QTabBar.ButtonPosition:
                self.tabs.tabBar().setTabButton(index, side, None)
        self.tabs.tabBar().setAccessibleName(_("Pages"))
        corner = QWidget()
        buttons, layout = QHBoxLayout(corner), QVBoxLayout(self)
        buttons.setContentsMargins(0, 0, 0, 2)
        for button in (self.plan_button, self.open_button, self.export_button, self.settings):
            buttons.addWidget(button)
        self.tabs.setCornerWidget(corner)
        layout.addWidget(self.banner)
        layout.addWidget(self.tabs, 1)
        layout.addWidget(self.progress)
        layout.setContentsMargins(6, 6, 6, 6)
        layout.setSpacing(4)

    def _place(self, geometry: bytes) -> None:
        # Qt moves the window onto a screen that is still there, and ignores what it cannot read.
        if not self.restoreGeometry(geometry):
            self.resize(_SIZE.boundedTo(self.screen().availableSize() - _FRAME))
            if self.width() < _SIZE.width():
                self.setWindowState(Qt.WindowState.WindowMaximized)

    def _recall(self, settings: Settings, name: str, page: QWidget) -> None:
        self._remembered[name] = getattr(page, "remembered", {})
        restore(self._remembered[name], settings.choices.get(name, {}))

    def _connect(self) -> None:
        driver, testing = self.driver, self.testing
        self.tabs.currentChanged.connect(self._update_export)
        self.tabs.tabCloseRequested.connect(self.close_tab)
        self.open_button.clicked.connect(self._choose_records)
        self.export_button.clicked.connect(self._export_current)
        self.plan_button.clicked.connect(self._show_plans)
        self.settings.theme_chosen.connect(self._themer.choose)
        self.settings.reopening_wanted.connect(self._reopen)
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
        driver.machine_changed.connect(self._on_machine_changed)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._painted:
            self._painted = True
            QTimer.singleShot(0, self, self._after_first_paint)

    def _after_first_paint(self) -> None:
        self.driver.scan()
        self.driver.import_plots()
        self.open_records(self._to_open)
        add_shortcuts(self)
        QApplication.setWindowIcon(QIcon(str(_ICON)))

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(self, forwards)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._unsaved and not self._warned_of_loss:
            self._warned_of_loss = True
            self._offer_another_place(_("A run is not saved. Close again to lose it."))
            event.ignore()
        else:
            self._remember()
            self.driver.close()

    def _remember(self) -> None:
        # A page that was never shown keeps what it had.
        choices = read_settings().choices | {name: state_of(controls) for name, controls in self._remembered.items()}
        with suppress(OSError):
            update_settings(geometry=bytes(self.saveGeometry().data()), choices=choices)

    def _reopen(self) -> None:
        if self.testing.running:
            self.banner.tell(_("A run is going on. Wait for it, or stop it."), Tone.DOUBT, (_("Restart"), self._reopen))
        else:
            self.reopens = self.close()

    def _show_plans(self) -> "PlanDialog":
        from sv_gui.ui.plans.dialog import PlanDialog
        from sv_gui.ui.plans.sources import plan_sources

        if self.plans is None:
            self.plans = PlanDialog(self, self.driver, self.testing, plan_sources(self))
            self.plans.accepted.connect(lambda: self.tabs.setCurrentWidget(self.testing))
        if (page := self.tabs.currentWidget()) in (self.selector, self.models):
            self.plans.offer("select" if page is self.selector else "model")
        self.plans.show()
        self.plans.activateWindow()
        return self.plans

    def _on_machine_changed(self) -> None:
        self.last_record = None
        self._update_export()
        self.setWindowTitle(f"SV GUI – {self.driver.host}" if self.driver.host else "SV GUI")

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
            self.progress.show_idle(_("Stopped before anything was run."))
            return
        self.last_record, self._last_path = run.record, run.path
        ended = {"complete": _("Finished."), "stopped": _("Stopped."), "interrupted": _("Interrupted.")}
        saved = _("Saved as {path}").format(path=run.path) if run.path else _("It is not saved.")
        self.progress.show_idle(f"{ended[run.record.status]} {saved}")
        if run.save_error:
            self._unsaved.append(run.record)
            self._offer_another_place(_("{cause} It is kept in memory.").format(cause=run.save_error))
        elif is_decisive(run.record) and not run.link_error:
            verdict = record_headline(run.record)
            self.banner.tell(f"{verdict.word}. {verdict.detail}", verdict.tone)
        self._update_export()

    def _offer_another_place(self, why: str) -> None:
        self.banner.tell(why, Tone.BAD, (_("Save elsewhere…"), partial(self._choose_target, self._unsaved[-1])))

    def _on_recovered(self, paths: list[Path]) -> None:
        if paths:
            text = _("An earlier run was interrupted. Its finished results were kept.")
            self.banner.tell(text, Tone.DOUBT, (_("Open"), partial(self.open_records, paths)))

    def _current_record(self) -> Record | None:
        page = self.tabs.currentWidget()
        # There it would seem to mean the selected row, which has a button of its own.
        if page is self.records:
            return None
        return page.record if isinstance(page, RecordTab) else self.last_record

    def _update_export(self) -> None:
        self.export_button.setEnabled(self._current_record() is not None)

    def close_tab(self, index: int) -> None:
        if isinstance(page := self.tabs.widget(index), RecordTab):
            self.tabs.removeTab(index)
            del self.opened[page]
            page.deleteLater()

    def _choose_records(self) -> None:
        from sv_gui.store.folders import records_folder

        kinds = _("Records, reports and plans (*.json *.html *.journal);;All files (*)")
        dialog = QFileDialog(self, _("Open"), str(records_folder()), kinds)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
        self.dialog = dialog
        ask_for_files(dialog, self.open_records)

    def open_records(self, paths: Sequence[Path]) -> None:
        for path in paths:
            self.driver.in_background(partial(_load_verified, path), partial(self._on_opened, path))

    def _on_opened(self, path: Path, opened: tuple[Record, list[str]] | Exception | None) -> None:
        if opened is None:
            self._show_plans().open_plan(path)
        elif isinstance(opened, Exception):
            self.banner.tell(str(opened))
        else:
            self._show_record(RecordTab(*opened), path)

    def _show_record(self, page: RecordTab, path: Path) -> None:
        for earlier in [other for other, its_path in self.opened.items() if its_path == path]:
            self.close_tab(self.tabs.indexOf(earlier))
        self.opened[page] = path
        title = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideRight, _WIDEST_TITLE)
        self.tabs.setCurrentIndex(self.tabs.addTab(page, title.replace("&", "&&")))
        self.tabs.setTabToolTip(self.tabs.currentIndex(), tooltip(str(path)))

    def _export_current(self) -> None:
        from sv_gui.store.record_file import with_saved_notes

        if record := self._current_record():
            page = self.tabs.currentWidget()
            path = self.opened[page] if isinstance(page, RecordTab) else self._last_path
            self._choose_target(with_saved_notes(record, path))

    def _choose_target(self, record: Record) -> None:
        from sv_gui.ui.export_dialog import ask_export

        self.dialog = ask_export(self, record, partial(self._export, record))

    def _export(self, record: Record, path: Path, write: Callable[[], Path]) -> None:
        self.driver.in_background(write, partial(self._on_exported, record, path))

    def _on_exported(self, record: Record, path: Path, outcome: Path | Exception) -> None:
        if isinstance(outcome, Exception):
            why = why_not_written(path, outcome)
            self.banner.tell(why, Tone.BAD, (_("Save elsewhere…"), partial(self._choose_target, record)))
            return
        # Any other format leaves out most of the record.
        if path.suffix.lower() in (".json", ".html"):
            self._unsaved = [other for other in self._unsaved if other is not record]
        told = _("Exported to {path}").format(path=path)
        self.banner.tell(told, Tone.NEUTRAL, (_("Show"), partial(_show_file, path)))


def _load_verified(path: Path) -> tuple[Record, list[str]] | None:
    """None if the file is a plan instead."""
    from sv_gui.api import NotARecord, load_verified
    from sv_gui.store.plan_file import NotAPlan, read_plan

    try:
        return load_verified(path)
    except NotARecord:
        with suppress(NotAPlan):
            read_plan(path)
            return None
        raise


def _show_file(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))
