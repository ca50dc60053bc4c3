"""Models offered by a short name. Their architectures are built in, so offline mode needs no file."""

from dataclasses import dataclass
from typing import Any

from sv_gui.language import N_


@dataclass(frozen=True)
class Preset:
    hub_name: str
    about: str
    # Of the download, roughly.
    size: str
    # The fields of the publisher's config.json that differ from transformers' defaults for the architecture.
    config: dict[str, Any]


DEFAULT_PRESET = "smollm2-135m"
PRESETS = {
    DEFAULT_PRESET: Preset(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        N_("small text generation"),
        "273 MB",
        {
            "model_type": "llama",
            "vocab_size": 49152,
            "hidden_size": 576,
            "intermediate_size": 1536,
            "num_hidden_layers": 30,
            "num_attention_heads": 9,
            "num_key_value_heads": 3,
            "max_position_embeddings": 8192,
            "rms_norm_eps": 1e-5,
            "rope_theta": 100000.0,
            "tie_word_embeddings": True,
        },
    ),
    "t5-small": Preset(
        "google-t5/t5-small", N_("small translation"), "245 MB", {"model_type": "t5", "decoder_start_token_id": 0}
    ),
    "opus-mt-en-es": Preset(
        "Helsinki-NLP/opus-mt-en-es",
        N_("English to Spanish"),
        "320 MB",
        {
            "model_type": "marian",
            "vocab_size": 65001,
            "d_model": 512,
            "encoder_layers": 6,
            "decoder_layers": 6,
            "encoder_attention_heads": 8,
            "decoder_attention_heads": 8,
            "encoder_ffn_dim": 2048,
            "decoder_ffn_dim": 2048,
            "activation_function": "swish",
            "max_position_embeddings": 512,
            "scale_embedding": True,
            "pad_token_id": 65000,
            "decoder_start_token_id": 65000,
        },
    ),
    "qwen3-8b": Preset(
        "Qwen/Qwen3-8B",
        N_("large text generation"),
        "16.4 GB",
        {
            "model_type": "qwen3",
            "vocab_size": 151936,
            "hidden_size": 4096,
            "intermediate_size": 12288,
            "num_hidden_layers": 36,
            "num_attention_heads": 32,
            "num_key_value_heads": 8,
            "head_dim": 128,
            "max_position_embeddings": 40960,
            "rope_theta": 1000000.0,
        },
    ),
}


def preset_named(name: str) -> Preset | None:
    """By its short name or its hub name, in any case."""
    wanted = name.lower()
    return next((preset for short, preset in PRESETS.items() if wanted in (short, preset.hub_name.lower())), None)
