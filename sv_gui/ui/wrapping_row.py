"""Two groups of controls in one row, or in two rows where the window is too narrow for that."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QSize
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QSizePolicy, QWidget

_Direction = QBoxLayout.Direction


class WrappingRow(QWidget):
    def __init__(self, first: Sequence[QWidget], second: Sequence[QWidget], *, apart: bool = False) -> None:
        """`apart` pushes the second group to the right edge while they share a row."""
        super().__init__()
        self._apart, self._layout = apart, QBoxLayout(_Direction.LeftToRight, self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSizeConstraint(QBoxLayout.SizeConstraint.SetNoConstraint)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.groups = QHBoxLayout(), QHBoxLayout()
        for group, widgets in zip(self.groups, (first, second), strict=True):
            self._layout.addLayout(group)
            for widget in widgets:
                group.addWidget(widget)
            group.addStretch()

    def minimumSizeHint(self) -> QSize:
        return QSize(max(group.minimumSize().width() for group in self.groups), self._layout.minimumSize().height())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            fits = sum(group.minimumSize().width() for group in self.groups) + self._layout.spacing() <= self.width()
            self._layout.setDirection(_Direction.LeftToRight if fits else _Direction.TopToBottom)
            self._layout.setStretch(0, int(fits and self._apart))
            self._layout.setStretch(1, int(fits and not self._apart))
        return super().event(event)
