"""The language of what people read. Records are always written in English."""

import gettext
import io
import locale
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polib

    from sv_gui.phrasebook import Phrasebook

ENGLISH = "en"
# Each under its own name, so that whoever needs it can find it.
LANGUAGES = {ENGLISH: "English", "es": "Español (traducido por un modelo)"}
THOUSANDS_SPACE = "\u202f"
CATALOGUES = Path(__file__).parent / "resources" / "locale"
# Windows names its locales in English.
_NAMES = {"en": "en", "english": "en", "inglés": "en", "es": "es", "spanish": "es", "español": "es", "espanol": "es"}
# In the order in which gettext reads them.
_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")

# A new thread has chosen none and speaks English, so a study's thread never writes another language into a record.
_CHOSEN: ContextVar[str | None] = ContextVar("chosen", default=None)


def _(text: str) -> str:
    # Under the empty text, a catalogue keeps its header.
    return text and _translations(current_language()).gettext(text)


def ngettext(one: str, several: str, count: int) -> str:
    return _translations(current_language()).ngettext(one, several, count)


def N_(text: str) -> str:
    """Marks text that stays English until it is shown: a constant for `_`, or any stored text for `retold`."""
    return text


def retold(text: str) -> str:
    """English that a worker wrote or a record stores, in the reader's language. What the catalogue lacks stays."""
    language = current_language()
    return text if language == ENGLISH else _phrasebook(language).retell(text)


def translation_notice() -> list[str]:
    """For a report's reader, who has seen neither the manual nor the settings."""
    return [] if current_language() == ENGLISH else [_("translated by a model")]


def current_language() -> str:
    return _CHOSEN.get() or ENGLISH


def system_language() -> str:
    """The first of the user's languages that there is a catalogue for, or else English."""
    wanted = next(filter(None, map(os.environ.get, _VARIABLES)), None) or locale.setlocale(locale.LC_CTYPE)
    return next(filter(None, map(_code_of, wanted.split(":"))), ENGLISH)


def set_language(name: str | None = None) -> None:
    """For this thread, from now on. With no name, the system's."""
    _CHOSEN.set(system_language() if name is None else _known(name))


@contextmanager
def speaking(name: str | None) -> Iterator[None]:
    """For a block, or as a decorator. With no name, the one that this thread has chosen, or else the system's."""
    token = _CHOSEN.set((_CHOSEN.get() or system_language()) if name is None else _known(name))
    try:
        yield
    finally:
        _CHOSEN.reset(token)


def _code_of(name: str) -> str | None:
    """From a code, a name or a locale: es, Español, es-MX, es_ES.UTF-8, Spanish_Spain.1252."""
    return _NAMES.get(re.split(r"[-_.@]", name.strip().lower())[0])


def _known(name: str) -> str:
    if code := _code_of(name):
        return code
    raise ValueError(f"There is no language {name!r}. Choose from: {', '.join(LANGUAGES)}.")


@cache
def _catalogue(code: str) -> "polib.POFile":
    import polib

    return polib.pofile(str(CATALOGUES / f"{code}.po"))


@cache
def _translations(code: str) -> gettext.NullTranslations:
    """Compiled in memory, so there is no compiled file to go stale."""
    if code == ENGLISH:
        return gettext.NullTranslations()
    return gettext.GNUTranslations(io.BytesIO(_catalogue(code).to_binary()))


@cache
def _phrasebook(code: str) -> "Phrasebook":
    from sv_gui.phrasebook import Phrasebook

    messages = {}
    for entry in _catalogue(code).translated_entries():
        messages[entry.msgid] = entry.msgstr or entry.msgstr_plural[0]
        if entry.msgid_plural:
            messages[entry.msgid_plural] = entry.msgstr_plural[1]
    return Phrasebook(messages, THOUSANDS_SPACE)
