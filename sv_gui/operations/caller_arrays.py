"""Reads a caller's own arrays as an operation's operands. Nothing is converted to another format."""

from collections.abc import Callable, Sequence

import numpy as np

from sv_gui.evidence.case import Shape
from sv_gui.operations.chunks import Array
from sv_gui.operations.formats import FORMATS
from sv_gui.operations.load import Load, load_of, output_element
from sv_gui.operations.signatures import CONV_KERNEL, CONV_STRIDE

_SAME = "arrays of one shape"
# What each operation takes, and its shape from the operands' shapes.
_OPERANDS: dict[str, tuple[str, Callable[..., Shape]]] = {
    "matmul": ("M×K and K×N", lambda a, b: (a[0], b[0], a[1])),
    "bmm": ("B×M×K and B×K×N", lambda a, b: (a[0], a[1], b[1], a[2])),
    "add": (f"two {_SAME}", lambda a, _: (a[0], a[1])),
    "fma": (f"three {_SAME}", lambda a, _, __: (a[0], a[1])),
    "sum": ("one M×N array", lambda a: (a[0], a[1])),
    "copy": ("one array", lambda a: (a[0], a[1])),
    "conv2d": (
        "images of B×S×S×C, with S odd, and filters of C×3×3×C",
        lambda a, _: (a[0], (a[1] - CONV_KERNEL) // CONV_STRIDE + 1, a[3]),
    ),
    "attention": (f"three {_SAME}: heads×length×width", lambda a, _, __: (a[0], a[1], a[2])),
}
PRODUCTS = ("matmul", "bmm")
ANY_SHAPE = ("add", "fma", "copy")
# The types of the ml_dtypes package, for formats that NumPy holds only as bits.
_EXTENSION_TYPES = {"bf16": "bfloat16", "e4m3": "float8_e4m3fn"}


class CallerArrays:
    def __init__(self, operation: str, dtype: str) -> None:
        self._operation, self._dtype, self._storage = operation, dtype, np.dtype(FORMATS[dtype].left.storage)
        self._extension = _EXTENSION_TYPES.get(FORMATS[dtype].left.name)
        self._takes, self._shape_of = _OPERANDS[operation]

    def as_stored(self, array: Array) -> Array:
        if array.dtype == self._storage:
            return array
        if array.dtype.name == self._extension:
            return array.view(self._storage)
        wanted = " or ".join(filter(None, (self._extension, self._storage.name)))
        raise ValueError(
            f"This Selector computes in {self._dtype}, and takes {wanted} arrays, not {array.dtype}. "
            "It never changes a format."
        )

    def read(self, given: list[Array]) -> tuple[Load, list[Array]]:
        """The operands as every runtime takes them: a product's right one as N×K. Raises ValueError."""
        operands = arrays = list(map(self.as_stored, given))
        try:
            if self._operation in PRODUCTS:
                operands = [arrays[0], arrays[1].mT, *arrays[2:]]
            elif self._operation in ANY_SHAPE and arrays[0].ndim != 2 and len({a.shape for a in arrays}) == 1:
                operands = [array.reshape(-1, array.shape[-1]) for array in arrays]
            shapes = tuple([operand.shape for operand in operands])
            load = load_of(self._operation, self._dtype, self._shape_of(*shapes))
            if load.shapes[:-1] == shapes and min(load.shape) > 0:
                return load, operands
        except (IndexError, TypeError, ValueError):
            pass
        raise ValueError(f"{self._operation} takes {self._takes}, none of them empty, not {_shapes_text(arrays)}.")

    def like(self, output: Array, first: Array) -> Array:
        """The output in the shape and the kind of type that the first operand came in."""
        if first.ndim != 2 and self._operation in ANY_SHAPE:
            output = output.reshape(first.shape)
        if first.dtype != self._storage:
            name = output_element(self._operation, self._dtype).name
            return output.view(_EXTENSION_TYPES.get(name, output.dtype))
        return output


def _shapes_text(arrays: Sequence[Array]) -> str:
    return " and ".join("×".join(map(str, array.shape)) or "a scalar" for array in arrays) or "nothing"
