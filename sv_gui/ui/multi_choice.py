"""A button whose menu picks any number of names."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton, QVBoxLayout, QWidget, QWidgetAction

from sv_gui.language import _, ngettext


class _Sheet(QWidget):
    """Check boxes in one widget, so that the menu stays open while several are picked."""

    def _usable(self) -> list[QCheckBox]:
        return [box for box in self.findChildren(QCheckBox) if box.isEnabled() and not box.isHidden()]

    def showEvent(self, event: QShowEvent) -> None:
        if boxes := self._usable():
            boxes[0].setFocus()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """The menu would take Tab and the arrows for itself, and it sees the sheet as one entry."""
        if boxes := self._usable():
            at = next((at for at, box in enumerate(boxes) if box is self.focusWidget()), -1)
            boxes[(at + (1 if forwards else -1)) % len(boxes)].setFocus(Qt.FocusReason.TabFocusReason)
        return True


class MultiChoice(QPushButton):
    changed = Signal()

    def __init__(self, title: str, nothing: str, names: Mapping[str, str]) -> None:
        super().__init__()
        self._title, self._nothing = title, nothing
        self.boxes = {name: QCheckBox(text) for name, text in names.items()}
        self.everything = QCheckBox(_("All, to see what is supported"))
        sheet, menu = _Sheet(), QMenu(self)
        layout = QVBoxLayout(sheet)
        for box in (*self.boxes.values(), self.everything):
            layout.addWidget(box)
            box.toggled.connect(self._update)
        action = QWidgetAction(menu)
        action.setDefaultWidget(sheet)
        menu.addAction(action)
        self.setMenu(menu)
        self._update()

    @property
    def chosen(self) -> list[str]:
        if self.everything.isChecked():
            return ["all"]
        return [name for name, box in self.boxes.items() if box.isChecked()]

    def choose(self, names: Collection[str]) -> None:
        for name, box in self.boxes.items():
            box.setChecked(name in names)
        self.everything.setChecked("all" in names and not self.everything.isHidden())

    def _update(self) -> None:
        for box in self.boxes.values():
            box.setEnabled(not self.everything.isChecked())
        named = _("all") if self.everything.isChecked() else ", ".join(self.chosen) or self._nothing
        if (count := len(self.chosen)) > 2:
            named = ngettext("{count} chosen", "{count} chosen", count).format(count=count)
        self.setText(f"{self._title}: {named}")
        self.changed.emit()
