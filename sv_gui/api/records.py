"""Opening, verifying and exporting a record."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sv_gui.api.runs import PathLike, Run
from sv_gui.evidence.record import Record
from sv_gui.export.formats import Export
from sv_gui.export.notebook import show_as_table
from sv_gui.language import N_, speaking
from sv_gui.store import journal
from sv_gui.store.folders import write_atomically
from sv_gui.store.record_file import (
    DamagedRecord,
    check_file,
    read_record,
    record_link,
    sealed_page,
    to_json,
    with_saved_notes,
)
from sv_gui.studies.verify import Audit, audit

show_as_table(Record, lambda record: record)
show_as_table(Run, lambda run: run.record)


def load(path: PathLike) -> Record:
    """Raises RecordError, saying whether the file is truncated, edited, newer or foreign."""
    path = Path(path).expanduser()
    if path.suffix != journal.SUFFIX:
        return read_record(path)
    check_file(path)
    return journal.read_journal(path)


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
    record = load(path)
    return record, _remarks_once_verified(record, path)


def _remarks_once_verified(record: Record, path: PathLike) -> list[str]:
    found = audit(record)
    if not found.ok:
        raise DamagedRecord(N_(f"{path} does not verify. {found.problems[0]}"))
    return found.remarks


def export_to(
    source: Run | Record | PathLike,
    out: PathLike,
    *,
    samples: bool = False,
    plot: str | None = None,
    result: str | None = None,
    language: str | None = None,
) -> Path:
    """Writes a report (.html, .pdf, .md), a table (.csv), a plot (.png, .svg) or the record itself (.json).

    `samples` gives a table a row for each sample. `plot` is charts, latency, distribution or split, and `result`
    the id of the result to plot. `language` is en or es; by default, the system's. A file is verified first.
    """
    path = Path(out).expanduser()
    wanted = Export.named(path.name, samples=samples, plot=plot, result=result)
    with speaking(language):
        if isinstance(source, Run | Record):
            record = with_saved_notes(source.record, source.path) if isinstance(source, Run) else source
            content = _content(record, wanted)
        else:
            record = load(source)
            # A worker replays the challenges meanwhile. A record that fails is refused whatever came of drawing it.
            with ThreadPoolExecutor(1) as pool:
                verifying = pool.submit(_remarks_once_verified, record, source)
                try:
                    content = _content(record, wanted)
                except OverflowError as error:
                    raise DamagedRecord(N_(f"{source} holds a number too large to be a measurement.")) from error
                finally:
                    verifying.result()
    write_atomically(path, content)
    return path


def _content(record: Record, wanted: Export) -> bytes:
    if wanted.suffix == ".json":
        return to_json(record)
    if wanted.suffix == ".html":
        from sv_gui.export.html import render_html

        return sealed_page(render_html(record, record_link(record))).encode()
    return wanted.render(record)
