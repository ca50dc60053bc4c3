"""Each operation's shapes and cost. No NumPy, so that planning and the window start at once."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from sv_gui.evidence.case import Shape
from sv_gui.language import N_
from sv_gui.operations.formats import F32, F64, I64, Element, Format
from sv_gui.operations.names import look_up

# The width of the identity in an addition done as a product: one tile of a matrix unit.
TILE = 16
CONV_KERNEL = 3
# A stride of 2 rules out the Winograd and FFT algorithms, which do other arithmetic than is counted.
CONV_STRIDE = 2


@dataclass(frozen=True)
class Tensor:
    shape: Shape
    element: Element

    @property
    def size_bytes(self) -> int:
        return math.prod(self.shape) * self.element.size_bytes


@dataclass(frozen=True)
class Signature:
    name: str
    title: str
    dimensions: tuple[str, ...]
    # The shape that a single number stands for.
    from_side: Callable[[int], Shape]
    # The inputs' shapes, then the output's.
    shapes: Callable[..., tuple[Shape, ...]]
    # Arithmetic operations in one call; None where the rate is in bytes moved.
    operations: Callable[..., int] | None = None

    @property
    def is_product(self) -> bool:
        return self.operations is not None

    @property
    def takes_weights(self) -> bool:
        """Whether it has operands after the first."""
        return len(self.shapes(*self.from_side(1))) > 2

    def tensors(self, shape: Shape, form: Format) -> tuple[list[Tensor], Tensor]:
        first, *others, output = self.shapes(*shape)
        inputs = [Tensor(first, form.left), *(Tensor(other, form.right) for other in others)]
        return inputs, Tensor(output, self._output_element(form))

    def memory_bytes(self, shape: Shape, form: Format) -> int:
        inputs, output = self.tensors(shape, form)
        return sum(tensor.size_bytes for tensor in (*inputs, output))

    def work(self, shape: Shape, form: Format) -> tuple[int, Literal["FLOP", "OP", "B"]]:
        if self.operations is None:
            return self.memory_bytes(shape, form), "B"
        return self.operations(*shape), "OP" if form.is_integer else "FLOP"

    def _output_element(self, form: Format) -> Element:
        if self.name == "sum":
            return I64 if form.is_integer else F64 if form.left is F64 else F32
        return form.product if self.is_product else form.left


def _elementwise(name: str, title: str, inputs: int) -> Signature:
    return Signature(name, title, ("M", "N"), lambda n: (n, n), lambda m, n: ((m, n),) * (inputs + 1))


def _conv_shapes(batch: int, side: int, channels: int) -> tuple[Shape, ...]:
    span = (side - 1) * CONV_STRIDE + CONV_KERNEL
    filters = (channels, CONV_KERNEL, CONV_KERNEL, channels)
    return (batch, span, span, channels), filters, (batch, side, side, channels)


SIGNATURES = {
    signature.name: signature
    for signature in (
        # The right operand is stored as N rows of K, the layout that every matrix unit takes.
        Signature(
            "matmul",
            N_("Matrix product"),
            ("M", "N", "K"),
            lambda n: (n, n, n),
            lambda m, n, k: ((m, k), (n, k), (m, n)),
            lambda m, n, k: 2 * m * n * k,
        ),
        Signature(
            "bmm",
            N_("Batched product"),
            ("batch", "M", "N", "K"),
            lambda n: (16, *[max(1, n // 4)] * 3),
            lambda b, m, n, k: ((b, m, k), (b, n, k), (b, m, n)),
            lambda b, m, n, k: 2 * b * m * n * k,
        ),
        _elementwise("add", N_("Addition"), 2),
        _elementwise("fma", "Multiply-add", 3),
        Signature("sum", N_("Sum of each row"), ("M", "N"), lambda n: (n, n), lambda m, n: ((m, n), (m, 1))),
        Signature(
            "conv2d",
            N_("2-D convolution"),
            ("batch", "side", "channels"),
            lambda n: (max(1, n // 256), min(n, 32), max(1, n // 16)),
            _conv_shapes,
            lambda batch, side, channels: 2 * batch * (side * channels * CONV_KERNEL) ** 2,
        ),
        Signature(
            "attention",
            N_("Attention"),
            ("heads", "length", "width"),
            lambda n: (16, max(1, n // 4), 128 if n >= 4096 else 64),
            lambda heads, length, width: ((heads, length, width),) * 4,
            lambda heads, length, width: 4 * heads * length * length * width,
        ),
        _elementwise("copy", N_("Memory copy"), 1),
        _elementwise("transfer", N_("Transfer there and back"), 1),
    )
}
_ALIASES = {
    "addition": "add",
    "batched-matmul": "bmm",
    "multiply-add": "fma",
    "muladd": "fma",
    "conv": "conv2d",
    "convolution": "conv2d",
}


def signature_named(text: str) -> Signature:
    return look_up(N_("operation"), text, SIGNATURES, _ALIASES)
