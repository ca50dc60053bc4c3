"""Everything that `sv-gui select` can be told."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLabel, QSpinBox, QVBoxLayout, QWidget

from sv_gui.engine.choices import MAX_THREADS
from sv_gui.engine.selector.choices import DTYPES, MAX_REQUESTS, OPERATIONS, USUAL_REQUESTS
from sv_gui.evidence.hardware import Device
from sv_gui.evidence.selection import destination_name
from sv_gui.language import _
from sv_gui.protocol.runtimes import CORE, OPTIONAL
from sv_gui.ui.inspector.labels import heading
from sv_gui.ui.multi_choice import MultiChoice
from sv_gui.ui.properties import having
from sv_gui.ui.size_picker import SizePicker
from sv_gui.ui.table_view import tooltip


def _choice(entries: dict[Any, str]) -> QComboBox:
    box = QComboBox()
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    for value, text in entries.items():
        box.addItem(text, value)
    return box


class SelectorForm(QWidget):
    switched = Signal(str, bool)

    def __init__(self) -> None:
        super().__init__()
        self.ticks: dict[str, QCheckBox] = {}
        self.operation, self.dtype = _choice({name: name for name in OPERATIONS}), _choice({d: d for d in DTYPES})
        self.dtype.setCurrentText("fp32")
        self.runtimes = MultiChoice(_("Runtimes"), _("usual"), {name: name for name in (*CORE, *OPTIONAL)})
        self.runtimes.everything.hide()
        self.threads = having(QSpinBox(), maximum=MAX_THREADS, specialValueText=_("all allowed cores"))
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.requests = having(QSpinBox(), maximum=MAX_REQUESTS, singleStep=100, value=USUAL_REQUESTS)
        self.operands = _choice({"both": _("both ways"), "sent": _("all sent"), "kept": _("weights kept")})
        self.to = _choice({None: _("the fastest")})
        self.sizes = SizePicker(of_requests=True)
        self._devices, layout = QVBoxLayout(), QFormLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addRow(heading(_("What to calibrate"), 1.0))
        layout.addRow(_("Operation"), self.operation)
        layout.addRow(_("Format"), self.dtype)
        layout.addRow(QLabel(_("Devices")), self._devices)
        layout.addRow(self.runtimes)
        layout.addRow(_("Threads"), self.threads)
        layout.addRow(_("Seed"), self.seed)
        layout.addRow(heading(_("Requests to try afterwards"), 1.0))
        layout.addRow(_("How many"), self.requests)
        layout.addRow(_("Operands"), self.operands)
        layout.addRow(_("Send to"), self.to)
        layout.addRow(self.sizes)

    def show_devices(self, devices: Sequence[Device], ticked: Sequence[str]) -> None:
        computing = [device for device in devices if device.computes]
        for gone in self.ticks.keys() - {device.id for device in computing}:
            self.ticks.pop(gone).deleteLater()
        for device in computing:
            if device.id not in self.ticks:
                self.ticks[device.id] = tick = QCheckBox(device.id)
                tick.clicked.connect(lambda on, name=device.id: self.switched.emit(name, on))
                self._devices.addWidget(tick)
            self.ticks[device.id].setChecked(device.id in ticked)
            self.ticks[device.id].setToolTip(tooltip(device.title))
        chosen = self.to.currentData()
        while self.to.count() > 1:
            self.to.removeItem(1)
        for device in computing:
            routes = [destination_name(device.id, route.runtime) for route in device.routes]
            for name in (device.id, *routes * (len(routes) > 1)):
                self.to.addItem(name, name)
        self.to.setCurrentIndex(max(0, self.to.findData(chosen)))

    def options(self) -> dict[str, Any]:
        ticked = [name for name, tick in self.ticks.items() if tick.isChecked()]
        if not ticked:
            raise ValueError(_("Tick at least one device."))
        return {
            "op": self.operation.currentData(),
            "dtype": self.dtype.currentData(),
            # With none named, a device that lacks the format is passed over, and no shortfall.
            "device": ticked if len(ticked) < len(self.ticks) else None,
            "runtime": self.runtimes.chosen,
            "threads": self.threads.value() or None,
            "seed": self.seed.value(),
            "requests": self.requests.value(),
            "operands": self.operands.currentData(),
            "to": self.to.currentData(),
            "size": self.sizes.chosen,
        }
