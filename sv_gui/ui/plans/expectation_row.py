"""One expectation, which a mouse is enough to state."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QHBoxLayout, QToolButton, QWidget

from sv_gui.engine.expecting import OPERATIONS, rate_parts, read_rate, units_of, written_expectation
from sv_gui.evidence.record import Expectation
from sv_gui.language import _
from sv_gui.operations.formats import FORMATS
from sv_gui.ui.properties import having

_UNITS = ("GFLOP/s", "TFLOP/s", "GOP/s", "TOP/s", "GB/s", "TB/s", "tok/s")


class ExpectationRow(QWidget):
    removed = Signal()

    def __init__(self, expected: Expectation, device_ids: Sequence[str]) -> None:
        super().__init__()
        # A file's number stays as it was written, unrounded, until the user changes it.
        self._number, unit = rate_parts(expected.rate) if expected.rate else ("", "GFLOP/s")
        kinds = {"gpu": _("every GPU"), "tpu": _("every TPU"), "npu": _("every NPU")}
        self.device = _choice(_("Device"), kinds, device_ids, expected.device)
        self.operation = _choice(_("Operation"), {None: _("each operation")}, OPERATIONS, expected.operation)
        self.dtype = _choice(_("Format"), {None: _("each format")}, list(FORMATS), expected.dtype)
        self.unit = _choice(_("Unit of the rate"), {}, _UNITS, unit)
        self.least = having(
            QDoubleSpinBox(),
            accessibleName=_("Least rate"),
            maximum=999_999.0,
            specialValueText=_("verified, at any rate"),
            prefix="≥ ",
        )
        self.least.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        self.least.setValue(float(self._number or 0))
        self.least.setAccelerated(True)
        self.least.valueChanged.connect(self._on_rate_changed)
        self.unit.setEnabled(bool(self._number))
        for box in (self.operation, self.dtype):
            box.currentIndexChanged.connect(self._fit_unit)
        self.remove = having(QToolButton(), text=_("Remove"), accessibleName=_("Remove this expectation"))
        self.remove.clicked.connect(self.removed)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.device, self.operation, self.dtype, self.least, self.unit, self.remove):
            layout.addWidget(widget, int(widget is self.least))

    def _fit_unit(self) -> None:
        fitting = units_of(self.operation.currentData(), self.dtype.currentData())
        fits = [unit for unit in _UNITS if read_rate(f"1 {unit}").unit in fitting]
        if self.unit.currentData() not in fits:
            self.unit.setCurrentText(fits[0])

    def _on_rate_changed(self, value: float) -> None:
        self._number = f"{value:.2f}" if value else ""
        self.unit.setEnabled(bool(value))

    def written(self) -> dict[str, str]:
        """As a plan file holds it."""
        named = Expectation(
            device=self.device.currentData(), operation=self.operation.currentData(), dtype=self.dtype.currentData()
        )
        rate = {"at_least": f"{self._number} {self.unit.currentData()}"} if self._number else {}
        return written_expectation(named) | rate


def _choice(
    name: str, worded: dict[str, str] | dict[None, str], values: Sequence[str], chosen: str | None
) -> QComboBox:
    """Offers what is chosen even if it is not on the list, such as another machine's device."""
    box = having(QComboBox(), accessibleName=name, toolTip=name)
    texts: dict[str | None, str] = dict(worded.items())
    for value in filter(None, (*values, chosen)):
        texts.setdefault(value, value)
    for key, text in texts.items():
        box.addItem(text, key)
    box.setCurrentIndex(list(texts).index(chosen))
    return box
