"""The Test tab: devices on the left; choices, plots and results on the right."""

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from sv_gui.engine.choices import Choices, choose
from sv_gui.evidence.case import Case
from sv_gui.evidence.hardware import Inventory, Machine
from sv_gui.evidence.record import Experiment, Result
from sv_gui.evidence.soak import Pulse
from sv_gui.inventory.describe import absences
from sv_gui.inventory.scan import scan_cpu
from sv_gui.language import _, retold
from sv_gui.ui.accept_form import AcceptForm
from sv_gui.ui.choices_form import ChoicesForm
from sv_gui.ui.device_panel import DevicePanel
from sv_gui.ui.driver import Driver
from sv_gui.ui.inspector.labels import plain_label
from sv_gui.ui.live_soak import LiveSoak
from sv_gui.ui.live_trace import LiveTrace
from sv_gui.ui.properties import having
from sv_gui.ui.results_view import ResultsView
from sv_gui.ui.wrapping_row import WrappingRow

if TYPE_CHECKING:
    from sv_gui.api import Run
    from sv_gui.protocol.messages import Samples
    from sv_gui.studies.catalogue import Study


class TestingTab(QWidget):
    started = Signal()
    refused = Signal(str)

    def __init__(self, driver: Driver) -> None:
        super().__init__()
        self._driver = driver
        self.inventory = Inventory(machine=Machine(), devices=(scan_cpu(),))
        # Of every run in this window: one wrong result keeps its card red.
        self.history: list[Result] = []
        self.scanning, self.running = True, False
        self._busy: dict[str, str] = {}
        # Stand-ins for soaks that are still running, but have already gone wrong.
        self._erring: dict[str, Result] = {}
        self._live: LiveTrace | None = None
        self._cores: int | None = None
        self.devices, self.form, self.view = DevicePanel(live=True), ChoicesForm(), ResultsView()
        self._soak, self.accept_form = LiveSoak(self.view), AcceptForm()
        self.test_all = self._button(_("Test &all devices"), _("The usual tests, on every device"), "all")
        self.test_chosen = self._button(_("Test &selected"), _("The choices below, on the ticked devices"), "run")
        self.peak = self._button(_("&Peak"), _("Each format's best verified rate, on the ticked devices"), "peak")
        self.soak = self._button(_("Soa&k"), _("Test memory, then load the ticked devices for a minute"), "soak")
        self.units = self._button(_("&Units"), _("Tensor Cores or AMX against the general units"), "units")
        self.selftest = self._button(_("Sel&f-test"), _("Inject faults, to see that the checks catch them"), "selftest")
        self.accept = having(
            QPushButton(_("Acc&ept this machine")), checkable=True, toolTip=_("Pass or fail what you just got")
        )
        self._studies = (self.peak, self.soak, self.units, self.selftest, self.accept)
        self.accept.toggled.connect(self.accept_form.setVisible)
        self.accept_form.start.clicked.connect(lambda: self._start("accept"))
        self._estimate = plain_label(muted=True)
        # Not the ticks: by the next start, an id may name another card.
        self.remembered = {**self.form.remembered, "heights": self.view}
        self._lay_out()
        self.devices.attach(driver)
        self.devices.rescan.clicked.connect(self.rescan)
        self.form.changed.connect(self._show_estimate)
        driver.machine_changed.connect(self._forget_machine)
        driver.scanned.connect(self._on_scanned)
        driver.experiment.connect(self._on_experiment)
        driver.case.connect(self._on_case)
        driver.samples.connect(self._on_samples)
        driver.pulse.connect(self._on_pulse)
        driver.result.connect(self._on_result)
        driver.finished.connect(self._on_finished)
        self._show_devices()

    def _button(self, text: str, tip: str, study: str) -> QPushButton:
        button = having(QPushButton(text), toolTip=tip)
        button.clicked.connect(lambda: self._start(study))
        return button

    def _lay_out(self) -> None:
        font = self.test_all.font()
        font.setBold(True)
        self.test_all.setFont(font)
        self.test_all.setDefault(True)
        self.test_all.setMinimumSize(self.test_all.sizeHint().width() + 16, 32)
        # On a small screen the results give way to the forms, rather than push the window past the edge.
        self.view.setMinimumHeight(150)
        # It may take two lines, but never makes its row wrap.
        self._estimate.setFixedHeight(2 * self.fontMetrics().lineSpacing())
        self._estimate.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self._estimate.setMinimumWidth(1)
        right, whole = QVBoxLayout(), QHBoxLayout(self)
        self.form.row.groups[1].insertWidget(2, self._estimate, 1)
        for button in self._studies:
            button.setMinimumWidth(button.fontMetrics().horizontalAdvance(button.text()) + 12)
        right.addWidget(WrappingRow((self.test_all, self.test_chosen), self._studies, apart=True))
        right.addWidget(self.accept_form)
        right.addWidget(self.form)
        right.addWidget(self.view, 1)
        right.setContentsMargins(0, 8, 8, 8)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.addWidget(self.devices)
        whole.addLayout(right, 1)

    def rescan(self) -> None:
        if not (self.running or self.scanning):
            self.scanning = True
            self._driver.scan(afresh=True)
            self._show_devices()

    def _forget_machine(self) -> None:
        self.inventory, self.scanning = Inventory(machine=Machine(), devices=()), True
        self.history, self._busy, self._erring = [], {}, {}
        self._estimate.clear()
        self.view.begin()
        self._show_devices()

    def options(self, study: str) -> dict[str, Any]:
        """What the controls say for one of this tab's studies."""
        from sv_gui.studies.catalogue import OPTIONS

        # An acceptance test covers every card, whether or not it is ticked.
        if study != "accept" and not self.devices.ticked:
            raise ValueError(_("Tick at least one device."))
        given = self.form.options() | self.accept_form.options()
        given["device"] = None if study == "accept" else self.devices.ticked
        return {name: given[name] for name in OPTIONS[study] if name in given}

    def _start(self, name: str) -> None:
        from sv_gui.studies.catalogue import study_named

        try:
            study = study_named("run", {}) if name == "all" else study_named(name, self.options(name))
        except ValueError as error:
            self.refused.emit(str(error))
            return
        self.conduct(study)

    def conduct(self, study: "Study") -> None:
        """Whichever tab starts a study, its results show here and count towards the devices' cards."""
        if self.running:
            return
        self.running = self.view.running = True
        self._soak, self._busy = LiveSoak(self.view), {}
        self.accept.setChecked(False)
        self.view.load_plots()
        self.view.begin()
        self.started.emit()
        self._show_devices()
        self._driver.conduct(study)

    def _on_scanned(self, inventory: Inventory, complete: bool) -> None:
        if complete:
            # An id may now name another card, which has proved nothing.
            before = {(device.id, device.pci_address, device.hashed_id) for device in self.inventory.devices}
            same = {d.id for d in inventory.devices if (d.id, d.pci_address, d.hashed_id) in before}
            self.history = [result for result in self.history if result.device in same]
        elif self.history:
            return
        self.inventory, self.scanning = inventory, not complete
        self._show_devices()
        self._show_estimate()

    def _on_experiment(self, experiment: Experiment, inventory: Inventory) -> None:
        # A run may begin before the scan of another machine has said anything.
        self._cores = inventory.devices[0].default_threads
        self.view.show_experiment(experiment, inventory.devices)

    def _on_case(self, case: Case) -> None:
        self._live = LiveTrace(self.view, case, self._cores)
        self._busy[case.device] = _("Running {operation} {dtype}").format(operation=case.operation, dtype=case.dtype)
        if case.role == "soak":
            self._soak.expect(case)
            self._live = None
        self._show_devices()

    def _on_samples(self, samples: "Samples") -> None:
        if self._live:
            self._live.add(samples)

    def _on_pulse(self, device: str, pulse: Pulse) -> None:
        self._soak.add(device, pulse)
        if pulse.mismatches and device not in self._erring:
            self._erring[device] = self._soak.result_so_far(device)
            self._show_devices()

    def _on_result(self, result: Result) -> None:
        self.history.append(result)
        self._busy.pop(result.device, None)
        self._erring.pop(result.device, None)
        self.view.add([result])

    def _on_finished(self, run: "Run | None") -> None:
        self.running = False
        self._busy, self._live = {}, None
        self.view.finish()
        self._show_devices()

    def _show_devices(self) -> None:
        devices = self.inventory.devices
        busy = {
            device.id: _("Opening runtimes…")
            for device in devices
            if self.scanning and device.computes and not device.routes
        }
        self.devices.show_devices(devices, [*self.history, *self._erring.values()], busy | self._busy)
        broken = [
            _("{runtime} cannot be used in full. {cause}").format(runtime=found.runtime, cause=retold(found.error))
            for found in self.inventory.runtimes
            if found.error and found.installed
        ]
        remarks = (
            [_("Looking for accelerators…")] if self.scanning else [*broken, *map(retold, absences(self.inventory))]
        )
        self.devices.remark.setText("\n\n".join(remarks))
        self.devices.rescan.setEnabled(not (self.running or self.scanning))
        # Last to first, or the focus would hop through each one as it is disabled.
        for button in reversed((self.test_all, self.test_chosen, *self._studies)):
            button.setEnabled(not self.running)

    def _show_estimate(self) -> None:
        if self.scanning or not self.inventory.devices:
            return
        from sv_gui.engine.bench import rough_seconds
        from sv_gui.engine.plan import plan_run

        def seconds(choices: Choices) -> int:
            return max(1, round(rough_seconds(plan_run(choices, self.inventory))))

        try:
            text, selected = (
                _("All ≈ {all:,} s · selected ≈ {selected:,} s"),
                seconds(choose(**self.options("run"))),
            )
        except ValueError:
            text, selected = _("All ≈ {all:,} s"), 0
        parts = text.format(all=seconds(choose()), selected=selected).split(" · ")
        self._estimate.setText(" · ".join(part.replace(" ", "\N{NO-BREAK SPACE}") for part in parts))
