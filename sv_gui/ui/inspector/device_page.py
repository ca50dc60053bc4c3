"""Everything known about one device."""

from collections.abc import Sequence

from PySide6.QtGui import QPalette

from sv_gui.catalogue.sheet import PEAK_COLUMNS, numbered_sources, stated_sheet
from sv_gui.evidence.hardware import Device, Inventory
from sv_gui.evidence.standing import Tone
from sv_gui.inventory.describe import facts, status, why_facts
from sv_gui.language import _
from sv_gui.ui.inspector.fact_table import FactTable
from sv_gui.ui.inspector.labels import heading
from sv_gui.ui.inspector.page import Page
from sv_gui.ui.inspector.readings_panel import ReadingsPanel
from sv_gui.ui.inspector.runtimes_panel import RuntimesPanel
from sv_gui.ui.theme import tone_colour


def status_line(device: Device, verified: Sequence[str]) -> str:
    """A sign and a word, so that colour is never the only difference."""
    if verified:
        return "✓ " + _("Verified")
    return f"{'●' if device.routes else '○'} {status(device)}"


class DevicePage(Page):
    def __init__(self) -> None:
        title, state = heading(scale=1.45), heading(scale=1)
        why, verified, readings = FactTable(_("Why?")), FactTable(_("Verified here")), ReadingsPanel()
        identity, stated = FactTable(_("Identity")), FactTable(_("Stated, not measured"))
        peaks, sources = FactTable(columns=PEAK_COLUMNS), FactTable()
        runtimes = RuntimesPanel()
        super().__init__(title, state, why, verified, runtimes, readings, identity, stated, peaks, sources)
        self._title, self._state, self._why, self._verified = title, state, why, verified
        self._identity, self._stated, self._peaks, self._sources = identity, stated, peaks, sources
        self.readings, self.runtimes = readings, runtimes

    def show_device(self, device: Device, verified: Sequence[str], inventory: Inventory) -> None:
        self._title.setText(device.title)
        self._state.setText(status_line(device, verified))
        palette = QPalette()
        if verified:
            palette.setColor(QPalette.ColorRole.WindowText, tone_colour(Tone.GOOD))
        self._state.setPalette(palette)
        self._why.show_rows(why_facts(device))
        untested = [(_("Nothing yet"), _("Run it from the Test tab. Being listed is no proof that it computes."))]
        self._verified.show_rows([(_("Passed"), line) for line in verified] or (untested if device.routes else []))
        real = device.computes and not device.simulated
        self.readings.setVisible(real and not inventory.machine.recorded)
        self.runtimes.show_device(device, inventory)
        self._identity.show_rows(facts(device))
        sheet = stated_sheet(device)
        self._stated.show_rows(sheet.facts if real else [])
        self._peaks.show_rows(sheet.peaks)
        self._sources.show_rows(numbered_sources(sheet))
