"""From operation and format to the torch call that does it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from sv_gui.evidence.case import Case
from sv_gui.language import N_
from sv_gui.operations.chunks import Array
from sv_gui.operations.formats import FORMATS, Element
from sv_gui.operations.signatures import CONV_STRIDE, TILE
from sv_gui.protocol.variants import ALGORITHM, AS_PRODUCT, LAYOUT_NN, LAYOUT_NT, STOCK, TRITON

_PACKED = {"bf16": torch.bfloat16, "e4m3": torch.float8_e4m3fn}
_WORDS = {8: torch.int64, 4: torch.int32, 2: torch.int16, 1: torch.uint8}
_INT4_GROUP = 32


@dataclass(frozen=True)
class Call:
    name: str
    # Returns the output: the buffer that it was given, or one that the library allocates.
    run: Callable[[], Tensor]
    # Brings uploaded operands into the layout that the call reads.
    repack: Callable[[], object] | None = None


def as_tensor(array: Array, element: Element) -> Tensor:
    """The same memory."""
    tensor = torch.from_numpy(array)
    return tensor.view(_PACKED.get(element.name, tensor.dtype))


def as_words(tensor: Tensor, widest: int) -> Tensor:
    """The same memory, flat, as the widest integers of up to `widest` bytes that divide it."""
    raw = tensor.view(-1).view(torch.uint8)
    return raw.view(_WORDS[math.gcd(raw.numel(), widest)])


def set_precision(dtype: str) -> None:
    """By default torch does fp32 convolutions in tf32, and lets split sums round to 16 bits."""
    mode = "tf32" if dtype == "tf32" else "ieee"
    torch.backends.cuda.matmul.fp32_precision = mode
    torch.backends.cudnn.conv.fp32_precision = mode  # type: ignore[attr-defined]
    torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
    torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False


def build_call(case: Case, inputs: list[Tensor], out: Tensor) -> Call:
    a, b = inputs[0], inputs[1 % len(inputs)]
    match case.operation:
        case "matmul":
            return _product(case.dtype, case.variant, a, b, out)
        case "bmm":
            return Call("torch.bmm", partial(torch.bmm, a, b.mT, out=out))
        case "add" if case.variant == AS_PRODUCT:
            return _add_as_product(a, b, out)
        case "add":
            return Call("torch.add", partial(torch.add, a, b, out=out))
        case "fma":
            return Call("torch.addcmul", partial(torch.addcmul, inputs[2], a, b, out=out))
        case "sum":
            return Call("torch.sum", partial(torch.sum, a, 1, keepdim=True, dtype=out.dtype, out=out))
        case "conv2d":
            return _convolution(a, b)
        case "attention":
            return _attention(case, inputs)
        case "copy" if a.is_cuda:
            return _copy_by_kernel(a, out)
    return Call("Tensor.copy_", partial(out.copy_, a))


def _product(dtype: str, variant: str, a: Tensor, b: Tensor, out: Tensor) -> Call:
    if FORMATS[dtype].sparse:
        return _sparse_product(a, b, out, 0 if variant == STOCK else int(variant.removeprefix(ALGORITHM)))
    if variant == TRITON:
        from sv_gui.runtimes.pytorch.triton_int8 import DESCRIPTION, int8_product

        return Call(DESCRIPTION, int8_product(a, b, out))
    if variant in (LAYOUT_NN, LAYOUT_NT):
        return _relaid_product(a, b, out, both=variant == LAYOUT_NT)
    if dtype == "fp8":
        one = torch.ones((), device=a.device)
        run = partial(torch._scaled_mm, a, b.T, one, one, out_dtype=out.dtype, use_fast_accum=False, out=out)
        return Call(N_("torch._scaled_mm, without fast accumulation"), run)
    if dtype == "int8":
        # With K = 1, the transpose's strides make torch give oneDNN a bad leading dimension, and nothing is written.
        right = b.T if b.shape[1] > 1 else b.view(1, -1)
        return Call("torch._int_mm", partial(torch._int_mm, a, right, out=out))
    if dtype == "int4-weight":
        return _int4_weight_product(a, b)
    if dtype == "fp4":
        return _fp4_product(a, b, out)
    return Call("torch.matmul", partial(torch.matmul, a, b.T, out=out))


def _repacked(pack: Callable[[], Tensor]) -> tuple[Tensor, Callable[[], Tensor]]:
    """A buffer that stays in place, as a recorded graph needs, and the call that refreshes it."""
    packed = pack()
    return packed, lambda: packed.copy_(pack())


def _relaid_product(a: Tensor, b: Tensor, out: Tensor, *, both: bool) -> Call:
    right, repack_right = _repacked(lambda: b.T.contiguous())
    left, repack_left = _repacked(lambda: a.T.contiguous().T) if both else (a, lambda: a)
    name = N_("torch.matmul, with B stored as K×N")
    if both:
        name = N_("torch.matmul, with A stored as K×M and B stored as K×N")
    return Call(name, partial(torch.matmul, left, right, out=out), lambda: (repack_left(), repack_right()))


def _sparse_product(a: Tensor, b: Tensor, out: Tensor, algorithm: int) -> Call:
    compressed, repack = _repacked(partial(torch._cslt_compress, a))
    out_dtype = out.dtype if out.dtype != a.dtype else None
    run = partial(torch._cslt_sparse_mm, compressed, b.T, out_dtype=out_dtype, alg_id=algorithm)
    return Call(N_(f"torch._cslt_sparse_mm, with cuSPARSELt's algorithm {algorithm}"), run, repack)


def _int4_weight_product(a: Tensor, b: Tensor) -> Call:
    """The kernels compute (code − 8) · scale + zero."""
    columns, depth = b.shape
    scales_and_zeros = torch.zeros(depth // _INT4_GROUP, columns, 2, dtype=a.dtype, device=a.device)
    scales_and_zeros[..., 0] = 1

    def pack() -> Tensor:
        codes = (b + 8).view(torch.uint8)
        if not a.is_cuda:
            return torch._convert_weight_to_int4pack_for_cpu(codes.int(), 1)
        inner_tiles = next(tiles for tiles in (8, 4, 2) if depth % (16 * tiles) == 0)
        return torch._convert_weight_to_int4pack(codes[:, ::2] << 4 | codes[:, 1::2], inner_tiles)

    packed, repack = _repacked(pack)
    multiply = torch._weight_int4pack_mm if a.is_cuda else torch._weight_int4pack_mm_for_cpu
    return Call(f"torch.{multiply.__name__}", partial(multiply, a, packed, _INT4_GROUP, scales_and_zeros), repack)


def _fp4_product(a: Tensor, b: Tensor, out: Tensor) -> Call:
    def unit_scales(operand: Tensor) -> Tensor:
        # One scale for 16 values, in tiles of 128 rows by 4 scales. All ones, so their order is moot.
        rows, depth = operand.shape
        count = -(-rows // 128) * 128 * -(-depth // 64) * 4
        return torch.ones(count, device=operand.device).to(torch.float8_e4m3fn)

    left, repack_left = _repacked(lambda: a[:, ::2] | a[:, 1::2] << 4)
    right, repack_right = _repacked(lambda: b[:, ::2] | b[:, 1::2] << 4)
    operands = (left.view(torch.float4_e2m1fn_x2), right.view(torch.float4_e2m1fn_x2).T)
    run = partial(torch._scaled_mm, *operands, unit_scales(a), unit_scales(b), out_dtype=out.dtype)
    return Call(N_("torch._scaled_mm, with block scales of 1"), run, lambda: (repack_left(), repack_right()))


def _add_as_product(a: Tensor, b: Tensor, out: Tensor) -> Call:
    identity = torch.eye(TILE, dtype=a.dtype, device=a.device)
    left, right, target = (tensor.view(-1, TILE) for tensor in (a, b, out))

    def run() -> Tensor:
        torch.addmm(right, left, identity, out=target)
        return out

    return Call(N_(f"torch.addmm, as A·I + B with I {TILE} wide"), run)


def _copy_by_kernel(a: Tensor, out: Tensor) -> Call:
    """In a graph, copy_ goes to a copy engine, which reaches only four fifths of the memory's rate."""
    source, target = (as_words(tensor, 4) for tensor in (a, out))

    def run() -> Tensor:
        torch.bitwise_or(source, 0, out=target)
        return out

    return Call(N_("torch.bitwise_or with 0, which copies every bit"), run)


