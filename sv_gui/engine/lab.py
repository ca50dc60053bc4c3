"""One machine, as studies and scripts see it."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from sv_gui.engine.casework import Job, perform, route_of
from sv_gui.engine.crew import Crew, gathered
from sv_gui.engine.discovery import Discovery
from sv_gui.engine.host import Host, host_named
from sv_gui.engine.process import WorkerLost
from sv_gui.engine.site import Site
from sv_gui.engine.sizing import thread_counts
from sv_gui.engine.supervisor import Answer, Progress
from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import Ending, Facts, Search
from sv_gui.evidence.hardware import Device, Identifiers, Inventory
from sv_gui.evidence.readings import Reading
from sv_gui.language import N_
from sv_gui.protocol import messages
from sv_gui.protocol.messages import SYSTEM, Budget
from sv_gui.protocol.wire import Request

if TYPE_CHECKING:
    from sv_gui.engine.prompts import Prompter
    from sv_gui.engine.remote import Remote

PATIENCE_S = 30.0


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
        self._site = self._remote or Site()
        self._hire()

    def __enter__(self) -> "Lab":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._crew.supervisor.close()
        self._site.close()

    def _hire(self) -> None:
        self._crew = Crew(self._site, self._patience_s, lambda: self.simulated)
        self._found = Discovery(self._site, self._crew)

    def _start_afresh(self) -> None:
        previous = self._crew
        self._hire()
        previous.supervisor.close()

    def connect(self, stop: threading.Event | None = None) -> None:
        """Logs in to the host, unless there is none or the link is up. Raises HostError."""
        if self._site.connect(stop or threading.Event()):
            self._start_afresh()

    def _reach(self, stop: threading.Event | None = None) -> None:
        """It never logs in a second time, so that one record cannot span two links."""
        if not self._site.known:
            self.connect(stop)

    @property
    def connected(self) -> bool:
        """Whether `connect` has nothing to do."""
        return self._site.known and not self._site.lost

    @property
    def link_lost(self) -> str | None:
        """Why the link to the host ended, until `connect` makes another."""
        return self._site.lost

    def label_host(self, label: str) -> None:
        """Saves the host's label on the host, where its own copy of the app finds it too. Raises HostError."""
        assert self._remote is not None
        self.connect()
        self._remote.introduce(label)

    @property
    def runtimes(self) -> tuple[str, ...]:
        self._reach()
        return (*self._site.runtimes, *["simulated"] * bool(self.simulated))

    @contextmanager
    def simulating(self) -> Iterator[None]:
        """Adds a simulated device for a while, unless it has some already."""
        before, self.simulated = self.simulated, self.simulated or ["sound"]
        try:
            yield
        finally:
            self.simulated = before

    def has_opened(self, runtime: str) -> bool:
        return runtime in self._found.reports

    def forget(self) -> None:
        """The next inventory starts afresh, so it sees a driver or runtime installed since."""
        self._site.forget()
        self._start_afresh()

    def inventory(self, runtimes: Sequence[str] | None = None, stop: threading.Event | None = None) -> Inventory:
        """The devices as the system and every runtime opened so far see them. Opens `runtimes`, or all."""
        self._reach(stop)
        found, installed = self._found, self.runtimes
        found.extend_to([name for name in installed if runtimes is None or name in runtimes], stop or threading.Event())
        return self._site.survey(found.scanned, [found.reports[name] for name in installed if name in found.reports])

    def identifiers(self, stop: threading.Event) -> tuple[Identifiers, ...]:
        """The host name, serial numbers and UUIDs, for a support claim."""
        request = messages.Identify(self.inventory([], stop).devices)
        try:
            with self._site.lease(stop):
                return self.ask(None, request, messages.Identified, stop, lambda _: None).identifiers
        except WorkerLost as lost:
            return (Identifiers(subject="machine", unknown=dict.fromkeys(("serial", "uuid"), str(lost))),)

    def run_case(self, device: Device, case: Case, budget: Budget, stop: threading.Event, progress: Progress) -> Facts:
        return self.run_together([(device, case, budget)], stop, progress)[0]

    def run_together(self, jobs: Sequence[Job], stop: threading.Event, progress: Progress) -> list[Facts]:
        """At the same time, under one lease, each in a worker of its own."""
        try:
            with self.leased(stop, progress):
                if len(jobs) == 1:
                    return [perform(self._crew, jobs[0], stop, progress)]
                with ThreadPoolExecutor(len(jobs)) as pool:
                    running = [pool.submit(perform, self._crew, job, stop, progress, at) for at, job in enumerate(jobs)]
                    return gathered(running, stop)
        except WorkerLost as lost:
            return [Facts(opened=True, ending=Ending(lost.outcome, str(lost))) for _ in jobs]

    def find_fastest(self, device: Device, case: Case, stop: threading.Event, progress: Progress) -> messages.Found:
        """If the search fails, the case stands as it is, and the record says so."""
        request = messages.Find(case, route_of(device, case).handle, thread_counts(device, case))
        try:
            with self.leased(stop, progress):
                return self.ask(case, request, messages.Found, stop, progress)
        except WorkerLost as lost:
            return messages.Found(case, Search(trials=0, spent_s=0.0, notes=(N_(f"The search failed. {lost}"),)))

    def leased(self, stop: threading.Event, progress: Progress) -> AbstractContextManager[None]:
        """Has the machine to itself. Raises WorkerLost when stopped while it waits."""
        self._reach(stop)
        return self._site.lease(stop, lambda: progress(messages.Step(N_("Waiting for other work on this machine"), 0)))

    def ask(
        self, case: Case | None, request: Request, answer: type[Answer], stop: threading.Event, progress: Progress
    ) -> Answer:
        """Asks the case's worker, or with no case the machine's own. It takes no lease. Raises WorkerLost."""
        self._reach(stop)
        worker = self._crew.ready_for(case, stop, progress) if case else self._crew.worker(SYSTEM)
        return self._crew.ask(worker, request, answer, stop, progress)

    def expected_projections(self, case: Case) -> tuple[int, ...] | None:
        """In a worker, so that a large challenge costs the caller no memory. Raises WorkerLost."""
        worker, request, patience_s = self._crew.worker(SYSTEM), messages.Expect(case), 20 * self._patience_s
        return self._crew.ask(worker, request, messages.Expected, threading.Event(), patience_s=patience_s).projections

    def release_buffers(self) -> None:
        self._crew.supervisor.release_buffers()

    def readings(self, devices: Sequence[Device], stop: threading.Event) -> tuple[Reading, ...]:
        """Waits while a case is being timed. Empty if the probes hang or crash."""
        try:
            with self._site.lease(stop):
                worker, request = self._crew.worker(SYSTEM), messages.Read(tuple(devices))
                return self._crew.ask(worker, request, messages.Readings, stop, patience_s=5).readings
        except WorkerLost:
            return ()
