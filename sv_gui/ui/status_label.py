"""A status as a word, an icon and a colour."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QLabel

from sv_gui.evidence.standing import Status, Tone
from sv_gui.ui.theme import tone_colour


class StatusLabel(QLabel):
    def __init__(self, scale: float = 1.0) -> None:
        super().__init__()
        self._tone = Tone.NEUTRAL
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        font = self.font()
        font.setBold(True)
        font.setPointSizeF(self.fontInfo().pointSizeF() * scale)
        self.setFont(font)

    def show_status(self, status: Status) -> None:
        self._tone = status.tone
        self._colour()
        self.setText(status.text)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.PaletteChange:
            self._colour()
        super().changeEvent(event)

    def _colour(self) -> None:
        palette, colour = self.palette(), tone_colour(self._tone)
        if palette.color(QPalette.ColorRole.WindowText) != colour:
            palette.setColor(QPalette.ColorRole.WindowText, colour)
            self.setPalette(palette)
