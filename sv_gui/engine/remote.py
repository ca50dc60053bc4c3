"""What a lab knows of another machine, and its link there. Nothing in it falls back on this machine."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager

from sv_gui.engine.host import Host, HostError
from sv_gui.engine.link import Link
from sv_gui.engine.login import Login
from sv_gui.engine.process import STOPPED, Worker, WorkerLost
from sv_gui.engine.prompts import Prompter
from sv_gui.engine.site import Site
from sv_gui.evidence.hardware import Inventory, RuntimeReport
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.language import N_
from sv_gui.protocol.link import Introduce, Introduced, Survey, Surveyed
from sv_gui.protocol.runtimes import tpu_enabled


class Remote(Site):
    def __init__(
        self, host: Host, patience_s: float, prompter: Prompter | None, on_lost: Callable[[str], None]
    ) -> None:
        self._host, self._patience_s, self._prompter, self._on_lost = host, patience_s, prompter, on_lost
        self._link: Link | None = None
        self._closed = False
        self._about: Introduced | None = None
        # The last inventory, and the question that it answered while that answer holds.
        self._surveyed: Inventory | None = None
        self._asked: Survey | None = None

    @property
    def lost(self) -> str | None:
        return self._link.lost if self._link else None

    @property
    def known(self) -> bool:
        return self._about is not None

    @property
    def runtimes(self) -> tuple[str, ...]:
        return self._about.runtimes if self._about else ()

    def _linked(self) -> Link:
        if self._link is None:
            raise WorkerLost(STOPPED, Outcome.CANCELLED)
        return self._link

    def connect(self, stop: threading.Event) -> bool:
        """Raises HostError."""
        if fresh := self._link is None or self._link.lost is not None:
            login, silence_s = Login(self._host, self._prompter), self._patience_s / 2
            login.complete(self._patience_s, silence_s, lambda: stop.is_set() or self._closed)
            self._link, self._surveyed = Link(login, silence_s, self._on_lost), None
            if self._closed:
                self._link.close()
        if fresh or not self.known:
            self.introduce()
        return fresh

    def introduce(self, label: str | None = None) -> None:
        """Saves the label there, if one is given. Raises HostError."""
        try:
            link = self._linked()
            about = link.ask(lambda number: Introduce(number, label, tpu_enabled()), Introduced, self._patience_s)
        except WorkerLost as lost:
            raise HostError(f"{self._host}: {lost}") from lost
        if self._about and about.machine_id != self._about.machine_id:
            link.close()
            raise HostError(N_(f"{self._host} is now another machine than before. Scan it again before testing it."))
        self._about, self._asked = about, None

    def spawn(self, name: str, environment: Mapping[str, str]) -> Worker:
        return self._linked().start_worker(name, environment)

    def lease(self, stop: threading.Event, on_wait: Callable[[], None] = lambda: None) -> AbstractContextManager[None]:
        return self._linked().lease(stop, on_wait)

    def survey(self, scanned: Inventory | None, reports: Sequence[RuntimeReport]) -> Inventory:
        """With the link lost, what was last known. Raises HostError if that is nothing."""
        asked = Survey(0, scanned, tuple(reports))
        if self._surveyed is None or self._asked != asked:
            try:
                link = self._linked()
                found = link.ask(lambda number: Survey(number, scanned, asked.reports), Surveyed, self._patience_s)
                self._asked, self._surveyed = asked, found.inventory
            except WorkerLost as lost:
                if self._surveyed is None or lost.outcome is not Outcome.CANCELLED:
                    raise HostError(f"{self._host}: {lost}") from lost
        return self._surveyed

    def forget(self) -> None:
        self._about = self._surveyed = None

    def close(self) -> None:
        self._closed = True
        if self._link:
            self._link.close()
