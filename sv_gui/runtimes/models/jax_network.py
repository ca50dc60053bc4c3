"""An encoder-decoder transformer in plain JAX, for one sentence. Every shape is fixed, as a TPU needs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from sv_gui.runtimes.models.jax_weights import Layout, Tree

_ACTIVATIONS = {
    "relu": jax.nn.relu,
    "swish": jax.nn.silu,
    "silu": jax.nn.silu,
    "gelu": partial(jax.nn.gelu, approximate=False),
    "gelu_new": partial(jax.nn.gelu, approximate=True),
}
# By default, fp32 products are done in tf32 on a GPU and in bf16 on a TPU.
_sum_of_products = partial(jnp.einsum, precision=lax.Precision.HIGHEST, preferred_element_type=jnp.float32)
# A layer's keys and values, each by position.
Memory = tuple[Any, Any]


def _linear(weights: Tree, x: Any) -> Any:
    return (_sum_of_products("ti,oi->to", x, weights["weight"]) + weights.get("bias", 0)).astype(x.dtype)


def _memory(part: Tree, x: Any) -> Memory:
    return _linear(part["key"], x), _linear(part["value"], x)


@dataclass(frozen=True)
class Network:
    layout: Layout

    def _norm(self, weights: Tree, x: Any) -> Any:
        wide = x.astype(jnp.float32)
        if not self.layout.norm_first:
            wide -= wide.mean(-1, keepdims=True)
        wide *= lax.rsqrt(jnp.square(wide).mean(-1, keepdims=True) + self.layout.epsilon)
        return (wide * weights["weight"] + weights.get("bias", 0)).astype(x.dtype)

    def _residual(self, part: Tree, x: Any, change: Callable[[Tree, Any], Any]) -> Any:
        if self.layout.norm_first:
            return x + change(part, self._norm(part["norm"], x))
        return self._norm(part["norm"], x + change(part, x))

    def _attend(self, part: Tree, x: Any, memory: Memory, heads: int, offsets: Any = 0) -> Any:
        queries, keys, values = (a.reshape(len(a), heads, -1) for a in (_linear(part["query"], x), *memory))
        scale = queries.shape[-1] ** -0.5 if self.layout.scales_scores else 1.0
        shares = jax.nn.softmax(_sum_of_products("qhd,khd->hqk", queries, keys) * scale + offsets)
        mixed = _sum_of_products("hqk,khd->qhd", shares.astype(x.dtype), values).astype(x.dtype)
        return _linear(part["out"], mixed.reshape(len(x), -1))

    def _feed(self, part: Tree, x: Any) -> Any:
        hidden = _ACTIVATIONS[self.layout.activation](_linear(part["up"], x))
        return _linear(part["down"], hidden * _linear(part["gate"], x) if "gate" in part else hidden)

    def _embed(self, stack: Tree, tokens: Any, positions: Any) -> Any:
        x = stack["table"][tokens] * self.layout.embedding_scale
        return x + stack["positions"][positions] if "positions" in stack else x

    def _finish(self, stack: Tree, x: Any) -> Any:
        return self._norm(stack["norm"], x) if "norm" in stack else x

    def encode(self, weights: Tree, prompt: Any, new_tokens: int) -> tuple[list[Memory], list[Memory]]:
        """What each decoder layer remembers of the prompt, and its empty memory of its own tokens."""
        stack = weights["encoder"]

        def attend(part: Tree, x: Any) -> Any:
            return self._attend(part, x, _memory(part, x), self.layout.encoder_heads, stack.get("distances", 0))

        x = self._embed(stack, prompt, jnp.arange(len(prompt)))
        for layer in stack["layers"]:
            x = self._residual(layer["feed"], self._residual(layer["own"], x, attend), self._feed)
        x = self._finish(stack, x)
        across = [_memory(layer["across"], x) for layer in weights["decoder"]["layers"]]
        empty = partial(jnp.zeros, (new_tokens, across[0][0].shape[1]), x.dtype)
        return across, [(empty(), empty()) for _ in across]

    def decode(
        self, weights: Tree, across: list[Memory], own: list[Memory], token: Any, position: Any
    ) -> tuple[Any, Any, list[Memory]]:
        """The next token, its logits, and the memory with this token added."""
        stack, heads, updated = weights["decoder"], self.layout.decoder_heads, list[Memory]()
        offsets = jnp.where(jnp.arange(len(own[0][0])) <= position, jnp.float32(0), -jnp.inf)
        if "distances" in stack:
            offsets += stack["distances"][:, position[None]]

        def attend_to_own(part: Tree, x: Any) -> Any:
            (keys, values), (key, value) = own[len(updated)], _memory(part, x)
            updated.append((keys.at[position].set(key[0]), values.at[position].set(value[0])))
            return self._attend(part, x, updated[-1], heads, offsets)

        x = self._embed(stack, token[None], position[None])
        for layer, remembered in zip(stack["layers"], across, strict=True):
            x = self._residual(layer["own"], x, attend_to_own)
            x = self._residual(layer["across"], x, partial(self._attend, memory=remembered, heads=heads))
            x = self._residual(layer["feed"], x, self._feed)
        logits = _linear(weights["output"], self._finish(stack, x) * self.layout.output_scale)[0]
        return logits.argmax().astype(jnp.int32), logits, updated
