"""Everything that `sv-gui model` can be told."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from sv_gui.engine.choices import MAX_THREADS
from sv_gui.evidence.hardware import Device
from sv_gui.evidence.model_facts import MODEL_FORMATS
from sv_gui.language import _
from sv_gui.protocol.model_presets import PRESETS, preset_named
from sv_gui.protocol.models import MAX_PROMPT_CHARACTERS, MAX_TOKENS, MODEL_RUNTIMES, USUAL_TOKENS
from sv_gui.ui.file_dialogs import ask_for_files
from sv_gui.ui.inspector.labels import plain_label
from sv_gui.ui.multi_choice import MultiChoice
from sv_gui.ui.properties import having


class ModelForm(QWidget):
    # The model, its revision or offline mode.
    model_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.model, self.device, self._about = QComboBox(editable=True), QComboBox(), plain_label(muted=True)
        self.model.addItems(list(PRESETS))
        self.model.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.model.setToolTip(_("A preset, a hub name such as owner/name, or a folder"))
        for box in (self.model, self.device):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.folder = QPushButton(_("Choose a folder…"))
        self.dialog: QFileDialog | None = None
        self.revision = having(QLineEdit(), placeholderText="main")
        self.offline = having(
            QCheckBox(_("Offline: random weights")), toolTip=_("The same architecture, with nothing to download")
        )
        formats = {name: _("int8: weights only") if name == "int8" else name for name in MODEL_FORMATS}
        self.formats = MultiChoice(_("Formats"), _("usual"), formats)
        self.runtimes = MultiChoice(_("Runtimes"), _("usual"), {name: name for name in MODEL_RUNTIMES})
        self.runtimes.everything.hide()
        self.prompt = having(QLineEdit(), maxLength=MAX_PROMPT_CHARACTERS, placeholderText=_("a usual sentence"))
        self.tokens = having(QSpinBox(), minimum=2, maximum=MAX_TOKENS, value=USUAL_TOKENS)
        self.threads = having(QSpinBox(), maximum=MAX_THREADS, specialValueText=_("all allowed cores"))
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.contrast = having(QCheckBox(_("Contrast with the CPU")), checked=True)
        self.corrupt = having(
            QCheckBox(_("Also with a corrupted layer")), toolTip=_("To see that the check catches a fault")
        )
        self._lay_out()
        self.folder.clicked.connect(self._choose_folder)
        for signal in (self.model.currentTextChanged, self.revision.textChanged, self.offline.toggled):
            signal.connect(self._on_model_changed)
        self._on_model_changed()

    def _lay_out(self) -> None:
        layout = QFormLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addRow(_("Model"), self.model)
        layout.addRow(self._about)
        layout.addRow(self.folder)
        layout.addRow(_("Revision"), self.revision)
        layout.addRow(self.offline)
        layout.addRow(_("Device"), self.device)
        layout.addRow(self.formats)
        layout.addRow(self.runtimes)
        layout.addRow(_("Prompt"), self.prompt)
        layout.addRow(_("New tokens"), self.tokens)
        layout.addRow(_("Threads"), self.threads)
        layout.addRow(_("Seed"), self.seed)
        layout.addRow(self.contrast)
        layout.addRow(self.corrupt)

    def _on_model_changed(self) -> None:
        preset = preset_named(self.model.currentText().strip())
        self._about.setText(f"{preset.hub_name}\n{_(preset.about)} · {preset.size}" if preset else "")
        self._about.setVisible(preset is not None)
        self.model_changed.emit()

    def _choose_folder(self) -> None:
        self.dialog = QFileDialog(self, _("A folder with config.json and safetensors weights"), str(Path.home()))
        self.dialog.setFileMode(QFileDialog.FileMode.Directory)
        ask_for_files(self.dialog, lambda paths: self.model.setCurrentText(str(paths[0])))

    def show_devices(self, devices: Sequence[Device]) -> None:
        chosen = self.device.currentData()
        self.device.clear()
        self.device.addItem(_("accelerators, or else the CPU"), None)
        for device in devices:
            if device.computes:
                self.device.addItem(f"{device.id}: {device.name}", device.id)
        self.device.setCurrentIndex(max(0, self.device.findData(chosen)))

    def options(self) -> dict[str, Any]:
        return {
            "model": self.model.currentText(),
            "revision": self.revision.text() or None,
            "offline": self.offline.isChecked(),
            "device": self.device.currentData(),
            "dtype": self.formats.chosen,
            "runtime": self.runtimes.chosen,
            "prompt": self.prompt.text() or None,
            "tokens": self.tokens.value(),
            "threads": self.threads.value() or None,
            "seed": self.seed.value(),
            "contrast": self.contrast.isChecked(),
            "corrupt": self.corrupt.isChecked(),
        }
