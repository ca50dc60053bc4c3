"""An opened record, in a tab of its own, so that it never colours this machine's devices."""

from PySide6.QtWidgets import QHBoxLayout, QTabWidget, QWidget

from sv_gui.evidence.record import Record
from sv_gui.evidence.selection import Selection
from sv_gui.evidence.standing import LIMIT_OF_VERIFY, record_headline
from sv_gui.language import N_, _
from sv_gui.ui.device_panel import DevicePanel
from sv_gui.ui.results_view import ResultsView

_ENDINGS = {
    "complete": N_("Started {when}; the run was complete."),
    "stopped": N_("Started {when}; the run was stopped."),
    "interrupted": N_("Started {when}; the run was interrupted."),
}


class RecordTab(QWidget):
    def __init__(self, record: Record, remarks: list[str]) -> None:
        super().__init__()
        self.record, self.devices, self.view = record, DevicePanel(live=False), ResultsView()
        self.devices.show_devices(record.devices, record.results, {})
        self.devices.headline.show_status(record_headline(record))
        about = [
            _(_ENDINGS[record.status]).format(when=record.started.replace("T", " ").replace("+00:00", " UTC")),
            record.machine.label and _("Labelled by its user: {label}").format(label=record.machine.label),
            record.notes and _("Notes: {notes}").format(notes=record.notes),
            " ".join((_("The record is whole, and its verdicts follow from its facts."), _(LIMIT_OF_VERIFY))),
            *remarks[:5],
        ]
        self.devices.remark.setText("\n\n".join(filter(None, about)))
        self.view.load_plots()
        for experiment in record.experiments:
            self.view.show_experiment(experiment, record.devices)
        self.view.add(record.results)
        self.view.select_most_telling()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 8, 8, 8)
        layout.addWidget(self.devices)
        layout.addWidget(self._pages(record), 1)

    def _pages(self, record: Record) -> QWidget:
        selection = next((found.selection for found in record.experiments if found.selection), None)
        if not isinstance(selection, Selection):
            return self.view
        from sv_gui.ui.selector.view import SelectionView

        pages, decisions = QTabWidget(), SelectionView()
        decisions.show_selection(selection)
        pages.addTab(decisions, _("Selector"))
        pages.addTab(self.view, _("Verification"))
        pages.tabBar().setAccessibleName(_("Parts of the record"))
        return pages
