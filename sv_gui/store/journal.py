"""A run is saved as it goes: each result is appended to a journal, which is sealed into the record."""

import os
import re
import threading
import time
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

import msgspec
from filelock import FileLock, Timeout
from msgspec import structs

from sv_gui.engine.bench import Listener
from sv_gui.evidence.case import Case
from sv_gui.evidence.checks import Window
from sv_gui.evidence.facts import Ending, Facts
from sv_gui.evidence.hardware import Inventory
from sv_gui.evidence.record import FORMAT, SCHEMA_VERSION, Experiment, Record, Result, conclude
from sv_gui.evidence.soak import Pulse, SoakLog, merged
from sv_gui.evidence.verdict import RULES_VERSION
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.language import N_
from sv_gui.store.folders import records_folder, write_atomically
from sv_gui.store.identity import identified, node_key
from sv_gui.store.record_file import DamagedRecord, RecordError, sealed, write_record
from sv_gui.version import VERSION

SUFFIX = ".journal"
_SOAK_SAVED_EVERY_S = 10
# A shared folder's locks may not reach across machines, so another's files are left alone until this old.
_ABANDONED_AFTER_S = 24 * 3600
# What a kill can leave behind: a file that was being written, or the lock of a journal that is gone.
_LEFTOVER = re.compile(r"\.[0-9a-f]+\.partial|[\d-]+-[0-9a-f]+\.lock")


class _Entry(msgspec.Struct, omit_defaults=True):
    """A line of the journal. A later heading replaces an earlier one."""

    heading: Record | None = None
    result: Result | None = None
    # A soak is too long to save only when it ends.
    soak: tuple[Case, Pulse] | None = None
    # With a heading: the machine whose process writes the journal.
    node: str | None = None


def _assemble(heading: Record, results: list[Result]) -> Record:
    ids = tuple(result.id for result in results)
    experiments = tuple(structs.replace(experiment, results=ids) for experiment in heading.experiments)
    return sealed(structs.replace(heading, experiments=experiments, results=tuple(results)))


def _owner_lock(journal: Path) -> FileLock:
    """Held for as long as the run lives; the system frees it when the process dies."""
    return FileLock(journal.with_suffix(".lock"), timeout=0, thread_local=False)


def _remove(journal: Path, lock: FileLock) -> None:
    with suppress(OSError):
        journal.unlink()
        lock.release()
        Path(lock.lock_file).unlink()


class Journal(Listener):
    """Holds the whole run in memory too, so that a full disk loses nothing."""

    def __init__(self, **stated: Any) -> None:
        """`stated` replaces fields of the record's machine."""
        self._stated = stated
        self.record_id, self._started = uuid.uuid4().hex[:16], datetime.now(UTC)
        self._path = records_folder() / f"{self._started:%Y-%m-%d-%H%M%S}-{self.record_id}{SUFFIX}"
        self._lock = _owner_lock(self._path)
        self._heading: Record | None = None
        self._results: list[Result] = []
        self._soaks: dict[str, Case] = {}
        self._unwritten: dict[str, Window] = {}
        self._writing = threading.Lock()
        self.saved_as: Path | None = None
        self.save_error: str | None = None

    def on_experiment(self, experiment: Experiment, inventory: Inventory) -> None:
        inventory = identified(inventory)
        self._heading = Record(
            format=FORMAT,
            schema_version=SCHEMA_VERSION,
            rules_version=RULES_VERSION,
            app_version=VERSION,
            id=self.record_id,
            started=self._started.isoformat(timespec="seconds"),
            status="interrupted",
            machine=structs.replace(inventory.machine, **self._stated),
            runtimes=inventory.runtimes,
            devices=inventory.devices,
            experiments=(experiment,),
            results=(),
        )
        self._append(_Entry(heading=self._heading, node=node_key()))

    def on_case(self, case: Case, number: int, total: int, remaining_s: float) -> None:
        if case.role == "soak":
            self._soaks[case.device] = case

    def on_pulse(self, device: str, pulse: Pulse) -> None:
        earlier = self._unwritten.pop(device, None)
        window = merged(earlier, pulse.window) if earlier else pulse.window
        if pulse.mismatches or window.span_s >= _SOAK_SAVED_EVERY_S:
            self._append(_Entry(soak=(self._soaks[device], Pulse(window=window, mismatches=pulse.mismatches))))
        else:
            self._unwritten[device] = window

    def on_result(self, result: Result) -> None:
        self._results.append(result)
        self._append(_Entry(result=result))

    def _append(self, entry: _Entry) -> None:
        # Sealing tries again, and reports if that fails too.
        with self._writing, suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            # Some cluster file systems have no locks, and the journal matters more.
            with suppress(OSError, NotImplementedError):
                if not self._lock.is_locked:
                    self._lock.acquire()
            if not self._path.exists():
                # So that a journal, once there, can always be read.
                first = _Entry(heading=self._heading, node=node_key())
                write_atomically(self._path, msgspec.json.encode(first))
                if entry == first:
                    return
            with self._path.open("ab") as file:
                # The leading newline parts it from a line that a full disk cut short.
                file.write(b"\n" + msgspec.json.encode(entry))
                file.flush()
                # A GPU under test can take the whole machine down.
                os.fsync(file.fileno())

    def seal(self, status: Literal["complete", "stopped", "interrupted"]) -> Record | None:
        """None if the run ended before anything was known."""
        if self._heading is None:
            return None
        record, target = _assemble(structs.replace(self._heading, status=status), self._results), self._path
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            write_record(record, target.with_suffix(".json"))
        except OSError as error:
            self.save_error = N_(f"The record could not be saved in {target.parent}: {error.strerror}.")
            self._lock.release()
        else:
            self.saved_as = target.with_suffix(".json")
            _remove(target, self._lock)
        return record


