"""A linear layer whose weights stay int8 on the device."""

import shutil
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec

import torch
from torch import Tensor, nn

from sv_gui.language import N_
from sv_gui.runtimes.models.weights import quantise, slices

Product = Callable[[Tensor, Tensor, Tensor], Tensor]
# Bounds the memory that widening takes beside the weights.
_WIDENED_AT_ONCE = 2**26
# torch's CPU kernel reads whole vectors of this many weights.
_CPU_VECTOR = 16


def widening_product(inputs: Tensor, whole: Tensor, scales: Tensor) -> Tensor:
    """Scaled before the product, since sums of whole numbers up to 127 could overflow fp16."""
    parts = [inputs @ (whole[rows] * scales[rows, None]).T for rows in slices(whole, _WIDENED_AT_ONCE)]
    return parts[0] if len(parts) == 1 else torch.cat(parts, -1)


@cache
def product_for_one_token(device: torch.device) -> tuple[Product, str]:
    if device.type == "cpu":
        return torch._weight_int8pack_mm, N_("torch's weight-only int8 kernel")
    # Triton supports NVIDIA's cards from Ampere on, and builds its launcher with a C compiler.
    recent = device.type == "cuda" and not torch.version.hip and torch.cuda.get_device_capability(device) >= (8, 0)
    if recent and find_spec("triton") and shutil.which("gcc"):
        from sv_gui.runtimes.models.int8_triton import row_product

        return row_product, N_("our own Triton kernel for int8 weights")
    return widening_product, N_("int8 weights widened for each product")


class Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear, dtype: torch.dtype, device: torch.device) -> None:
        super().__init__()
        self.weight = torch.empty(layer.weight.shape, dtype=torch.int8, device=device)
        self.scales = torch.empty(layer.out_features, dtype=dtype, device=device)
        for rows in slices(layer.weight):
            whole, self.scales[rows] = quantise(layer.weight[rows], dtype)
            self.weight[rows] = whole.to(torch.int8)
        self.bias = None if layer.bias is None else layer.bias.detach().to(device, dtype)
        self._any_rows = device.type == "cpu"
        ragged = self._any_rows and layer.in_features % _CPU_VECTOR
        self._product = widening_product if ragged else product_for_one_token(device)[0]

    def forward(self, inputs: Tensor) -> Tensor:
        flat = inputs.reshape(-1, inputs.shape[-1]).contiguous()
        product = self._product if self._any_rows or len(flat) == 1 else widening_product
        output = product(flat, self.weight, self.scales).view(*inputs.shape[:-1], -1)
        return output if self.bias is None else output + self.bias
