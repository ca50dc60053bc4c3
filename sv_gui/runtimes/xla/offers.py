"""Which operations and formats XLA takes on each kind of device."""

import re

from sv_gui.evidence.hardware import Offer
from sv_gui.evidence.vocabulary import Support
from sv_gui.language import N_
from sv_gui.runtimes.adapter import NATIVE, WIDENED, Offers, native_if


def _table(floats: dict[str, Offer], narrow: dict[str, Offer], plain: dict[str, Offer]) -> Offers:
    plain = plain | dict.fromkeys(("int16", "int8"), NATIVE)
    return {
        "matmul": floats | narrow,
        **dict.fromkeys(("bmm", "conv2d", "attention"), floats),
        **dict.fromkeys(("add", "fma", "sum"), plain),
        "copy": dict.fromkeys(plain, NATIVE),
    }


def cpu_offers() -> Offers:
    unsaid = Offer(Support.EMULATED, N_("XLA may widen the numbers on a CPU, and does not say"))
    wide = {"fp64": NATIVE, "fp32": NATIVE}
    return _table(wide | {"fp16": unsaid, "bf16": unsaid}, {"int8": unsaid}, wide | {"fp16": WIDENED, "bf16": WIDENED})


def gpu_offers(capability: tuple[int, ...] | None) -> Offers:
    """`capability` is None on AMD's cards."""
    plain = dict.fromkeys(("fp64", "fp32", "fp16", "bf16"), NATIVE)
    if capability is None:
        return _table(plain, {}, plain)

    def since(major: int, minor: int) -> Offer:
        note = N_(f"it needs compute capability {major}.{minor}")
        return native_if(capability >= (major, minor), Support.UNSUPPORTED, note)

    floats = plain | {"tf32": since(8, 0), "fp16": since(7, 0), "bf16": since(8, 0)}
    return _table(floats, {"int8": since(7, 5), "fp8": since(8, 9)}, plain | {"bf16": since(8, 0)})


def tpu_offers(kind: str) -> Offers:
    generation = int(found[0]) if (found := re.search(r"\d+", kind)) else 0
    floats = {"bf16": NATIVE, "fp32": Offer(Support.EMULATED, N_("the MXU builds fp32 from six bf16 passes"))}
    int8 = native_if(generation >= 5, Support.UNSUPPORTED, N_("int8 products need TPU v5 or later"))
    return _table(floats, {"int8": int8}, {"fp32": NATIVE, "bf16": NATIVE if generation >= 6 else WIDENED})
