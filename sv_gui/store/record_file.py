"""A record as one JSON file, sealed with a digest."""

import base64
import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
from msgspec import structs

from sv_gui.evidence.quantities import memory
from sv_gui.evidence.record import FORMAT, SCHEMA_VERSION, Record
from sv_gui.language import N_
from sv_gui.store.folders import write_atomically

MAX_RECORD_BYTES = 256 * 2**20
_REPORT_MARK = '<meta name="generator" content="SV GUI">'
_LINK_PREFIX = "data:application/json;base64,"
# Characters. With its keys sorted, a record has only `app_version` near its start.
_MARK_WITHIN = 1000
_APART = ("notes", "digest", "results")
_OUR_MARK = re.compile(rf'"format"\s*:\s*"{FORMAT}"|"rules_version"|"app_version"')


class RecordError(ValueError):
    """The file cannot be used as a record. The message says why."""


class NotARecord(RecordError):
    """It is missing, foreign, or from a newer version."""


class DamagedRecord(RecordError):
    """It was a record, but is truncated or edited."""


def _digest(heading: dict[str, Any], results: Iterable[object]) -> str:
    """Over the parsed content, so that re-saving a file changes nothing.

    A line for each result keeps every step short, and so the window's thread is never kept waiting.
    """
    digest = hashlib.sha256()
    for part in chain([{key: value for key, value in heading.items() if key not in _APART}], results):
        digest.update(json.dumps(part, sort_keys=True, separators=(",", ":")).encode() + b"\n")
    return f"sha256:{digest.hexdigest()}"


def _with_doubles(text: str | bytes) -> Any:
    """Editors may write 1.0 as 1."""
    return json.loads(text, parse_int=float)


def sealed(record: Record) -> Record:
    heading = _with_doubles(msgspec.json.encode(structs.replace(record, results=())))
    results = (_with_doubles(msgspec.json.encode(result)) for result in record.results)
    return structs.replace(record, digest=_digest(heading, results))


def to_json(record: Record) -> bytes:
    """Indented for people, with each list of numbers on one line."""
    text = msgspec.json.format(msgspec.json.encode(record), indent=1)
    return re.sub(rb"\[\n[\d\s,]+\]", lambda found: b"".join(found[0].split()), text) + b"\n"


def write_record(record: Record, path: Path) -> None:
    write_atomically(path, to_json(record))


def check_file(path: Path) -> None:
    """Refuses what cannot be a record, without reading it."""
    try:
        if not path.is_file():
            raise NotARecord(N_(f"{path} is not a file.") if path.exists() else N_(f"{path} is missing."))
        if (size := path.stat().st_size) > MAX_RECORD_BYTES:
            raise NotARecord(N_(f"{path} has {memory(size)}; a record has at most {memory(MAX_RECORD_BYTES)}."))
    except OSError as error:
        raise _unreadable(path, error) from error


def _unreadable(path: Path, error: OSError) -> NotARecord:
    return NotARecord(N_(f"{path} cannot be read: {error.strerror}."))


def read_text(path: Path) -> str:
    check_file(path)
    try:
        content = path.read_bytes()
        # Notepad and PowerShell may save as UTF-16.
        return content.decode(json.detect_encoding(content))
    except OSError as error:
        raise _unreadable(path, error) from error
    except UnicodeDecodeError as error:
        if error.reason == "unexpected end of data":
            raise DamagedRecord(N_(f"{path} is truncated: it ends in the middle of a character.")) from error
        raise NotARecord(N_(f"{path} is not an SV GUI record: it is not UTF-8 text.")) from error


def read_record(path: Path) -> Record:
    try:
        return _read_record(path)
    except NotARecord as error:
        if path.suffix.lower() in (".pdf", ".md", ".csv", ".png", ".svg") and path.is_file():
            raise NotARecord(N_(f"{path} carries no record. Use the run's .json file or its .html report.")) from error
        raise


def _read_record(path: Path) -> Record:
    text = read_text(path)
    if _REPORT_MARK in text[:_MARK_WITHIN]:
        text = _record_in_report(path, text)
    try:
        return _record_in(path, text)
    except RecursionError as error:
        raise NotARecord(N_(f"{path} is not an SV GUI record: it is nested too deeply.")) from error


def _record_in(path: Path, text: str) -> Record:
    content = _parse(path, text)
    version = content.get("schema_version")
    if isinstance(version, int | float) and version > SCHEMA_VERSION:
        raise NotARecord(
            N_(
                f"{path} is from a newer SV GUI: its format is version {version}, and this one reads up to "
                f"{SCHEMA_VERSION}. Upgrade to open it."
            )
        )
    try:
        record = msgspec.convert(content, Record, strict=False)
    except msgspec.ValidationError as error:
        raise DamagedRecord(N_(f"{path} was edited or damaged: {error}.")) from error
    content = _with_doubles(text)
    if record.digest != _digest(content, content["results"]):
        raise DamagedRecord(N_(f"{path} was edited after it was saved: its content does not match its digest."))
    return record


def _page_digest(page: str) -> str:
    return hashlib.sha256("".join(page.split()).encode()).hexdigest()


def record_link(record: Record) -> str:
    """A report carries its record as a link, so that the one file can be verified and opened."""
    return _LINK_PREFIX + base64.b64encode(msgspec.json.encode(record)).decode()


def sealed_page(page: str) -> str:
    return f"{page}\n<!-- sha256:{_page_digest(page)} -->\n"


def _record_in_report(path: Path, text: str) -> str:
    page, mark, digest = text.rpartition("<!-- sha256:")
    if not mark or "-->" not in digest:
        raise DamagedRecord(N_(f"{path} is truncated: the report ends before it is complete."))
    link = re.search(rf'href="{_LINK_PREFIX}([A-Za-z0-9+/=]+)"', page)
    if digest.split() != [_page_digest(page), "-->"] or link is None or len(link[1]) % 4:
        raise DamagedRecord(N_(f"{path} was edited after it was saved: the report does not match its digest."))
    return base64.b64decode(link[1]).decode(errors="replace")


def _parse(path: Path, text: str) -> dict[str, Any]:
    try:
        content = msgspec.json.decode(text)
    except msgspec.DecodeError as error:
        if not (text.lstrip().startswith("{") and _OUR_MARK.search(text, 0, _MARK_WITHIN)):
            why = N_("it is not JSON") if text.strip() else N_("it is empty")
            raise NotARecord(N_(f"{path} is not an SV GUI record: {why}.")) from error
        if "truncated" in str(error):
            raise DamagedRecord(N_(f"{path} is truncated: the record ends before it is complete.")) from error
        raise DamagedRecord(N_(f"{path} was edited or damaged: {error}.")) from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise NotARecord(N_(f"{path} is not an SV GUI record: it is some other JSON file."))
    return content


def record_schema() -> dict[str, Any]:
    heading = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "SV GUI record"}
    return heading | msgspec.json.schema(Record)


class _Noted(msgspec.Struct):
    id: str
    notes: str = ""


def with_saved_notes(record: Record, path: Path | None) -> Record:
    """Notes may have been written to its file since the record was read or made."""
    with suppress(RecordError, msgspec.DecodeError, RecursionError):
        if path and (saved := msgspec.json.decode(read_text(path), type=_Noted)).id == record.id:
            return structs.replace(record, notes=saved.notes)
    return record
