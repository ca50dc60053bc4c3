"""Finds record files, and verifies and summarises them: many at a time in processes of their own."""

import gc
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import structs

from sv_gui.api.records import load
from sv_gui.api.runs import PathLike
from sv_gui.engine.lab import Lab
from sv_gui.engine.process import PACKAGE_PARENT
from sv_gui.evidence.entry import Reading
from sv_gui.evidence.record import FORMAT, Record, case_of, conclude
from sv_gui.evidence.summary import summary_of
from sv_gui.evidence.verdict import RULES_VERSION
from sv_gui.language import ENGLISH, N_, speaking
from sv_gui.store.record_file import DamagedRecord, NotARecord, RecordError, read_text
from sv_gui.studies.verify import Claim, Replayer, audit_but_for_challenges

MAX_FOLDER_ENTRIES = 100_000
_SUFFIXES = (".json", ".html", ".journal")
# Starting a process costs about as much as reading this much.
_BYTES_FOR_A_PROCESS = 8 * 2**20
_MOST_PROCESSES = 8
# Not multiprocessing, which would run the caller's script again, or fork a window.
_LAUNCH = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import serve; serve()"
# It stands only once its claims are borne out.
_Provisional = tuple[Reading, list[Claim]]


class _Marked(msgspec.Struct):
    format: object = None
    digest: object = None


def as_paths(given: Iterable[PathLike]) -> list[Path]:
    return [Path(path).expanduser() for path in given]


def record_files(paths: Iterable[Path]) -> list[Path]:
    """The files themselves, and whatever could be a record in the folders and below them."""
    return list(dict.fromkeys(found for path in paths for found in (_under(path) if path.is_dir() else [path])))


def _under(folder: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise ValueError(N_(f"{error.filename} cannot be read: {error.strerror}.")) from error

    found, seen = [], 0
    for root, folders, files in os.walk(folder, onerror=refuse):
        if (seen := seen + len(folders) + len(files)) > MAX_FOLDER_ENTRIES:
            raise ValueError(N_(f"{folder} holds over {MAX_FOLDER_ENTRIES:,} files. Give the folder of the records."))
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(root, name) for name in files if name.lower().endswith(_SUFFIXES) and not name.startswith(".")]
    return sorted(found)


class Reader:
    """Makes every check of `sv-gui verify`. Records that share an exact challenge share its replay."""

    def __init__(self) -> None:
        self._replayer = Replayer()

    def readings(self, paths: Sequence[Path]) -> list[Reading]:
        readings = []
        with Lab() as lab:
            for path, (reading, claims) in zip(paths, _read_all(paths), strict=True):
                problems = self._replayer.problems(claims, lab)
                readings.append(Reading(None, _not_verified(path, problems)) if problems else reading)
        return readings

    def verified(self, record: Record, name: object, lab: Lab) -> Record:
        """With the verdicts of today's rules. Raises DamagedRecord."""
        found, claims = audit_but_for_challenges(record)
        if problems := found.problems or self._replayer.problems(claims, lab):
            raise DamagedRecord(_not_verified(name, problems))
        return _by_present_rules(record)


def _not_verified(name: object, problems: Sequence[str]) -> str:
    return encodable(N_(f"{name} does not verify. {problems[0]}"))


def encodable(text: str) -> str:
    """A file's name need not be valid UTF-8."""
    return text.encode(errors="replace").decode()


def _by_present_rules(record: Record) -> Record:
    """A record of other rules verifies whatever verdicts it states, so those must not be the ones that count."""
    if record.rules_version == RULES_VERSION:
        return record
    results = (conclude(found.id, case_of(found), found.facts, simulated=found.simulated) for found in record.results)
    return structs.replace(record, results=tuple(results))


# What is kept must not depend on who looked first.
@speaking(ENGLISH)
def _read(path: Path) -> _Provisional:
    try:
        found, claims = audit_but_for_challenges(record := load(path))
    except RecordError as error:
        return Reading(None, encodable(str(error)), isinstance(error, NotARecord) and is_foreign(path)), []
    if found.problems:
        return Reading(None, _not_verified(path, found.problems)), []
    return Reading(summary_of(_by_present_rules(record))), claims


def is_foreign(path: Path) -> bool:
    """An empty or cut file is not: it may be all that a dying node wrote."""
    with suppress(RecordError, msgspec.DecodeError, RecursionError):
        if (text := read_text(path)).lstrip().startswith("<"):
            return path.suffix.lower() != ".json"
        marked = msgspec.json.decode(text, type=_Marked | list[object])
        return isinstance(marked, list) or not (marked.format == FORMAT or str(marked.digest).startswith("sha256:"))
    return False


def _read_all(paths: Sequence[Path]) -> list[_Provisional]:
    size = 0
    for path in paths:
        with suppress(OSError):
            size += path.stat().st_size
    count = min(size // _BYTES_FOR_A_PROCESS, len(paths), os.cpu_count() or 1, _MOST_PROCESSES)
    if count < 2:
        return list(map(_read, paths))
    with ThreadPoolExecutor(count) as pool:
        shares = list(pool.map(_read_elsewhere, (paths[first::count] for first in range(count))))
    return [shares[at % count][at // count] for at in range(len(paths))]


def _read_elsewhere(paths: Sequence[Path]) -> list[_Provisional]:
    done = subprocess.run(
        [sys.executable, "-P", "-c", _LAUNCH, str(PACKAGE_PARENT)],
        input=b"\0".join(map(os.fsencode, paths)),
        capture_output=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        check=False,
    )
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ChildProcessError(N_(f"The process that reads records ended with status {done.returncode}. {last_words}"))
    return msgspec.json.decode(done.stdout, type=list[_Provisional])


def serve() -> None:
    # Parsed JSON holds no cycles, and looking for them takes a fifth of the time.
    gc.disable()
    paths = (Path(os.fsdecode(name)) for name in sys.stdin.buffer.read().split(b"\0"))
    sys.stdout.buffer.write(msgspec.json.encode(list(map(_read, paths))))
