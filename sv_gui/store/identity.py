"""This machine's random id, and the label that its user gave it."""

import hashlib
import os
import socket
import sys
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec import structs

from sv_gui.evidence.hardware import Inventory
from sv_gui.language import N_
from sv_gui.store.folders import data_folder, write_atomically

MAX_LABEL = 200
_ID, _LABEL = "machine-id.txt", "label.txt"


def node_key() -> str:
    """Tells apart the machines that share one data folder, as a cluster's nodes do. It enters no record."""
    # A Mac takes a new name from each network that it joins.
    name = "" if sys.platform == "darwin" else socket.gethostname()
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]


def tidy_label(label: str) -> str:
    """Raises ValueError for one that is too long."""
    label = " ".join("".join(sign if sign.isprintable() else " " for sign in str(label)).split())
    if len(label) > MAX_LABEL:
        raise ValueError(N_(f"A label has at most {MAX_LABEL} characters, not {len(label):,}."))
    return label


def _read(path: Path) -> str | None:
    with suppress(OSError):
        return path.read_text("utf-8-sig", "replace").strip()[:MAX_LABEL] or None
    return None


def _own_folder() -> Path:
    folder = data_folder() / "machines" / node_key()
    if not os.path.isdir(folder):
        with suppress(OSError):
            folder.mkdir(parents=True)
            # Records of format 1 were made with these, which only one machine can inherit.
            for name in (_ID, _LABEL):
                (data_folder() / name).rename(folder / name)
    return folder


@cache
def _new_id(folder: Path) -> str:
    """Where the folder cannot be written, it lasts as long as the process."""
    return uuid.uuid4().hex[:16]


def set_label(label: str) -> None:
    write_atomically(_own_folder() / _LABEL, tidy_label(label).encode())


def identified(inventory: Inventory) -> Inventory:
    """Another machine's inventory comes with that machine's id and label, and keeps them."""
    if inventory.machine.id:
        return inventory
    folder = _own_folder()
    if (machine_id := _read(folder / _ID)) is None:
        machine_id = _new_id(folder)
        with suppress(OSError):
            write_atomically(folder / _ID, machine_id.encode())
    machine = structs.replace(inventory.machine, id=machine_id, label=_read(folder / _LABEL))
    return structs.replace(inventory, machine=machine)
