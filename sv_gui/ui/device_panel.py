"""The column of device cards, under the headline."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QHBoxLayout, QPushButton, QScrollArea, QVBoxLayout, QWidget

from sv_gui.evidence.hardware import Device
from sv_gui.evidence.record import Result
from sv_gui.evidence.standing import Status, Tone, device_status, headline
from sv_gui.language import _
from sv_gui.ui.device_card import DeviceCard
from sv_gui.ui.driver import Driver
from sv_gui.ui.hosts.link_notice import LinkNotice
from sv_gui.ui.hosts.machine_button import MachineButton
from sv_gui.ui.inspector.labels import plain_label
from sv_gui.ui.status_label import StatusLabel


class DevicePanel(QWidget):
    why_wanted = Signal(str)

    def __init__(self, *, live: bool) -> None:
        super().__init__()
        self._live = live
        self.cards: dict[str, DeviceCard] = {}
        self.headline, self.rescan, self.remark = StatusLabel(1.25), QPushButton(_("Rescan")), plain_label(muted=True)
        self.notice, self.identify = LinkNotice(), QCheckBox(_("Record host name and serials"))
        self.identify.setToolTip(_("For a support claim: records also hold the host name, serial numbers and UUIDs"))
        self._top = QHBoxLayout()
        if not live:
            self._top.addWidget(plain_label(_("RECORDED MACHINE"), muted=True), 1)
        self._top.addWidget(self.rescan)
        column = QWidget()
        self._column = QVBoxLayout(column)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.addWidget(self.notice)
        self._column.addWidget(self.remark)
        self._column.addStretch()
        scroll = QScrollArea(widgetResizable=True)
        scroll.setAccessibleName(_("Devices"))
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(column)
        column.setAutoFillBackground(False)
        scroll.viewport().setAutoFillBackground(False)
        layout = QVBoxLayout(self)
        layout.addLayout(self._top)
        layout.addWidget(self.headline)
        layout.addWidget(scroll)
        layout.addWidget(self.identify)
        self.rescan.setVisible(live)
        self.identify.setVisible(live)
        self.setFixedWidth(290)

    def attach(self, driver: Driver) -> None:
        """Lets the user choose the machine that the driver works on."""
        self.machine = MachineButton(driver)
        self._top.insertWidget(0, self.machine, 1)
        self.identify.toggled.connect(partial(setattr, driver, "identify"))
        self.notice.retry.clicked.connect(self.rescan.click)
        self.notice.change.clicked.connect(lambda: self.machine.edit(driver.host))
        driver.machine_changed.connect(self.notice.hide)
        driver.logging_in.connect(self.notice.show_login)
        driver.link_changed.connect(self.notice.show_trouble)
        # The choice was made when the run began.
        driver.began.connect(lambda: self.identify.setEnabled(False))
        driver.finished.connect(lambda: self.identify.setEnabled(True))

    @property
    def ticked(self) -> list[str]:
        return [device_id for device_id, card in self.cards.items() if card.tick.isChecked()]

    def show_devices(self, devices: Sequence[Device], results: Sequence[Result], busy: Mapping[str, str]) -> None:
        """`busy` says, by device id, what is going on instead of a verdict."""
        for gone in self.cards.keys() - {device.id for device in devices}:
            (card := self.cards.pop(gone)).hide()
            self._column.removeWidget(card)
            card.deleteLater()
        for place, device in enumerate(devices):
            if device.id not in self.cards:
                self.cards[device.id] = DeviceCard(device.id, live=self._live)
                self.cards[device.id].why_wanted.connect(self.why_wanted)
                self._column.insertWidget(1 + place, self.cards[device.id])
            status = device_status(device, results)
            if device.id in busy and status.tone is not Tone.BAD:
                status = Status(busy[device.id], Tone.NEUTRAL)
            self.cards[device.id].show_device(device, status)
        self.headline.show_status(headline(devices, results))
        # Of a host that has not answered, not even an absence is known.
        self.headline.setVisible(bool(devices))
        self.remark.setVisible(bool(devices))
