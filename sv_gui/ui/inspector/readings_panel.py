"""The live readings of one device."""

from collections.abc import Sequence

from PySide6.QtWidgets import QGridLayout, QVBoxLayout, QWidget

from sv_gui.evidence.readings import Sensor
from sv_gui.inventory.describe_readings import SENSOR_NAMES, unplotted_facts, value_text
from sv_gui.inventory.history import Trace
from sv_gui.language import _
from sv_gui.ui.inspector.fact_table import FactTable
from sv_gui.ui.inspector.labels import heading, plain_label
from sv_gui.ui.inspector.reading_tile import ReadingTile
from sv_gui.ui.table_view import tooltip

_PLOTTED = (
    Sensor.LOAD,
    Sensor.MEMORY_USED,
    Sensor.CLOCK,
    Sensor.TEMPERATURE,
    Sensor.POWER,
    Sensor.MEMORY_CLOCK,
)
_COLUMNS = 3


class ReadingsPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._waiting = plain_label(_("Waiting for the first reading."), muted=True)
        self._tiles = {sensor: ReadingTile(_(SENSOR_NAMES[sensor])) for sensor in _PLOTTED}
        self._per_cpu = ReadingTile(_("Load of each CPU"), bars=True)
        self._placed: list[Sensor] = []
        self._others = FactTable()
        self._grid = QGridLayout()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(heading(_("Live readings")))
        layout.addWidget(self._waiting)
        layout.addLayout(self._grid)
        layout.addWidget(self._per_cpu)
        layout.addWidget(self._others)
        for column in range(_COLUMNS):
            self._grid.setColumnStretch(column, 1)
        for tile in (*self._tiles.values(), self._per_cpu):
            tile.setParent(self)
            tile.hide()

    def show_traces(self, traces: Sequence[Trace]) -> None:
        self._waiting.setVisible(not traces)
        # A tile stays while its plot has anything in it, so that one missed reading moves nothing.
        plotted = {trace.latest.field: trace for trace in traces if trace.latest.field in _PLOTTED and trace.has_values}
        self._place([sensor for sensor in _PLOTTED if sensor in plotted])
        for sensor, (reading, values) in plotted.items():
            self._tiles[sensor].show_value(value_text(reading), values, reading.limit)
            tip = _("From {source}. Readings in the plot: {count}.").format(source=reading.source, count=len(values))
            self._tiles[sensor].setToolTip(tooltip(tip))
        loads = plotted[Sensor.LOAD].latest.per_cpu if Sensor.LOAD in plotted else ()
        self._per_cpu.setVisible(bool(loads))
        if loads:
            self._per_cpu.show_value(
                _("{least:.0f}% to {most:.0f}%").format(least=min(loads), most=max(loads)), loads, 100
            )
        self._others.show_rows(unplotted_facts([each.latest for each in traces if each.latest.field not in plotted]))

    def _place(self, sensors: list[Sensor]) -> None:
        if sensors == self._placed:
            return
        self._placed = sensors
        for sensor, tile in self._tiles.items():
            self._grid.removeWidget(tile)
            if sensor in sensors:
                self._grid.addWidget(tile, *divmod(sensors.index(sensor), _COLUMNS))
            tile.setVisible(sensor in sensors)
