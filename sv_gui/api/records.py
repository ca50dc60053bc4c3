"""Opening, verifying and exporting a record."""

from pathlib import Path

from sv_gui.api.runs import PathLike, Run
from sv_gui.evidence.record import Record
from sv_gui.store import journal
from sv_gui.store.folders import write_atomically
from sv_gui.store.record_file import (
    DamagedRecord,
    read_record,
    record_link,
    sealed_page,
    to_json,
)
from sv_gui.studies.verify import Audit, audit

EXPORT_SUFFIXES = (".html", ".json")


def load(path: PathLike) -> Record:
    """Raises RecordError, saying whether the file is truncated, edited, newer or foreign."""
    path = Path(path).expanduser()
    return journal.read_journal(path) if path.suffix == journal.SUFFIX and path.is_file() else read_record(path)


def record_of(source: Run | Record | PathLike) -> Record:
    return source.record if isinstance(source, Run) else source if isinstance(source, Record) else load(source)


def verify(source: Run | Record | PathLike) -> Audit:
    """Derives every statistic and verdict again, and repeats each exact challenge's check."""
    try:
        return audit(record_of(source))
    except DamagedRecord as damage:
        return Audit(problems=[str(damage)])


def load_verified(path: PathLike) -> tuple[Record, list[str]]:
    """The record and any remarks on it. Raises RecordError unless it verifies."""
    found = audit(record := load(path))
    if not found.ok:
        raise DamagedRecord(f"{path} does not verify. {found.problems[0]}")
    return record, found.remarks


def export_to(source: Run | Record | PathLike, out: PathLike) -> Path:
    """Writes a report (.html) or the record itself (.json). A file is verified first."""
    path = Path(out).expanduser()
    if path.suffix.lower() not in EXPORT_SUFFIXES:
        raise ValueError(f"Cannot export to {path.name}: the name must end in {' or '.join(EXPORT_SUFFIXES)}.")
    record = record_of(source) if isinstance(source, Run | Record) else load_verified(source)[0]
    if path.suffix.lower() == ".json":
        write_atomically(path, to_json(record))
    else:
        from sv_gui.export.html import render_html

        write_atomically(path, sealed_page(render_html(record, record_link(record))).encode())
    return path
