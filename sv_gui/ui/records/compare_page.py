"""Compares two devices now, two stored runs, or a fleet."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QRadioButton, QVBoxLayout, QWidget

from sv_gui.api.comparing import compare, export_comparison, fleet
from sv_gui.api.runs import Run
from sv_gui.evidence.comparison import interleaved_comparison
from sv_gui.evidence.entry import Entry
from sv_gui.evidence.record import Experiment
from sv_gui.evidence.standing import Tone
from sv_gui.export.comparison_report import Compared
from sv_gui.language import _, retold
from sv_gui.studies.compare import compare_study
from sv_gui.ui.banner import Banner
from sv_gui.ui.driver import Driver
from sv_gui.ui.file_dialogs import why_not_written
from sv_gui.ui.records.asking import Asker
from sv_gui.ui.records.compare_forms import FleetForm, LiveForm, StoredForm
from sv_gui.ui.records.compared_view import ComparedView
from sv_gui.ui.records.shelf import Shelf
from sv_gui.ui.testing_tab import TestingTab


class ComparePage(QWidget):
    def __init__(self, driver: Driver, testing: TestingTab, banner: Banner, shelf: Shelf, asker: Asker) -> None:
        super().__init__()
        self._driver, self._testing, self._banner, self._shelf, self._asker = driver, testing, banner, shelf, asker
        self.live, self.stored, self.fleet = LiveForm(), StoredForm(), FleetForm()
        self.ways: dict[QWidget, QRadioButton] = {
            self.live: QRadioButton(_("Two devices, now")),
            self.stored: QRadioButton(_("Two stored runs")),
            self.fleet: QRadioButton(_("A fleet")),
        }
        self.views = {form: ComparedView() for form in self.ways}
        self._experiment: Experiment | None = None
        # Files to choose from that are not among the kept records.
        self._outside: list[Entry] = []
        self._stale = True
        # The latest job of each form. An earlier one's answer is dropped.
        self._jobs: dict[QWidget, object] = {}
        layout, ways = QVBoxLayout(self), QHBoxLayout()
        layout.addLayout(ways)
        for form, way in self.ways.items():
            ways.addWidget(way)
            layout.addWidget(form)
            layout.addWidget(self.views[form], 1)
            way.toggled.connect(self._show_way)
            self.views[form].export.clicked.connect(partial(self._ask_export, self.views[form]))
        ways.addStretch()
        self._connect()
        self.views[self.live].tell(_("The two sides run in turns, so that both meet the same noise."))
        self.views[self.fleet].tell(_("Choose or drop a folder that holds one record for each node."))
        self.ways[self.live].setChecked(True)
        self._show_devices()

    def _connect(self) -> None:
        driver = self._driver
        for signal in (driver.scanned, driver.machine_changed, driver.finished, self._testing.started):
            signal.connect(self._show_devices)
        driver.experiment.connect(self._on_experiment)
        driver.result.connect(self._on_result)
        driver.finished.connect(self._on_finished)
        self._shelf.changed.connect(self._on_shelf_changed)
        self.live.start.clicked.connect(self._start_live)
        self.stored.changed.connect(self._compare_stored)
        self.stored.file_wanted.connect(lambda side: self._asker.record(partial(self._choose_file, side)))
        self.fleet.browse.clicked.connect(lambda: self._asker.folder(self.compare_fleet))
        self.fleet.again.clicked.connect(lambda: self.compare_fleet(self.fleet.paths))

    @property
    def view(self) -> ComparedView:
        return next(self.views[form] for form, way in self.ways.items() if way.isChecked())

    def showEvent(self, event: QShowEvent) -> None:
        self._show_way()

    def _show_way(self) -> None:
        for form, way in sorted(self.ways.items(), key=lambda found: found[1].isChecked()):
            form.setVisible(way.isChecked())
            self.views[form].setVisible(way.isChecked())
        if self._stale and self.stored.isVisible():
            before = self.stored.paths
            self._list_records()
            if self.stored.paths != before or not before:
                self._compare_stored()

    def _on_shelf_changed(self) -> None:
        self._stale = True
        self._show_way()

    def _list_records(self) -> None:
        kept = {entry.path for entry in self._shelf.kept}
        self.stored.show_entries([*(entry for entry in self._outside if entry.path not in kept), *self._shelf.kept])
        self._stale = False

    def _show_devices(self) -> None:
        self.live.show_inventory(self._testing.inventory)
        self.live.start.setEnabled(self.live.a.count() > 0 and not self._testing.running)

    def _start_live(self) -> None:
        try:
            study = compare_study(self.live.a.currentData(), self.live.b.currentData(), self.live.options())
        except ValueError as error:
            self.views[self.live].tell(retold(str(error)), Tone.BAD)
            return
        self.views[self.live].tell(_("Running. The Test tab plots each run."))
        self._testing.conduct(study)

    def _on_experiment(self, experiment: Experiment) -> None:
        self._experiment = experiment if experiment.kind == "compare" else None

    def _on_result(self) -> None:
        if self._experiment:
            self.views[self.live].show_so_far(interleaved_comparison(self._experiment, self._testing.view.results))

    def _on_finished(self, run: Run | None) -> None:
        if self._experiment and run:
            self.views[self.live].show_compared(compare(run))
        elif self.views[self.live].found is None:
            self.views[self.live].tell(_("The two sides run in turns, so that both meet the same noise."))
        self._experiment = None

    def compare_paths(self, paths: Sequence[Path]) -> None:
        """As `sv-gui compare` would."""
        if len(paths) > 2 or any(path.is_dir() for path in paths):
            self.compare_fleet(paths)
        else:
            self._choose({0: paths[0], 1: paths[-1]})

    def _choose_file(self, side: int, paths: Sequence[Path]) -> None:
        self._choose({side: paths[0]})

    def _choose(self, sides: dict[int, Path]) -> None:
        def read() -> list[Entry]:
            outside = [path for path in dict.fromkeys(sides.values()) if path not in kept]
            return list(map(Entry, outside, self._shelf.library.read(outside)))

        def chosen(entries: list[Entry] | Exception) -> None:
            if isinstance(entries, Exception):
                self.views[self.stored].tell(retold(str(entries)), Tone.BAD)
                return
            self._outside = list({entry.path: entry for entry in (*self._outside, *entries)}.values())
            self._list_records()
            for side, path in sides.items():
                self.stored.choose(side, path)
            self.ways[self.stored].setChecked(True)
            self._compare_stored()

        kept = {entry.path for entry in self._shelf.kept}
        self._driver.in_background(read, chosen)

    def _compare_stored(self) -> None:
        paths, devices = self.stored.paths, [box.currentData() for box in self.stored.devices]
        if len(paths) < 2:
            self.views[self.stored].tell(_("There is no record yet. Run a test, or choose a file."))
            return
        clock: str | None = self.stored.clock.currentData()
        # One record against itself would say nothing, so its own two sides are meant.
        if paths[0] == paths[1] and not any(devices):
            paths, devices, clock = paths[:1], [], None if clock == "device" else clock
        self._work(self.stored, partial(compare, *paths, device=devices, clock=clock))

    def compare_fleet(self, paths: Sequence[Path]) -> None:
        self.ways[self.fleet].setChecked(True)
        self.fleet.choose(paths)
        self._work(self.fleet, partial(fleet, *paths, nodes=self.fleet.nodes.value() or None))

    def _work(self, form: QWidget, job: Callable[[], Compared]) -> None:
        def done(found: Compared | Exception) -> None:
            if self._jobs[form] is not job:
                return
            if isinstance(found, Exception):
                self.views[form].tell(retold(str(found)), Tone.BAD)
            else:
                self.views[form].show_compared(found)

        self._jobs[form] = job
        self.views[form].tell(_("Verifying the records…"))
        self._driver.in_background(job, done)

    def _ask_export(self, view: ComparedView) -> None:
        if found := view.found:
            self._asker.target(lambda paths: self._export(found, paths[0]))

    def _export(self, found: Compared, path: Path) -> None:
        def done(outcome: Path | Exception) -> None:
            if isinstance(outcome, Exception):
                self._banner.tell(why_not_written(path, outcome))
            else:
                self._banner.tell(_("Exported to {path}").format(path=path), Tone.NEUTRAL)

        self._driver.in_background(partial(export_comparison, found, path), done)
