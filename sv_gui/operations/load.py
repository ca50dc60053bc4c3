"""How much one request computes and moves. No NumPy, so that a record's tables need none."""

from functools import lru_cache
from math import prod
from typing import NamedTuple

from sv_gui.evidence.case import Shape
from sv_gui.operations.formats import FORMATS, Element
from sv_gui.operations.signatures import SIGNATURES


class Load(NamedTuple):
    shape: Shape
    # The inputs' shapes, then the output's.
    shapes: tuple[Shape, ...]
    # Arithmetic operations, or for an operation that only streams, bytes.
    work: int
    first_bytes: int
    input_bytes: int
    output_bytes: int


@lru_cache
def output_element(operation: str, dtype: str) -> Element:
    signature = SIGNATURES[operation]
    return signature.tensors(signature.from_side(1), FORMATS[dtype])[1].element


@lru_cache(maxsize=1024)
def load_of(operation: str, dtype: str, shape: Shape) -> Load:
    """For a format whose operands are all of one type."""
    signature, width = SIGNATURES[operation], FORMATS[dtype].left.size_bytes
    shapes = signature.shapes(*shape)
    *inputs, outputs = map(prod, shapes)
    input_bytes, output_bytes = width * sum(inputs), outputs * output_element(operation, dtype).size_bytes
    work = signature.operations(*shape) if signature.operations else input_bytes + output_bytes
    return Load(shape, shapes, work, width * inputs[0], input_bytes, output_bytes)
