"""A page whose choices stand in a scrolling column, to the left of its results."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget


def side_column(page: QWidget, results: QWidget, width: int) -> QVBoxLayout:
    """Lays the page out, and returns the column for its choices."""
    choices, left, whole = QWidget(), QScrollArea(widgetResizable=True), QHBoxLayout(page)
    column = QVBoxLayout(choices)
    left.setFrameShape(QFrame.Shape.NoFrame)
    left.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    left.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    left.setWidget(choices)
    left.setFixedWidth(width)
    choices.setAutoFillBackground(False)
    left.viewport().setAutoFillBackground(False)
    whole.setContentsMargins(0, 8, 8, 8)
    whole.addWidget(left)
    whole.addWidget(results, 1)
    return column
