"""Plots, tables and the explanation, for a run in progress or a record."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import UNSET, structs
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QSplitter, QTabWidget, QVBoxLayout, QWidget

from sv_gui.evidence.hardware import Device
from sv_gui.evidence.record import Experiment, Result
from sv_gui.export import tables
from sv_gui.export.expectation_table import expectation_table
from sv_gui.language import N_, _, retold
from sv_gui.ui.explanation_view import ExplanationView
from sv_gui.ui.inspector.labels import plain_label
from sv_gui.ui.table_view import TableView

if TYPE_CHECKING:
    from sv_gui.ui.plots.tabs import PlotTabs

_WELCOME = N_("Press Test all devices. Then select a result to see each check, its error and limit, and the witness.")
_WHILE_RUNNING = N_("Each result is explained here as it finishes.")
_STUDY_TABS = {
    "run": N_("Against the CPU"),
    "units": N_("Units"),
    "selftest": N_("Faults"),
    "peak": N_("Peaks"),
    "soak": N_("Soak"),
    "accept": N_("Acceptance"),
    "select": N_("Selector"),
    "model": N_("Model"),
    "compare": N_("Comparison"),
}
_SIZE_TABS = {"units": N_("Speed-up"), "peak": N_("Roofline"), "accept": N_("Roofline")}


class ResultsView(QSplitter):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self.results: list[Result] = []
        self.plots: PlotTabs | None = None
        self._experiment: Experiment | None = None
        self._devices: Sequence[Device] = ()
        self.running = False
        self.table, self.study = TableView(_("Results")), TableView(_("Comparison"))
        self.grid, self.expectations = TableView(_("Formats")), TableView(_("Expectations"))
        self.tabs, self.explanation, self._note = QTabWidget(), ExplanationView(), plain_label(muted=True)
        for view in (self.table, self.study, self.grid, self.expectations):
            self.tabs.addTab(view, view.accessibleName())
        self.tabs.tabBar().setAccessibleName(_("Tables"))
        self._name_tabs()
        self._plot_place, middle = QWidget(), QWidget()
        for holder, widgets in ((self._plot_place, ()), (middle, (self.tabs, self._note))):
            layout = QVBoxLayout(holder)
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(2)
            for widget in widgets:
                layout.addWidget(widget)
        for part in (self._plot_place, middle, self.explanation):
            self.addWidget(part)
        self.setChildrenCollapsible(False)
        self.setSizes([2900, 2400, 2100])
        # During a run the table, the plot and the explanation are drawn in turn, so that none stalls the window.
        self._plot_soon, self._explain_soon = (QTimer(self, interval=ms, singleShot=True) for ms in (25, 35))
        self._plot_soon.timeout.connect(self._plot)
        self._plot_soon.timeout.connect(self._explain_soon.start)
        self._explain_soon.timeout.connect(self._explain)
        self.table.currentCellChanged.connect(self._show_selected)
        self.tabs.currentChanged.connect(self._show_front_table)
        self.begin()

    def load_plots(self) -> None:
        from sv_gui.ui.plots.tabs import PlotTabs

        if self.plots is None and (layout := self._plot_place.layout()) is not None:
            sizes, self.plots = self.sizes(), PlotTabs()
            self.plots.tabBar().setAccessibleName(_("Plots"))
            layout.addWidget(self.plots)
            if any(sizes):
                self.setSizes(sizes)
            self._show_selected()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.PaletteChange:
            self._explain_soon.start()
        super().changeEvent(event)

    @property
    def selected(self) -> Result | None:
        return self.results[self.table.currentRow()] if 0 <= self.table.currentRow() < len(self.results) else None

    @property
    def follows(self) -> bool:
        """Whether the newest case is shown: until the user selects an earlier one."""
        return self.table.currentRow() in (-1, len(self.results) - 1)

    def begin(self) -> None:
        self.results, self._rows = [], list[Sequence[tables.Cell]]()
        self._experiment = None
        self.table.show_table(tables.results_table([]))
        self._show_selected()

    def show_experiment(self, experiment: Experiment, devices: Sequence[Device]) -> None:
        self._experiment, self._devices = experiment, devices
        self._name_tabs()
        own = self.table if experiment.kind == "run" else self.study
        self.tabs.setCurrentWidget(self.expectations if experiment.expectations else own)
        self._show_front_table()
        if self.plots:
            title = _(_SIZE_TABS.get(experiment.kind, N_("By size")))
            self.plots.setTabText(self.plots.indexOf(self.plots.by_size), title)
        if experiment.pairings and self.plots:
            self.plots.setCurrentWidget(self.plots.by_size)

    def _name_tabs(self) -> None:
        experiment = self._experiment
        self.tabs.setTabText(self.tabs.indexOf(self.study), _(_STUDY_TABS[experiment.kind if experiment else "run"]))
        self.tabs.setTabVisible(self.tabs.indexOf(self.expectations), bool(experiment and experiment.expectations))

    def add(self, results: Sequence[Result]) -> None:
        follows, added = self.follows, tables.results_table(results)
        self.results += results
        self._rows += added.rows
        self.table.show_table(tables.Table(added.title, added.headings, self._rows, numeric=added.numeric))
        if follows:
            self.table.setCurrentCell(len(self.results) - 1, 0)
        else:
            self._show_front_table()

    def finish(self) -> None:
        if self.follows:
            self.select_most_telling()
        self.running = False
        self._show_front_table()

    def select_most_telling(self) -> None:
        """The first failure, or else the fastest product."""
        real = [result for result in self.results if not result.injected_fault]
        if real:
            fastest = max(real, key=lambda r: (r.operation == "matmul" and r.verified, r.rate_per_s or 0))
            self.table.setCurrentCell(self.results.index(next((r for r in real if r.failed), fastest)), 0)

    def _show_selected(self) -> None:
        self._show_front_table()
        if self.running:
            self._plot_soon.start()
        else:
            self._plot()
            self._explain()

    def _plot(self) -> None:
        if self.plots:
            self.plots.show_result(self.selected, self.results, self._experiment)

    def _explain(self) -> None:
        if self.selected is None:
            self.explanation.setPlainText(_(_WHILE_RUNNING if self.running else _WELCOME))
        else:
            self.explanation.show_result(self.selected, self.results)

    def _show_front_table(self) -> None:
        note = tables.results_note(self.results)
        if self.tabs.currentWidget() is self.study:
            from sv_gui.export.study_tables import study_tables

            # The expectations have a tab of their own.
            study = self._experiment and structs.replace(self._experiment, expectations=UNSET)
            found = study_tables(study, self._devices, self.results) if study else []
            if self.running and found and self._experiment and self._experiment.kind == "accept":
                # Half-way through, the criteria would all read as failed.
                found = found[1:]
            self.study.show_table(found[0] if found else tables.Table("", [], []))
            note = found[0].note if found else self._why_no_study()
        elif self.tabs.currentWidget() is self.grid:
            device = self.selected.device if self.selected else ""
            own = [result for result in self.results if result.device == device and not result.injected_fault]
            self.grid.show_table(grid := tables.grid_table(device, own))
            whose = _("For {device}.").format(device=device) if device else _("For the selected result’s device.")
            note = " ".join((whose, grid.note, _("To fill the grid, test all operations and formats.")))
        elif self.tabs.currentWidget() is self.expectations:
            table = tables.Table("", [], [])
            if self._experiment:
                table = expectation_table(self._experiment, self._devices, self.results, running=self.running)
            self.expectations.show_table(table)
            note = table.note
        self._note.setText(note)
        self._note.setVisible(bool(note))

    def _why_no_study(self) -> str:
        if self._experiment is None or self._experiment.kind == "run":
            return _("An accelerator's verified results are set against the CPU's here.")
        return retold(self.results[-1].reason) if self.results else _("Nothing has finished yet.")
