"""The column of device cards, under the headline."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QScrollArea, QVBoxLayout, QWidget

from sv_gui.evidence.hardware import Device
from sv_gui.evidence.record import Result
from sv_gui.evidence.standing import Status, Tone, device_status, headline
from sv_gui.ui.device_card import DeviceCard
from sv_gui.ui.driver import Driver
from sv_gui.ui.inspector.labels import plain_label
from sv_gui.ui.status_label import StatusLabel


class DevicePanel(QWidget):
    why_wanted = Signal(str)

    def __init__(self, *, live: bool) -> None:
        super().__init__()
        self._live = live
        self.cards: dict[str, DeviceCard] = {}
        self.headline, self.rescan, self.remark = (
            StatusLabel(1.25),
            QPushButton("Rescan"),
            plain_label(muted=True),
        )
        top = QHBoxLayout()
        top.addWidget(
            plain_label("THIS MACHINE" if live else "RECORDED MACHINE", muted=True),
            1,
            Qt.AlignmentFlag.AlignVCenter,
        )
        top.addWidget(self.rescan)
        column = QWidget()
        self._column = QVBoxLayout(column)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.addWidget(self.remark)
        self._column.addStretch()
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(column)
        column.setAutoFillBackground(False)
        scroll.viewport().setAutoFillBackground(False)
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        layout.addWidget(self.headline)
        layout.addWidget(scroll)
        self.rescan.setVisible(live)
        self.setFixedWidth(290)

    def attach(self, driver: Driver) -> None:
        """Lets the user choose the machine that the driver works on."""
        self._driver = driver

    @property
    def ticked(self) -> list[str]:
        return [device_id for device_id, card in self.cards.items() if card.tick.isChecked()]

    def show_devices(self, devices: Sequence[Device], results: Sequence[Result], busy: Mapping[str, str]) -> None:
        """`busy` says, by device id, what is going on instead of a verdict."""
        for gone in self.cards.keys() - {device.id for device in devices}:
            self.cards.pop(gone).deleteLater()
        for place, device in enumerate(devices):
            if device.id not in self.cards:
                self.cards[device.id] = DeviceCard(device.id, live=self._live)
                self.cards[device.id].why_wanted.connect(self.why_wanted)
                self._column.insertWidget(place, self.cards[device.id])
            status = device_status(device, results)
            if device.id in busy and status.tone is not Tone.BAD:
                status = Status(busy[device.id], Tone.NEUTRAL)
            self.cards[device.id].show_device(device, status)
        self.headline.show_status(headline(devices, results))
