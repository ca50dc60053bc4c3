"""Marian's and T5's weights, rearranged into the one layout that our JAX encoder-decoder reads."""

import math
from dataclasses import dataclass
from typing import Any

import torch

from sv_gui.language import N_
from sv_gui.runtimes.base import Unsupported

Tree = dict[str, Any]
# transformers' names for them.
ACTIVATIONS = ("relu", "swish", "silu", "gelu", "gelu_new")


@dataclass(frozen=True)
class Layout:
    """What is fixed when the model is compiled."""

    # T5 normalises before each part and without centring; Marian after it, with centring.
    norm_first: bool
    epsilon: float
    activation: str
    encoder_heads: int
    decoder_heads: int
    scales_scores: bool
    embedding_scale: float = 1.0
    output_scale: float = 1.0


def layout_of(config: Any) -> Layout:
    if config.model_type == "t5":
        heads, width = config.num_heads, config.d_model if config.scale_decoder_outputs else 1
        layout = Layout(True, config.layer_norm_epsilon, config.dense_act_fn, heads, heads, False, 1.0, width**-0.5)
    elif config.model_type == "marian":
        heads = config.encoder_attention_heads, config.decoder_attention_heads
        scale = math.sqrt(config.d_model) if config.scale_embedding else 1.0
        layout = Layout(False, 1e-5, config.activation_function, *heads, True, scale)
    else:
        raise Unsupported(N_(f"JAX takes Marian and T5 translation models, and this is {config.model_type}."))
    if layout.activation not in ACTIVATIONS:
        raise Unsupported(N_(f"Our JAX model has no activation function {layout.activation}."))
    return layout


def weights_of(model: Any, prompt_tokens: int, new_tokens: int) -> Tree:
    """Torch tensors, with the tables of positions cut to these lengths."""
    if model.config.model_type == "t5":
        encoder, decoder = _t5_stack(model.encoder, prompt_tokens), _t5_stack(model.decoder, new_tokens)
        return {"encoder": encoder, "decoder": decoder, "output": _own(model.lm_head)}
    return {
        "encoder": _marian_stack(model.model.encoder, prompt_tokens),
        "decoder": _marian_stack(model.model.decoder, new_tokens),
        "output": _own(model.lm_head) | {"bias": model.final_logits_bias[0]},
    }


def _own(module: torch.nn.Module) -> Tree:
    return dict(module.named_parameters())


def _part(norm: torch.nn.Module, holder: torch.nn.Module, **names: str) -> Tree:
    return {"norm": _own(norm)} | {ours: _own(holder.get_submodule(theirs)) for ours, theirs in names.items()}


def _t5_stack(stack: Any, length: int) -> Tree:
    projections, layers = {"query": "q", "key": "k", "value": "v", "out": "o"}, []
    ups = {"up": "wi_0", "gate": "wi_1"} if stack.config.is_gated_act else {"up": "wi"}
    for first, *middle, last in (block.layer for block in stack.block):
        layers.append(
            {
                "own": _part(first.layer_norm, first.SelfAttention, **projections),
                "feed": _part(last.layer_norm, last.DenseReluDense, down="wo", **ups),
            }
        )
        if middle:
            layers[-1]["across"] = _part(middle[0].layer_norm, middle[0].EncDecAttention, **projections)
    return {
        "table": stack.embed_tokens.weight,
        # By head, query and key. The first layer's serves them all.
        "distances": stack.block[0].layer[0].SelfAttention.compute_bias(length, length)[0],
        "layers": layers,
        "norm": _own(stack.final_layer_norm),
    }


def _marian_stack(stack: Any, length: int) -> Tree:
    projections, layers = {"query": "q_proj", "key": "k_proj", "value": "v_proj", "out": "out_proj"}, []
    for layer in stack.layers:
        layers.append(
            {
                "own": _part(layer.self_attn_layer_norm, layer.self_attn, **projections),
                "feed": _part(layer.final_layer_norm, layer, up="fc1", down="fc2"),
            }
        )
        if hasattr(layer, "encoder_attn"):
            layers[-1]["across"] = _part(layer.encoder_attn_layer_norm, layer.encoder_attn, **projections)
    return {"table": stack.embed_tokens.weight, "positions": stack.embed_positions.weight[:length], "layers": layers}
