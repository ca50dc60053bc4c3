"""Small models in folders: every format, bad files, bad options, and faults planted beneath the product."""

import json
import threading

import pytest

import sv_gui
from sv_gui import Lab
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.protocol.model_presets import PRESETS
from tests.models.conftest import TINY

QUICK = {"device": "cpu", "threads": 1, "tokens": 8}
SMALL_QWEN = PRESETS["qwen3-8b"].config | {
    **{"vocab_size": 999, "hidden_size": 128, "intermediate_size": 200, "num_hidden_layers": 4},
    **{"num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 32},
}
SMALL_MARIAN = PRESETS["opus-mt-en-es"].config | {
    **{"vocab_size": 999, "pad_token_id": 998, "decoder_start_token_id": 998},
    **{"d_model": 64, "encoder_layers": 2, "decoder_layers": 3, "encoder_ffn_dim": 96, "decoder_ffn_dim": 96},
}
GATED_T5 = PRESETS["t5-small"].config | {
    **{"vocab_size": 999, "d_model": 64, "d_kv": 16, "d_ff": 96, "num_layers": 2, "num_heads": 3},
    **{"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False},
}


def config_only(folder_with, config):
    return folder_with({"config.json": json.dumps(config).encode(), "model.safetensors": None})


@pytest.mark.parametrize("config", [SMALL_QWEN, SMALL_MARIAN], ids=["qwen3", "marian"])
def test_every_format_passes_and_fails_with_a_corrupted_layer(mocked, folder_with, config):
    run = sv_gui.model(config_only(folder_with, config), offline=True, dtype="all", corrupt=True, lab=mocked, **QUICK)
    formats = ("fp32", "bf16", "fp16", "int8")
    assert [(r.dtype, r.outcome) for r in run.results] == [
        (dtype, outcome) for outcome in (Outcome.PASSED, Outcome.WRONG_RESULT) for dtype in formats
    ]
    assert len({result.facts.model.weights_digest for result in run.results}) == 1
    assert run.ok


def test_jax_takes_gated_t5_and_says_what_it_does_not_take(lab, folder_with):
    pytest.importorskip("jax")
    options = {"offline": True, "runtime": "jax", "lab": lab, **QUICK}
    bf16, int8 = sv_gui.model(config_only(folder_with, GATED_T5), dtype="bf16,int8", **options).results
    assert (bf16.outcome, int8.outcome) == (Outcome.PASSED, Outcome.UNSUPPORTED)
    run = sv_gui.model(folder_with(), **options)
    assert "Marian and T5" in run.results[0].reason and not run.ok


def test_the_seed_decides_the_random_weights(mocked, folder_with):
    runs = [sv_gui.model(folder_with(), offline=True, seed=seed, lab=mocked, **QUICK) for seed in (1, 2, 1)]
    first, other, again = (run.results[0].facts.model for run in runs)
    assert (first.weights_digest, first.output_tokens) == (again.weights_digest, again.output_tokens)
    assert first.weights_digest != other.weights_digest


def test_a_folder_is_recorded_without_its_path_and_its_code_never_runs(mocked, folder_with, tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')".encode()
    theirs = {"AutoModelForCausalLM": "own.Model", "AutoConfig": "own.Config", "AutoTokenizer": ["own.Words", None]}
    words = json.dumps({"tokenizer_class": "PreTrainedTokenizerFast", "auto_map": theirs}).encode()
    folder = folder_with({"own.py": code, "tokenizer_config.json": words}, auto_map=theirs, attn_implementation="a/b")
    run = sv_gui.model(folder, prompt="\ufeff two matrices\r\n", lab=mocked, **QUICK)
    about = run.results[0].facts.model
    assert run.ok and (about.name, about.prompt, about.prompt_tokens) == ("tiny", " two matrices\n", (4, 5))
    assert "my models" not in run.path.read_text(encoding="utf-8")
    refused = sv_gui.model(folder_with({"own.py": code}, model_type="own", auto_map=theirs), lab=mocked, **QUICK)
    assert "never run" in refused.results[0].reason
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("changes", "config", "cause"),
    [
        ({"model.safetensors": None, "pytorch_model.bin": b"pickle"}, {}, "Pickled weights"),
        ({"model.safetensors": b"\x10" + bytes(40)}, {}, "damaged"),
        (
            {"model.safetensors": None, "model.safetensors.index.json": b'{"weight_map": {"a": "a.bin"}}'},
            {},
            "must list",
        ),
        ({"config.json": None}, {}, "no config.json"),
        ({"config.json": b"[" * 100_000}, {}, "cannot be read as JSON"),
        ({"tokenizer.json": None, "tokenizer_config.json": None}, {}, "tokenizer"),
        ({}, {"num_hidden_layers": 4}, "lack 9 of the weights"),
        ({}, {"intermediate_size": 128}, "lack 9 of the weights"),
        ({}, {"num_hidden_layers": 10**9}, "more than"),
        ({}, {"hidden_size": "wide"}, "no model that can be built"),
        ({}, {"model_type": "bert"}, "neither a text-generation nor a translation model"),
        ({}, {"quantization_config": {"quant_method": "awq"}}, "already quantised"),
        ({}, {"max_position_embeddings": 10}, "positions"),
    ],
)
def test_unusable_files_are_refused_with_the_cause(mocked, folder_with, changes, config, cause):
    run = sv_gui.model(folder_with(changes, **config), corrupt=True, lab=mocked, **QUICK)
    (result,) = run.results
    assert result.outcome is Outcome.REFUSED and cause in result.reason, result.reason
    assert not run.ok and "my models" not in result.reason


def test_activations_beyond_fp16_are_no_fault_of_the_device(mocked, folder_with, tiny_files):
    import safetensors.numpy

    weights = safetensors.numpy.load(tiny_files["model.safetensors"])
    weights["model.layers.1.mlp.down_proj.weight"] = weights["model.layers.1.mlp.down_proj.weight"] * 1e5
    folder = folder_with({"model.safetensors": safetensors.numpy.save(weights)})
    fp16, bf16 = sv_gui.model(folder, dtype="fp16,bf16", lab=mocked, **QUICK).results
    assert (fp16.outcome, bf16.outcome) == (Outcome.UNSUPPORTED, Outcome.PASSED)


def test_an_absent_device_is_refused_and_nothing_runs_in_its_place(mocked, folder_with):
    (result,) = sv_gui.model(folder_with(), device="tpu7", lab=mocked).results
    assert result.outcome is Outcome.REFUSED and "Nothing was run in its place" in result.reason


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tokens": 1}, "from 2 to 512"),
        ({"dtype": "fp8"}, "Choose from fp32"),
        ({"runtime": "numpy"}, "Choose from torch, jax"),
        ({"revision": "../main"}, "no branch, tag or commit"),
        ({"prompt": "x" * 9000}, "at most 8,192 characters"),
        ({"model": 7}, "must be text"),
        ({"offline": "perhaps"}, "true or false"),
        ({"size": 64}, "no option 'size'"),
    ],
)
def test_bad_options_are_refused_before_anything_starts(options, cause):
    with pytest.raises(ValueError, match=cause):
        sv_gui.model(**options)


