"""Says that a login is under way, or why the host cannot be reached and what to do about it."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QHBoxLayout, QPlainTextEdit, QPushButton, QVBoxLayout, QWidget

from sv_gui.evidence.standing import Status, Tone
from sv_gui.language import _, retold
from sv_gui.ui.inspector.labels import plain_label
from sv_gui.ui.status_label import StatusLabel

if TYPE_CHECKING:
    from sv_gui.engine.host import Host, HostError

_LINES = 9


class LinkNotice(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.state, self.cause, self.detail = StatusLabel(1.25), plain_label(), QPlainTextEdit(readOnly=True)
        self.detail.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.detail.setFixedHeight(_LINES * self.detail.fontMetrics().lineSpacing())
        self.detail.setTabChangesFocus(True)
        self.copy, self.retry = QPushButton(_("Copy the command")), QPushButton(_("Try again"))
        self.change = QPushButton(_("Change…"))
        self.copy.clicked.connect(lambda: QApplication.clipboard().setText(self.detail.toPlainText()))
        self._steps = QWidget()
        steps, layout = QHBoxLayout(self._steps), QVBoxLayout(self)
        steps.addWidget(self.retry)
        steps.addWidget(self.change)
        for widget in (self.state, self.cause, self.detail, self.copy, self._steps):
            layout.addWidget(widget)
        steps.setContentsMargins(0, 0, 0, 0)
        layout.setContentsMargins(0, 0, 0, 8)
        self.hide()

    def show_login(self, host: "Host") -> None:
        self._show(Status(_("Logging in…"), Tone.NEUTRAL), str(host), None)

    def show_trouble(self, error: "HostError | None") -> None:
        if error is None:
            self.hide()
        else:
            self._show(Status(_("Not connected"), Tone.DOUBT), retold(error.cause), error)

    def _show(self, state: Status, cause: str, error: "HostError | None") -> None:
        command, said = (error.command, error.said) if error else ("", "")
        self.state.show_status(state)
        self.cause.setText(cause)
        self.detail.setPlainText(command or said)
        self.detail.setAccessibleName(_("The command") if command else _("What ssh said"))
        self.detail.setVisible(bool(command or said))
        self.copy.setVisible(bool(command))
        self._steps.setVisible(error is not None)
        self.show()
