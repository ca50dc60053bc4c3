"""A preset, a free M×N×K, or a sweep."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QSpinBox, QVBoxLayout, QWidget

from sv_gui.language import _
from sv_gui.operations.sizes import MAX_DIMENSION
from sv_gui.ui.properties import having

_FREE, _SWEEP = "free", "sweep"


def _presets(of_requests: bool) -> dict[str | None, str]:
    of_cases = {
        None: _("Size: small and filling"),
        "small": _("Size: small"),
        "fill": _("Size: fills the device"),
    }
    return {
        **({None: _("Size: mixed")} if of_requests else of_cases),
        **{str(side): _("Size: {side}").format(side=side) for side in (512, 1024, 2048, 4096, 8192)},
        _FREE: _("Size: M × N × K"),
        _SWEEP: _("Size: doubling sweep"),
    }


class SizePicker(QWidget):
    changed = Signal()

    def __init__(self, *, of_requests: bool = False) -> None:
        """The Selector's requests have no device to fill, and their form is narrow."""
        super().__init__()
        self.preset = having(QComboBox(), accessibleName=_("Size"))
        for value, text in _presets(of_requests).items():
            self.preset.addItem(text, value)
        self.preset.currentIndexChanged.connect(self._update)
        self.free = [self._box(name, 1024) for name in "MNK"]
        self.sweep = [self._box(_("from"), 64), self._box(_("to"), 2048)]
        boxes = dict(zip(("m", "n", "k", "from", "to"), (*self.free, *self.sweep), strict=True))
        self.remembered: dict[str, QWidget] = {"size": self.preset, **boxes}
        layout = QVBoxLayout(self) if of_requests else QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in self.remembered.values():
            layout.addWidget(widget)
        self._update()

    def _box(self, name: str, value: int) -> QSpinBox:
        box = having(QSpinBox(), minimum=1, maximum=MAX_DIMENSION, prefix=f"{name} ", accessibleName=name)
        box.setValue(value)
        box.setStepType(QSpinBox.StepType.AdaptiveDecimalStepType)
        box.setFixedWidth(box.fontMetrics().horizontalAdvance(f"{name} 131072") + 28)
        box.valueChanged.connect(self.changed)
        return box

    @property
    def chosen(self) -> str | None:
        preset: str | None = self.preset.currentData()
        if preset == _FREE:
            return "x".join(str(box.value()) for box in self.free)
        return "..".join(str(box.value()) for box in self.sweep) if preset == _SWEEP else preset

    def _update(self) -> None:
        for boxes, preset in ((self.free, _FREE), (self.sweep, _SWEEP)):
            for box in boxes:
                box.setVisible(self.preset.currentData() == preset)
        self.changed.emit()
