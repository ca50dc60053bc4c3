"""A message that blocks nothing, with the next step beside it."""

from collections.abc import Callable

from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton

from sv_gui.evidence.standing import Status, Tone
from sv_gui.language import _, retold
from sv_gui.ui.status_label import StatusLabel


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.message, self.action, dismiss = StatusLabel(), QPushButton(), QPushButton(_("Dismiss"))
        self._act: Callable[[], None] = lambda: None
        self.action.clicked.connect(self._take_action)
        dismiss.clicked.connect(self.hide)
        # In a dialog, Enter would otherwise press one of them.
        self.action.setAutoDefault(False)
        dismiss.setAutoDefault(False)
        layout = QHBoxLayout(self)
        layout.addWidget(self.message, 1)
        layout.addWidget(self.action)
        layout.addWidget(dismiss)
        self.hide()

    def tell(self, text: str, tone: Tone = Tone.BAD, action: tuple[str, Callable[[], None]] | None = None) -> None:
        self.message.show_status(Status(text := retold(text), tone))
        self.action.setVisible(action is not None)
        if action:
            self.action.setText(action[0])
            self._act = action[1]
        self.show()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))

    def _take_action(self) -> None:
        self.hide()
        self._act()
