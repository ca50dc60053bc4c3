"""What a lab knows of another machine, and its link there. Nothing in it falls back on this machine."""

import threading
from collections.abc import Callable, Sequence

from sv_gui.engine.host import Host, HostError
from sv_gui.engine.link import Link
from sv_gui.engine.login import Login
from sv_gui.engine.process import STOPPED, WorkerLost
from sv_gui.engine.prompts import Prompter
from sv_gui.evidence.hardware import Inventory, RuntimeReport
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.protocol.link import Introduce, Introduced, Survey, Surveyed


class Remote:
    def __init__(
        self, host: Host, patience_s: float, prompter: Prompter | None, on_lost: Callable[[str], None]
    ) -> None:
        self._host, self._patience_s, self._prompter, self._on_lost = host, patience_s, prompter, on_lost
        self._link: Link | None = None
        self._closed = False
        self.about: Introduced | None = None
        self._last: tuple[Survey | None, Inventory] | None = None

    @property
    def lost(self) -> str | None:
        return self._link.lost if self._link else None

    @property
    def link(self) -> Link:
        if self._link is None:
            raise WorkerLost(STOPPED, Outcome.CANCELLED)
        return self._link

    def connect(self, stop: threading.Event) -> bool:
        """Whether it had to log in. Raises HostError."""
        if fresh := self._link is None or self._link.lost is not None:
            login, silence_s = Login(self._host, self._prompter), self._patience_s / 2
            login.complete(self._patience_s, silence_s, lambda: stop.is_set() or self._closed)
            self._link, self._last = Link(login, silence_s, self._on_lost), None
            if self._closed:
                self._link.close()
        if fresh or self.about is None:
            self.introduce()
        return fresh

    def introduce(self, label: str | None = None, enable_tpu: bool = False) -> None:
        """Raises HostError."""
        try:
            about = self.link.ask(lambda number: Introduce(number, label, enable_tpu), Introduced, self._patience_s)
        except WorkerLost as lost:
            raise HostError(f"{self._host}: {lost}") from lost
        if self.about and about.machine_id != self.about.machine_id:
            self.link.close()
            raise HostError(f"{self._host} is now another machine than before. Scan it again before testing it.")
        self.about, self._last = about, self._last and (None, self._last[1])

    def survey(self, scanned: Inventory | None, reports: Sequence[RuntimeReport]) -> Inventory:
        """With the link lost, what was last known. Raises HostError if that is nothing."""
        asked = Survey(0, scanned, tuple(reports))
        if self._last is None or self._last[0] != asked:
            try:
                found = self.link.ask(lambda number: Survey(number, scanned, asked.reports), Surveyed, self._patience_s)
                self._last = asked, found.inventory
            except WorkerLost as lost:
                if self._last is None or lost.outcome is not Outcome.CANCELLED:
                    raise HostError(f"{self._host}: {lost}") from lost
        return self._last[1]

    def forget(self) -> None:
        self.about = self._last = None

    def close(self) -> None:
        self._closed = True
        if self._link:
            self._link.close()
