"""One configuration of one device: what is stated of it, where it ran, and exactly what was verified."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QTabWidget, QVBoxLayout, QWidget

from sv_gui.api.records import load
from sv_gui.catalogue.holdings import Appearance, Configuration
from sv_gui.catalogue.sheet import PEAK_COLUMNS, numbered_sources, stated_sheet
from sv_gui.evidence.record import Record
from sv_gui.export.library_tables import experiment_table, proof_table
from sv_gui.inventory.describe import facts, platform_facts
from sv_gui.language import _, ngettext
from sv_gui.ui.driver import Driver
from sv_gui.ui.inspector.fact_table import FactTable
from sv_gui.ui.inspector.labels import heading, plain_label
from sv_gui.ui.inspector.page import Page
from sv_gui.ui.records.long_table import LongTable
from sv_gui.ui.status_label import StatusLabel


class DeviceSheet(QWidget):
    open_wanted = Signal(object)

    def __init__(self, driver: Driver) -> None:
        super().__init__()
        self._driver = driver
        self._newest: Appearance | None = None
        self.title, self.about, self.status = heading(scale=1.3), plain_label(muted=True), StatusLabel()
        self.proofs, self.experiments = LongTable(_("What was verified")), LongTable(_("Experiments"))
        # The record behind each row.
        self._behind: dict[QWidget, list[Appearance]] = {}
        self.stated, self.peaks = FactTable(_("Stated, not measured")), FactTable(columns=list(map(_, PEAK_COLUMNS)))
        self.sources, self.identity, self.platform = FactTable(), FactTable(_("Identity")), FactTable(_("Platform"))
        self.tabs, self._note, self.open = QTabWidget(), plain_label(muted=True), QPushButton(_("Open its record"))
        self.tabs.tabBar().setAccessibleName(_("Parts of the sheet"))
        for table in (self.proofs, self.experiments):
            self.tabs.addTab(table, table.accessibleName())
            table.opened.connect(self._open)
            table.chosen.connect(self._show_front)
        for title, page in (
            (_("Specifications"), Page(self.stated, self.peaks, self.sources, self.identity)),
            (_("Platform"), Page(self.platform)),
        ):
            page.setAccessibleName(title)
            self.tabs.addTab(page, title)
        self._notes = ["", _("An experiment counts once, on however many sheets it appears.")]
        self._notes += [_("From the newest record of this configuration.")] * 2
        self.tabs.currentChanged.connect(self._show_front)
        self.open.clicked.connect(self._open)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 0, 0, 0)
        for widget in (self.title, self.about, self.status, self.tabs):
            layout.addWidget(widget, widget is self.tabs)
        layout.addLayout(foot := QHBoxLayout())
        foot.addWidget(self._note, 1)
        foot.addWidget(self.open)

    def show_configuration(self, configuration: Configuration) -> None:
        proofs, (experiments, records) = configuration.proofs, experiment_table(configuration)
        count = ngettext("{count:,} experiment", "{count:,} experiments", len(records)).format(count=len(records))
        self.title.setText(configuration.device)
        self.about.setText(" · ".join((configuration.manufacturer, configuration.title, count)))
        self.status.show_status(configuration.status)
        self._behind = {self.proofs: [proof.telling[1] for proof in proofs], self.experiments: records}
        self.proofs.show_table(table := proof_table(proofs))
        self.experiments.show_table(experiments)
        self._notes[0] = table.note if proofs else _("It was listed, but nothing was computed on it.")
        if self._newest != (newest := configuration.appearances[0]):
            self._newest = newest
            for part in (self.stated, self.peaks, self.sources, self.identity, self.platform):
                part.show_rows([])
            self._driver.in_background(partial(load, newest.path), partial(self._show_stated, newest))
        self._show_front()

    def _show_stated(self, seen: Appearance, record: Record | Exception) -> None:
        if seen is not self._newest:
            return
        if isinstance(record, Exception):
            self.stated.show_rows([(_("Unknown"), str(record))])
        elif device := record.device(seen.part.id):
            sheet = stated_sheet(device)
            self.stated.show_rows(sheet.facts)
            self.peaks.show_rows(sheet.peaks)
            self.sources.show_rows(numbered_sources(sheet))
            self.identity.show_rows(facts(device))
            self.platform.show_rows(platform_facts(record.machine))

    def _chosen(self) -> Appearance | None:
        front = self.tabs.currentWidget()
        if not isinstance(front, LongTable):
            return self._newest
        return self._behind[front][front.selected[0]] if front.selected else None

    def _show_front(self) -> None:
        self._note.setText(self._notes[self.tabs.currentIndex()])
        self.open.setEnabled(self._chosen() is not None)

    def _open(self) -> None:
        if seen := self._chosen():
            self.open_wanted.emit([seen.path])
