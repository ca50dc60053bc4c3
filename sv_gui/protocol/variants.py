"""Other ways of making a call than a runtime's usual one."""

from sv_gui.evidence.case import Case
from sv_gui.evidence.hardware import Offer, Route
from sv_gui.evidence.vocabulary import Support
from sv_gui.language import N_

STOCK = "stock"
# Addition written as A·I + B, which is the only way onto a matrix unit.
AS_PRODUCT = "as-product"
# The control for AMX: the same library, in a worker that may not use it.
NO_AMX = "no-amx"
# Stands for the matrix side of a comparison that cannot be made.
MATRIX_UNIT = "matrix-unit"
# These exist to be compared against, and say nothing of what a device can do.
CONTROLS = (AS_PRODUCT, NO_AMX, MATRIX_UNIT)
# What a search for the peak may choose: our own int8 kernel, other layouts in the device's memory,
# or one of the sparse library's algorithms, whose number follows.
TRITON = "triton"
LAYOUT_NN, LAYOUT_NT = "layout-nn", "layout-nt"
ALGORITHM = "algorithm-"

_ENVIRONMENTS = {NO_AMX: {"ONEDNN_MAX_CPU_ISA": "AVX512_CORE_BF16", "MKL_ENABLE_INSTRUCTIONS": "AVX512_E3"}}


def environment_for(variant: str) -> dict[str, str]:
    """Libraries read these once, so such a variant needs a worker of its own."""
    return _ENVIRONMENTS.get(variant, {})


def offer_for(route: Route, case: Case) -> Offer:
    operation = "matmul" if case.variant == AS_PRODUCT else case.operation
    offer = route.offers.get(operation, {}).get(case.dtype)
    if offer is None:
        return Offer(Support.UNSUPPORTED, N_(f"{route.runtime} has no {case.dtype} {operation} on this device."))
    if offer.support is Support.UNSUPPORTED:
        return Offer(offer.support, f"{offer.note}.")
    return offer
