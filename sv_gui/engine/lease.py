"""Only one thing at a time may time, probe or import on a machine, even across copies of the app."""

import hashlib
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from sv_gui.engine.process import STOPPED, WorkerLost
from sv_gui.evidence.vocabulary import Outcome

_POLL_S = 0.1


@contextmanager
def lease(stop: threading.Event, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    # The temporary folder is local even where the home is shared between machines.
    owner = hashlib.sha256(bytes(Path.home())).hexdigest()[:12]
    with ExitStack() as held:
        while True:
            if stop.is_set():
                raise WorkerLost(STOPPED, Outcome.CANCELLED)
            try:
                held.enter_context(FileLock(Path(tempfile.gettempdir(), f"sv-gui-{owner}.lock"), timeout=_POLL_S))
            except Timeout:
                on_wait()
                continue
            except OSError:
                # With nowhere to write, the run goes ahead. Other load still marks its timing as disturbed.
                pass
            break
        yield
