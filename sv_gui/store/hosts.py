"""The machines that the user has added. No password is ever among their details."""

import codecs
from pathlib import Path

import msgspec
from filelock import FileLock

from sv_gui.engine.host import Host
from sv_gui.language import N_
from sv_gui.store.folders import data_folder, write_atomically

_MAX_BYTES = 2**20


def _path() -> Path:
    return data_folder() / "hosts.json"


def saved_hosts() -> list[Host]:
    """Raises ValueError for a damaged file, which is left as it is."""
    try:
        with _path().open("rb") as file:
            return msgspec.json.decode(file.read(_MAX_BYTES).removeprefix(codecs.BOM_UTF8), type=list[Host])
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ValueError(N_(f"{_path()} is damaged ({error}). Mend or delete it.")) from error


def replace_host(old: Host | None, new: Host | None) -> list[Host]:
    """Adds, edits or removes one, and keeps what another copy of the app has saved meanwhile."""
    data_folder().mkdir(parents=True, exist_ok=True)
    with FileLock(_path().with_suffix(".lock"), timeout=5):
        kept = [host for host in saved_hosts() if host != old and not (new and host.title == new.title)]
        hosts = sorted([*kept, new] if new else kept, key=str)
        write_atomically(_path(), msgspec.json.format(msgspec.json.encode(hosts)))
    return hosts
