"""One physical device, and how far the evidence for it goes."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QGridLayout, QToolButton

from sv_gui.evidence.hardware import Device
from sv_gui.evidence.standing import Status
from sv_gui.evidence.vocabulary import Stage
from sv_gui.inventory.describe import summary
from sv_gui.language import _
from sv_gui.ui.inspector.labels import heading, plain_label
from sv_gui.ui.properties import having
from sv_gui.ui.status_label import StatusLabel


class DeviceCard(QFrame):
    why_wanted = Signal(str)

    def __init__(self, device_id: str, *, live: bool) -> None:
        super().__init__()
        self._live = live
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.tick, self.status, self.name = QCheckBox(), StatusLabel(), heading(scale=1.0)
        self._facts, self.detail = plain_label(muted=True), plain_label(muted=True)
        self.why = having(QToolButton(), text=_("Why?"))
        self.why.clicked.connect(lambda: self.why_wanted.emit(device_id))
        grid = QGridLayout(self)
        grid.setVerticalSpacing(3)
        grid.addWidget(self.tick, 0, 0, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(self.name, 0, 1, 1, 2)
        grid.addWidget(self._facts, 1, 1, 1, 2)
        grid.addWidget(self.status, 2, 1)
        grid.addWidget(self.why, 2, 2)
        grid.addWidget(self.detail, 3, 1, 1, 2)
        grid.setColumnStretch(1, 1)
        self.tick.setVisible(live)
        self._was_usable = False

    def show_device(self, device: Device, status: Status) -> None:
        usable = device.stage is not Stage.DETECTED or device.id == "cpu"
        if usable != self._was_usable:
            self.tick.setChecked(usable)
        self._was_usable = usable
        self.tick.setEnabled(device.computes)
        self.tick.setAccessibleName(_("Test {device}").format(device=device.title))
        self.name.setText(device.title)
        runtimes = ", ".join(route.runtime for route in device.routes)
        self._facts.setText(" · ".join(filter(None, (device.id, summary(device), runtimes))))
        self.status.show_status(status)
        self.detail.setText(status.detail)
        self.why.setVisible(self._live and not usable and device.computes)