def _convolution(images: Tensor, filters: Tensor) -> Call:
    images, filters = images.permute(0, 3, 1, 2), filters.permute(0, 3, 1, 2)
    return Call(
        N_("torch.nn.functional.conv2d, 3×3 with stride 2, channels last"),
        lambda: functional.conv2d(images, filters, stride=CONV_STRIDE).permute(0, 2, 3, 1).contiguous(),
    )


def uses_flash(case: Case, device: torch.device) -> bool:
    """On a GPU, the other fused kernel builds fp32 from three tf32 products, which is not the format asked for."""
    if device.type == "cpu":
        return True
    fits = case.dtype in ("fp16", "bf16") and case.shape[2] <= 256
    return fits and not torch.version.hip and torch.cuda.get_device_capability(device) >= (8, 0)


def _attention(case: Case, inputs: list[Tensor]) -> Call:
    backend = SDPBackend.FLASH_ATTENTION if uses_flash(case, inputs[0].device) else SDPBackend.MATH
    queries, keys, values = (tensor[None] for tensor in inputs)

    def run() -> Tensor:
        with sdpa_kernel(backend):
            return functional.scaled_dot_product_attention(queries, keys, values)[0].contiguous()

    return Call(f"torch.nn.functional.scaled_dot_product_attention ({backend.name.lower()})", run)
