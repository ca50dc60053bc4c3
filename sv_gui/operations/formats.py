"""Number formats, and what each one promises. No NumPy, so that the window can list them at once."""

from dataclasses import dataclass, replace

from sv_gui.language import N_
from sv_gui.operations.names import look_up


@dataclass(frozen=True)
class Element:
    """How one number is stored."""

    name: str
    # The NumPy type that holds it on the host: an unsigned integer where NumPy has no such float.
    storage: str
    size_bytes: int
    # Significant bits; for an integer, its width.
    bits: int
    exponent_bits: int = 0
    bias: int = 0

    @property
    def is_integer(self) -> bool:
        return self.exponent_bits == 0

    @property
    def exact_up_to(self) -> int:
        return (1 << self.bits - 1) - 1 if self.is_integer else 1 << self.bits

    @property
    def roundoff(self) -> float:
        return 0.0 if self.is_integer else 2.0**-self.bits

    @property
    def smallest_normal(self) -> float:
        return 0.0 if self.is_integer else 2.0 ** (1 - self.bias)


F64 = Element("fp64", "float64", 8, 53, 11, 1023)
F32 = Element("fp32", "float32", 4, 24, 8, 127)
F16 = Element("fp16", "float16", 2, 11, 5, 15)
BF16 = Element("bf16", "uint16", 2, 8, 8, 127)
E4M3 = Element("e4m3", "uint8", 1, 4, 4, 7)
# AMD's form of it: every value is halved, and the one NaN takes the place of −0.
E4M3_FNUZ = Element("e4m3fnuz", "uint8", 1, 4, 4, 8)
E2M1 = Element("e2m1", "uint8", 1, 2, 2, 1)
I64 = Element("int64", "int64", 8, 64)
I32 = Element("int32", "int32", 4, 32)
I16 = Element("int16", "int16", 2, 16)
I8 = Element("int8", "int8", 1, 8)
I4 = Element("int4", "int8", 1, 4)


@dataclass(frozen=True)
class Format:
    name: str
    description: str
    left: Element
    right: Element
    # The output of a matrix product.
    product: Element
    # Significant bits of an input that take part in the arithmetic.
    input_bits: int
    # The fewest bits that a running sum keeps; 0 where sums are exact.
    accumulator_bits: int
    # Two of every four values of the left operand are zero.
    sparse: bool = False

    @property
    def is_integer(self) -> bool:
        return self.left.is_integer

    @property
    def arithmetic(self) -> str:
        """The dense format whose instructions do the work."""
        return "bf16" if self.name == "int4-weight" else self.name.partition("-")[0]


def _sparse(dense: Format, product: Element | None = None) -> Format:
    description = N_(f"2:4 sparse {dense.description}")
    product = product or dense.product
    return replace(dense, name=f"{dense.name}-sparse", description=description, product=product, sparse=True)


_FP16 = Format("fp16", N_("fp16 inputs, fp32 sums"), F16, F16, F16, 11, 24)
_BF16 = Format("bf16", N_("bf16 inputs, fp32 sums"), BF16, BF16, BF16, 8, 24)
# Hopper's fp8 instructions keep 14 bits of a sum, which the library moves to fp32 at intervals.
_FP8 = Format("fp8", N_("fp8 (e4m3) inputs, sums of 14 bits or more, bf16 output"), E4M3, E4M3, BF16, 4, 14)
_INT8 = Format("int8", N_("int8 inputs, exact int32 sums"), I8, I8, I32, 8, 0)

FORMATS = {
    found.name: found
    for found in (
        Format("fp64", N_("IEEE double precision"), F64, F64, F64, 53, 53),
        Format("fp32", N_("IEEE single precision"), F32, F32, F32, 24, 24),
        Format("tf32", N_("fp32 data rounded to 11 bits, fp32 sums"), F32, F32, F32, 11, 24),
        _FP16,
        _BF16,
        _FP8,
        replace(
            _FP8,
            name="fp8-fnuz",
            description=N_("fp8 (e4m3fnuz) inputs, sums of 14 bits or more, bf16 output"),
            left=E4M3_FNUZ,
            right=E4M3_FNUZ,
        ),
        _INT8,
        _sparse(_FP16),
        _sparse(_BF16),
        _sparse(_FP8),
        _sparse(_INT8),
        Format("int4-weight", N_("int4 weights widened to bf16: bf16 arithmetic"), BF16, I4, BF16, 8, 24),
        Format("fp4", N_("fp4 (e2m1) inputs with unit scales, bf16 output"), E2M1, E2M1, BF16, 2, 24),
        Format("int4", N_("int4 inputs, exact int32 sums"), I4, I4, I32, 4, 0),
        Format("int16", N_("int16 inputs, sums modulo 2^16"), I16, I16, I16, 16, 0),
    )
}
DENSE_FORMATS = ("fp64", "fp32", "tf32", "fp16", "bf16", "fp8", "fp8-fnuz", "int8")
_ALIASES = {
    "float64": "fp64",
    "double": "fp64",
    "float32": "fp32",
    "float16": "fp16",
    "half": "fp16",
    "bfloat16": "bf16",
    "float8": "fp8",
}


def format_named(text: str) -> Format:
    return look_up(N_("format"), text, FORMATS, _ALIASES)


def format_with_bits(bits: int) -> str:
    names = [name for name in DENSE_FORMATS[:-1] if FORMATS[name].input_bits == bits]
    return " or ".join(dict.fromkeys(FORMATS[name].arithmetic for name in names)) or N_(f"a {bits}-bit format")
