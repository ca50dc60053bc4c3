"""Which of a machine's workers gets a request, and opening its runtime first."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import TypeVar

from sv_gui.engine.process import Worker
from sv_gui.engine.site import Site
from sv_gui.engine.supervisor import Answer, Progress, Supervisor
from sv_gui.evidence.case import Case
from sv_gui.evidence.hardware import RuntimeReport
from sv_gui.language import N_
from sv_gui.protocol import messages
from sv_gui.protocol.variants import environment_for
from sv_gui.protocol.wire import Request

_Result = TypeVar("_Result")
# Importing torch from a cold network disk takes this much longer than any other step.
_IMPORT_PATIENCE = 4


class Crew:
    """Every method that reaches a worker raises WorkerLost."""

    def __init__(self, site: Site, patience_s: float, simulated: Callable[[], Sequence[str]]) -> None:
        self.supervisor = Supervisor(site.spawn)
        self._patience_s, self._simulated = patience_s, simulated
        self._opened: set[Worker] = set()
        self._holders: dict[str, Worker] = {}

    def worker(self, name: str, environment: dict[str, str] | None = None) -> Worker:
        devices = {messages.SIMULATED_DEVICES: ",".join(self._simulated())} if name == "simulated" else {}
        return self.supervisor.start(name, (environment or {}) | devices)

    def ask(
        self,
        worker: Worker,
        request: Request,
        answer: type[Answer],
        stop: threading.Event,
        progress: Progress = lambda _: None,
        *,
        patience_s: float | None = None,
    ) -> Answer:
        patience_s = patience_s or self._patience_s
        return self.supervisor.ask(worker, request, answer, patience_s=patience_s, stop=stop, progress=progress)

    def open(self, worker: Worker, stop: threading.Event) -> RuntimeReport:
        patience_s = _IMPORT_PATIENCE * self._patience_s
        opened = self.ask(worker, messages.Open(), messages.Opened, stop, patience_s=patience_s)
        self._opened.add(worker)
        return opened.report

    def ready_for(self, case: Case, stop: threading.Event, progress: Progress, lane: int | None = None) -> Worker:
        """Cases that run at the same time each have a lane, and all but lane 0 a worker of their own."""
        worker = self.worker(case.runtime, environment_for(case.variant) | ({"SV_GUI_LANE": str(lane)} if lane else {}))
        if case.threads is None:
            # Another runtime's idle worker would keep the device's memory, and count as other load.
            if (holder := self._holders.get(case.device, worker)) is not worker and not lane:
                self.supervisor.discard(holder)
            self._holders[case.device] = worker
        if worker not in self._opened:
            progress(messages.Step(N_(f"Opening {case.runtime}"), 0))
            self.open(worker, stop)
        return worker


def gathered(running: Sequence[Future[_Result]], stop: threading.Event) -> list[_Result]:
    try:
        return [future.result() for future in running]
    except KeyboardInterrupt:
        # Or leaving the pool would wait for all of them.
        stop.set()
        raise
