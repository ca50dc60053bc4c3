"""Conducting a study, and what comes of it."""

import os
import threading
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sv_gui.engine.bench import Bench, Listener
from sv_gui.engine.lab import Lab
from sv_gui.evidence.record import Record, Result
from sv_gui.evidence.standing import shortfalls
from sv_gui.store import journal
from sv_gui.studies.catalogue import Study

PathLike = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Run:
    record: Record
    # Where it was saved; None if that failed, and then `save_error` says why.
    path: Path | None
    save_error: str | None

    @property
    def results(self) -> tuple[Result, ...]:
        return self.record.results

    @property
    def shortfalls(self) -> list[str]:
        return shortfalls(self.record)

    @property
    def ok(self) -> bool:
        """Nothing failed, and every device, operation and format that was asked for is verified."""
        return not self.shortfalls

    def __repr__(self) -> str:
        from sv_gui.export.terminal import as_text

        return as_text(self.record)


def conduct_with(build: Callable[[dict[str, Any]], Study], options: dict[str, Any]) -> Run:
    """Takes out the options that every study has, and builds the study from the rest."""
    lab, listener, stop = (options.pop(option, None) for option in ("lab", "listener", "stop"))
    return conduct(build(options), lab, listener, stop)


def conduct(study: Study, lab: Lab | None, listener: Listener | None, stop: threading.Event | None) -> Run:
    """Runs a study, saving as it goes."""
    journal.recover_interrupted()
    kept, stop = journal.Journal(), stop or threading.Event()
    with nullcontext(lab) if lab else Lab() as in_use:
        try:
            study(Bench(in_use, kept.record_id, [kept, listener or Listener()], stop))
        except BaseException:
            kept.seal("interrupted")
            raise
        finally:
            in_use.release_buffers()
    record = kept.seal("stopped" if stop.is_set() else "complete")
    assert record is not None
    return Run(record, kept.saved_as, kept.save_error)
