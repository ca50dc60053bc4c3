"""From an operation to the NumPy call that does it."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from sv_gui.operations.chunks import Array
from sv_gui.operations.copying import is_flipped


def numpy_call(operation: str, inputs: Sequence[Array], output: Array) -> tuple[str, Callable[[], object]]:
    match operation:
        case "matmul" | "bmm":
            return "numpy.matmul", partial(np.matmul, inputs[0], inputs[1].mT, out=output)
        case "add":
            return "numpy.add", partial(np.add, inputs[0], inputs[1], out=output)
        case "fma":
            return "numpy.multiply, then numpy.add", partial(_multiply_add, inputs, output)
        case "sum" if output.dtype == np.float32 and is_flipped(inputs[0]):
            # NumPy sums pairwise only along contiguous memory, and one by one fp32 would stop growing.
            return "numpy.sum", lambda: np.copyto(output, inputs[0].sum(1, np.float64, keepdims=True))
        case "sum":
            return "numpy.sum", partial(np.sum, inputs[0], 1, output.dtype, output, keepdims=True)
    return "numpy.copyto", partial(np.copyto, output, inputs[0])


def _multiply_add(inputs: Sequence[Array], output: Array) -> None:
    np.add(np.multiply(inputs[0], inputs[1], out=output), inputs[2], out=output)
