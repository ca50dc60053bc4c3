"""Large arrays in pieces that fit a core's cache, spread over the cores. NumPy releases the GIL."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Array = NDArray[Any]
Piece = TypeVar("Piece")
Answer = TypeVar("Answer")

CHUNK_ELEMENTS = 1 << 19
# Past this, memory bandwidth and the GIL are the limit.
MAX_THREADS = 16


@cache
def blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(min(MAX_THREADS, os.cpu_count() or 1), thread_name_prefix="host")


if hasattr(os, "register_at_fork"):
    # A forked child has none of the threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


def row_slices(rows: int, width: int, elements: int = CHUNK_ELEMENTS) -> list[slice]:
    step = max(1, elements // width)
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]


def spread(work: Callable[[Piece], Answer], pieces: Sequence[Piece]) -> list[Answer]:
    def quietly(piece: Piece) -> Answer:
        # A wrong output may hold any bits at all.
        with np.errstate(all="ignore"):
            return work(piece)

    with blas().limit(limits=1):
        return list(map(quietly, pieces) if len(pieces) < 2 else _pool().map(quietly, pieces))


def as_rows(array: Array) -> Array:
    return array.reshape(-1, array.shape[-1])


def as_words(array: Array) -> Array:
    """The same bits as unsigned integers, for which NaN equals NaN."""
    return array.view(f"u{array.itemsize}")


def copy_into(target: Array, source: Array) -> None:
    flat_target, flat_source = target.reshape(-1), source.reshape(-1)
    if target.size <= 4 * CHUNK_ELEMENTS:
        np.copyto(flat_target, flat_source)
    else:
        pieces = row_slices(target.size, 1, 4 * CHUNK_ELEMENTS)
        spread(lambda part: np.copyto(flat_target[part], flat_source[part]), pieces)


def fill_bytes(target: Array, value: int) -> None:
    flat = target.reshape(-1).view(np.uint8)
    spread(lambda part: flat[part].fill(value), row_slices(flat.size, 1, 16 * CHUNK_ELEMENTS))
