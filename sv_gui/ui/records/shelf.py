"""The library as the window sees it: listed at once, verified a part at a time, and kept up to date."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from sv_gui.api.library import open_library
from sv_gui.evidence.entry import Entry
from sv_gui.ui.banner import Banner
from sv_gui.ui.driver import Driver
from sv_gui.ui.testing_tab import TestingTab

# Looking, unlike a file watcher, also sees what other machines write to a shared folder.
_LOOK_EVERY_MS = 2000
_SCREENFUL = 30
_BATCH = 240


class Shelf(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, driver: Driver, testing: TestingTab, banner: Banner) -> None:
        super().__init__(parent)
        self._driver, self._testing, self._banner = driver, testing, banner
        self.library = open_library()
        self.kept: list[Entry] = []
        self.deleted: list[Entry] = []
        self.listed = self._watching = self._looking = self._again = False
        self._timer = QTimer(self, interval=_LOOK_EVERY_MS)
        self._timer.timeout.connect(self._look_unless_running)

    @property
    def unread(self) -> int:
        return sum(entry.reading is None for entry in (*self.kept, *self.deleted))

    def watch(self, watching: bool) -> None:
        self._watching = watching
        if watching:
            self._timer.start()
            self.look()
        else:
            self._timer.stop()

    def _look_unless_running(self) -> None:
        if not (self._testing.running or self._looking):
            self.look()

    def look(self, read_at_most: int = _SCREENFUL) -> None:
        self._again = self._looking
        if self._watching and not self._looking:
            self._looking = True
            # Verifying would take cores from a test that is being timed.
            most = read_at_most if self.listed and not self._testing.running else 0
            self._driver.in_background(partial(self._list, most), partial(self._on_listed, most))

    def _list(self, most: int) -> list[list[Entry]]:
        return [self.library.entries(deleted=deleted, read_at_most=most) for deleted in (False, True)]

    def _on_listed(self, most: int, found: list[list[Entry]] | Exception) -> None:
        self._looking = False
        if isinstance(found, Exception):
            self._timer.stop()
            self._banner.tell(str(found))
            return
        if found != [self.kept, self.deleted] or not self.listed:
            (self.kept, self.deleted), self.listed = found, True
            self.changed.emit()
        if self._again or (self.unread and not self._testing.running):
            self.look(_BATCH if most and not self._again else _SCREENFUL)

    def change(self, job: Callable[[], Any], then: Callable[[Any], None]) -> None:
        """`then` gets the job's answer, unless it failed."""

        def done(answer: Any) -> None:
            if isinstance(answer, Exception):
                self._banner.tell(str(answer))
            else:
                then(answer)
            self.look()

        self._driver.in_background(job, done)
