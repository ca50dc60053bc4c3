"""Holds the inspector, which is built when first shown, and feeds it while it is in front."""

from functools import partial
from typing import TYPE_CHECKING

from msgspec import structs
from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from sv_gui.evidence.record import Result
from sv_gui.evidence.standing import Tone, device_status, results_of
from sv_gui.evidence.vocabulary import Unit
from sv_gui.language import _, retold
from sv_gui.ui.driver import Driver
from sv_gui.ui.testing_tab import TestingTab

if TYPE_CHECKING:
    from sv_gui.ui.inspector.tab import InspectorTab

_READ_EVERY_MS = 1000


class DevicesTab(QWidget):
    def __init__(self, driver: Driver, testing: TestingTab) -> None:
        super().__init__()
        self._driver, self._testing = driver, testing
        self.inspector: InspectorTab | None = None
        self._layout, self._timer = QVBoxLayout(self), QTimer(self, interval=_READ_EVERY_MS)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._timer.timeout.connect(self._read)
        driver.scanned.connect(self._refresh)
        driver.finished.connect(self._refresh)
        driver.machine_changed.connect(self._forget_machine)

    def showEvent(self, event: QShowEvent) -> None:
        if self.inspector is None:
            from sv_gui.ui.inspector.tab import InspectorTab

            self.inspector = InspectorTab()
            self.inspector.label_changed.connect(self._save_label)
            self.inspector.rescan_wanted.connect(self._testing.rescan)
            self._driver.readings.connect(self.inspector.show_readings)
            self._layout.addWidget(self.inspector)
        self._refresh()
        self._read()
        self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _read(self) -> None:
        self._driver.read(self._testing.inventory.devices)

    def _save_label(self, label: str) -> None:
        from sv_gui.store.identity import set_label

        then = partial(self._on_label_saved, self._testing.inventory.machine.id, label)
        if self._driver.host:
            self._driver.with_lab(lambda lab: lab.label_host(label), then)
        else:
            self._driver.in_background(partial(set_label, label), then)

    def _on_label_saved(self, machine_id: str, label: str, error: Exception | None) -> None:
        inventory = self._testing.inventory
        if error:
            self._driver.failed.emit(_("The label could not be saved: {cause}").format(cause=retold(str(error))))
        elif inventory.machine.id == machine_id:
            machine = structs.replace(inventory.machine, label=label or None)
            self._testing.inventory = structs.replace(inventory, machine=machine)
            self._refresh()

    def _forget_machine(self) -> None:
        if self.inspector:
            self.inspector.forget_machine()

    def _refresh(self) -> None:
        if self.inspector is None:
            return
        inventory, history = self._testing.inventory, self._testing.history
        if not inventory.devices:
            self.inspector.forget_machine()
            return
        verified = {
            device.id: list(dict.fromkeys(_passed(result) for result in results_of(device, history) if result.verified))
            for device in inventory.devices
            if device_status(device, history).tone is Tone.GOOD
        }
        self.inspector.show_inventory(inventory, verified)


def _passed(result: Result) -> str:
    case, unit = f"{result.operation} {result.dtype}", result.facts.unit
    if unit.unit is not Unit.UNKNOWN:
        case = _("{case} on {unit}").format(case=case, unit=retold(unit.name))
    return _("{case}, emulated").format(case=case) if result.emulated else case
