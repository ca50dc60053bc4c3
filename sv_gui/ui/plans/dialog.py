"""Saves the current choices as a plan, opens one, and runs it. It blocks nothing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QFileDialog,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from sv_gui.api.plans import load_plan, make_plan, save_plan, study_of
from sv_gui.engine.expecting import OPERATIONS
from sv_gui.evidence.expectations import MARGIN, expectations_like
from sv_gui.evidence.record import Expectation
from sv_gui.evidence.standing import Tone
from sv_gui.language import _, retold
from sv_gui.store.plan_file import MAX_EXPECTATIONS, Plan, read_expectations
from sv_gui.ui.banner import Banner
from sv_gui.ui.driver import Driver
from sv_gui.ui.file_dialogs import ask_for_files, documents_folder, why_not_written
from sv_gui.ui.inspector.labels import heading, plain_label
from sv_gui.ui.plans.expectation_row import ExpectationRow
from sv_gui.ui.plans.sources import Source
from sv_gui.ui.properties import having
from sv_gui.ui.tab_order import move_focus
from sv_gui.ui.testing_tab import TestingTab


class PlanDialog(QDialog):
    def __init__(self, parent: QWidget, driver: Driver, testing: TestingTab, sources: Sequence[Source]) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Plan"))
        self._driver, self._testing, self._sources = driver, testing, sources
        self._opened, self._path = Plan(), documents_folder() / "plan.json"
        self.rows: list[ExpectationRow] = []
        self.dialog: QFileDialog | None = None
        self.source, self.summary, self.banner = QComboBox(), plain_label(muted=True), Banner()
        for source in sources:
            self.source.addItem(_("{study}, with the window's current choices").format(study=source.title))
        self._none = plain_label(
            _("None yet. Without any, a run passes when all that it tests is verified."), muted=True
        )
        self.add = self._button(_("&Add an expectation"), self._add_new)
        self.like_last = self._button(_("Expect the &last run's rates"), self._expect_last_run)
        self.like_last.setToolTip(_("Each one less {margin:.0%}, for the noise between runs").format(margin=MARGIN))
        self.open_button = self._button(_("&Open…"), self._choose_file)
        self.save_button = self._button(_("&Save…"), self._choose_target)
        self.run_button = self._button(_("&Run"), self._run)
        self._lay_out()
        self.source.currentIndexChanged.connect(self._show_summary)
        testing.form.changed.connect(self._show_summary)
        self._show_summary()

    def _button(self, text: str, act: Callable[[], object]) -> QPushButton:
        button = having(QPushButton(text), autoDefault=False)
        button.clicked.connect(lambda: act())
        return button

    def _lay_out(self) -> None:
        label, sheet = QLabel(_("&What to run")), QWidget()
        label.setBuddy(self.source)
        self._rows = QVBoxLayout(sheet)
        self._rows.addWidget(self._none)
        self._rows.addStretch()
        self._scroll = having(QScrollArea(), widgetResizable=True, accessibleName=_("Expectations"))
        self._scroll.setWidget(sheet)
        top, above, buttons, layout = QHBoxLayout(), QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        top.addWidget(label)
        top.addWidget(self.source, 1)
        above.addWidget(heading(_("Expectations")), 1, Qt.AlignmentFlag.AlignBottom)
        above.addWidget(self.add)
        above.addWidget(self.like_last)
        for button in (self.open_button, self.save_button, self.run_button, self._button(_("&Close"), self.close)):
            buttons.addWidget(button)
        buttons.insertStretch(2)
        layout.addLayout(top)
        layout.addWidget(self.summary)
        layout.addLayout(above)
        layout.addWidget(self._scroll, 1)
        layout.addWidget(self.banner)
        layout.addLayout(buttons)
        self.resize(860, 400)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(self, forwards)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.ActivationChange:
            self._show_summary()
        super().changeEvent(event)

    def _without_expectations(self) -> Plan:
        # After the window's own comes the file that was opened.
        if self.source.currentIndex() == len(self._sources):
            return self._opened
        source = self._sources[self.source.currentIndex()]
        return make_plan(source.study, **source.options())

    def offer(self, study: str) -> None:
        self.source.setCurrentIndex([source.study for source in self._sources].index(study))

    def _plan(self) -> Plan | None:
        """None if it could not be run, and then the banner says why."""
        try:
            expectations = read_expectations([row.written() for row in self.rows])
            return replace(self._without_expectations(), expectations=expectations)
        except ValueError as error:
            self.banner.tell(str(error))
            return None

    def _show_summary(self) -> None:
        try:
            plan = self._without_expectations()
        except ValueError as error:
            self.summary.setText(retold(str(error)))
            return
        values = {name: value if isinstance(value, list | tuple) else [value] for name, value in plan.options.items()}
        parts = [f"{name}: {', '.join(map(str, listed))}" for name, listed in values.items()]
        self.summary.setText(" · ".join([plan.study, *parts])[:600])

    def _add_new(self) -> None:
        self._add(Expectation(device=(self._testing.devices.ticked or ["cpu"])[-1]))
        self.rows[-1].device.setFocus()

    def _expect_last_run(self) -> None:
        found = expectations_like([result for result in self._testing.view.results if result.operation in OPERATIONS])
        stated = {(row.device.currentData(), row.operation.currentData(), row.dtype.currentData()) for row in self.rows}
        for expected in found:
            if (expected.device, expected.operation, expected.dtype) not in stated:
                self._add(expected)
        if not found:
            self.banner.tell(_("The Test tab shows no verified rate yet. Run a test first."), Tone.DOUBT)

    def _add(self, expected: Expectation) -> None:
        row = ExpectationRow(expected, [device.id for device in self._testing.inventory.devices if device.computes])
        row.removed.connect(partial(self._remove, row))
        self._rows.insertWidget(self._rows.count() - 1, row)
        self.rows.append(row)
        self._on_rows_changed()

    def _remove(self, row: ExpectationRow) -> None:
        self.rows.remove(row)
        # Or the keyboard would lose its place.
        self.add.setFocus()
        row.hide()
        row.deleteLater()
        self._on_rows_changed()

    def _on_rows_changed(self) -> None:
        self._none.setVisible(not self.rows)
        self.add.setEnabled(len(self.rows) < MAX_EXPECTATIONS)

    def _file_dialog(self, title: str) -> QFileDialog:
        kinds = _("Plans (*.json);;All files (*)")
        self.dialog = QFileDialog(self, title, str(self._path.parent), kinds)
        return self.dialog

    def _choose_file(self) -> None:
        dialog = self._file_dialog(_("Open a plan"))
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        ask_for_files(dialog, lambda paths: self.open_plan(paths[0]))

    def open_plan(self, path: Path) -> None:
        self._driver.in_background(partial(load_plan, path), partial(self._on_opened, path))

    def _on_opened(self, path: Path, plan: Plan | Exception) -> None:
        if isinstance(plan, Exception):
            self.banner.tell(str(plan))
            return
        self._opened, self._path = plan, path
        self.banner.hide()
        if self.source.count() == (place := len(self._sources)):
            self.source.addItem("")
        self.source.setItemText(place, _("The choices in {file}").format(file=path.name))
        self.source.setCurrentIndex(place)
        self._show_summary()
        for row in list(self.rows):
            self._remove(row)
        for expected in plan.expectations:
            self._add(expected)

    def _choose_target(self) -> None:
        if plan := self._plan():
            dialog = self._file_dialog(_("Save the plan"))
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            dialog.setDefaultSuffix("json")
            dialog.selectFile(self._path.name)
            ask_for_files(dialog, lambda paths: self._save(plan, paths[0]))

    def _save(self, plan: Plan, path: Path) -> None:
        self._driver.in_background(partial(save_plan, plan, path), partial(self._on_saved, path))

    def _on_saved(self, path: Path, outcome: Path | Exception) -> None:
        if isinstance(outcome, Exception):
            self.banner.tell(why_not_written(path, outcome))
        else:
            self._path = path
            self.banner.tell(_("Saved as {path}").format(path=path), Tone.NEUTRAL)

    def _run(self) -> None:
        if self._testing.running:
            self.banner.tell(_("A run is going on. Wait for it, or stop it."), Tone.DOUBT)
        elif plan := self._plan():
            self._testing.conduct(study_of(plan))
            self.banner.hide()
            self.accept()
