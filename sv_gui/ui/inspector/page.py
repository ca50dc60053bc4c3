"""A scrolling column of sections."""

from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from sv_gui.language import _


class Page(QScrollArea):
    def __init__(self, *sections: QWidget) -> None:
        super().__init__()
        content = QWidget()
        layout = QVBoxLayout(content)
        layout.setContentsMargins(16, 12, 16, 16)
        layout.setSpacing(14)
        for section in sections:
            layout.addWidget(section)
        layout.addStretch()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName(_("Details"))
        self.setWidgetResizable(True)
        self.setWidget(content)
