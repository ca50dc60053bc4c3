"""What the window remembers from one start to the next. None of it is needed, so losing it is never an error."""

from contextlib import suppress
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, structs

from sv_gui.store.folders import data_folder, write_atomically

Theme = Literal["system", "light", "dark"]
_NAME = "settings.json"
_MAX_BYTES = 64 * 2**10
_Whole = Annotated[int, Meta(ge=-1, le=2**31 - 1)]
_Pixels = Annotated[int, Meta(ge=0, le=100_000)]


class RememberedChoices(msgspec.Struct, frozen=True, kw_only=True):
    """The Test tab's controls, as they stood. Ticks are left out: by the next start, an id may name another card."""

    op: tuple[str, ...] = ()
    dtype: tuple[str, ...] = ()
    runtime: tuple[str, ...] = ()
    size: str | None = None
    sides: tuple[_Whole, ...] = ()
    threads: _Whole = 0
    seed: _Whole = 0
    seconds: float = 0
    time_limit: _Whole = 0
    memory_percent: _Whole = -1
    contrast: bool = True
    clock: str = "device"
    more: bool = False


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    theme: Theme = "system"
    # None is the system's.
    language: str | None = None
    # As Qt saves a window's place and size.
    geometry: bytes = b""
    heights: tuple[_Pixels, ...] = ()
    choices: RememberedChoices = RememberedChoices()


def read_settings() -> Settings:
    path = data_folder() / _NAME
    with suppress(OSError, ValueError, msgspec.DecodeError, RecursionError):
        if path.is_file() and path.stat().st_size <= _MAX_BYTES:
            return msgspec.json.decode(path.read_text("utf-8-sig"), type=Settings)
    return Settings()


def update_settings(**changes: Any) -> None:
    """Keeps what another running copy has changed meanwhile. Raises OSError."""
    content = msgspec.json.encode(structs.replace(read_settings(), **changes))
    data_folder().mkdir(parents=True, exist_ok=True)
    write_atomically(data_folder() / _NAME, msgspec.json.format(content))
