"""Finds a machine's devices: the system's scan and each runtime's report, all at once, each in its own worker."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from sv_gui.engine.crew import Crew, gathered
from sv_gui.engine.process import WorkerLost
from sv_gui.engine.site import Site
from sv_gui.evidence.hardware import Inventory, RuntimeReport
from sv_gui.evidence.vocabulary import DeviceKind, Outcome
from sv_gui.protocol import messages
from sv_gui.protocol.runtimes import OPTIONAL


class Discovery:
    def __init__(self, site: Site, crew: Crew) -> None:
        self._site, self._crew = site, crew
        self.scanned: Inventory | None = None
        self.reports: dict[str, RuntimeReport] = {}

    def extend_to(self, runtimes: Sequence[str], stop: threading.Event) -> None:
        """Stop leaves the rest unopened."""
        pending = [name for name in runtimes if name not in self.reports]
        if not pending and self.scanned:
            return
        with suppress(WorkerLost), self._site.lease(stop), ThreadPoolExecutor(1 + len(pending)) as pool:
            scanning = None if self.scanned else pool.submit(self._scan, stop)
            reports = [pool.submit(self._report, name, stop) for name in pending]
            if scanning:
                (self.scanned,) = gathered([scanning], stop)
            self.reports |= zip(pending, gathered(reports, stop), strict=True)

    def _scan(self, stop: threading.Event) -> Inventory:
        try:
            return self._crew.ask(self._crew.worker(messages.SYSTEM), messages.Scan(), messages.Scanned, stop).inventory
        except WorkerLost as lost:
            if lost.outcome is Outcome.CANCELLED:
                raise
            # A driver library that crashes or hangs costs only what it would have added.
            return self._site.survey(None, [])

    def _report(self, runtime: str, stop: threading.Event) -> RuntimeReport:
        try:
            report = self._crew.open(worker := self._crew.worker(runtime), stop)
            if runtime in OPTIONAL and any(found.kind is not DeviceKind.CPU for found in report.sightings):
                # Listing an accelerator makes these runtimes take hold of it.
                self._crew.supervisor.discard(worker)
            return report
        except WorkerLost as lost:
            if lost.outcome is Outcome.CANCELLED:
                raise
            return RuntimeReport(runtime=runtime, error=str(lost))
