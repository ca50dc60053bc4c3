"""What the window remembers from one start to the next. None of it is needed, so losing it is never an error."""

from contextlib import suppress
from typing import Any, Literal

import msgspec
from msgspec import structs

from sv_gui.store.folders import data_folder, write_atomically

Theme = Literal["system", "light", "dark"]
_NAME = "settings.json"
_MAX_BYTES = 64 * 2**10


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    theme: Theme = "system"
    # Empty for the system's.
    language: str = ""
    # As Qt saves a window's place and size.
    geometry: bytes = b""
    # By page, and then by control.
    choices: dict[str, dict[str, Any]] = {}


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
