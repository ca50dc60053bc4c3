"""The Selector's calibrations, kept from one program run to the next for as long as they hold."""

import time
from contextlib import suppress
from pathlib import Path

import msgspec

from sv_gui.evidence.case import Case
from sv_gui.evidence.selection import Destination
from sv_gui.language import N_
from sv_gui.store.folders import data_folder, write_atomically
from sv_gui.store.identity import node_key

# A destination that was calibrated on a busy day is never chosen, and so would never be seen to drift.
_HOLDS_DAYS = 7


class _Stored(msgspec.Struct):
    conditions: dict[str, str]
    destination: Destination


def _path(case: Case) -> Path:
    return (
        data_folder() / "calibrations" / f"{node_key()}-{case.device}-{case.runtime}-{case.operation}-{case.dtype}.json"
    )


def discard(case: Case) -> None:
    with suppress(OSError):
        _path(case).unlink()


class Calibrations:
    def __init__(self, *, afresh: bool) -> None:
        self._afresh = afresh

    def take(self, case: Case, conditions: dict[str, str]) -> Destination | str | None:
        """The calibration; or why it was discarded; or None if there was none."""
        path = _path(case)
        try:
            stored, age_s = msgspec.json.decode(path.read_bytes(), type=_Stored), time.time() - path.stat().st_mtime
        except OSError:
            return None
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            return N_("Its file was damaged.")
        for name in conditions | stored.conditions:
            if (was := stored.conditions.get(name, "–")) != (now := conditions.get(name, "–")):
                return N_(f"Changed: {name}, from {was} to {now}.")
        if self._afresh:
            return N_("A new calibration was asked for.")
        return N_(f"It was more than {_HOLDS_DAYS} days old.") if age_s > _HOLDS_DAYS * 86400 else stored.destination

    def put(self, case: Case, conditions: dict[str, str], destination: Destination) -> None:
        # With nowhere to keep it, the next run calibrates again.
        with suppress(OSError):
            _path(case).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(_path(case), msgspec.json.encode(_Stored(conditions, destination)))