def read_journal(path: Path) -> Record:
    """Everything that was written whole, as an interrupted record."""
    entries = []
    with suppress(OSError), path.open("rb") as lines:
        for line in lines:
            with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                entries.append(msgspec.json.decode(line, type=_Entry))
    headings = [entry.heading for entry in entries if entry.heading]
    if not headings or headings[-1].schema_version > SCHEMA_VERSION:
        raise DamagedRecord(N_(f"{path} holds no run that this version can read."))
    heading, results = headings[-1], [entry.result for entry in entries if entry.result]
    logs: dict[Case, SoakLog] = {}
    for case, pulse in (entry.soak for entry in entries if entry.soak):
        if not any(result.role == "soak" and result.device == case.device for result in results):
            logs.setdefault(case, SoakLog()).add(pulse)
    for case, log in logs.items():
        ending = Ending(Outcome.CANCELLED, N_("The run was interrupted during the soak."))
        facts = Facts(opened=True, checks=[log.check(concurrent=len(logs) > 1)], ending=ending)
        simulated = any(device.simulated for device in heading.devices if device.id == case.device)
        results.append(conclude(f"r{len(results) + 1}", case, facts, simulated=simulated))
    return _assemble(structs.replace(heading, status="interrupted"), results)


def _is_abandoned(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > _ABANDONED_AFTER_S


class _Writer(msgspec.Struct):
    node: str | None = None


def _may_recover(journal: Path) -> bool:
    with journal.open("rb") as lines, suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return msgspec.json.decode(lines.readline(), type=_Writer).node == node_key() or _is_abandoned(journal)
    return True


def recover_interrupted() -> list[Path]:
    """Seals the journals of runs that died, and leaves those of live runs alone."""
    recovered, folder = [], records_folder()
    names = sorted(os.listdir(folder)) if os.access(folder, os.R_OK) and folder.is_dir() else []  # noqa: PTH208
    for path in (folder / name for name in names if not name.endswith(".json")):
        with suppress(Timeout, OSError, NotImplementedError, RecordError):
            if path.suffix == SUFFIX and _may_recover(path):
                with (lock := _owner_lock(path)):
                    if not (target := path.with_suffix(".json")).exists():
                        write_record(read_journal(path), target)
                        recovered.append(target)
                    _remove(path, lock)
            elif _LEFTOVER.fullmatch(path.name) and not path.with_suffix(SUFFIX).exists() and _is_abandoned(path):
                path.unlink()
    return recovered
