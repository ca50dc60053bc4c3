"""The summaries of a folder's records. It is only a cache: whatever is stale or damaged is read again."""

import os
import threading
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from sv_gui.evidence.entry import Entry, Reading
from sv_gui.evidence.verdict import RULES_VERSION
from sv_gui.store.folders import write_atomically
from sv_gui.version import VERSION

Read = Callable[[Sequence[Path]], list[Reading]]
# Size, times of change, and inode.
_Stamp = tuple[int, int, int, int]
_Known = dict[bytes, tuple[_Stamp, Reading]]


class Index:
    def __init__(self, folder: Path, cache: Path, read: Read) -> None:
        self._folder, self._cache, self._read = folder, cache, read
        self._known: _Known | None = None
        self._turn = threading.Lock()

    def entries(self, read_at_most: int | None = None) -> list[Entry]:
        """The newest first. Files that are not yet known are read in that order too."""
        with self._turn:
            stamps, before = self._stamps(), self._load() if self._known is None else self._known
            known = {name: found for name, found in before.items() if stamps.get(name) == found[0]}
            paths = {name: self._folder / os.fsdecode(name) for name in sorted(stamps, reverse=True)}
            unread = [name for name in paths if name not in known][:read_at_most]
            for name, reading in zip(unread, self._read([paths[name] for name in unread]), strict=True):
                known[name] = (stamps[name], reading)
            if any(known[name][1].summary for name in unread):
                self._save(known)
            self._known = known
        entries = [Entry(path, known[name][1] if name in known else None) for name, path in paths.items()]
        entries.sort(key=lambda entry: entry.when, reverse=True)
        return [entry for entry in entries if not (entry.reading and entry.reading.foreign)]

    def _stamps(self) -> dict[bytes, _Stamp]:
        stamps = {}
        with suppress(FileNotFoundError), os.scandir(os.fsencode(self._folder)) as files:
            for file in files:
                if file.name.lower().endswith(b".json") and not file.name.startswith(b"."):
                    # Another running copy may have just deleted it.
                    with suppress(FileNotFoundError):
                        seen = file.stat()
                        stamps[file.name] = (seen.st_size, seen.st_mtime_ns, seen.st_ctime_ns, seen.st_ino)
        return stamps

    def _load(self) -> _Known:
        with suppress(OSError, msgspec.DecodeError):
            heading, _, body = self._cache.read_bytes().partition(b"\n")
            if heading == _heading(body):
                return msgspec.json.decode(body, type=_Known)
        return {}

    def _save(self, known: _Known) -> None:
        # A problem may pass, as a lack of memory does, so the next start looks again.
        body = msgspec.json.encode({name: found for name, found in known.items() if found[1].summary})
        with suppress(OSError):
            write_atomically(self._cache, _heading(body) + b"\n" + body)


def _heading(body: bytes) -> bytes:
    return f"{VERSION} {RULES_VERSION} {zlib.crc32(body)}".encode()
