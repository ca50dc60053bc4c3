"""The execution providers that are driven, and what each one can be trusted to mean."""

from dataclasses import dataclass, field

from sv_gui.evidence.hardware import Offer
from sv_gui.evidence.vocabulary import DeviceKind, Support
from sv_gui.language import N_
from sv_gui.runtimes.adapter import NATIVE, Offers

CPU_PROVIDER, QNN_PROVIDER = "CPUExecutionProvider", "QNNExecutionProvider"


@dataclass(frozen=True)
class Provider:
    kind: DeviceKind
    device_name: str
    # The layer that does the arithmetic.
    library: str
    offers: Offers
    vendor_id: str | None = None
    options: dict[str, str] = field(default_factory=dict)
    # Why a node that it takes may still run on the CPU; None where it cannot.
    doubt: str | None = None


def _npu_offers(dtype: str, operations: tuple[str, ...]) -> Offers:
    formats = {
        "fp32": Offer(Support.UNSUPPORTED, N_("this NPU would compute fp32 in a narrower format")),
        dtype: NATIVE,
    }
    return dict.fromkeys(operations, formats)


_WIDE = {"fp64": NATIVE, "fp32": NATIVE}
_HALF = {"fp16": Offer(Support.UNSUPPORTED, N_("the CPU provider would cast fp16 to fp32 and back"))}
_CPU_OFFERS: Offers = {
    **dict.fromkeys(("bmm", "attention", "add", "fma", "sum"), _WIDE | _HALF),
    "matmul": _WIDE | _HALF | {"int8": NATIVE},
    "conv2d": {"fp32": NATIVE},
}

PROVIDERS = {
    CPU_PROVIDER: Provider(DeviceKind.CPU, "CPU", N_("its own CPU kernels (MLAS and Eigen)"), _CPU_OFFERS),
    QNN_PROVIDER: Provider(
        DeviceKind.NPU,
        "Qualcomm Hexagon NPU",
        N_("Qualcomm's HTP back end"),
        _npu_offers("fp16", ("matmul", "bmm", "add")),
        "17cb",
        # The same provider also has a CPU back end.
        {"backend_type": "htp", "offload_graph_io_quantization": "0"},
    ),
    "CoreMLExecutionProvider": Provider(
        DeviceKind.NPU,
        "Apple Neural Engine",
        "Core ML",
        _npu_offers("fp16", ("matmul", "bmm", "add")),
        "106b",
        {"ModelFormat": "MLProgram", "MLComputeUnits": "CPUAndNeuralEngine"},
        N_("Core ML always keeps the CPU as a choice, and does not record which it took."),
    ),
    "VitisAIExecutionProvider": Provider(
        DeviceKind.NPU,
        "AMD XDNA NPU",
        "Vitis AI",
        _npu_offers("int8", ("matmul", "add")),
        "1022",
        doubt=N_("Vitis AI can run a node on the CPU inside its own provider."),
    ),
}
