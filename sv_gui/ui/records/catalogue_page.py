"""The devices in the user's records, by manufacturer, device and configuration."""

from itertools import groupby

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from sv_gui.api.library import catalogue_of
from sv_gui.catalogue.holdings import Configuration, Holdings
from sv_gui.language import _, ngettext
from sv_gui.ui.driver import Driver
from sv_gui.ui.inspector.labels import plain_label
from sv_gui.ui.properties import having
from sv_gui.ui.records.device_sheet import DeviceSheet
from sv_gui.ui.records.shelf import Shelf
from sv_gui.ui.table_view import tooltip
from sv_gui.ui.theme import tone_colour

# The number of the configuration that an item shows. A branch shows its first.
_NUMBER = Qt.ItemDataRole.UserRole


class CataloguePage(QWidget):
    def __init__(self, driver: Driver, shelf: Shelf) -> None:
        super().__init__()
        self._shelf, self._stale = shelf, True
        self.holdings = Holdings([], 0)
        self._shown: Configuration | None = None
        self.tree = having(
            QTreeWidget(), accessibleName=_("Devices in your records"), headerHidden=True, indentation=14
        )
        self.sheet, self.count, self.split = DeviceSheet(driver), plain_label(muted=True), QSplitter()
        self.split.addWidget(self.tree)
        self.split.addWidget(self.sheet)
        self.split.setChildrenCollapsible(False)
        self.split.setSizes([3000, 7000])
        layout = QVBoxLayout(self)
        layout.addWidget(self.split, 1)
        layout.addWidget(self.count)
        self.tree.currentItemChanged.connect(self._show_sheet)
        shelf.changed.connect(self._on_changed)

    def _on_changed(self) -> None:
        self._stale = True
        if self.isVisible():
            self._fill()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._fill()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.PaletteChange:
            self._on_changed()

    def _fill(self) -> None:
        self.holdings, self._stale, before = catalogue_of(self._shelf.kept), False, self._shown
        found, leaves = self.holdings.configurations, list[QTreeWidgetItem]()
        self.tree.blockSignals(True)
        self.tree.clear()
        for maker, made in groupby(enumerate(found), lambda numbered: numbered[1].manufacturer):
            branch = _item(self.tree.invisibleRootItem(), maker, len(leaves))
            for device, forms in groupby(made, lambda numbered: numbered[1].device):
                twig = _item(branch, device, len(leaves))
                for number, configuration in forms:
                    status = configuration.status
                    leaves.append(_item(twig, f"{status.text}: {configuration.title}", number))
                    leaves[-1].setForeground(0, tone_colour(status.tone))
        self.tree.expandAll()
        self.tree.blockSignals(False)
        self.sheet.setVisible(bool(found))
        if found:
            keys = [configuration.key for configuration in found]
            # At first, the accelerator with the most to show.
            fullest = max(found, key=lambda c: (bool(c.tries), c.appearances[0].part.kind != "cpu", len(c.appearances)))
            self.tree.setCurrentItem(leaves[keys.index(before.key if before and before.key in keys else fullest.key)])
        self.count.setText(self._count_text())

    def _count_text(self) -> str:
        count, entries = self.holdings.experiments, self._shelf.kept
        text = ngettext("{count:,} experiment in all.", "{count:,} experiments in all.", count).format(count=count)
        parts = [text if self.holdings.configurations else _("The devices in your records will be listed here.")]
        if damaged := sum(bool(entry.reading and not entry.summary) for entry in entries):
            text = ngettext(
                "{count:,} record does not verify, and is left out.",
                "{count:,} records do not verify, and are left out.",
                damaged,
            )
            parts.append(text.format(count=damaged))
        if any(entry.reading is None for entry in entries):
            parts.append(_("Some records are still to be checked."))
        return " ".join(parts)

    def _show_sheet(self, item: QTreeWidgetItem | None) -> None:
        if item is not None:
            self._shown = self.holdings.configurations[int(item.data(0, _NUMBER))]
            self.sheet.show_configuration(self._shown)


def _item(parent: QTreeWidgetItem, text: str, number: int) -> QTreeWidgetItem:
    item = QTreeWidgetItem(parent, [text])
    item.setData(0, _NUMBER, number)
    item.setToolTip(0, tooltip(text))
    return item
