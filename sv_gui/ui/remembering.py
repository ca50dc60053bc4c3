"""Reads and restores what controls say. A page lists those to remember, by name, in its attribute `remembered`."""

from collections.abc import Mapping

from PySide6.QtWidgets import QAbstractButton, QComboBox, QDoubleSpinBox, QLineEdit, QSpinBox, QSplitter, QWidget

from sv_gui.ui.multi_choice import MultiChoice

Controls = Mapping[str, QWidget]
_MOST_PIXELS = 100_000
# The settings file has a limit, and one pasted text must not cost all that is in it.
_MOST_CHARACTERS = 2000


def state_of(controls: Controls) -> dict[str, object]:
    return {name: _read(control) for name, control in controls.items()}


def restore(controls: Controls, state: Mapping[str, object]) -> None:
    """What no longer fits its control is left out."""
    for name, control in controls.items():
        _write(control, state.get(name))


def _entry(box: QComboBox, index: int) -> str:
    """By its data where it has any, which is the same in every language."""
    return box.itemText(index) if box.itemData(index) is None else str(box.itemData(index))


def _read(control: QWidget) -> object:
    match control:
        case MultiChoice():
            return control.chosen
        case QAbstractButton():
            return control.isChecked()
        case QComboBox():
            return control.currentText() if control.isEditable() else _entry(control, control.currentIndex())
        case QSpinBox() | QDoubleSpinBox():
            return control.value()
        case QLineEdit():
            return control.text() if len(control.text()) <= _MOST_CHARACTERS else None
        case QSplitter():
            return control.sizes()
    raise TypeError(f"A {type(control).__name__} cannot be remembered.")


def _write(control: QWidget, value: object) -> None:
    match control, value:
        case MultiChoice(), list(names):
            control.choose(names)
        case QAbstractButton(), bool(checked):
            control.setChecked(checked)
        case QComboBox(), str(text) if control.isEditable():
            control.setCurrentText(text)
        case QComboBox(), str(text) if text in (entries := [_entry(control, at) for at in range(control.count())]):
            control.setCurrentIndex(entries.index(text))
        case QSpinBox(), int(whole) if control.minimum() <= whole <= control.maximum():
            control.setValue(whole)
        case QDoubleSpinBox(), (int() | float()) as number if control.minimum() <= number <= control.maximum():
            control.setValue(number)
        case QLineEdit(), str(text):
            control.setText(text)
        case QSplitter(), list(sizes) if len(sizes) == control.count():
            if all(isinstance(size, int) and 0 < size < _MOST_PIXELS for size in sizes):
                control.setSizes(sizes)
