"""The Devices tab: a list of devices beside the page of the one chosen."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QListWidgetItem, QSplitter, QStackedWidget, QWidget

from sv_gui.catalogue.glossary import GLOSSARY
from sv_gui.evidence.hardware import Device, Inventory, Machine
from sv_gui.evidence.readings import Reading
from sv_gui.inventory.describe import platform_summary
from sv_gui.inventory.history import History
from sv_gui.language import _
from sv_gui.ui.inspector.device_page import DevicePage, status_line
from sv_gui.ui.inspector.entry_delegate import STATUS_ROLE, VERIFIED_ROLE, EntryDelegate
from sv_gui.ui.inspector.fact_table import FactTable
from sv_gui.ui.inspector.labels import heading, plain_label
from sv_gui.ui.inspector.page import Page
from sv_gui.ui.inspector.platform_page import PlatformPage

_KEY_ROLE = Qt.ItemDataRole.UserRole
_PLATFORM, _GLOSSARY = "platform", "glossary"


class InspectorTab(QWidget):
    label_changed = Signal(str)
    # A runtime was installed or enabled, so the workers must start afresh.
    rescan_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._devices: dict[str, Device] = {}
        self._verified: Mapping[str, Sequence[str]] = {}
        self._inventory = Inventory(machine=Machine(), devices=())
        self._history = History()
        self._shown: str | None = None

        self._list = QListWidget()
        self._list.setAccessibleName(_("Devices"))
        self._list.setItemDelegate(EntryDelegate(self._list))
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.currentItemChanged.connect(self._show_chosen)

        self._device_page, self._platform_page, terms = DevicePage(), PlatformPage(), FactTable()
        self._platform_page.label_changed.connect(self.label_changed)
        self._device_page.runtimes.rescan_wanted.connect(self.rescan_wanted)
        self._glossary_page = Page(heading(_("What the units are"), 1.45), terms)
        terms.show_rows([(_(term), _(meaning)) for term, meaning in GLOSSARY])
        self._pages = QStackedWidget()
        self._waiting = Page(
            plain_label(_("No device is known yet. The Test tab shows how far the login has come."), muted=True)
        )
        for page in (self._waiting, self._device_page, self._platform_page, self._glossary_page):
            self._pages.addWidget(page)

        splitter = QSplitter()
        splitter.setChildrenCollapsible(False)
        splitter.addWidget(self._list)
        splitter.addWidget(self._pages)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([290, 700])
        QHBoxLayout(self).addWidget(splitter)

    def show_inventory(self, inventory: Inventory, verified: Mapping[str, Sequence[str]]) -> None:
        """`verified` holds, by device id, a line for each thing that passed in this window."""
        self._devices = {device.id: device for device in inventory.devices}
        self._verified, self._inventory = verified, inventory
        self._platform_page.show_platform(inventory)
        entries = [
            (device.id, device.title, f"{device.id}   {status_line(device, verified.get(device.id, ()))}")
            for device in inventory.devices
        ]
        entries.append((_PLATFORM, _("Platform"), platform_summary(inventory.machine)))
        entries.append((_GLOSSARY, _("What the units are"), _("CPU, GPU, TPU, NPU, matrix units")))
        keys = [key for key, *_rest in entries]
        self._list.blockSignals(True)
        self._list.clear()
        for key, name, state in entries:
            item = QListWidgetItem(name, self._list)
            item.setData(_KEY_ROLE, key)
            item.setData(STATUS_ROLE, state)
            item.setData(VERIFIED_ROLE, bool(verified.get(key)))
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, state)
        self._list.setCurrentRow(keys.index(self._shown) if self._shown in keys else 0)
        self._list.blockSignals(False)
        self._show_chosen()

    def forget_machine(self) -> None:
        """Another machine's devices have the same ids, and must not inherit these readings."""
        self._devices, self._history, self._shown = {}, History(), None
        self._list.blockSignals(True)
        self._list.clear()
        self._list.blockSignals(False)
        self._pages.setCurrentWidget(self._waiting)

    def select(self, device_id: str) -> None:
        self._list.setCurrentRow(list(self._devices).index(device_id))

    def show_readings(self, readings: Sequence[Reading]) -> None:
        self._history.add(readings)
        if self._shown in self._devices:
            self._device_page.readings.show_traces(self._history.traces(self._shown))

    def _show_chosen(self) -> None:
        if self._list.currentRow() < 0:
            return
        key: str = self._list.currentItem().data(_KEY_ROLE)
        if device := self._devices.get(key):
            if key != self._shown:
                self._device_page.verticalScrollBar().setValue(0)
            self._device_page.show_device(device, self._verified.get(key, ()), self._inventory)
            self._device_page.readings.show_traces(self._history.traces(key))
            self._pages.setCurrentWidget(self._device_page)
        else:
            self._pages.setCurrentWidget(self._platform_page if key == _PLATFORM else self._glossary_page)
        self._shown = key
