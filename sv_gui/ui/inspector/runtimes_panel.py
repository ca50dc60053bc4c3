"""Offers the runtimes that a device lacks. Nothing is downloaded or enabled without a click."""

import os
from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QHBoxLayout, QProgressBar, QPushButton, QVBoxLayout, QWidget

from sv_gui.evidence.hardware import Device, Inventory
from sv_gui.inventory.extras import TPU_NOTICE, Extra, awaits_consent, missing_extras
from sv_gui.language import _, retold
from sv_gui.protocol.runtimes import TPU_CONSENT
from sv_gui.ui.inspector.installer import Installer
from sv_gui.ui.inspector.labels import heading, plain_label


class RuntimesPanel(QWidget):
    rescan_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Device, Inventory] | None = None
        self._asking: Extra | None = None
        self._running: Extra | None = None
        self._status, self._bar, self._rows = plain_label(), QProgressBar(), QVBoxLayout()
        self._bar.setAccessibleName(_("Installation"))
        self._installer = Installer(self)
        self._installer.said.connect(self._status.setText)
        self._installer.progressed.connect(self._show_progress)
        self._installer.ended.connect(self._finish)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(heading(_("More runtimes")))
        layout.addLayout(self._rows)
        layout.addWidget(self._bar)
        layout.addWidget(self._status)

    def show_device(self, device: Device, inventory: Inventory) -> None:
        if self._shown and (self._shown[0].id, self._shown[1].machine.id) != (device.id, inventory.machine.id):
            self._asking = None
            self._status.clear()
        self._shown = device, inventory
        self._refresh()

    def _refresh(self) -> None:
        assert self._shown is not None
        while (item := self._rows.takeAt(0)) and (row := item.widget()):
            row.hide()
            row.deleteLater()
        if extra := self._running:
            self._add_row(_("Installing {title}…").format(title=extra.title), {_("Stop"): self._installer.stop})
        elif extra := self._asking:
            text = _(
                "This downloads {title} from your package index, and adds {size} to the Python "
                "environment that SV GUI runs in. It runs:"
            ).format(title=extra.title, size=retold(extra.size))
            actions = {_("Download and install"): partial(self._install, extra), _("Cancel"): partial(self._ask, None)}
            self._add_row(f"{text}\n{extra.command}", actions)
        else:
            self._offer(*self._shown)
        self._bar.setVisible(self._running is not None)
        self._status.setVisible(bool(self._running or self._status.text()))
        self.setVisible(bool(self._rows.count() or self._status.text()))

    def _offer(self, device: Device, inventory: Inventory) -> None:
        if there := inventory.elsewhere:
            # Installing it here would do nothing for that machine.
            for found in there.installable.get(device.id, ()):
                text = _("{title} is not installed ({size}). Run this on the host, and then choose Rescan:")
                text = text.format(title=found.title, size=retold(found.size))
                self._add_row(
                    f"{text}\n{found.command}", {_("Copy"): partial(QApplication.clipboard().setText, found.command)}
                )
        else:
            for extra in missing_extras(device, inventory.machine):
                text = _("{title} is not installed ({size}).").format(title=extra.title, size=retold(extra.size))
                install = _("Install {title}…").format(title=extra.title)
                self._add_row(f"{text}\n{extra.command}", {install: partial(self._ask, extra)})
        if device.id in there.awaiting_consent if there else awaits_consent(device, inventory.machine):
            text = retold(TPU_NOTICE) + " " + _("It stays enabled until SV GUI is closed.")
            self._add_row(text, {_("Enable the TPU runtime"): self._enable_tpu})

    def _add_row(self, text: str, actions: Mapping[str, Callable[[], None]]) -> None:
        row = QWidget()
        layout = QHBoxLayout(row)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(plain_label(text), 1)
        for name, action in actions.items():
            button = QPushButton(name)
            button.clicked.connect(lambda _checked=False, action=action: action())
            layout.addWidget(button, alignment=Qt.AlignmentFlag.AlignTop)
        self._rows.addWidget(row)
        row.show()

    def _ask(self, extra: Extra | None) -> None:
        self._asking = extra
        self._status.clear()
        self._refresh()

    def _install(self, extra: Extra) -> None:
        self._asking, self._running = None, extra
        self._show_progress(-1)
        self._refresh()
        self._installer.start(extra)

    def _show_progress(self, percent: int) -> None:
        self._bar.setRange(0, 0 if percent < 0 else 100)
        self._bar.setValue(percent)

    def _finish(self, failure: str) -> None:
        assert self._running is not None
        title, self._running = self._running.title, None
        text = _("{title} was not installed. {cause}") if failure else _("{title} is installed.")
        self._status.setText(text.format(title=title, cause=failure))
        self._refresh()
        if not failure:
            self.rescan_wanted.emit()

    def _enable_tpu(self) -> None:
        os.environ[TPU_CONSENT] = "1"
        self._refresh()
        self.rescan_wanted.emit()
