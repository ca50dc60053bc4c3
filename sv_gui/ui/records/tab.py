"""The Records tab: its three pages, and importing by dialog or by drag and drop."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QHideEvent, QShowEvent
from PySide6.QtWidgets import QTabWidget

from sv_gui.api.library import Imported, import_into
from sv_gui.api.records import load_verified
from sv_gui.evidence.record import Record
from sv_gui.evidence.standing import Tone
from sv_gui.language import _, ngettext, retold
from sv_gui.ui.banner import Banner
from sv_gui.ui.driver import Driver
from sv_gui.ui.records.asking import Asker
from sv_gui.ui.records.catalogue_page import CataloguePage
from sv_gui.ui.records.compare_page import ComparePage
from sv_gui.ui.records.history_page import HistoryPage
from sv_gui.ui.records.shelf import Shelf
from sv_gui.ui.testing_tab import TestingTab

_REFUSALS_TOLD = 3


class RecordsTab(QTabWidget):
    def __init__(
        self,
        driver: Driver,
        testing: TestingTab,
        banner: Banner,
        open_records: Callable[[Sequence[Path]], None],
        export: Callable[[Record], None],
    ) -> None:
        super().__init__()
        self._banner, self._export = banner, export
        self.shelf, self.asker = Shelf(self, driver, testing, banner), Asker(self)
        self.history, self.catalogue = HistoryPage(self.shelf, banner), CataloguePage(driver, self.shelf)
        self.compare = ComparePage(driver, testing, banner, self.shelf, self.asker)
        for page, title in (
            (self.history, _("History")),
            (self.catalogue, _("Catalogue")),
            (self.compare, _("Compare")),
        ):
            self.addTab(page, title)
        self.tabBar().setAccessibleName(_("Views of the records"))
        self.setDocumentMode(True)
        self.setAcceptDrops(True)
        # Or a file that is dropped on one of them would be typed in as its address.
        for field in (self.history.search, self.history.notes):
            field.setAcceptDrops(False)
        for view in self.compare.views.values():
            view.open_wanted.connect(open_records)
        self.history.open_wanted.connect(open_records)
        self.catalogue.sheet.open_wanted.connect(open_records)
        self.history.compare_wanted.connect(self._compare)
        self.history.export_wanted.connect(self._export_file)
        self.history.import_files.clicked.connect(lambda: self.asker.record(self.import_paths, several=True))
        self.history.import_folder.clicked.connect(lambda: self.asker.folder(self.import_paths))
        live = self.compare.live
        self.remembered = {
            **{name: getattr(live, name) for name in ("operations", "formats", "runs", "seconds", "threads", "clock")},
            "catalogue": self.catalogue.split,
        }

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.shelf.watch(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.shelf.watch(False)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped(event):
            # Never a move, after which a file manager would remove the original.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := _dropped(event):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            (self._compare if self.currentWidget() is self.compare else self.import_paths)(paths)

    def _compare(self, paths: Sequence[Path]) -> None:
        self.setCurrentWidget(self.compare)
        self.compare.compare_paths(paths)

    def _export_file(self, path: Path) -> None:
        self.shelf.change(partial(load_verified, path), lambda opened: self._export(opened[0]))

    def import_paths(self, paths: Sequence[Path]) -> None:
        self._banner.tell(_("Verifying and importing…"), Tone.NEUTRAL)
        self.shelf.change(partial(import_into, self.shelf.library, paths), self._on_imported)

    def _on_imported(self, outcome: Imported) -> None:
        added, twice, refused = len(outcome.added), len(outcome.duplicates), len(outcome.refused)
        counted = (
            (added, ngettext("{count:,} record was imported.", "{count:,} records were imported.", added)),
            (twice, ngettext("{count:,} record was here already.", "{count:,} records were here already.", twice)),
            (refused, ngettext("{count:,} file was refused.", "{count:,} files were refused.", refused)),
        )
        lines = [
            *(text.format(count=count) for count, text in counted if count),
            *map(retold, outcome.refused[:_REFUSALS_TOLD]),
        ]
        self._banner.tell(" ".join(lines) or _("No record was found there."), Tone.BAD if refused else Tone.NEUTRAL)
        self.history.reveal([*outcome.added, *outcome.duplicates])


def _dropped(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
