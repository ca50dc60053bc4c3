"""A file that should hold a record, and what came of verifying it."""

import re
from pathlib import Path
from typing import NamedTuple

import msgspec

from sv_gui.evidence.summary import Summary

_NAMED = re.compile(r"(\d{4}-\d\d-\d\d)-(\d\d)(\d\d)(\d\d)-")


class Reading(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """The summary of a file that verifies, or why it has none."""

    summary: Summary | None
    problem: str = ""
    # Whole, but something else: a plan, say, or a web page.
    foreign: bool = False


class Entry(NamedTuple):
    path: Path
    # None until the file has been read.
    reading: Reading | None

    def __fspath__(self) -> str:
        """So that it can be given wherever a record's file can."""
        return str(self.path)

    @property
    def summary(self) -> Summary | None:
        return self.reading.summary if self.reading else None

    @property
    def when(self) -> str:
        """A file that is unread or damaged may still be named after its start."""
        if summary := self.summary:
            return summary.when
        named = _NAMED.match(self.path.name)
        return "{} {}:{}:{}".format(*named.groups()) if named else ""
