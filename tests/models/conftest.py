import json
import shutil
from pathlib import Path

import pytest

from sv_gui import Lab
from tests.models.mock_hub import MockHub

WORDS = ["?", "a", "processor", "multiplies", "two", "matrices", "by", *map(str, range(89))]
TINY = {
    "model_type": "llama",
    "vocab_size": len(WORDS),
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 64,
    "tie_word_embeddings": False,
}


@pytest.fixture(scope="session")
def tiny_files():
    """A whole model of 0.1 million parameters, by file name."""
    pytest.importorskip("transformers")
    import numpy as np
    import safetensors.numpy
    import tokenizers

    shapes = {"model.embed_tokens": (96, 64), "lm_head": (96, 64), "model.norm": (64,)}
    layer = {
        **{f"self_attn.{name}_proj": (rows, 64) for name, rows in zip("qkvo", (64, 32, 32, 64), strict=True)},
        **{"mlp.gate_proj": (96, 64), "mlp.up_proj": (96, 64), "mlp.down_proj": (64, 96)},
        **{"input_layernorm": (64,), "post_attention_layernorm": (64,)},
    }
    shapes |= {f"model.layers.{at}.{name}": shape for at in range(3) for name, shape in layer.items()}
    random = np.random.default_rng(0)
    weights = {
        f"{name}.weight": random.normal(len(shape) == 1, 0.12, shape).astype("f4") for name, shape in shapes.items()
    }
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel({word: at for at, word in enumerate(WORDS)}, "?"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    return {
        "config.json": json.dumps(TINY).encode(),
        "model.safetensors": safetensors.numpy.save(weights),
        "tokenizer.json": tokenizer.to_str().encode(),
        "tokenizer_config.json": b'{"tokenizer_class": "PreTrainedTokenizerFast"}',
    }


@pytest.fixture
def folder_with(tmp_path, tiny_files):
    def made(changes=None, **config):
        """A change to None leaves that file out."""
        folder = Path(tmp_path, "my models", "tiny")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        files = tiny_files | {"config.json": json.dumps(TINY | config).encode()} | (changes or {})
        for name, content in files.items():
            if content is not None:
                (folder / name).write_bytes(content)
        return folder

    return made


@pytest.fixture(scope="session")
def hub():
    with MockHub() as server:
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def hub_variables(hub, tmp_path_factory):
    home = tmp_path_factory.mktemp("hub")
    return {
        "HF_ENDPOINT": hub.address,
        "HF_HOME": str(home),
        "HF_HUB_CACHE": str(home / "hub"),
        "NO_PROXY": "127.0.0.1",
    }


@pytest.fixture(scope="session")
def _mocked_lab():
    with Lab() as lab:
        yield lab


@pytest.fixture
def mocked(_mocked_lab, hub_variables, monkeypatch):
    """A lab whose every worker knows the mock hub alone, and starts with an empty cache."""
    for name, value in hub_variables.items():
        monkeypatch.setenv(name, value)
    return _mocked_lab
