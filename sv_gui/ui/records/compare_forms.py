"""What to compare: two devices now, two stored runs, or a fleet."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from sv_gui.api.comparing import MAX_NODES
from sv_gui.engine.choices import MAX_SECONDS, MAX_THREADS
from sv_gui.evidence.contrast import CLOCK_TITLES, WHOLE_CLOCKS
from sv_gui.evidence.entry import Entry
from sv_gui.evidence.hardware import Inventory
from sv_gui.evidence.ratios import MIN_RUNS
from sv_gui.evidence.summary import Summary
from sv_gui.export.library_tables import history_row
from sv_gui.export.tables import cell_text
from sv_gui.language import _, ngettext, retold
from sv_gui.operations.formats import FORMATS
from sv_gui.operations.signatures import SIGNATURES
from sv_gui.studies.compare import MAX_RUNS
from sv_gui.ui.inspector.labels import plain_label
from sv_gui.ui.multi_choice import MultiChoice
from sv_gui.ui.properties import having
from sv_gui.ui.size_picker import SizePicker

# A control, or one with its label.
_Field = QWidget | tuple[str, QWidget]


def _lay_out(form: QWidget, *rows: Sequence[_Field], stretched: Sequence[QWidget] = ()) -> None:
    layout = QVBoxLayout(form)
    layout.setContentsMargins(0, 0, 0, 0)
    for fields in rows:
        layout.addLayout(row := QHBoxLayout())
        for field in fields:
            text, control = field if isinstance(field, tuple) else ("", field)
            if text:
                row.addWidget(label := QLabel(text))
                label.setBuddy(control)
            row.addWidget(control, control in stretched)
        row.addStretch()


def _narrow_box(name: str, characters: int = 18) -> QComboBox:
    """However long its entries are."""
    box = having(QComboBox(), accessibleName=name, minimumContentsLength=characters, maxVisibleItems=16)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box


def _refill(box: QComboBox, entries: Sequence[tuple[str, str]], default: int = 0) -> None:
    """Keeps the choice, where it is still on offer."""
    before = box.currentData()
    box.blockSignals(True)
    box.clear()
    for text, value in entries:
        box.addItem(text, value)
    box.setCurrentIndex(at if (at := box.findData(before)) >= 0 else min(default, len(entries) - 1))
    box.blockSignals(False)


def _clock_box() -> QComboBox:
    _refill(box := QComboBox(), [(_(CLOCK_TITLES[clock]), clock.value) for clock in WHOLE_CLOCKS])
    return box


def _sides_of(summary: Summary) -> Iterator[tuple[str, str]]:
    for part in summary.tested:
        yield f"{part.id} · {retold(part.title)}", part.id
        if len(runtimes := dict.fromkeys(measure.runtime for measure in summary.measures_of(part))) > 1:
            yield from ((f"{part.id} · {name}", f"{part.id}/{name}") for name in runtimes)


class LiveForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.a, self.b, self.clock = _narrow_box(_("Side A")), _narrow_box(_("Side B")), _clock_box()
        self.operations = MultiChoice(_("Operations"), "matmul", {name: name for name in SIGNATURES})
        self.formats, self.sizes = MultiChoice(_("Formats"), "fp32", {name: name for name in FORMATS}), SizePicker()
        self.runs = having(QSpinBox(), minimum=MIN_RUNS, maximum=MAX_RUNS, toolTip=_("More follow while in doubt"))
        self.threads = having(QSpinBox(), maximum=MAX_THREADS, specialValueText=_("automatic"))
        self.seconds = having(QDoubleSpinBox(), maximum=MAX_SECONDS, suffix=" s", specialValueText=_("automatic"))
        self.seed, self.start = QSpinBox(maximum=2**31 - 1), QPushButton(_("Run and compare"))
        self._picked = False
        for side in (self.a, self.b):
            side.activated.connect(self._on_picked)
        numbers = (_("Runs a side"), self.runs), (_("Each for"), self.seconds), (_("Threads"), self.threads)
        _lay_out(
            self,
            [("A", self.a), ("B", self.b), self.start],
            [self.operations, self.formats, self.sizes],
            [*numbers, (_("Seed"), self.seed), (_("Clock"), self.clock)],
            stretched=(self.a, self.b),
        )

    def _on_picked(self) -> None:
        self._picked = True

    def show_inventory(self, inventory: Inventory) -> None:
        """At first, the first accelerator against the CPU; or else two of the CPU's runtimes."""
        sides = [
            (f"{device.id} · {route.runtime} · {device.title}", f"{device.id}/{route.runtime}")
            for device in inventory.devices
            for route in device.routes
        ]
        values = [value for _text, value in sides]
        card = next((at for at, value in enumerate(values) if not value.startswith(("cpu", "sim"))), 0)
        for box, default in ((self.a, card), (self.b, values.index("cpu/torch") if "cpu/torch" in values else 0)):
            if not self._picked:
                box.clear()
            _refill(box, sides, default)

    def options(self) -> dict[str, Any]:
        return {
            "op": self.operations.chosen,
            "dtype": self.formats.chosen,
            "size": self.sizes.chosen,
            "runs": self.runs.value(),
            "seconds": self.seconds.value() or None,
            "threads": self.threads.value() or None,
            "seed": self.seed.value(),
            "clock": self.clock.currentData(),
        }


