"""The float64 run on the CPU, and how far rounding alone may move its logits.

How much a network amplifies rounding depends on its weights and its input, so no formula in its depth bounds
it usefully. It is measured instead: beside the exact run, in the same batch, go a few copies that suffer a
random error of the size of one rounding at the input and output of every layer.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from sv_gui.language import N_
from sv_gui.operations.chunks import Array
from sv_gui.runtimes.models.base import Pulse
from sv_gui.runtimes.models.source import cloned, frozen, only_last_logits
from sv_gui.runtimes.models.weights import Format, quantise, quantised_layers, slices

_FP32_ROUNDOFF = 2.0**-24
# Errors vary widely between positions, so a short text gets more draws.
_LEAST_DRAWS, _MOST_DRAWS, _POSITIONS_WANTED = 3, 12, 96


@dataclass(frozen=True)
class Reference:
    # By position, then token.
    exact: Array
    simulated: list[Array]
    # The largest magnitude that passed between two layers.
    largest: float
    derivation: str


def draws_for(positions: int) -> int:
    return max(_LEAST_DRAWS, min(_MOST_DRAWS, math.ceil(_POSITIONS_WANTED / positions)))


class _Streamed(nn.Module):
    """Widens its weights only as it needs them, so that the model never exists whole in float64."""

    def __init__(self, layer: nn.Linear | nn.Embedding, form: Format) -> None:
        super().__init__()
        self._stored, self._form = layer.weight.detach(), form
        # Models read the format and the device of their activations from here. One that computes with it gets NaN.
        self.weight = torch.full((), math.nan, dtype=torch.float64).expand(layer.weight.shape)

    def _widened(self, stored: Tensor) -> Tensor:
        return stored.to(self._form.arithmetic).double()


class _StreamedTable(_Streamed):
    def forward(self, tokens: Tensor) -> Tensor:
        return self._widened(self._stored[tokens])


_TABLES = (_StreamedTable, nn.Embedding)


class _StreamedLinear(_Streamed):
    def __init__(self, layer: nn.Linear, form: Format, *, int8: bool) -> None:
        super().__init__(layer, form)
        self._int8, self._bias = int8, None if layer.bias is None else self._widened(layer.bias.detach())

    def forward(self, inputs: Tensor) -> Tensor:
        output = inputs.new_empty((*inputs.shape[:-1], len(self._stored)))
        for rows in slices(self._stored):
            if self._int8:
                whole, scales = quantise(self._stored[rows], self._form.arithmetic)
                output[..., rows] = (inputs @ whole.double().T).mul_(scales)
            else:
                output[..., rows] = inputs @ self._widened(self._stored[rows]).T
        return output if self._bias is None else output.add_(self._bias)


class _Rounding:
    """Disturbs every row of a batch but the first."""

    def __init__(self, form: Format, batch: int, seed: int, pulse: Pulse) -> None:
        self.roundoff, self.largest = torch.finfo(form.arithmetic).eps / 2, 0.0
        self._batch, self._pulse, self._random = batch, pulse, torch.Generator().manual_seed(seed)

    def _disturbed(self, value: Any, terms: int = 0) -> Any:
        if not (isinstance(value, Tensor) and value.is_floating_point() and value.ndim > 2):
            return value
        if len(value) != self._batch:
            return value
        self.largest = max(self.largest, float(value[0].abs().max()))
        bound = self.roundoff + _FP32_ROUNDOFF * math.sqrt(terms)
        value = value.to(torch.float64, copy=True)
        noise = torch.empty(value[1:].shape).uniform_(-bound, bound, generator=self._random)
        value[1:].addcmul_(value[1:], noise)
        return value

    def before(self, _module: nn.Module, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
        self._pulse()
        return tuple(map(self._disturbed, inputs))

    def after(self, module: nn.Module, inputs: tuple[Any, ...], output: Any) -> Any:
        if isinstance(output, tuple):
            return (self._disturbed(output[0]), *output[1:])
        multiplies = getattr(getattr(module, "weight", None), "ndim", 0) == 2 and not isinstance(module, _TABLES)
        return self._disturbed(output, inputs[0].shape[-1] if multiplies else 0)


def _in_float64(model: Any, form: Format) -> Any:
    """With the very weights that the device holds, so that only its arithmetic is judged."""
    int8 = {id(layer) for layer in quantised_layers(model, form)}
    substitutes: dict[int, Any] = {}
    for module in model.modules():
        if type(module) is nn.Linear:
            substitutes[id(module)] = _StreamedLinear(module, form, int8=id(module) in int8)
        elif type(module) is nn.Embedding:
            substitutes[id(module)] = _StreamedTable(module, form)
        else:
            own = module.parameters(recurse=False)
            substitutes |= {id(weight): frozen(weight.to(form.arithmetic).double()) for weight in own}
    return cloned(model, substitutes)


def reference_bytes(model: Any, prompt_tokens: int, new_tokens: int) -> int:
    """Beyond the stored weights: what cannot be streamed, and a few copies of the logits."""
    others = (module for module in model.modules() if type(module) not in (nn.Linear, nn.Embedding))
    widened = sum(weight.numel() for module in others for weight in module.parameters(recurse=False))
    vocabulary = model.get_output_embeddings().weight.shape[0]
    spared = model.config.is_encoder_decoder or only_last_logits(model, new_tokens)
    positions = new_tokens + (0 if spared else prompt_tokens)
    return int(8 * (widened + 3 * (1 + draws_for(new_tokens)) * positions * vocabulary))


def run_reference(
    model: Any, form: Format, prompt: Sequence[int], output: Sequence[int], seed: int, pulse: Pulse
) -> Reference:
    """The logits before each of `output`'s tokens, in one pass with no cache, by transformers' own code."""
    wide, batch = _in_float64(model, form), 1 + draws_for(len(output))
    rounding = _Rounding(form, batch, seed, pulse)
    layers = {id(layer) for stack in wide.modules() if isinstance(stack, nn.ModuleList) for layer in stack}
    for module in wide.modules():
        leaf = next(module.children(), None) is None and not isinstance(module, nn.Dropout)
        if leaf:
            module.register_forward_pre_hook(rounding.before)
        # A layer's own output is the sum that its residual connection carries on.
        if leaf or id(module) in layers:
            module.register_forward_hook(rounding.after)
    if model.config.is_encoder_decoder:
        given = {"input_ids": prompt, "decoder_input_ids": [model.config.decoder_start_token_id, *output[:-1]]}
    else:
        given = {"input_ids": [*prompt, *output[:-1]]}
    batches = {name: torch.tensor([list(tokens)] * batch) for name, tokens in given.items()}
    exact, *simulated = (
        wide(**batches, **only_last_logits(model, len(output)), use_cache=False).logits[:, -len(output) :].numpy()
    )
    if np.isnan(exact).any():
        raise ArithmeticError("its logits are not numbers")
    derivation = N_(
        f"{batch - 1} float64 runs on the same tokens and weights, each with a random relative error of up to "
        f"2^{math.log2(rounding.roundoff):.0f} at every layer's input and output, and 2^-24·√k more after a "
        "product of depth k."
    )
    return Reference(exact, simulated, rounding.largest, derivation)
