"""Says what would be downloaded, waits for a click, and shows how far it has got."""

from collections.abc import Callable

from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QPushButton, QVBoxLayout, QWidget

from sv_gui.language import _
from sv_gui.ui.inspector.labels import plain_label


class Offer(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.text, self.bar = plain_label(), QProgressBar()
        self.accept, self.decline = QPushButton(_("Download")), QPushButton(_("Cancel"))
        self.bar.setAccessibleName(_("Progress of the download"))
        self._accepted: Callable[[], None] = self.hide
        layout, buttons = QVBoxLayout(self), QHBoxLayout()
        layout.setContentsMargins(0, 0, 0, 4)
        layout.addWidget(self.text)
        layout.addWidget(self.bar)
        layout.addLayout(buttons)
        buttons.addWidget(self.accept, 1)
        buttons.addWidget(self.decline)
        self.accept.clicked.connect(lambda: self._accepted())
        self.decline.clicked.connect(self.hide)
        self.hide()

    def tell(self, text: str) -> None:
        self.text.setText(text)
        for part in (self.bar, self.accept, self.decline):
            part.hide()
        self.setVisible(bool(text))

    def ask(self, text: str, action: str, accepted: Callable[[], None]) -> None:
        self.tell(text)
        self._accepted = accepted
        self.accept.setText(action)
        self.accept.show()
        self.decline.show()

    def show_progress(self, text: str, done: int, total: int) -> None:
        """A total of 0 is progress that cannot be measured."""
        self.tell(text)
        self.bar.setRange(0, total)
        self.bar.setValue(done)
        self.bar.show()
