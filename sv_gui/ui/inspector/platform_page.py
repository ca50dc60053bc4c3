"""The platform that the devices sit in, and the user's own label for it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QPushButton, QWidget

from sv_gui.evidence.hardware import Inventory
from sv_gui.inventory.describe import absences, platform_facts, runtime_facts
from sv_gui.language import _
from sv_gui.ui.inspector.fact_table import FactTable
from sv_gui.ui.inspector.labels import heading, plain_label
from sv_gui.ui.inspector.page import Page

_LONGEST_LABEL = 80


class PlatformPage(Page):
    label_changed = Signal(str)

    def __init__(self) -> None:
        found, runtimes, unseen = FactTable(), FactTable(_("Runtimes")), FactTable(_("Not seen"))
        editor, save = QLineEdit(), QPushButton(_("Save label"))
        editor.setMaxLength(_LONGEST_LABEL)
        editor.setPlaceholderText(_("For example: AMD Developer Cloud"))
        editor.setAccessibleName(_("Platform label"))
        row = QWidget()
        layout = QHBoxLayout(row)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(editor, 1)
        layout.addWidget(save)
        hint = plain_label(_("Records keep this label as your statement. The app does not check it."), muted=True)
        super().__init__(heading(_("Platform"), 1.45), found, heading(_("Your label")), row, hint, runtimes, unseen)
        self._found, self._runtimes, self._unseen, self._editor = found, runtimes, unseen, editor
        self._label = ""
        editor.editingFinished.connect(self._save)
        save.clicked.connect(self._save)

    def show_platform(self, inventory: Inventory) -> None:
        self._found.show_rows(platform_facts(inventory.machine))
        self._runtimes.show_rows(runtime_facts(inventory))
        self._unseen.show_rows([(_("Note"), line) for line in absences(inventory)])
        self._label = inventory.machine.label or ""
        # A scan that ends while the user types must not wipe the line.
        if not self._editor.isModified():
            self._editor.setText(self._label)

    def _save(self) -> None:
        self._editor.setModified(False)
        if (label := self._editor.text().strip()) != self._label:
            self._label = label
            self.label_changed.emit(label)
