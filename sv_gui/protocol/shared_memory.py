"""Memory that a caller shares with workers on its own machine."""

import mmap
import os
import sys
import tempfile
import uuid
from pathlib import Path

from msgspec import Struct


class Address(Struct, frozen=True):
    # A path can come to name other memory; the token cannot.
    token: str
    path: str
    size_bytes: int


def attach(address: Address) -> mmap.mmap:
    if sys.platform == "win32":
        return mmap.mmap(-1, address.size_bytes, tagname=address.token)
    with Path(address.path).open("r+b") as file:
        return mmap.mmap(file.fileno(), address.size_bytes)


class SharedMemory:
    """It lasts as long as any process maps it."""

    def __init__(self, size_bytes: int) -> None:
        path = ""
        if sys.platform == "linux":
            # Unlike /dev/shm, which containers limit to 64 MB, it has no limit and is left behind by no crash.
            self._file = os.fdopen(os.memfd_create("sv-gui"), "r+b")
            path = f"/proc/{os.getpid()}/fd/{self._file.fileno()}"
        elif sys.platform != "win32":
            self._file = tempfile.NamedTemporaryFile()  # noqa: SIM115
            path = self._file.name
        if path:
            os.truncate(path, size_bytes)
        self.address = Address(f"sv-gui-{uuid.uuid4().hex}", path, size_bytes)
        self.mapped = attach(self.address)

    def close(self) -> None:
        """No more processes can attach."""
        if self.address.path:
            self._file.close()
