"""Published models, downloaded by name, and the presets' architectures with random weights."""

import hashlib
import json
import re
from pathlib import Path

import pytest

import sv_gui
from sv_gui.evidence.checks import LogitCheck
from sv_gui.evidence.model_findings import agreement, limits, worst
from sv_gui.evidence.vocabulary import Clock, Outcome
from sv_gui.protocol.model_presets import PRESETS

pytest.importorskip("transformers")
ON_CPU = {"device": "cpu", "threads": 1}


def downloaded(name, lab, **options):
    run = sv_gui.model(name, download=True, lab=lab, **ON_CPU, **options)
    if "could not be downloaded" in run.results[0].reason:
        pytest.skip(run.results[0].reason)
    return run


def fates(run):
    return [(result.runtime, result.dtype, result.outcome) for result in run.results]


def cached(about, file):
    from huggingface_hub import try_to_load_from_cache

    return Path(try_to_load_from_cache(about.name, file, revision=about.revision))


def assert_preset_is_the_published_architecture(about, preset):
    import transformers

    built_in = transformers.AutoConfig.for_model(**PRESETS[preset].config).to_dict()
    published = transformers.AutoConfig.for_model(**json.loads(cached(about, "config.json").read_text())).to_dict()
    idle = re.compile("architectures|dtype|initializer_range|(bos|eos|pad)_token_id")
    assert {k for k in built_in if built_in[k] != published[k] and not idle.fullmatch(k)} == set()


def test_smollm2_is_verified_and_a_corrupted_layer_fails_in_each_format(lab):
    run = downloaded("HuggingFaceTB/SmolLM2-135M-Instruct", lab, dtype="fp32,int8", corrupt=True, tokens=12)
    assert [outcome for *_, outcome in fates(run)] == [Outcome.PASSED] * 2 + [Outcome.WRONG_RESULT] * 2, run
    assert run.ok and sv_gui.verify(run.path).ok
    fp32, int8, *corrupted = run.results
    about, check = fp32.facts.model, fp32.facts.check(LogitCheck)
    assert re.fullmatch("[0-9a-f]{40}", about.revision)
    assert (
        about.weights_digest == "sha256:" + hashlib.sha256(cached(about, "model.safetensors").read_bytes()).hexdigest()
    )
    assert "element" in about.output_text
    assert agreement(check) == 12
    # Tight enough that fp32 done as tf32, with 2^13 times its rounding, could not pass.
    assert limits(check)[0] < 1e-4
    assert fp32.rate_per_s == 1 / fp32.statistics[Clock.DEVICE].median_s
    assert about.first_token_ns and about.read_s and about.place_s
    assert about.peak_memory_bytes > 4 * about.parameters
    assert int8.facts.method.memory_bytes < 1.3 * about.parameters
    assert all(result.rate_per_s is None and result.reason.startswith("Logits") for result in corrupted)
    assert_preset_is_the_published_architecture(about, "smollm2-135m")


def test_t5_translates_alike_through_torch_and_jax(lab):
    pytest.importorskip("jax")
    prompt = "translate English to German: The house is wonderful."
    run = downloaded("google-t5/t5-small", lab, runtime="torch,jax", prompt=prompt, tokens=10)
    assert fates(run) == [("torch", "fp32", Outcome.PASSED), ("jax", "fp32", Outcome.PASSED)]
    assert {result.facts.model.output_text for result in run.results} == {"Das Haus ist wunderbar."}
    assert run.results[1].facts.witness.source == "trace"
    assert_preset_is_the_published_architecture(run.results[0].facts.model, "t5-small")


def test_the_marian_preset_runs_offline_through_jax_and_says_so(lab):
    pytest.importorskip("jax")
    run = sv_gui.model("opus-mt-en-es", offline=True, runtime="jax", corrupt=True, tokens=8, lab=lab, **ON_CPU)
    assert [outcome for *_, outcome in fates(run)] == [Outcome.PASSED, Outcome.WRONG_RESULT]
    healthy, corrupted = (result.facts.check(LogitCheck) for result in run.results)
    assert worst(corrupted.passes)[0] > 1000 * limits(healthy)[0]
    about = run.results[0].facts.model
    assert (about.random_weights, about.output_text, about.revision) == (True, None, None)
    assert "Helsinki-NLP/opus-mt-en-es, random weights" in repr(run)
    # The same on every machine, and in every release.
    assert about.weights_digest == "sha256:23b2409cd7676fc68c6208455aecabac23a204ca20815808b3839fbbfdc83cc2"
