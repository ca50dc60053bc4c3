"""The form in which a host is added, changed or removed."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from sv_gui.engine.host import MAX_TEXT, Host, host_named
from sv_gui.evidence.standing import Status, Tone
from sv_gui.language import _, retold
from sv_gui.store.hosts import replace_host
from sv_gui.ui.file_dialogs import ask_for_files
from sv_gui.ui.inspector.labels import plain_label
from sv_gui.ui.status_label import StatusLabel


class HostDialog(QDialog):
    # With the host as it now is, or None once it is removed.
    saved = Signal(object)

    def __init__(self, parent: QWidget, host: Host | None) -> None:
        super().__init__(parent)
        self._host = host
        self.setWindowTitle(_("Change this host") if host else _("Add a host"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        usual = _("As in your ssh configuration")
        self.address = _field(_("Address"), host and host.address, _("A name, an IP address or an ssh alias"))
        self.user = _field(_("User"), host and host.user, usual)
        self.port = _field(_("Port"), host and host.port, usual)
        self.key_file = _field(_("Key file"), host and host.key_file, usual)
        self.installed_in = _field(_("Installed in"), host and host.installed_in, _("Found by itself, if left empty"))
        self.installed_in.setToolTip(_("Its clone, its environment or that environment's Python, on the host"))
        self.browse, self.problem = QPushButton(_("Browse…"), autoDefault=False), StatusLabel()
        self.browse.clicked.connect(self._choose_key)
        buttons = QDialogButtonBox()
        self.log_in = buttons.addButton(_("Save and log in"), QDialogButtonBox.ButtonRole.AcceptRole)
        self.cancel = buttons.addButton(_("Cancel"), QDialogButtonBox.ButtonRole.RejectRole)
        self.remove = buttons.addButton(_("Remove this host"), QDialogButtonBox.ButtonRole.ResetRole)
        self.remove.setVisible(host is not None)
        self.log_in.setDefault(True)
        self.remove.clicked.connect(lambda: self._save(keep=False))
        buttons.accepted.connect(lambda: self._save(keep=True))
        buttons.rejected.connect(self.reject)
        self._lay_out(buttons)

    def _lay_out(self, buttons: QDialogButtonBox) -> None:
        key, form = QHBoxLayout(), QFormLayout(self)
        key.addWidget(self.key_file, 1)
        key.addWidget(self.browse)
        for field in (self.address, self.user, self.port):
            form.addRow(field.accessibleName(), field)
        form.addRow(self.key_file.accessibleName(), key)
        form.addRow(self.installed_in.accessibleName(), self.installed_in)
        hint = _("Your own ssh logs in, and its questions appear here. No password is stored.")
        for widget in (plain_label(hint, muted=True), self.problem, buttons):
            form.addRow(widget)
        self.problem.hide()
        self.setMinimumWidth(75 * self.fontMetrics().averageCharWidth())

    def _choose_key(self) -> None:
        dialog = QFileDialog(self, _("Key file"), self.key_file.text() or str(Path.home() / ".ssh"))
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        ask_for_files(dialog, lambda paths: self.key_file.setText(str(paths[0])))

    def _save(self, *, keep: bool) -> None:
        fields = (self.address, self.user, self.port, self.key_file, self.installed_in)
        try:
            host = host_named(*(field.text() for field in fields)) if keep else None
            replace_host(self._host, host)
        except OSError as error:
            self._refuse(_("The list of hosts could not be saved: {cause}").format(cause=error))
        except ValueError as error:
            self._refuse(retold(str(error)))
        else:
            self.accept()
            self.saved.emit(host)

    def _refuse(self, why: str) -> None:
        self.problem.show_status(Status(why, Tone.BAD))
        self.problem.show()
        self.resize(self.width(), self.heightForWidth(self.width()))


def _field(name: str, value: object, hint: str) -> QLineEdit:
    field = QLineEdit(str(value or ""), maxLength=MAX_TEXT, placeholderText=hint)
    field.setAccessibleName(name)
    return field
