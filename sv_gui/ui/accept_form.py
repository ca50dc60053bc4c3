"""What was bought or rented, for the acceptance test."""

from typing import Any

from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QLineEdit, QPushButton, QSpinBox

from sv_gui.language import _
from sv_gui.ui.properties import having
from sv_gui.ui.wrapping_row import WrappingRow


class AcceptForm(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.count = having(
            QSpinBox(), maximum=4096, specialValueText=_("any number of"), suffix=" ×", accessibleName=_("Count")
        )
        self.model = having(QLineEdit(), placeholderText=_("any model, or such as H100"), accessibleName=_("Model"))
        self.memory_gb = having(
            QSpinBox(), maximum=100_000, singleStep=8, suffix=" " + _("GB each"), specialValueText=_("any memory")
        )
        self.memory_gb.setAccessibleName(_("Memory of each"))
        self.start = QPushButton(_("Start the acceptance test"))
        self.model.setMinimumWidth(self.fontMetrics().horizontalAdvance(self.model.placeholderText()) + 16)
        expected = (QLabel(_("Expected:")), self.count, self.model, self.memory_gb)
        QHBoxLayout(self).addWidget(WrappingRow(expected, [self.start], apart=True))
        self.hide()

    def options(self) -> dict[str, Any]:
        return {
            "model": self.model.text(),
            "count": self.count.value() or None,
            "memory_gb": self.memory_gb.value() or None,
        }
