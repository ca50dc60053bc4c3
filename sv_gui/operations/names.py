"""Names as people type them."""

from collections.abc import Mapping
from typing import TypeVar

from sv_gui.language import N_

Named = TypeVar("Named")


def look_up(what: str, text: str, known: Mapping[str, Named], aliases: Mapping[str, str]) -> Named:
    name = "-".join(text.lower().replace("_", " ").split())
    if found := known.get(aliases.get(name, name)):
        return found
    raise ValueError(N_(f"Unknown {what} {text!r}. Choose from {', '.join(known)}."))