def test_stop_ends_a_model_between_tokens(mocked, folder_with):
    stop, listener = threading.Event(), sv_gui.Listener()
    listener.on_samples = lambda _: stop.set()
    run = sv_gui.model(folder_with(), dtype="all", lab=mocked, stop=stop, listener=listener, **QUICK | {"tokens": 50})
    assert run.record.status == "stopped"
    assert [result.outcome for result in run.results] == [Outcome.CANCELLED]


def test_faults_beneath_the_product_are_caught(plant, folder_with, tmp_path):
    """The reference takes no part in these: it never calls torch's linear."""
    fault = tmp_path / "fault"
    plant(
        f"""
        import pathlib, torch
        real, calls = torch.nn.functional.linear, [0]
        def planted(x, weight, bias=None):
            fault = pathlib.Path({str(fault)!r}).read_text()
            if fault == "tf32":
                x = (x.contiguous().view(torch.int32) & -8192).view(torch.float32)
            output = real(x, weight, bias)
            calls[0] += fault == "late" and weight.shape == (96, 64)
            if calls[0] == 7 * 20 and weight.shape == (96, 64):
                output[..., 5] += 0.01
            return output
        torch.nn.functional.linear = planted
        """,
        worker="torch",
    )
    with Lab() as lab:
        for name, title in (("none", "The output is right"), ("tf32", "Logits"), ("late", "Repeats")):
            fault.write_text(name)
            (result,) = sv_gui.model(folder_with(), lab=lab, **QUICK).results
            assert result.reason.startswith(title), result.reason
            assert result.verified == (name == "none")


