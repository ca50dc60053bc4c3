"""Which operations, formats and shapes torch takes on each kind of device."""

import math

from sv_gui.evidence.case import Case
from sv_gui.evidence.hardware import Offer
from sv_gui.evidence.vocabulary import Support
from sv_gui.language import N_
from sv_gui.operations.formats import FORMATS
from sv_gui.operations.signatures import TILE
from sv_gui.protocol.variants import AS_PRODUCT
from sv_gui.runtimes.adapter import NATIVE, WIDENED, Offers, native_if
from sv_gui.runtimes.base import Unsupported

_NO_INT4 = Offer(Support.UNSUPPORTED, N_("torch has no product of two int4 matrices"))
_SPARSE = [name for name, form in FORMATS.items() if form.sparse]


def _table(floats: dict[str, Offer], products: dict[str, Offer], halves: Offer) -> Offers:
    plain = {
        "fp64": NATIVE,
        "fp32": NATIVE,
        "fp16": halves,
        "bf16": halves,
        "int16": NATIVE,
        "int8": NATIVE,
    }
    return {
        "matmul": floats | products | {"int4": _NO_INT4},
        "bmm": floats,
        "conv2d": floats,
        "attention": floats,
        "add": plain,
        "fma": plain,
        "sum": plain,
        "copy": dict.fromkeys(plain, NATIVE),
    }


def cpu_offers(extensions: frozenset[str]) -> Offers:
    def by_flags(dtype: str, *flags: str) -> Offer:
        note = N_(f"torch finds no {dtype} multiply instructions on this CPU, and widens the numbers")
        return native_if(extensions.intersection(flags), Support.EMULATED, note)

    floats = {
        "fp64": NATIVE,
        "fp32": NATIVE,
        "tf32": Offer(Support.UNSUPPORTED, N_("tf32 is a format of GPU matrix units")),
        # oneDNN widens fp16 to fp32 even where AVX512-FP16 exists, and so does torch on Arm.
        "fp16": by_flags("fp16", "amx_fp16"),
        "bf16": by_flags("bf16", "avx512_bf16", "amx_bf16", "bf16"),
    }
    products = {
        "int8": by_flags("int8", "avx512_vnni", "amx_int8"),
        "int16": Offer(Support.EMULATED, N_("torch multiplies int16 matrices in a plain loop")),
        "fp8": Offer(Support.EMULATED, N_("torch widens fp8 numbers on the CPU")),
        "int4-weight": Offer(Support.EMULATED, N_("the int4 weights are widened, and the arithmetic is fp32")),
    }
    return _table(floats, products, WIDENED)


def cuda_offers(capability: tuple[int, int], *, has_sparse_library: bool) -> Offers:
    def since(first: tuple[int, int], what: str, otherwise: Support = Support.UNSUPPORTED) -> Offer:
        return native_if(capability >= first, otherwise, N_(f"{what} needs compute capability {first[0]}.{first[1]}"))

    floats = {
        "fp64": NATIVE,
        "fp32": NATIVE,
        "tf32": since((8, 0), "tf32"),
        "fp16": since((7, 0), N_("fp16 with fp32 sums"), Support.EMULATED),
        "bf16": since((8, 0), N_("native bf16"), Support.EMULATED),
    }
    products = {
        "int8": since((7, 5), "torch's int8 product"),
        "fp8": since((8, 9), "fp8"),
        "fp4": since((10, 0), "fp4"),
        "int16": Offer(Support.UNSUPPORTED, N_("torch has no int16 product on a GPU")),
        "int4-weight": since((8, 0), "torch's int4 kernel"),
    }
    if products["int4-weight"] is NATIVE:
        products["int4-weight"] = Offer(
            Support.EMULATED, N_("the int4 weights are widened, and the arithmetic is bf16")
        )
    for name in _SPARSE:
        products[name] = since((9, 0) if name == "fp8-sparse" else (8, 0), f"2:4 {name}")
        if not has_sparse_library:
            products[name] = Offer(Support.UNSUPPORTED, N_("this build of torch lacks cuSPARSELt"))
    return _with_transfers(_table(floats, products, NATIVE))


def rocm_offers(architecture: str) -> Offers:
    floats = dict.fromkeys(("fp64", "fp32", "fp16", "bf16"), NATIVE)
    floats["tf32"] = native_if(architecture == "gfx942", Support.UNSUPPORTED, N_("tf32 needs gfx942"))
    products = {
        "int8": NATIVE,
        "fp8": native_if(
            architecture.startswith(("gfx95", "gfx120")),
            Support.UNSUPPORTED,
            N_("fp8 needs gfx950 or gfx120x; gfx942 has fp8-fnuz instead"),
        ),
        "fp8-fnuz": native_if(architecture == "gfx942", Support.UNSUPPORTED, N_("fp8-fnuz needs gfx942")),
    }
    return _with_transfers(_table(floats, products, NATIVE))


def _with_transfers(offers: Offers) -> Offers:
    return offers | {"transfer": offers["copy"]}


# What M, N and K must be multiples of.
_GPU_MULTIPLES = {
    **dict.fromkeys(("fp8", "fp8-fnuz"), (1, 16, 16)),
    "int8": (1, 8, 8),
    "fp4": (1, 16, 32),
    "int4-weight": (1, 8, 32),
    **dict.fromkeys(("fp16-sparse", "bf16-sparse"), (16, 8, 16)),
    **dict.fromkeys(("fp8-sparse", "int8-sparse"), (32, 16, 32)),
}
_CPU_MULTIPLES = {"int4-weight": (1, 16, 32)}


def check_shape(case: Case, *, on_gpu: bool) -> None:
    if case.variant == AS_PRODUCT and (case.operation != "add" or math.prod(case.shape) % TILE):
        raise Unsupported(N_(f"Only an addition of a multiple of {TILE} elements can be done as a product."))
    if case.operation != "matmul":
        return
    multiples = (_GPU_MULTIPLES if on_gpu else _CPU_MULTIPLES).get(case.dtype, (1, 1, 1))
    for name, size, multiple in zip("MNK", case.shape, multiples, strict=True):
        if size % multiple:
            raise Unsupported(N_(f"torch's {case.dtype} product needs {name} to be a multiple of {multiple}."))
    if on_gpu and case.dtype == "int8" and case.shape[0] <= 16:
        raise Unsupported(N_("torch's int8 product needs M above 16 on a GPU."))
