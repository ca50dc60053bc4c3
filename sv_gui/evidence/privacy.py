"""Keeps what identifies a person or a machine out of records."""

import getpass
import hashlib
import platform
import re
from contextlib import suppress
from pathlib import Path

_UUID = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", re.IGNORECASE)
_ANY_HOME = re.compile(r"(?:/home/|/Users/|[A-Za-z]:\\+Users\\+)[^/\\\s'\"]+")


def hashed_id(uuid: str) -> str:
    """The same short digest for every spelling of a device's UUID."""
    bare = uuid.lower().removeprefix("gpu-").removeprefix("mig-").replace("-", "")
    return hashlib.sha256(bare.encode()).hexdigest()[:16]


def _user() -> str:
    # A container's user may have no name.
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return ""


def scrub(text: str) -> str:
    """Text from a library or the system, without the user's folders or raw UUIDs."""
    home = Path.home()
    if home != home.parent:
        text = re.sub(re.escape(str(home)) + r"(?![\w-])", "~", text)
    # Clusters also name folders outside the home for their user, such as /scratch/NAME.
    text = re.sub(rf"(?<=[/\\]){re.escape(user)}(?![\w.-])", "[user]", text) if (user := _user()) else text
    return _UUID.sub(lambda found: f"[{hashed_id(found[0])}]", _ANY_HOME.sub("~", text))


def anonymous(text: str) -> str:
    """Error text without this machine's host and user names either. They may be plain words, so not for our own."""
    host = platform.node()
    names = {host: "[host]", host.partition(".")[0]: "[host]", _user(): "[user]"}
    text = scrub(text)
    for name, mark in names.items():
        if len(name) > 1:
            text = re.sub(rf"(?<![^\W_]|\[){re.escape(name)}(?![^\W_])", mark, text)
    return text


def describe(error: BaseException) -> str:
    return anonymous(f"{type(error).__name__}: {error}".strip())[:1000]
