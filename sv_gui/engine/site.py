"""Where a lab's workers run: on this machine, or on another."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager

from sv_gui.engine.lease import lease
from sv_gui.engine.process import Worker, WorkerProcess
from sv_gui.evidence.hardware import Inventory, RuntimeReport
from sv_gui.inventory.merge import merge
from sv_gui.inventory.scan import scan
from sv_gui.protocol.runtimes import installed_runtimes


class Site:
    """This machine. `Remote` overrides every method, so that nothing meant for another machine happens here."""

    @property
    def lost(self) -> str | None:
        """Why it can no longer be reached."""
        return None

    @property
    def known(self) -> bool:
        """Whether it has said what it has installed."""
        return True

    @property
    def runtimes(self) -> tuple[str, ...]:
        return installed_runtimes()

    def connect(self, stop: threading.Event) -> bool:
        """Whether it had to log in, which leaves no earlier worker alive."""
        return False

    def spawn(self, name: str, environment: Mapping[str, str]) -> Worker:
        return WorkerProcess(name, environment)

    def lease(self, stop: threading.Event, on_wait: Callable[[], None] = lambda: None) -> AbstractContextManager[None]:
        return lease(stop, on_wait)

    def survey(self, scanned: Inventory | None, reports: Sequence[RuntimeReport]) -> Inventory:
        """With nothing scanned, it looks for itself, without the drivers' libraries."""
        return merge(scanned or scan(), reports)

    def forget(self) -> None:
        pass

    def close(self) -> None:
        pass