def test_a_model_witnessed_by_torchs_word_fails_once_torch_warns_of_a_fallback(plant, folder_with, tmp_path):
    """The CPU computes for an Apple or Intel GPU. torch warns once in a process, and so does this."""
    warn = tmp_path / "warn"
    plant(
        f"""
        import torch, warnings
        from sv_gui.runtimes.models import placing
        placing.TorchDecoder = placing.EagerDecoder
        def linear(*arguments, real=torch.nn.functional.linear):
            if os.path.exists({str(warn)!r}):
                os.remove({str(warn)!r})
                warnings.warn("Aten Op fallback from XPU to CPU")
            return real(*arguments)
        torch.nn.functional.linear = linear
        """,
        worker="torch",
    )
    with Lab() as lab:
        (result,) = sv_gui.model(folder_with(), lab=lab, **QUICK).results
        assert result.verified and result.facts.witness.source == "statement"
        warn.touch()
        for _ in range(2):
            (result,) = sv_gui.model(folder_with(), lab=lab, **QUICK).results
            assert result.outcome is Outcome.WRONG_DEVICE, result.reason
            assert "Aten Op fallback" in result.facts.witness.detail


def test_a_marian_model_saved_by_transformers_loads_with_its_sentencepiece_tokenizer(mocked, tmp_path):
    import sentencepiece
    import transformers

    text = ["The test shows which processor did the work, and how long it took."] * 9
    with (tmp_path / "source.spm").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(text), model_writer=file, model_type="char", vocab_size=26, hard_vocab_limit=False
        )
    (tmp_path / "target.spm").write_bytes((tmp_path / "source.spm").read_bytes())
    pieces = ["</s>", "<unk>", "▁", *sorted(set(text[0]) - {" "})]
    vocabulary = {piece: at for at, piece in enumerate([*pieces, *map(str, range(998 - len(pieces))), "<pad>"])}
    (tmp_path / "vocab.json").write_text(json.dumps(vocabulary))
    transformers.MarianMTModel(transformers.AutoConfig.for_model(**SMALL_MARIAN)).save_pretrained(tmp_path)
    (result,) = sv_gui.model(tmp_path, prompt="The work", lab=mocked, **QUICK).results
    assert result.verified, result.reason
    assert result.facts.model.prompt_tokens == tuple(vocabulary[piece] for piece in [*"▁The▁work", "</s>"])


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (TINY | {"model_type": "mixtral", "num_local_experts": 4}, "mixture of experts"),
        ({"model_type": "mamba", "vocab_size": 99, "hidden_size": 32, "num_hidden_layers": 2}, "in float64"),
        (SMALL_MARIAN | {"model_type": "mbart", "decoder_start_token_id": None}, "decoder_start_token_id"),
    ],
    ids=["mixtral", "mamba", "mbart"],
)
def test_what_cannot_be_checked_is_not_held_against_the_device(mocked, folder_with, config, cause):
    (result,) = sv_gui.model(config_only(folder_with, config), offline=True, lab=mocked, **QUICK).results
    assert (result.outcome, cause in result.reason) == (Outcome.UNSUPPORTED, True), result.reason


def test_a_relative_folder_is_the_callers_and_the_prompt_keeps_its_spaces(mocked, folder_with, monkeypatch):
    folder = folder_with()
    mocked.inventory(["torch"])
    monkeypatch.chdir(folder.parents[1])
    folder.parent.rename("ada")
    (result,) = sv_gui.model("ada/tiny", prompt="a processor\n  ", lab=mocked, **QUICK).results
    assert (result.verified, result.variant, result.facts.model.prompt) == (True, "tiny", "a processor\n  ")
