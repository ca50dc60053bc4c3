"""Everything that the command line's options can say."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QGridLayout,
    QLabel,
    QSpinBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from sv_gui.engine.choices import MAX_MEMORY_PERCENT, MAX_SECONDS, MAX_THREADS
from sv_gui.evidence.contrast import CLOCK_TITLES, WHOLE_CLOCKS
from sv_gui.language import _, retold
from sv_gui.operations.formats import FORMATS
from sv_gui.operations.signatures import SIGNATURES
from sv_gui.protocol.runtimes import CORE, OPTIONAL
from sv_gui.ui.multi_choice import MultiChoice
from sv_gui.ui.properties import having
from sv_gui.ui.remembering import state_of
from sv_gui.ui.size_picker import SizePicker
from sv_gui.ui.wrapping_row import WrappingRow


class ChoicesForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        operations = {name: f"{name}: {_(signature.title)}" for name, signature in SIGNATURES.items()}
        formats = {name: f"{name}: {retold(form.description)}" for name, form in FORMATS.items()}
        self.operations = MultiChoice(_("Operations"), _("usual"), operations)
        self.formats = MultiChoice(_("Formats"), _("native"), formats)
        self.runtimes = MultiChoice(_("Runtimes"), _("usual"), {name: name for name in (*CORE, *OPTIONAL)})
        self.runtimes.everything.hide()
        self.sizes = SizePicker()
        self.threads = having(QSpinBox(), maximum=MAX_THREADS, specialValueText=_("all allowed cores"))
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.seconds = having(
            QDoubleSpinBox(), maximum=MAX_SECONDS, decimals=1, suffix=" s", specialValueText=_("automatic")
        )
        self.time_limit = having(QSpinBox(), maximum=86400, singleStep=60, suffix=" s", specialValueText=_("automatic"))
        self.memory = having(
            QSpinBox(), minimum=-1, maximum=MAX_MEMORY_PERCENT, suffix=" %", specialValueText=_("automatic")
        )
        self.memory.setValue(-1)
        self.contrast = QCheckBox(_("Contrast with the CPU"))
        self.contrast.setChecked(True)
        self.clock = QComboBox()
        for clock in WHOLE_CLOCKS:
            self.clock.addItem(_(CLOCK_TITLES[clock]), clock.value)
        self.more = having(
            QToolButton(), text=_("M&ore"), checkable=True, arrowType=Qt.ArrowType.RightArrow, autoRaise=True
        )
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._details = self._lay_out_details()
        self.more.toggled.connect(self._show_details)
        self.row = WrappingRow((self.operations, self.formats), (self.sizes, self.more))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.row)
        layout.addWidget(self._details)
        self._details.hide()
        self._folded = {
            "runtime": self.runtimes,
            "threads": self.threads,
            "seed": self.seed,
            "seconds": self.seconds,
            "time_limit": self.time_limit,
            "memory_percent": self.memory,
            "contrast": self.contrast,
            "clock": self.clock,
        }
        self._usual = state_of(self._folded)
        self.remembered = {"op": self.operations, "dtype": self.formats, **self.sizes.remembered, **self._folded}
        for signal in (
            *(picker.changed for picker in (self.operations, self.formats, self.runtimes, self.sizes)),
            *(box.valueChanged for box in (self.threads, self.seconds)),
            self.contrast.toggled,
        ):
            signal.connect(self.changed)

    def _lay_out_details(self) -> QWidget:
        details = QWidget()
        grid = QGridLayout(details)
        grid.setContentsMargins(0, 0, 0, 0)
        named = {
            _("CPU &threads"): self.threads,
            _("&Measure or soak for"): self.seconds,
            _("Time &limit"): self.time_limit,
            _("See&d"): self.seed,
            _("&Clock for units"): self.clock,
            _("Memor&y to test"): self.memory,
        }
        for place, (text, field) in enumerate(named.items()):
            label = QLabel(text)
            label.setBuddy(field)
            row, column = divmod(place, 2)
            grid.addWidget(label, row, 2 * column)
            grid.addWidget(field, row, 2 * column + 1)
        grid.addWidget(self.runtimes, 3, 0, 1, 2)
        grid.addWidget(self.contrast, 3, 2, 1, 2)
        grid.setColumnStretch(4, 1)
        grid.setVerticalSpacing(2)
        return details

    def _show_details(self, shown: bool) -> None:
        self._details.setVisible(shown)
        self.more.setArrowType(Qt.ArrowType.DownArrow if shown else Qt.ArrowType.RightArrow)

    def unfold_if_unusual(self) -> None:
        """A choice from another day must not act from out of sight."""
        self.more.setChecked(state_of(self._folded) != self._usual)

    def options(self) -> dict[str, Any]:
        return {
            "op": self.operations.chosen,
            "dtype": self.formats.chosen,
            "runtime": self.runtimes.chosen,
            "size": self.sizes.chosen,
            "threads": self.threads.value() or None,
            "seed": self.seed.value(),
            "seconds": self.seconds.value() or None,
            "time_limit": self.time_limit.value() or None,
            "contrast": self.contrast.isChecked(),
            "clock": self.clock.currentData(),
            "memory_percent": self.memory.value() if self.memory.value() >= 0 else None,
        }
