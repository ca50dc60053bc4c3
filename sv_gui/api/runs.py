"""Conducting a study, and what comes of it."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import UNSET

from sv_gui.engine.bench import Bench, Listener
from sv_gui.engine.lab import Lab
from sv_gui.evidence.record import Record, Result
from sv_gui.evidence.standing import shortfalls
from sv_gui.store import journal
from sv_gui.store.identity import tidy_label
from sv_gui.studies.catalogue import Study

PathLike = str | os.PathLike[str]
_POLL_S = 0.05


@dataclass(frozen=True, repr=False)
class Run:
    record: Record
    # Where it was saved; None if that failed, and then `save_error` says why.
    path: Path | None
    save_error: str | None
    # Why the link to a host ended before the run did.
    link_error: str | None = None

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


class _StopOrLoss(threading.Event):
    """A lost link ends a study just as Stop does, without touching the caller's event."""

    def __init__(self, stop: threading.Event, lab: Lab) -> None:
        super().__init__()
        self._stop, self._lab = stop, lab

    def is_set(self) -> bool:
        return self._stop.is_set() or self._lab.link_lost is not None

    def set(self) -> None:
        self._stop.set()

    def wait(self, timeout: float | None = None) -> bool:
        until = time.monotonic() + (float("inf") if timeout is None else timeout)
        while not self.is_set() and (left_s := until - time.monotonic()) > 0:
            self._stop.wait(min(left_s, _POLL_S))
        return self.is_set()


def conduct_with(build: Callable[[dict[str, Any]], Study], options: dict[str, Any]) -> Run:
    """Takes out the options that every study has, and builds the study from the rest."""
    common = ("lab", "host", "listener", "stop", "label", "identify")
    lab, host, listener, stop, label, identify = (options.pop(option, None) for option in common)
    if lab is not None and host is not None:
        raise ValueError("Give a lab or a host, not both. Lab(host=...) makes a lab on another machine.")
    if not isinstance(identify, bool | None):
        raise ValueError(f"identify must be True or False, not {identify!r}.")
    study = build(options)
    with nullcontext(lab) if lab else Lab(host=host) as in_use:
        return conduct(study, in_use, listener, stop, label=label, identify=bool(identify))


def conduct(
    study: Study,
    lab: Lab,
    listener: Listener | None,
    stop: threading.Event | None,
    *,
    label: str | None = None,
    identify: bool = False,
) -> Run:
    """Runs a study, saving as it goes. Raises HostError if the lab's host cannot be reached."""
    stated = {} if label is None else {"label": tidy_label(label) or None}
    journal.recover_interrupted()
    lab.connect(stop := stop or threading.Event())
    ending = _StopOrLoss(stop, lab) if lab.host else stop
    kept = journal.Journal(**stated, identifiers=lab.identifiers(ending) if identify else UNSET)
    try:
        study(Bench(lab, kept.record_id, [kept, listener or Listener()], ending))
    except BaseException:
        kept.seal("interrupted")
        raise
    finally:
        lab.release_buffers()
    lost = None if stop.is_set() else lab.link_lost
    record = kept.seal("interrupted" if lost else "stopped" if stop.is_set() else "complete")
    assert record is not None
    return Run(record, kept.saved_as, kept.save_error, lost)
