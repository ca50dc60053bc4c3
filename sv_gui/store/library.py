"""The user's saved records: listing, notes, import, and deletion that can be undone.

Several copies of the app may share them, so each change is made under one lock, to the files as they then are.
"""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from sv_gui.evidence.entry import Entry
from sv_gui.evidence.record import Record
from sv_gui.language import N_
from sv_gui.store.folders import data_folder, records_folder, write_atomically
from sv_gui.store.library_index import Index, Read
from sv_gui.store.record_file import RecordError, read_record, read_text, to_json, with_saved_notes

MAX_NOTES = 20_000
_LOCK_PATIENCE_S = 30


class Library:
    def __init__(self, read: Read) -> None:
        self._data, self.folder = data_folder(), records_folder()
        self.read, self.deleted_folder = read, self._data / "deleted"
        self._kept = Index(self.folder, self._data / "records.index", read)
        self._deleted = Index(self.deleted_folder, self._data / "deleted.index", read)

    def entries(self, *, deleted: bool = False, read_at_most: int | None = None) -> list[Entry]:
        return (self._deleted if deleted else self._kept).entries(read_at_most)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        self._data.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self._data / "library.lock", timeout=_LOCK_PATIENCE_S):
                yield
        except Timeout as busy:
            raise ValueError(N_("Another copy of SV GUI is changing the records. Try again when it is done.")) from busy

    def set_notes(self, path: Path, notes: str, before: str | None = None) -> str:
        """Returns what was saved. If the notes are no longer as they were `before`, both texts are kept."""
        with self._changing():
            if path.parent == self.folder and not path.exists() and (self.deleted_folder / path.name).exists():
                # Another copy of the app deleted it meanwhile, and that can be undone.
                path = self.deleted_folder / path.name
            present = read_record(path).notes
            notes = notes.replace("\r\n", "\n").encode(errors="replace").decode()
            notes = notes if before in (None, present) else _joined(present, notes)
            if len(notes) > MAX_NOTES:
                raise ValueError(N_(f"Notes hold at most {MAX_NOTES:,} characters, not {len(notes):,}."))
            if notes != present:
                write_atomically(path, _with_notes(read_text(path), notes))
        return notes

    def update(self, path: Path, record: Record) -> Record:
        """Saves a record that has grown, with the notes that its file has by now."""
        with self._changing():
            record = with_saved_notes(record, path)
            write_atomically(path, to_json(record))
        return record

    def add(self, record: Record, source: Path) -> tuple[Path, bool]:
        """Where the verified record now lies, and whether it is new there. A copy adds only its notes."""
        with self._changing():
            # A name made from the digest lets two copies of the app agree without a listing.
            when = re.sub(r"[^\d-]", "", record.started[:19].replace("T", "-"))
            target = self.folder / f"{when}-{record.digest[-16:]}.json"
            self.folder.mkdir(parents=True, exist_ok=True)
            # Beside a new copy, undoing the deletion would list the record twice.
            if deleted := self._deleted_copy(record, when):
                target = Path(shutil.move(deleted, _free_name(self.folder / deleted.name)))
            elif not _holds(target, record):
                target = _free_name(target)
                write_atomically(target, _content(record, source))
                if _holds(target, record):
                    return target, True
                target.unlink()
                raise ValueError(N_(f"{source} could not be copied without changing it. Import it as a .json record."))
        self.add_notes(target, record.notes)
        return target, deleted is not None

    def _deleted_copy(self, record: Record, when: str) -> Path | None:
        """A run's own file is named after its id, and an imported one after its digest."""
        names = (f"{when}-{record.id}", f"{when}-{record.digest[-16:]}")
        files = self.deleted_folder.glob(f"{when}-*.json")
        return next((path for path in files if path.name.startswith(names) and _holds(path, record)), None)

    def add_notes(self, path: Path, notes: str) -> None:
        if notes:
            self.set_notes(path, notes, before="")

    def delete(self, paths: Sequence[Path]) -> list[Path]:
        """Returns where they went, which is what `restore` takes."""
        return self._move(paths, self.folder, self.deleted_folder)

    def restore(self, paths: Sequence[Path]) -> list[Path]:
        return self._move(paths, self.deleted_folder, self.folder)

    def erase(self, paths: Sequence[Path]) -> None:
        """For good, and only what has been deleted already."""
        with self._changing():
            for path in _present_in(self.deleted_folder, paths):
                path.unlink()

    def _move(self, paths: Sequence[Path], source: Path, target: Path) -> list[Path]:
        with self._changing():
            target.mkdir(exist_ok=True)
            return [Path(shutil.move(path, _free_name(target / path.name))) for path in _present_in(source, paths)]


def _present_in(folder: Path, paths: Sequence[Path]) -> list[Path]:
    """Without those that another copy of the app has moved since."""
    if stranger := next((path for path in paths if path.parent.resolve() != folder.resolve()), None):
        raise ValueError(N_(f"{stranger} is not in {folder}."))
    return [path for path in dict.fromkeys(paths) if path.is_file()]


def _free_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-{number}") if number > 1 else path for number in count(1))
    return next(name for name in names if not name.exists())


def _holds(path: Path, record: Record) -> bool:
    try:
        return read_record(path).digest == record.digest
    except RecordError:
        return False


def _content(record: Record, source: Path) -> bytes:
    """A record's own text, which keeps what this version does not know; a report or a journal is written anew."""
    text = "" if source.suffix == ".journal" else read_text(source)
    return text.encode() if text.lstrip().startswith("{") else to_json(record)


def _joined(present: str, added: str) -> str:
    return present if added in present else added if present in added else f"{present}\n\n{added}"


def _with_notes(text: str, notes: str) -> bytes:
    """Every other value is copied byte for byte, so the digest holds whichever version sealed it."""
    try:
        values = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
    except msgspec.DecodeError as error:
        raise ValueError(N_("A report takes no notes. Import it, and write them on the imported record.")) from error
    values["notes"] = msgspec.Raw(msgspec.json.encode(notes))
    lines = (b" " + msgspec.json.encode(key) + b": " + bytes(value) for key, value in values.items())
    return b"{\n" + b",\n".join(lines) + b"\n}\n"
