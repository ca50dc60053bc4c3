"""Which weights a format changes, and to what. The device and the reference both take them from here."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
# Small enough that a slice's temporaries stay in the cache, even in float64.
_SLICE_ELEMENTS = 2**21


@dataclass(frozen=True)
class Format:
    arithmetic: torch.dtype
    int8_weights: bool


def slices(weight: Tensor, elements: int = _SLICE_ELEMENTS) -> Iterator[slice]:
    rows = max(1, elements // weight.shape[1])
    return (slice(start, start + rows) for start in range(0, len(weight), rows))


def quantised_layers(model: Any, form: Format) -> list[nn.Linear]:
    """An output layer that shares the embedding's table stays as it is: a second copy would cost memory."""
    if not form.int8_weights:
        return []
    tables = {id(module.weight) for module in model.modules() if isinstance(module, nn.Embedding)}
    return [module for module in model.modules() if type(module) is nn.Linear and id(module.weight) not in tables]


def quantise(rows: Tensor, scale_dtype: torch.dtype) -> tuple[Tensor, Tensor]:
    """Whole numbers from -127 to 127, still as floats, and one scale a row."""
    wide = rows.to(torch.float32, copy=True)
    largest = torch.maximum(wide.amax(1), -wide.amin(1))
    scales = (largest / 127).clamp_min(torch.finfo(scale_dtype).tiny).to(scale_dtype)
    return wide.div_(scales.float()[:, None]).round_().clamp_(-127, 127), scales


def held_bytes(model: Any, form: Format) -> int:
    narrow = sum(layer.weight.numel() for layer in quantised_layers(model, form))
    return int(narrow + (parameter_count(model) - narrow) * form.arithmetic.itemsize)


def parameter_count(model: Any) -> int:
    return sum(parameter.numel() for parameter in model.parameters())


def largest_number(form: Format) -> float:
    return float(torch.finfo(form.arithmetic).max)
