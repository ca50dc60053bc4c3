"""The Selector tab: choices on the left; plots and tables on the right."""

from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPushButton, QWidget

from sv_gui.evidence.record import Experiment
from sv_gui.evidence.standing import Status, Tone, shortfalls
from sv_gui.language import _, retold
from sv_gui.ui.driver import Driver
from sv_gui.ui.inspector.labels import plain_label
from sv_gui.ui.selector.form import SelectorForm
from sv_gui.ui.selector.view import SelectionView
from sv_gui.ui.side_column import side_column
from sv_gui.ui.status_label import StatusLabel
from sv_gui.ui.testing_tab import TestingTab

if TYPE_CHECKING:
    from sv_gui.api import Run


class SelectorTab(QWidget):
    def __init__(self, driver: Driver, testing: TestingTab) -> None:
        super().__init__()
        self._testing = testing
        self.form, self.view, self.start = SelectorForm(), SelectionView(), QPushButton(_("Calibrate and &try"))
        self.status, self.trouble = StatusLabel(), plain_label()
        names = ("operation", "dtype", "runtimes", "threads", "seed", "requests", "operands")
        self.remembered = {name: getattr(self.form, name) for name in names} | {"heights": self.view}
        self.remembered |= self.form.sizes.remembered
        self._lay_out()
        self.start.clicked.connect(self._start)
        self.form.switched.connect(lambda name, on: testing.devices.cards[name].tick.setChecked(on))
        testing.started.connect(self._show_state)
        driver.scanned.connect(self._show_state)
        driver.machine_changed.connect(self._forget)
        driver.experiment.connect(self._on_experiment)
        driver.finished.connect(self._on_finished)
        self._forget()

    def _lay_out(self) -> None:
        font = self.start.font()
        font.setBold(True)
        self.start.setFont(font)
        self.start.setMinimumHeight(32)
        column = side_column(self, self.view, 290)
        for widget in (self.start, self.status, self.trouble, self.form):
            column.addWidget(widget)
        column.addStretch()

    def showEvent(self, event: QShowEvent) -> None:
        self._show_state()

    def options(self) -> dict[str, Any]:
        self._show_state()
        return self.form.options()

    def _show_state(self) -> None:
        self.form.show_devices(self._testing.inventory.devices, self._testing.devices.ticked)
        self.start.setEnabled(not self._testing.running)

    def _show_problems(self, problems: list[str]) -> None:
        self.status.show_status(Status(_("It fell short"), Tone.DOUBT))
        self.trouble.setText("\n".join(map(retold, problems[:2])))
        for label in (self.status, self.trouble):
            label.setVisible(bool(problems))

    def _forget(self) -> None:
        self.view.show_selection(None)
        self._show_problems([])
        self._show_state()

    def _start(self) -> None:
        from sv_gui.studies.catalogue import study_named

        try:
            study = study_named("select", self.options())
        except ValueError as error:
            self._testing.refused.emit(str(error))
            return
        self._forget()
        self._testing.conduct(study)

    def _on_experiment(self, experiment: Experiment) -> None:
        if experiment.selection:
            self.view.show_selection(experiment.selection)

    def _on_finished(self, run: "Run | None") -> None:
        self._show_state()
        if run and (selection := run.record.experiments[0].selection):
            self._show_problems(shortfalls(run.record))
            if selection.refusals and not selection.destinations:
                self.view.show_refusals()
