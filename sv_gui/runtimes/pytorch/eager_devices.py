"""The Intel and Apple GPUs that torch can use, and what it takes on each."""

from collections.abc import Iterator

import torch

from sv_gui.evidence.hardware import Offer, Route, Sighting
from sv_gui.evidence.vocabulary import DeviceKind, Support
from sv_gui.language import N_
from sv_gui.runtimes.adapter import NATIVE, Offers, native_if


def _table(floats: dict[str, Offer], int8_product: Offer) -> Offers:
    """Without attention, whose fused kernel on XPU is among those that always fall back to the CPU."""
    plain = floats | {"int16": NATIVE, "int8": NATIVE}
    return {
        "matmul": floats | {"int8": int8_product},
        **dict.fromkeys(("bmm", "conv2d"), floats),
        **dict.fromkeys(("add", "fma", "sum", "copy"), plain),
    }


def xpu_sightings() -> Iterator[Sighting]:
    for index in range(torch.xpu.device_count()):
        found = torch.xpu.get_device_properties(index)
        has_xmx = found.has_subgroup_matrix_multiply_accumulate
        floats = {
            "fp64": native_if(found.has_fp64, Support.UNSUPPORTED, N_("this GPU has no fp64")),
            "fp32": NATIVE,
            "fp16": native_if(found.has_fp16, Support.UNSUPPORTED, N_("this GPU has no fp16")),
            "bf16": native_if(found.has_bfloat16_conversions, Support.EMULATED, N_("bf16 is widened to fp32")),
        }
        route = Route(
            runtime="torch",
            handle=f"xpu:{index}",
            name=found.name,
            compute_units=found.gpu_subslice_count,
            memory_bytes=found.total_memory,
            offers=_table(floats, native_if(has_xmx, Support.UNSUPPORTED, N_("this GPU has no XMX"))),
        )
        # torch gives no PCI address here. Its device id is the product's, unlike CUDA's.
        device_id = f"{found.device_id:04x}" if found.device_id else None
        yield Sighting(kind=DeviceKind.GPU, name=found.name, vendor_id="8086", device_id=device_id, route=route)


def mps_sightings() -> Iterator[Sighting]:
    if not torch.backends.mps.is_available():
        return
    # Older releases of torch do not tell the name.
    name = getattr(torch.backends.mps, "get_name", lambda: "Apple GPU")()
    floats = {
        "fp64": Offer(Support.UNSUPPORTED, N_("Metal has no fp64")),
        "fp32": NATIVE,
        "fp16": NATIVE,
        "bf16": native_if("M1" not in name.split(), Support.EMULATED, N_("the M1 has no bf16 instructions")),
    }
    offers = _table(floats, Offer(Support.UNSUPPORTED, N_("torch has no int8 product on MPS")))
    route = Route(runtime="torch", handle="mps", name=name, offers=offers)
    yield Sighting(kind=DeviceKind.GPU, name=name, vendor_id="106b", route=route)
