"""Seeded inputs. A released recipe never changes.

They use only PCG64's raw bits and SeedSequence, which NumPy keeps stable between versions.
"""

from enum import IntEnum

import numpy as np

from sv_gui.evidence.case import Shape
from sv_gui.language import N_
from sv_gui.operations.chunks import Array, as_words, row_slices, spread
from sv_gui.operations.formats import E2M1, I4, Element

RECIPE = N_(
    "1: PCG64 bits; floats have a random sign and fraction with magnitudes from 1/8 to 2, and integers span their range"
)
# Each run of this many elements has a stream of its own, so that threads can fill them in any order.
_STREAM_ELEMENTS = 1 << 21


class Purpose(IntEnum):
    CHALLENGE = 1
    DENSE = 2
    WEIGHTS = 3
    SAMPLE = 4
    MEMORY = 5


def random_bytes(count: int, *key: int) -> Array:
    words: Array = np.random.PCG64(np.random.SeedSequence(key)).random_raw(-(-count // 8))
    return np.frombuffer(words.astype("<u8", copy=False), np.uint8, count)


def random_below(count: int, limit: int, *key: int) -> Array:
    return np.asarray(random_bytes(count * 8, *key).view("<u8") % np.uint64(limit), np.int64)


def small_integers(shape: Shape, bits: int, seed: int, operand: int) -> Array:
    """Odd numbers of magnitude below 2^bits: never zero, so that every term counts."""
    values = np.empty(shape, np.int8)
    flat = values.reshape(-1)

    def fill(part: slice) -> None:
        raw = random_bytes(part.stop - part.start, seed, Purpose.CHALLENGE, operand, part.start)
        np.bitwise_and(raw, (2 << bits) - 2, out=raw)
        np.subtract(raw.view(np.int8), (1 << bits) - 1, out=flat[part])

    spread(fill, row_slices(flat.size, 1, _STREAM_ELEMENTS))
    return values


def fill_dense(target: Array, element: Element, seed: int, operand: int, rotation: int = 0) -> None:
    """Random numbers built straight from bits, placed `rotation` elements further on."""
    flat = as_words(target.reshape(-1))

    def fill(part: slice) -> None:
        count = part.stop - part.start
        raw = random_bytes(count * flat.itemsize, seed, Purpose.DENSE, operand, part.start)
        words = _shaped(raw.view(flat.dtype), element)
        start = (part.start + rotation) % flat.size
        fitting = min(count, flat.size - start)
        flat[start : start + fitting] = words[:fitting]
        flat[: count - fitting] = words[fitting:]

    spread(fill, row_slices(flat.size, 1, _STREAM_ELEMENTS))


def _shaped(words: Array, element: Element) -> Array:
    if element is I4:
        return (words.view(np.int8) >> 4).view(np.uint8)
    if element is E2M1:
        return words & 0x0F
    if not element.is_integer:
        # The exponent becomes 011…1xx: one of the four binades below 2.
        exponent_top = element.bits - 1 + element.exponent_bits - 1
        words &= words.dtype.type(~(1 << exponent_top) & ((1 << 8 * element.size_bytes) - 1))
        words |= words.dtype.type((1 << exponent_top) - (1 << (element.bits + 1)))
    return words


def keep_two_of_four(rows: Array, rotation: int = 0) -> None:
    """Zeroes two of every four values, in a pattern that follows each row when rows are rotated."""
    patterns = np.array([[1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 0, 1], [0, 1, 1, 0], [0, 1, 0, 1], [0, 0, 1, 1]])
    words, (count, width) = as_words(rows), rows.shape
    quads = np.arange(-(-width // 4))
    masks = patterns[(quads + np.arange(6)[:, None]) % 6].reshape(6, -1)[:, :width].astype(words.dtype)

    def thin(part: slice) -> None:
        words[part] *= masks[(np.arange(part.start, part.stop) - rotation) % count % 6]

    spread(thin, row_slices(count, width))
