"""The Models tab: choices on the left; each token's latency and the results on the right."""

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from sv_gui.evidence.case import Case
from sv_gui.evidence.model_facts import MODEL
from sv_gui.evidence.record import Experiment, Result
from sv_gui.inventory.extras import MODELS
from sv_gui.language import _, retold
from sv_gui.protocol.models import download_progress, megabytes
from sv_gui.ui.driver import Driver
from sv_gui.ui.inspector.installer import Installer
from sv_gui.ui.models.form import ModelForm
from sv_gui.ui.models.offer import Offer
from sv_gui.ui.models.view import ModelView
from sv_gui.ui.properties import having
from sv_gui.ui.side_column import side_column
from sv_gui.ui.testing_tab import TestingTab

if TYPE_CHECKING:
    from sv_gui.api import Run


class ModelsTab(QWidget):
    def __init__(self, driver: Driver, testing: TestingTab) -> None:
        super().__init__()
        self._driver, self._testing = driver, testing
        self.form, self.view, self.offer, self._installer = ModelForm(), ModelView(), Offer(), Installer(self)
        self.start = QPushButton(_("&Run model"))
        self.download = having(QPushButton(_("&Download…")), toolTip=_("Ask the hub for its size first"))
        # Tells the hub's answer to the latest question from those to earlier ones.
        self._asked = object()
        self._installing = False
        names = ("model", "revision", "offline", "formats", "runtimes", "prompt", "tokens", "threads", "seed")
        self.remembered = {name: getattr(self.form, name) for name in (*names, "contrast")} | {"heights": self.view}
        self._lay_out()
        self._connect()
        self._show_state()

    def _lay_out(self) -> None:
        font = self.start.font()
        font.setBold(True)
        self.start.setFont(font)
        column, buttons = side_column(self, self.view, 320), QHBoxLayout()
        for button in (self.start, self.download):
            button.setMinimumHeight(32)
            buttons.addWidget(button)
        column.addLayout(buttons)
        column.addWidget(self.offer)
        column.addWidget(self.form)
        column.addStretch()

    def _connect(self) -> None:
        driver = self._driver
        self.start.clicked.connect(lambda: self._start(download=False))
        self.download.clicked.connect(self._ask_the_hub)
        self.form.model_changed.connect(self._withdraw_offer)
        self._installer.progressed.connect(self._show_installing)
        self._installer.ended.connect(self._on_installed)
        self._testing.started.connect(self._show_state)
        driver.scanned.connect(self._show_state)
        driver.machine_changed.connect(self._forget)
        driver.experiment.connect(self._on_experiment)
        driver.case.connect(self._on_case)
        driver.step.connect(self._on_step)
        driver.samples.connect(self.view.add_samples)
        driver.result.connect(self._on_result)
        driver.finished.connect(self._on_finished)

    def options(self) -> dict[str, Any]:
        return self.form.options()

    def _show_state(self) -> None:
        self.form.show_devices(self._testing.inventory.devices)
        # The dialog would show this machine's folders, and the model must lie on the other.
        self.form.folder.setEnabled(self._driver.host is None)
        for button in (self.start, self.download):
            button.setEnabled(not (self._testing.running or self._installing))

    def _forget(self) -> None:
        self.view.begin()
        self._withdraw_offer()
        self._show_state()

    def _withdraw_offer(self) -> None:
        self._asked = object()
        self.offer.hide()

    def _lacks_extra(self) -> bool:
        """Offers to install it. Another machine says for itself what it lacks."""
        if self._driver.host or MODELS.installed:
            return False
        text = _("Models need transformers, which adds {size} from your package index. This runs: {command}")
        self.offer.ask(text.format(size=_(MODELS.size), command=MODELS.command), _("Install"), self._install)
        return True

    def _install(self) -> None:
        self._installing = True
        self._show_state()
        self._show_installing(-1)
        self._installer.start(MODELS)

    def _show_installing(self, percent: int) -> None:
        self.offer.show_progress(_("Installing transformers…"), percent, 0 if percent < 0 else 100)

    def _on_installed(self, failure: str) -> None:
        self._installing = False
        self._show_state()
        text = _("transformers was not installed. {cause}") if failure else _("transformers is installed.")
        self.offer.tell(text.format(cause=failure))

    def _start(self, *, download: bool) -> None:
        from sv_gui.studies.catalogue import study_named

        self._withdraw_offer()
        try:
            study = study_named("model", self.options() | {"download": download})
        except ValueError as error:
            self._testing.refused.emit(str(error))
            return
        if not self._lacks_extra():
            self.view.begin()
            self._testing.conduct(study)

    def _ask_the_hub(self) -> None:
        from sv_gui.studies.model import download_bytes

        self._withdraw_offer()
        if not self._lacks_extra():
            self.offer.show_progress(_("Asking the hub for its size…"), 0, 0)
            self._driver.with_lab(partial(download_bytes, self.options()), partial(self._on_size, self._asked))

    def _on_size(self, asked: object, size_bytes: int | Exception) -> None:
        if asked is not self._asked:
            return
        if isinstance(size_bytes, Exception):
            self.offer.tell(retold(str(size_bytes)))
        elif size_bytes:
            text = _("This downloads {size:,} MB from the model hub into its cache on the machine under test.")
            accepted = partial(self._start, download=True)
            self.offer.ask(text.format(size=megabytes(size_bytes)), _("Download and run"), accepted)
        else:
            self.offer.tell(_("Nothing needs downloading. Press Run model."))

    def _on_experiment(self, experiment: Experiment) -> None:
        if experiment.kind == "model":
            self.view.begin()

    def _on_case(self, case: Case) -> None:
        if case.operation == MODEL:
            self.view.begin_case(case)

    def _on_step(self, name: str) -> None:
        if progress := download_progress(name):
            self.offer.show_progress(retold(name), *progress)
        elif not (self._installing or self.offer.bar.isHidden()):
            self.offer.hide()

    def _on_result(self, result: Result) -> None:
        if result.operation == MODEL:
            self.view.add_result(result)

    def _on_finished(self, run: "Run | None") -> None:
        self._show_state()
        if run and run.record.experiments and run.record.experiments[0].kind == "model":
            self.view.finish()
            unrun = run.results and not any(result.facts.checks for result in run.results)
            self.offer.tell(retold(run.results[0].reason) if unrun else "")
