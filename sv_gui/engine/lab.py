"""One machine: what it has, and the workers that compute on it."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

from sv_gui.engine.ceiling import ceiling_for
from sv_gui.engine.host import Host, host_named
from sv_gui.engine.lease import lease
from sv_gui.engine.process import Worker, WorkerLost, WorkerProcess
from sv_gui.engine.sizing import thread_counts
from sv_gui.engine.supervisor import Progress, Supervisor
from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import Ending, Facts, Search
from sv_gui.evidence.hardware import Device, Identifiers, Inventory, Route, RuntimeReport
from sv_gui.evidence.readings import Reading
from sv_gui.evidence.soak import SoakLog
from sv_gui.evidence.vocabulary import DeviceKind, Outcome
from sv_gui.inventory.merge import merge
from sv_gui.inventory.scan import scan
from sv_gui.protocol import messages
from sv_gui.protocol.messages import SYSTEM, Budget
from sv_gui.protocol.runtimes import CORE, OPTIONAL, is_installed
from sv_gui.protocol.variants import environment_for
from sv_gui.protocol.wire import Reply, Request

if TYPE_CHECKING:
    from sv_gui.engine.prompts import Prompter
    from sv_gui.engine.remote import Remote

Answer = TypeVar("Answer")
ReplyT = TypeVar("ReplyT", bound=Reply)
PATIENCE_S = 30.0
# Importing torch from a cold network disk takes this much longer than any other step.
_IMPORT_PATIENCE = 4


class Lab:
    """Reuse one for several runs, and its workers stay warm. Close it to end them."""

    def __init__(
        self,
        *,
        host: Host | str | None = None,
        simulated: Sequence[str] = (),
        patience_s: float = PATIENCE_S,
        prompter: "Prompter | None" = None,
        on_lost: Callable[[str], None] = lambda _: None,
    ) -> None:
        """`simulated` adds made-up accelerators, each "sound", "slow" or "wrong".

        With `host`, the lab is on that machine, and logs in when first used. ssh asks its questions on the
        terminal, unless there is a `prompter` to take them. `on_lost` hears why the link ended.
        """
        self.host = host if host is None or isinstance(host, Host) else host_named(host)
        self.simulated, self._patience_s = simulated, patience_s
        self._remote: Remote | None = None
        if self.host:
            from sv_gui.engine import remote

            self._remote = remote.Remote(self.host, patience_s, prompter, on_lost)
        self._supervisor = Supervisor(self._spawn)
        self._scanned: Inventory | None = None
        self._reports: dict[str, RuntimeReport] = {}
        self._opened: set[Worker] = set()
        self._holders: dict[str, Worker] = {}

    def __enter__(self) -> "Lab":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._supervisor.close()
        if self._remote:
            self._remote.close()

    def _spawn(self, name: str, environment: Mapping[str, str]) -> Worker:
        return (self._remote.link.start_worker if self._remote else WorkerProcess)(name, environment)

    def connect(self, stop: threading.Event | None = None) -> None:
        """Logs in to the host, unless there is none or the link is up. Raises HostError."""
        if self._remote and self._remote.connect(stop or threading.Event()):
            self._start_afresh()

    @property
    def link_lost(self) -> str | None:
        """Why the link to the host ended, until `connect` makes another."""
        return self._remote.lost if self._remote else None

    def _reached(self, stop: threading.Event | None = None) -> "Remote":
        """It never logs in a second time, so that one record cannot span two links."""
        assert self._remote is not None
        if self._remote.about is None:
            self.connect(stop)
        return self._remote

    def change_host(self, *, label: str | None = None, enable_tpu: bool = False) -> None:
        """Saves the host's label there, or enables its TPU runtime for as long as the link lasts."""
        self._reached().introduce(label, enable_tpu)

    @property
    def runtimes(self) -> tuple[str, ...]:
        about = self._reached().about if self._remote else None
        installed = about.runtimes if about else (*CORE, *filter(is_installed, OPTIONAL))
        return (*installed, *["simulated"] * bool(self.simulated))

    @contextmanager
    def simulating(self) -> Iterator[None]:
        """Adds a simulated device for a while, unless it has some already."""
        before, self.simulated = self.simulated, self.simulated or ["sound"]
        try:
            yield
        finally:
            self.simulated = before

    def has_opened(self, runtime: str) -> bool:
        return runtime in self._reports

    def forget(self) -> None:
        """The next inventory starts afresh, so it sees a driver or runtime installed since."""
        if self._remote:
            self._remote.forget()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._supervisor, previous = Supervisor(self._spawn), self._supervisor
        self._scanned, self._reports, self._opened = None, {}, set()
        previous.close()

    def inventory(self, runtimes: Sequence[str] | None = None, stop: threading.Event | None = None) -> Inventory:
        """The devices as the system and every runtime opened so far see them. Opens `runtimes`, or all."""
        stop = stop or threading.Event()
        if self._remote:
            self._reached(stop)
        pending = [name for name in self.runtimes if name in (self.runtimes if runtimes is None else runtimes)]
        pending = [name for name in pending if name not in self._reports]
        if pending or self._scanned is None:
            # Stop leaves the rest unopened.
            with suppress(WorkerLost), self._lease(stop):
                self._discover(pending, stop)
        reports = [self._reports[name] for name in self.runtimes if name in self._reports]
        return self._remote.survey(self._scanned, reports) if self._remote else merge(self._scanned or scan(), reports)

    def identifiers(self, stop: threading.Event) -> tuple[Identifiers, ...]:
        """The host name, serial numbers and UUIDs, for a support claim."""
        request = messages.Identify(self.inventory([], stop).devices)
        try:
            with self._lease(stop):
                return self.ask(None, request, messages.Identified, stop, lambda _: None).identifiers
        except WorkerLost as lost:
            return (Identifiers(subject="machine", unknown=dict.fromkeys(("serial", "uuid"), str(lost))),)

    def _discover(self, pending: list[str], stop: threading.Event) -> None:
        with ThreadPoolExecutor(1 + len(pending)) as pool:
            scanning = None if self._scanned else pool.submit(self._scan, stop)
            reports = [pool.submit(self._report, name, stop) for name in pending]
            if scanning:
                (self._scanned,) = _results([scanning], stop)
            self._reports |= zip(pending, _results(reports, stop), strict=True)

    def _scan(self, stop: threading.Event) -> Inventory:
        try:
            worker = self._supervisor.start(SYSTEM, {})
            return self._supervisor.ask(
                worker, messages.Scan(), messages.Scanned, patience_s=self._patience_s, stop=stop
            ).inventory
        except WorkerLost as lost:
            if lost.outcome is Outcome.CANCELLED:
                raise
            # A driver library that crashes or hangs costs only what it would have added.
            return self._remote.survey(None, []) if self._remote else scan()

    def _report(self, runtime: str, stop: threading.Event) -> RuntimeReport:
        try:
            report = self._open(worker := self._worker(runtime, {}), stop)
            if runtime in OPTIONAL and any(found.kind is not DeviceKind.CPU for found in report.sightings):
                # Listing an accelerator makes these runtimes take hold of it.
                self._supervisor.discard(worker)
            return report
        except WorkerLost as lost:
            if lost.outcome is Outcome.CANCELLED:
                raise
            return RuntimeReport(runtime=runtime, error=str(lost))

    def _worker(self, runtime: str, environment: dict[str, str]) -> Worker:
        if runtime == "simulated":
            environment = {**environment, messages.SIMULATED_DEVICES: ",".join(self.simulated)}
        return self._supervisor.start(runtime, environment)

    def _open(self, worker: Worker, stop: threading.Event) -> RuntimeReport:
        patience_s = _IMPORT_PATIENCE * self._patience_s
        opened = self._supervisor.ask(worker, messages.Open(), messages.Opened, patience_s=patience_s, stop=stop)
        self._opened.add(worker)
        return opened.report

    def _ready_worker(self, case: Case, extra: dict[str, str], stop: threading.Event, progress: Progress) -> Worker:
        worker = self._worker(case.runtime, environment_for(case.variant) | extra)
        if case.threads is None:
            # Another runtime's idle worker would keep the device's memory, and count as other load.
            if (holder := self._holders.get(case.device, worker)) is not worker and not extra:
                self._supervisor.discard(holder)
            self._holders[case.device] = worker
        if worker not in self._opened:
            progress(messages.Step(f"Opening {case.runtime}", 0))
            self._open(worker, stop)
        return worker

    def run_case(self, device: Device, case: Case, budget: Budget, stop: threading.Event, progress: Progress) -> Facts:
        return self.run_together([(device, case, budget)], stop, progress)[0]

    def run_together(
        self, jobs: Sequence[tuple[Device, Case, Budget]], stop: threading.Event, progress: Progress
    ) -> list[Facts]:
        """At the same time, under one lease, each in a worker of its own."""
        try:
            with self.leased(stop, progress):
                if len(jobs) == 1:
                    return [self._run(*jobs[0], stop, progress, lane=None)]
                with ThreadPoolExecutor(len(jobs)) as pool:
                    running = [pool.submit(self._run, *job, stop, progress, lane=at) for at, job in enumerate(jobs)]
                    return _results(running, stop)
        except WorkerLost as lost:
            return [Facts(opened=True, ending=Ending(lost.outcome, str(lost))) for _ in jobs]

    def _run(
        self,
        device: Device,
        case: Case,
        budget: Budget,
        stop: threading.Event,
        progress: Progress,
        lane: int | None,
    ) -> Facts:
        """Whatever befalls the worker costs this case alone, and a soak keeps what it had reported."""
        route, log, facts = _route(device, case), SoakLog(), Facts(opened=True)

        def hear(news: messages.News) -> None:
            nonlocal facts
            if isinstance(news, messages.SoFar):
                facts = news.facts
            elif isinstance(news, messages.Soaking):
                log.add(news.pulse)
            progress(news)

        try:
            worker = self._ready_worker(case, {"SV_GUI_LANE": str(lane)} if lane else {}, stop, progress)
            request = messages.Run(case, route.handle, budget, device if case.role == "soak" else None)
            facts = self._supervisor.ask(
                worker, request, messages.Done, patience_s=self._patience_s, stop=stop, progress=hear
            ).facts
            if lane:
                self._supervisor.discard(worker)
        except WorkerLost as lost:
            facts.ending = Ending(lost.outcome, str(lost))
        if log.windows:
            facts.checks.append(log.check(concurrent=lane is not None))
        if facts.method is not None:
            facts.ceiling = ceiling_for(device, route, case, facts)
        return facts

    def find_fastest(self, device: Device, case: Case, stop: threading.Event, progress: Progress) -> messages.Found:
        """If the search fails, the case stands as it is, and the record says so."""
        try:
            with self.leased(stop, progress):
                worker = self._ready_worker(case, {}, stop, progress)
                request = messages.Find(case, _route(device, case).handle, thread_counts(device, case))
                return self._supervisor.ask(
                    worker, request, messages.Found, patience_s=self._patience_s, stop=stop, progress=progress
                )
        except WorkerLost as lost:
            return messages.Found(case, Search(trials=0, spent_s=0.0, notes=(f"The search failed. {lost}",)))

    def leased(self, stop: threading.Event, progress: Progress) -> AbstractContextManager[None]:
        """Has the machine to itself. Raises WorkerLost when stopped while it waits."""
        return self._lease(stop, lambda: progress(messages.Step("Waiting for other work on this machine", 0)))

    def _lease(self, stop: threading.Event, on_wait: Callable[[], None] = lambda: None) -> AbstractContextManager[None]:
        return (self._remote.link.lease if self._remote else lease)(stop, on_wait)

    def ask(
        self, case: Case | None, request: Request, answer: type[ReplyT], stop: threading.Event, progress: Progress
    ) -> ReplyT:
        """Asks the case's worker, or with no case the machine's own. It takes no lease. Raises WorkerLost."""
        worker = self._ready_worker(case, {}, stop, progress) if case else self._supervisor.start(SYSTEM, {})
        return self._supervisor.ask(worker, request, answer, patience_s=self._patience_s, stop=stop, progress=progress)

    def expected_projections(self, case: Case) -> tuple[int, ...] | None:
        """In a worker, so that a large challenge costs the caller no memory. Raises WorkerLost."""
        worker, request = self._supervisor.start(SYSTEM, {}), messages.Expect(case)
        return self._supervisor.ask(
            worker, request, messages.Expected, patience_s=20 * self._patience_s, stop=threading.Event()
        ).projections

    def release_buffers(self) -> None:
        self._supervisor.release_buffers()

    def readings(self, devices: Sequence[Device], stop: threading.Event) -> tuple[Reading, ...]:
        """Waits while a case is being timed. Empty if the probes hang or crash."""
        try:
            with self._lease(stop):
                worker = self._supervisor.start(SYSTEM, {})
                request = messages.Read(tuple(devices))
                return self._supervisor.ask(worker, request, messages.Readings, patience_s=5, stop=stop).readings
        except WorkerLost:
            return ()


def _route(device: Device, case: Case) -> Route:
    return next(route for route in device.routes if route.runtime == case.runtime)


def _results(running: Sequence[Future[Answer]], stop: threading.Event) -> list[Answer]:
    try:
        return [future.result() for future in running]
    except KeyboardInterrupt:
        # Or leaving the pool would wait for all of them.
        stop.set()
        raise
