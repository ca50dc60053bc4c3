"""Page-locked host buffers, which a GPU copies from and to at the link's full speed."""

import mmap

import torch

from sv_gui.operations.chunks import Array, fill_bytes
from sv_gui.operations.signatures import Tensor
from sv_gui.runtimes.host import aligned_bytes, view_as

_SMALLEST_BYTES = 2**22
# cudaHostRegisterPortable: locked for every GPU, not only the current one.
_PORTABLE = 1


class PinnedBuffers:
    """One buffer for each role, kept from case to case because locking pages is slow.

    They are registered rather than taken from torch, which would round each up to a power of two.
    """

    def __init__(self) -> None:
        self._buffers: dict[int, Array] = {}

    def lend(self, role: int, tensor: Tensor) -> Array:
        if role in self._buffers and self._buffers[role].size < tensor.size_bytes:
            self._release(role)
        if role not in self._buffers:
            size = max(_SMALLEST_BYTES, -(-tensor.size_bytes // mmap.PAGESIZE) * mmap.PAGESIZE)
            raw = aligned_bytes(size, mmap.PAGESIZE)
            # Many threads touch fresh pages far faster than the driver's one.
            fill_bytes(raw, 0)
            pin(raw)
            self._buffers[role] = raw
        return view_as(self._buffers[role], tensor)

    def release(self) -> None:
        for role in list(self._buffers):
            self._release(role)

    def _release(self, role: int) -> None:
        unpin(self._buffers.pop(role))


def pin(raw: Array) -> None:
    torch.cuda.check_error(torch.cuda.cudart().cudaHostRegister(raw.ctypes.data, raw.size, _PORTABLE))


def unpin(raw: Array) -> None:
    torch.cuda.synchronize()
    torch.cuda.check_error(torch.cuda.cudart().cudaHostUnregister(raw.ctypes.data))
