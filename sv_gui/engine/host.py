"""Another machine, as a user names it."""

import os
import re
from pathlib import Path

from msgspec import Struct

from sv_gui.language import N_

# Neither can start with a dash, or hold what a shell would act on: ssh passes both to a ProxyCommand.
_ADDRESS = re.compile(r"\w[\w.-]*|[0-9a-f:.]*:[0-9a-f:.]*:[0-9a-f:.]*(%\w+)?", re.ASCII | re.IGNORECASE)
_USER = re.compile(r"\w[\w.@+-]*", re.ASCII)
_WHOLE = re.compile(
    r"(?:ssh://)?(?:(?P<user>.+)@)?(?:(?:\[(?P<bracketed>.+)\]|(?P<name>[^:]+?))(?::(?P<port>\d+))?|(?P<bare>.+?))/?",
    re.IGNORECASE,
)
# In the ssh command that a provider hands out.
_OPTION = re.compile(r" -([lpi]) *(\S+)")
MAX_TEXT = 1000
_PADDING = "\ufeff \t\r\n"


class HostError(ValueError):
    """The machine cannot be used. The message names it, and so never goes into a record."""

    def __init__(self, cause: str, command: str = "", *, said: str = "") -> None:
        """`command` puts it right, and `said` is in ssh's own words."""
        super().__init__("\n".join(filter(None, (cause, said, command and f"  {command}"))))
        self.cause, self.command, self.said = cause, command, said


class Host(Struct, frozen=True, omit_defaults=True):
    """What is left out comes from the user's ssh configuration."""

    address: str
    user: str | None = None
    port: int | None = None
    key_file: str | None = None
    # Where SV GUI is installed there: its clone, its environment, or that environment's Python.
    installed_in: str | None = None

    def __post_init__(self) -> None:
        for text in filter(None, (self.address, self.user, self.key_file, self.installed_in)):
            if len(text) > MAX_TEXT or not text.isprintable():
                raise ValueError(N_(f"A host's details are single lines of at most {MAX_TEXT:,} characters."))
        if not _ADDRESS.fullmatch(self.address):
            raise ValueError(N_(f"{self.address!r} is no address. Give a host name, an IP address or an ssh alias."))
        if self.user is not None and not _USER.fullmatch(self.user):
            raise ValueError(N_(f"{self.user!r} is no user name. It may hold letters, digits and . _ @ + -"))
        if self.port is not None and not 1 <= self.port <= 65535:
            raise ValueError(N_(f"The port must be a whole number from 1 to 65535, not {self.port}."))
        if self.key_file and re.search(r"%|\$\{", self.key_file):
            raise ValueError(N_("ssh would expand the % or ${ in the key file's path. Rename the file."))

    def __str__(self) -> str:
        address = f"[{self.address}]" if self.port and ":" in self.address else self.address
        return f"{self.user}@" * bool(self.user) + address + f":{self.port}" * bool(self.port)

    @property
    def title(self) -> str:
        """Tells it from the others in a list."""
        return f"{self} ({self.installed_in})" if self.installed_in else str(self)

    @property
    def ssh_arguments(self) -> list[str]:
        options = (("-l", self.user), ("-p", self.port), ("-i", self.key_file))
        return [*(str(word) for option in options if option[1] for word in option), "--", self.address]


def host_named(
    address: str,
    user: str | None = None,
    port: int | str | None = None,
    key_file: str | os.PathLike[str] | None = None,
    installed_in: str | None = None,
) -> Host:
    """From what a person types. The address may be `user@name:port`, or a plain ssh command. Raises ValueError."""
    if not isinstance(address, str):
        raise ValueError(f"A host is text such as 'user@name:22', not {address!r}.")
    address = _tidy(address)[: MAX_TEXT + 1]
    if address.startswith("ssh "):
        address, options = _OPTION.sub("", address[3:]).strip(), dict(_OPTION.findall(address))
        user, port = _agreed(_tidy(user), options.get("l")), _agreed(_tidy(port), options.get("p"))
        key_file = _agreed(_tidy(key_file), options.get("i"))
    if not (parts := _WHOLE.fullmatch(address)):
        raise ValueError(N_("Give the machine's address, on one line."))
    user, port = _agreed(_tidy(user), parts["user"]), _agreed(_tidy(port), parts["port"])
    if port is not None and not (port.isdecimal() and len(port) < 10):
        raise ValueError(N_(f"The port must be a whole number from 1 to 65535, not {port!r}."))
    key = Path(os.path.expanduser(_tidy(key_file))).absolute() if _tidy(key_file) else None  # noqa: PTH111
    if key and not os.path.isfile(key):  # noqa: PTH113
        raise ValueError(N_(f"The key file {key} does not exist."))
    name = parts["bracketed"] or parts["name"] or parts["bare"]
    return Host(name, user, None if port is None else int(port), str(key) if key else None, _tidy(installed_in) or None)


def _tidy(given: object) -> str:
    """File managers put quotes around a path that they copy."""
    return "" if given is None else str(given).strip(_PADDING).strip('"')


def _agreed(apart: str, in_address: str | None) -> str | None:
    if apart and in_address and apart != in_address:
        raise ValueError(N_(f"The address says {in_address!r}, but {apart!r} is given beside it. Give only one."))
    return apart or in_address
