"""From an operation to the NumPy call that does it."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from sv_gui.operations.chunks import Array


def numpy_call(operation: str, inputs: Sequence[Array], output: Array) -> tuple[str, Callable[[], object]]:
    match operation:
        case "matmul" | "bmm":
            return "numpy.matmul", partial(np.matmul, inputs[0], inputs[1].mT, out=output)
        case "add":
            return "numpy.add", partial(np.add, inputs[0], inputs[1], out=output)
        case "fma":
            return "numpy.multiply, then numpy.add", partial(_multiply_add, inputs, output)
        case "sum":
            return "numpy.sum", partial(np.sum, inputs[0], 1, output.dtype, output, keepdims=True)
    return "numpy.copyto", partial(np.copyto, output, inputs[0])


def _multiply_add(inputs: Sequence[Array], output: Array) -> None:
    np.add(np.multiply(inputs[0], inputs[1], out=output), inputs[2], out=output)
