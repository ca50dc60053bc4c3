"""One of ssh's own questions, in its own words. The answer goes to ssh and nowhere else."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QVBoxLayout, QWidget

from sv_gui.engine.prompts import Question
from sv_gui.language import _
from sv_gui.ui.inspector.labels import heading, plain_label

_WATCH_MS = 100


class QuestionDialog(QDialog):
    def __init__(self, parent: QWidget, question: Question) -> None:
        super().__init__(parent)
        self._question = question
        self.setWindowTitle(_("Logging in"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.text, self.secret = plain_label(question.text), QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.secret.setAccessibleName(question.text)
        buttons, confirming = QDialogButtonBox(), question.kind == "confirm"
        self.agree = buttons.addButton(_("Yes") if confirming else _("Log in"), QDialogButtonBox.ButtonRole.AcceptRole)
        self.cancel = buttons.addButton(_("Cancel"), QDialogButtonBox.ButtonRole.RejectRole)
        layout = QVBoxLayout(self)
        for widget in (heading(_("ssh says:"), 1), self.text, self.secret, buttons):
            layout.addWidget(widget)
        self.secret.setVisible(question.kind == "secret")
        self.agree.setVisible(question.kind != "notice")
        # A stray Enter must not trust an unknown key.
        (self.agree if question.kind == "secret" else self.cancel).setDefault(True)
        (self.secret if question.kind == "secret" else self.cancel).setFocus()
        self.setMinimumWidth((105 if confirming else 70) * self.fontMetrics().averageCharWidth())
        self.resize(self.minimumWidth(), self.heightForWidth(self.minimumWidth()))
        buttons.accepted.connect(self._answer)
        buttons.rejected.connect(self.reject)
        self.rejected.connect(question.decline)
        watch = QTimer(self, interval=_WATCH_MS)
        watch.timeout.connect(self._close_if_withdrawn)
        watch.start()

    def _answer(self) -> None:
        self._question.answer("yes" if self._question.kind == "confirm" else self.secret.text())
        self.secret.clear()
        self.accept()

    def _close_if_withdrawn(self) -> None:
        if self._question.closed.is_set():
            self.accept()