class StoredForm(QWidget):
    changed = Signal()
    # With the number of the side.
    file_wanted = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._entries: dict[str, Entry] = {}
        self.records = [_narrow_box(_("Record A")), _narrow_box(_("Record B"))]
        self.devices = [_narrow_box(_("Device of record A"), 22), _narrow_box(_("Device of record B"), 22)]
        self.browse, self.clock = [QPushButton(_("Another file…")) for _side in "AB"], _clock_box()
        for side in range(2):
            self.browse[side].clicked.connect(partial(self.file_wanted.emit, side))
            self.records[side].activated.connect(self._show_devices)
        for box in (*self.records, *self.devices, self.clock):
            box.activated.connect(self.changed)
        rows: list[list[_Field]] = [
            [(name, self.records[side]), self.devices[side], self.browse[side]] for side, name in enumerate("AB")
        ]
        _lay_out(self, *rows, [(_("Clock"), self.clock)], stretched=self.records)

    def show_entries(self, entries: Sequence[Entry]) -> None:
        self._entries = {str(entry.path): entry for entry in entries}
        rows = [(" · ".join(filter(None, map(cell_text, history_row(e)))), path) for path, e in self._entries.items()]
        for side, box in enumerate(self.records):
            _refill(box, rows, side)
        self._show_devices()

    def _show_devices(self) -> None:
        for records, devices in zip(self.records, self.devices, strict=True):
            entry, sides = self._entries.get(records.currentData()), [(_("Every device"), "")]
            _refill(devices, [*sides, *(_sides_of(entry.summary) if entry and entry.summary else ())])

    def choose(self, side: int, path: Path) -> None:
        self.records[side].setCurrentIndex(self.records[side].findData(str(path)))
        self.devices[side].clear()
        self._show_devices()

    @property
    def paths(self) -> list[Path]:
        return [Path(path) for box in self.records if (path := box.currentData())]


class FleetForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.paths: Sequence[Path] = ()
        self.browse, self.again = QPushButton(_("Choose a folder…")), QPushButton(_("Read again"))
        self.nodes = having(QSpinBox(), maximum=MAX_NODES, specialValueText=_("any number"))
        self._source = having(plain_label(), minimumWidth=1)
        self._source.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        fields: list[_Field] = [self.browse, self._source, (_("Nodes expected"), self.nodes), self.again]
        _lay_out(self, fields, stretched=[self._source])
        self.again.setEnabled(False)

    def choose(self, paths: Sequence[Path]) -> None:
        self.paths, count = paths, len(paths)
        several = ngettext("{count:,} file", "{count:,} files", count).format(count=count)
        self._source.setText(str(paths[0]) if count == 1 else several)
        self.again.setEnabled(True)
