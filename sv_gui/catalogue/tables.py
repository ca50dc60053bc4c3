"""Loads the data files that ship with the app."""

import pkgutil
from typing import TypeVar

import msgspec

from sv_gui.language import N_

T = TypeVar("T")


def load_table(name: str, shape: type[T]) -> T:
    # pkgutil rather than importlib.resources, whose imports would slow the window's start.
    content = pkgutil.get_data("sv_gui.resources", name)
    if content is None:
        raise FileNotFoundError(N_(f"{name} is missing from this installation"))
    return msgspec.json.decode(content, type=shape)
