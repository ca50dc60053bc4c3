"""What a record stores in English, in the reader's language."""

from typing import Any, TypeVar

from msgspec import Struct, structs

from sv_gui.evidence.record import Result
from sv_gui.language import ENGLISH, N_, current_language, retold

_Stored = TypeVar("_Stored")
# Stored lists are joined with it, so the catalogue needs it although no code formats it.
N_("{first} and {second}")
# The fields that hold our own prose, by the name of their struct. Names, labels and the user's notes are never touched.
_PROSE = {
    "Activity": ("note", "disturbances"),
    "Ceiling": ("source",),
    "DenseCheck": ("derivation",),
    "Device": ("unknown", "notes", "listed_by"),
    "Ending": ("message",),
    "Identifiers": ("unknown",),
    "Method": ("call", "recipe", "arithmetic", "emulation"),
    "Obstacle": ("cause", "fix"),
    "PrecisionCheck": ("observed_format",),
    "Result": ("reason", "timing_reason"),
    "RuntimeReport": ("error",),
    "Search": ("notes",),
    "Series": ("source",),
    "SoakCheck": ("unknown",),
    "UnitEvidence": ("name", "detail"),
    "Witness": ("detail",),
}


def reworded(stored: _Stored) -> _Stored:
    """A record or any part of one, for showing and never for saving."""
    return stored if current_language() == ENGLISH else _reworded(stored, prose=False)


def _reworded(value: Any, *, prose: bool) -> Any:
    if isinstance(value, Struct):
        own = _PROSE.get(type(value).__name__, ())
        parts = {name: _reworded(part, prose=name in own) for name, part in structs.asdict(value).items()}
        return structs.replace(value, **parts)
    if isinstance(value, tuple | list) and value and (prose or isinstance(value[0], Struct)):
        return type(value)(_reworded(item, prose=prose) for item in value)
    if isinstance(value, dict) and prose:
        return {key: retold(text) for key, text in value.items()}
    return retold(value) if prose and value else value


def why_no_rate(result: Result) -> str:
    return retold(result.timing_reason if result.verified else result.reason)
