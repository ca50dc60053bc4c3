"""The language of what people read. Records are always written in English."""

import gettext
from contextvars import ContextVar

# A new thread starts in English, so a study's thread never writes another language into a record.
_SPOKEN: ContextVar[gettext.NullTranslations] = ContextVar("spoken", default=gettext.NullTranslations())  # noqa: B039


def _(text: str) -> str:
    return _SPOKEN.get().gettext(text)


def ngettext(one: str, several: str, count: int) -> str:
    return _SPOKEN.get().ngettext(one, several, count)


def N_(text: str) -> str:
    """Marks a constant for the catalogue; `_` translates it when it is shown."""
    return text
