"""A model experiment: each token's latency, the tables, and the selected result in words."""

from textwrap import shorten

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QSplitter, QTabWidget, QVBoxLayout, QWidget

from sv_gui.evidence.case import Case
from sv_gui.evidence.record import Result
from sv_gui.evidence.vocabulary import Phase
from sv_gui.export.chart_data import Trace, trace_of
from sv_gui.export.model_tables import equivalence_table, identity_table, speed_table
from sv_gui.language import _, retold
from sv_gui.protocol.messages import Samples
from sv_gui.ui.explanation_view import ExplanationView
from sv_gui.ui.inspector.labels import plain_label
from sv_gui.ui.plots.latency import LatencyPlot
from sv_gui.ui.table_view import TableView

# A model on the CPU has every core, and each redraw delays one of its tokens.
_REDRAW_MS, _CROWDED_REDRAW_MS = 70, 500
# The explanation has all of it.
_OUTPUT_SHOWN = 180


class ModelView(QSplitter):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self.results: list[Result] = []
        self._live: Trace | None = None
        self.plot, self.tabs, self.explanation = LatencyPlot(), QTabWidget(), ExplanationView()
        self.equivalence, self.speed, self.identity = map(TableView, (_("Equivalence"), _("Speed"), _("The model")))
        self._tables = {self.equivalence: equivalence_table, self.speed: speed_table, self.identity: identity_table}
        for table in self._tables:
            self.tabs.addTab(table, table.accessibleName())
        self.tabs.tabBar().setAccessibleName(_("Tables"))
        self.output, self._note, middle = plain_label(), plain_label(muted=True), QWidget()
        layout = QVBoxLayout(middle)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.output)
        layout.addWidget(self.tabs)
        layout.addWidget(self._note)
        for part in (self.plot, middle, self.explanation):
            self.addWidget(part)
        self.setChildrenCollapsible(False)
        self.setSizes([2600, 2300, 2600])
        self.redraw = QTimer(self, singleShot=True)
        self.redraw.timeout.connect(self._draw)
        self.tabs.currentChanged.connect(self._show_tables)
        self.equivalence.currentCellChanged.connect(self._show_selected)
        self.speed.currentCellChanged.connect(self._select_timed)
        self.begin()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.PaletteChange:
            QTimer.singleShot(0, self, self._show_selected)
        super().changeEvent(event)

    @property
    def selected(self) -> Result | None:
        row = self.equivalence.currentRow()
        return self.results[row] if 0 <= row < len(self.results) else None

    def begin(self) -> None:
        self.results, self._live = [], None
        self._show_tables()
        self._show_selected()

    def begin_case(self, case: Case) -> None:
        title = f"{case.device} · {case.runtime} · {retold(case.variant)} · {case.dtype}"
        self._live = Trace(_("{case} (running)").format(case=title))
        self.redraw.setInterval(_CROWDED_REDRAW_MS if case.threads else _REDRAW_MS)

    def add_samples(self, samples: Samples) -> None:
        if trace := self._live:
            (trace.warm_up_ns if samples.phase is Phase.WARM_UP else trace.measured_ns).extend(samples.times_ns)
            if not self.redraw.isActive():
                self.redraw.start()

    def add_result(self, result: Result) -> None:
        self._live = None
        self.results.append(result)
        self._show_tables()
        self.equivalence.setCurrentCell(len(self.results) - 1, 0)

    def finish(self) -> None:
        """On the first failure, or else the first case."""
        self._live = None
        real = [at for at, result in enumerate(self.results) if result.failed and not result.injected_fault]
        self.equivalence.setCurrentCell(real[0] if real else 0, 0)
        self._show_selected()

    def _select_timed(self, row: int) -> None:
        timed = [at for at, result in enumerate(self.results) if result.rate_per_s is not None]
        if 0 <= row < len(timed):
            self.equivalence.setCurrentCell(timed[row], 0)

    def _show_tables(self) -> None:
        for view, build in self._tables.items():
            view.show_table(table := build(self.results))
            if view is self.tabs.currentWidget():
                self._note.setText(table.note)

    def _show_selected(self) -> None:
        about = self.selected.facts.model if self.selected else None
        said = shorten(about.output_text or "", _OUTPUT_SHOWN, placeholder="…") if about else ""
        self.output.setText(_("Output: {text}").format(text=said))
        self.output.setVisible(bool(said))
        if selected := self.selected:
            self.explanation.show_result(selected, self.results)
        else:
            self.explanation.setPlainText(
                _("Press Run model. Its logits are checked against float64 first, and only then is it timed.")
            )
        self._draw()

    def _draw(self) -> None:
        live, selected = self._live, self.selected
        if trace := live if live and live.warm_up_ns else trace_of(selected) if selected else None:
            self.plot.show_trace(trace)
        else:
            self.plot.show_nothing(
                _("This case was not timed.")
                if selected
                else _("Each token's latency appears here as it is generated.")
            )
