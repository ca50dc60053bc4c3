"""Does the window's slow work on background threads, and reports back through signals."""

import contextvars
import threading
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal, SignalInstance

from sv_gui.evidence.hardware import Device, Inventory, Machine
from sv_gui.evidence.privacy import describe
from sv_gui.language import N_
from sv_gui.ui.hosts.visit import Visit

if TYPE_CHECKING:
    from sv_gui.api import Host, Lab
    from sv_gui.studies.catalogue import Study


class Driver(QObject):
    """The engine is imported here, late, so that the window need not wait for it."""

    plots_importable = Signal()
    # With whether every runtime has answered. A host that was never reached has no devices.
    scanned = Signal(object, bool)
    recovered = Signal(object)
    readings = Signal(object)
    began = Signal()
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
    logging_in = Signal(object)
    # One of ssh's questions.
    questioned = Signal(object)
    # The HostError that keeps the host out of reach, or None once it is reached.
    link_changed = Signal(object)
    _answered = Signal(object, object)

    def __init__(self, lab: "Lab | None" = None) -> None:
        super().__init__()
        # Whether the next records name the host and hold serial numbers.
        self.identify = False
        self._lab, self._visit, self._stop = lab, Visit(None), threading.Event()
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
                self.failed.emit(N_(f"Something went wrong. {describe(error)}"))

        self._threads = [thread for thread in self._threads if thread.is_alive()]
        self._threads.append(threading.Thread(target=guarded, daemon=True))
        self._threads[-1].start()

    def _tell(self, visit: Visit, signal: SignalInstance, *news: object) -> None:
        """News of a machine that has been left by the time it arrives would be taken for news of the next."""
        self._answered.emit(lambda _: None if visit.over.is_set() else signal.emit(*news), None)

    @property
    def host(self) -> "Host | None":
        return self._visit.host

    def _lab_of(self, visit: Visit) -> "Lab":
        from sv_gui.api import HostError, Lab

        if visit.host is None:
            visit.lab = self._lab = self._lab or Lab()
        elif visit.lab is None:
            visit.lab = Lab(
                host=visit.host,
                prompter=lambda question: self._tell(visit, self.questioned, question),
                on_lost=lambda why: self._tell(visit, self.link_changed, HostError(why)),
            )
        return visit.lab

    def _reach(self, visit: Visit, stop: threading.Event) -> "Lab":
        """Logs in if it must. Raises HostError."""
        from sv_gui.api import HostError

        lab = self._lab_of(visit)
        if visit is not self._visit:
            raise HostError(N_("Another machine was chosen meanwhile."))
        if visit.host and not lab.connected:
            self._tell(visit, self.logging_in, visit.host)
            try:
                lab.connect(stop)
            except HostError as error:
                self._tell(visit, self.link_changed, error)
                raise
            self._tell(visit, self.link_changed, None)
        return lab

    def choose_machine(self, host: "Host | None") -> None:
        """Not during a run. The workers of the machine that is left end, so that they hold none of its memory."""
        left, self._visit = self._visit, Visit(host)
        left.over.set()
        self.machine_changed.emit()
        if left.host is None:
            self._start(self._rest_this_machine)
        elif left.lab:
            self._start(left.lab.close)
        self.scan()

    def _rest_this_machine(self) -> None:
        with self._turn:
            if self._lab:
                self._lab.forget()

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
        visit = self._visit

        def in_turn() -> Any:
            with self._turn:
                return job(self._reach(visit, visit.over))

        self.in_background(in_turn, then)

    def import_plots(self) -> None:
        def job() -> None:
            import_module("sv_gui.ui.plots.tabs")
            self.plots_importable.emit()

        self._start(job)

    def scan(self, *, afresh: bool = False) -> None:
        visit = self._visit

        def job() -> None:
            from sv_gui.api import HostError

            with self._turn:
                try:
                    if afresh:
                        self._lab_of(visit).forget()
                    self._scan(visit, visit.over)
                except HostError as error:
                    # It may have answered the login, and not the scan.
                    self._tell(visit, self.link_changed, error)
                    self._tell(visit, self.scanned, visit.inventory or Inventory(machine=Machine(), devices=()), True)

        self._start(job)

    def _scan(self, visit: Visit, stop: threading.Event) -> None:
        from sv_gui.store.identity import identified
        from sv_gui.store.journal import recover_interrupted

        lab = self._reach(visit, stop)
        first = identified(lab.inventory(["numpy"], stop))
        if visit.host and visit.inventory and visit.inventory.machine.id != first.machine.id:
            # A rented address now leads to another machine, which has proved nothing.
            self._tell(visit, self.machine_changed)
        visit.inventory = first
        self._tell(visit, self.scanned, first, False)
        self.recovered.emit(recover_interrupted())
        visit.inventory = identified(lab.inventory(None, stop))
        self._tell(visit, self.scanned, visit.inventory, True)

    def read(self, devices: tuple[Device, ...]) -> None:
        visit = self._visit

        def job() -> None:
            # Probes pause while anything else is going on.
            if self._turn.acquire(blocking=False):
                try:
                    self._tell(visit, self.readings, self._lab_of(visit).readings(devices, visit.over))
                finally:
                    self._turn.release()

        self._start(job)

    def conduct(self, study: "Study") -> None:
        """Ends with `finished`, which carries the run, or None if it never began."""
        visit, identify = self._visit, self.identify
        stop = self._stop = threading.Event()

        def job() -> None:
            from sv_gui.api import HostError
            from sv_gui.api.runs import conduct
            from sv_gui.ui.relay import Relay

            while not self._turn.acquire(timeout=0.05):
                if stop.is_set():
                    self.finished.emit(None)
                    return
            done = None
            try:
                if visit.host and visit.inventory is None:
                    self._scan(visit, stop)
                done = conduct(study, self._reach(visit, stop), Relay(self), stop, identify=identify)
                if done.link_error:
                    self.failed.emit(N_(f"{done.link_error} The finished results are kept."))
            except HostError as error:
                self._tell(visit, self.link_changed, error)
                if not stop.is_set():
                    self.failed.emit(N_(f"{visit.host} cannot be used. The Test tab says why."))
            finally:
                self._turn.release()
                self.finished.emit(done)

        self.began.emit()
        self._start(job)

    def stop(self) -> None:
        self._stop.set()

    def close(self) -> None:
        """Finished results are sealed into their record before this returns."""
        self._visit.over.set()
        self._stop.set()
        self._close_labs()
        for thread in self._threads:
            thread.join(5)
        # A thread may have made one meanwhile.
        self._close_labs()

    def _close_labs(self) -> None:
        for lab in filter(None, {self._lab, self._visit.lab}):
            lab.close()
