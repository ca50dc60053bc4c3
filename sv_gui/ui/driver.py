"""Does the window's slow work on background threads, and reports back through signals."""

import contextvars
import threading
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from sv_gui.evidence.hardware import Device
from sv_gui.evidence.privacy import describe

if TYPE_CHECKING:
    from sv_gui.api import Lab
    from sv_gui.studies.catalogue import Study


class Driver(QObject):
    """The engine is imported here, late, so that the window need not wait for it."""

    plots_importable = Signal()
    # With whether every runtime has answered.
    scanned = Signal(object, bool)
    recovered = Signal(object)
    readings = Signal(object)
    experiment = Signal(object, object)
    case = Signal(object, int, int, float)
    step = Signal(str)
    samples = Signal(object)
    pulse = Signal(str, object)
    result = Signal(object)
    finished = Signal(object)
    failed = Signal(str)
    # All that was shown so far belongs to another machine. A scan of the new one follows.
    machine_changed = Signal()
    _answered = Signal(object, object)

    def __init__(self, lab: "Lab | None" = None) -> None:
        super().__init__()
        self._lab = lab
        self._stop, self._closing = threading.Event(), threading.Event()
        # The lab serves one job at a time; a run that is asked for during a scan waits its turn.
        self._turn = threading.Lock()
        self._threads: list[threading.Thread] = []
        self._answered.connect(self._deliver)

    def _deliver(self, then: Callable[[Any], None], answer: object) -> None:
        then(answer)

    def _start(self, job: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                job()
            except Exception as error:
                self.failed.emit(f"Something went wrong. {describe(error)}")

        self._threads = [thread for thread in self._threads if thread.is_alive()]
        self._threads.append(threading.Thread(target=guarded, daemon=True))
        self._threads[-1].start()

    def _the_lab(self) -> "Lab":
        from sv_gui.api import Lab

        self._lab = self._lab or Lab()
        return self._lab

    def in_background(self, job: Callable[[], Any], then: Callable[[Any], None]) -> None:
        """`then` gets, on the window's thread, the job's answer or the ValueError or OSError that it raised."""

        def answer() -> None:
            try:
                self._answered.emit(then, job())
            except (ValueError, OSError) as error:
                self._answered.emit(then, error)

        # The job speaks the caller's language. A study does not: records are written in English.
        context = contextvars.copy_context()
        self._start(lambda: context.run(answer))

    def with_lab(self, job: Callable[["Lab"], Any], then: Callable[[Any], None]) -> None:
        """Like `in_background`, for a job that needs the current machine's lab. It waits its turn."""

        def in_turn() -> Any:
            with self._turn:
                return job(self._the_lab())

        self.in_background(in_turn, then)

    def import_plots(self) -> None:
        def job() -> None:
            import_module("sv_gui.ui.plots.tabs")
            self.plots_importable.emit()

        self._start(job)

    def scan(self, *, afresh: bool = False) -> None:
        def job() -> None:
            from sv_gui.store.identity import identified
            from sv_gui.store.journal import recover_interrupted

            with self._turn:
                lab = self._the_lab()
                if afresh:
                    lab.forget()
                self.scanned.emit(identified(lab.inventory(["numpy"], self._closing)), False)
                self.recovered.emit(recover_interrupted())
                self.scanned.emit(identified(lab.inventory(None, self._closing)), True)

        self._start(job)

    def read(self, devices: tuple[Device, ...]) -> None:
        def job() -> None:
            # Probes pause while anything else is going on.
            if self._turn.acquire(blocking=False):
                try:
                    self.readings.emit(self._the_lab().readings(devices, self._closing))
                finally:
                    self._turn.release()

        self._start(job)

    def conduct(self, study: "Study") -> None:
        """Ends with `finished`, which carries the run, or None if it never began."""
        stop = self._stop = threading.Event()

        def job() -> None:
            from sv_gui.api.runs import conduct
            from sv_gui.ui.relay import Relay

            while not self._turn.acquire(timeout=0.05):
                if stop.is_set():
                    self.finished.emit(None)
                    return
            done = None
            try:
                done = conduct(study, self._the_lab(), Relay(self), stop)
            finally:
                self._turn.release()
                self.finished.emit(done)

        self._start(job)

    def stop(self) -> None:
        self._stop.set()

    def close(self) -> None:
        """Finished results are sealed into their record before this returns."""
        self._closing.set()
        self._stop.set()
        if self._lab is not None:
            self._lab.close()
        for thread in self._threads:
            thread.join(5)
        if self._lab is not None:
            self._lab.close()
