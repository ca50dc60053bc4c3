"""The bottom line: which case is running, how long is left, and Stop."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLabel, QProgressBar, QPushButton, QSizePolicy, QWidget

from sv_gui.evidence.case import Case
from sv_gui.evidence.soak import Pulse
from sv_gui.language import _, retold


class ProgressBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.text, self._bar = QLabel(textFormat=Qt.TextFormat.PlainText), QProgressBar(textVisible=False)
        self.stop = QPushButton(_("Stop"))
        self._bar.setAccessibleName(_("Progress of the run"))
        # A fixed size, so that new text never lays the whole window out again.
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._bar.setFixedWidth(220)
        self._case, self._remaining_s = "", 1.0
        layout = QHBoxLayout(self)
        layout.setContentsMargins(6, 0, 0, 0)
        layout.addWidget(self.text, 1)
        layout.addWidget(self._bar)
        layout.addWidget(self.stop)
        self.show_idle("")

    def show_started(self) -> None:
        self._case = ""
        self._bar.reset()
        self._bar.show()
        self.stop.setEnabled(True)
        self.text.setText(_("Starting…"))

    def show_case(self, case: Case, number: int, total: int, remaining_s: float) -> None:
        text = _("Case {number} of {total}, about {seconds:,} s left")
        self._case = text.format(number=number, total=total, seconds=max(1, round(remaining_s))) + " · "
        self._remaining_s = remaining_s
        self._bar.setMaximum(total)
        self._bar.setValue(number - 1)

    def show_step(self, name: str) -> None:
        self.text.setText(self._case + retold(name))

    def show_pulse(self, device: str, pulse: Pulse) -> None:
        self._bar.setMaximum(1000)
        self._bar.setValue(min(1000, round(1000 * pulse.window.end_s / self._remaining_s)))
        left_s = max(0, round(self._remaining_s - pulse.window.end_s))
        self.text.setText(_("Soaking, {seconds:,} s left").format(seconds=left_s))

    def show_idle(self, text: str) -> None:
        self.text.setText(text)
        self._bar.hide()
        self.stop.setEnabled(False)
