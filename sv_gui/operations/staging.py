"""A mark, a request's operands and its output, one after another in a transfer buffer."""

import math
import time
import weakref
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import DTypeLike

from sv_gui.evidence.case import Shape
from sv_gui.operations.chunks import Array
from sv_gui.operations.problem import Problem
from sv_gui.operations.signatures import Tensor

# Libraries choose their kernels by alignment, up to this.
_ALIGNMENT = 1024
_SMALLEST_BUFFER_BYTES = 2**24
# The system allocator reuses smaller blocks by itself.
_RECYCLED_FROM_BYTES = 2**20
_WHOLE, _REQUESTS, _POLL_S = 2**40, 2**22, 1e-6


def _padded_bytes(tensor: Tensor) -> int:
    return -(-tensor.size_bytes // _ALIGNMENT) * _ALIGNMENT


def buffer_bytes(problem: Problem) -> int:
    """With room to spare, since a larger buffer has to be mapped and pinned again."""
    needed = _ALIGNMENT + sum(map(_padded_bytes, (*problem.inputs, problem.output)))
    step = max(_SMALLEST_BUFFER_BYTES, 1 << needed.bit_length() >> 3)
    return -(-needed // step) * step


def views(buffer: Array, problem: Problem, flipped: Sequence[bool]) -> list[Array]:
    """The place of each operand that is sent, and then the output's."""
    found, start = [], _ALIGNMENT
    for tensor, flip in zip((*problem.inputs[: len(flipped)], problem.output), (*flipped, False), strict=True):
        *batch, rows, columns = tensor.shape
        stored = np.ndarray((*batch, columns, rows) if flip else tensor.shape, tensor.element.storage, buffer, start)
        found.append(stored.mT if flip else stored)
        start += _padded_bytes(tensor)
    return found


class Mark:
    """Tells a worker how much of one request's operands is in the buffer. One word, so never read half-written."""

    def __init__(self, buffer: Array, request: int) -> None:
        self._word, self._base = buffer.data[:8].cast("q"), request % _REQUESTS * _WHOLE

    def tell(self, leading_bytes: int | None) -> None:
        self._word[0] = self._base + (_WHOLE - 1 if leading_bytes is None else leading_bytes)

    def arrivals(self) -> Iterator[int]:
        """How many leading bytes are in place, again and again until all are."""
        while (leading_bytes := self._word[0] - self._base) != _WHOLE - 1:
            yield leading_bytes if 0 <= leading_bytes < _WHOLE else 0
            time.sleep(_POLL_S)


class Outputs:
    """New arrays that reuse the memory of those the caller has dropped: fresh pages cost more than the copy."""

    def __init__(self) -> None:
        # At most one block of each power of two.
        self._spare: dict[int, Array] = {}

    def new(self, shape: Shape, dtype: DTypeLike, size_bytes: int) -> Array:
        if size_bytes < _RECYCLED_FROM_BYTES:
            return np.empty(shape, dtype)
        power = (size_bytes - 1).bit_length()
        if (block := self._spare.pop(power, None)) is None:
            block = np.empty(1 << power, np.uint8)
        # Every view of this array refers to it, and not to the block.
        lent = np.frombuffer(block.data, dtype, math.prod(shape))
        weakref.finalize(lent, self._spare.__setitem__, power, block).atexit = False
        return lent.reshape(shape)

    def release(self) -> None:
        self._spare.clear()
        self._spare = {}
