"""The user's saved records: history, search, notes, import, deletion, and the catalogue that they make."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sv_gui.api.reading import Reader, as_paths, record_files
from sv_gui.api.records import load
from sv_gui.api.runs import PathLike
from sv_gui.catalogue.holdings import Holdings, holdings
from sv_gui.evidence.entry import Entry
from sv_gui.export.library_tables import holds_words, search_text
from sv_gui.language import N_
from sv_gui.store.library import Library


@dataclass
class Imported:
    added: list[Path] = field(default_factory=list)
    # Where the library held them already.
    duplicates: list[Path] = field(default_factory=list)
    # Why each of the rest was not taken.
    refused: list[str] = field(default_factory=list)


def open_library() -> Library:
    return Library(Reader().readings)


def history(search: str = "", *, deleted: bool = False) -> list[Entry]:
    """The saved records that hold every word of `search`, the newest first. One that is damaged has no summary."""
    return [entry for entry in open_library().entries(deleted=deleted) if holds_words(search_text(entry), search)]


def device_catalogue() -> Holdings:
    """Each configuration of each device in the saved records, with what was verified on it."""
    return catalogue_of(open_library().entries())


def catalogue_of(entries: Iterable[Entry]) -> Holdings:
    return holdings([(entry.path, summary) for entry in entries if (summary := entry.summary)])


def set_notes(path: PathLike, notes: str) -> None:
    """Notes lie outside the digest, so the record still verifies."""
    open_library().set_notes(as_paths([path])[0], notes)


def delete_records(*paths: PathLike) -> list[Path]:
    """Moves saved records aside, and returns what `restore_records` takes."""
    return open_library().delete(as_paths(paths))


def restore_records(*paths: PathLike) -> list[Path]:
    return open_library().restore(as_paths(paths))


def import_records(*paths: PathLike) -> Imported:
    """Verifies records, reports and journals, or folders of them, and copies each into the library once."""
    return import_into(open_library(), as_paths(paths))


def import_into(library: Library, paths: Sequence[Path]) -> Imported:
    outcome, files = Imported(), record_files(paths)
    held = {summary.digest: entry.path for entry in library.entries() if (summary := entry.summary)}
    for path, reading in zip(files, library.read(files), strict=True):
        if (summary := reading.summary) is None:
            # A folder may well hold other files.
            outcome.refused += [reading.problem] if path in paths or not reading.foreign else []
            continue
        try:
            if summary.digest in held:
                library.add_notes(held[summary.digest], summary.notes)
                outcome.duplicates.append(held[summary.digest])
            else:
                held[summary.digest], new = library.add(load(path), path)
                (outcome.added if new else outcome.duplicates).append(held[summary.digest])
        except OSError as error:
            outcome.refused.append(N_(f"{path} could not be copied to {library.folder}: {error.strerror}."))
        except ValueError as error:
            outcome.refused.append(str(error))
    return outcome
