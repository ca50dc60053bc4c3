"""What is fetched, and when, from a mock hub."""

import json
import subprocess

import sv_gui
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.protocol.model_presets import PRESETS
from tests.models.mock_hub import commit_of
from tests.support.runs import COMMAND

QUICK = {"device": "cpu", "threads": 1, "tokens": 8}


def only_result(name, lab, **options):
    (result,) = sv_gui.model(name, lab=lab, **QUICK | options).results
    return result


def test_nothing_is_asked_of_the_hub_until_a_download_is(mocked, hub, tiny_files):
    hub.publish("maker/tiny", tiny_files | {"pytorch_model.bin": b"pickle", "modeling_tiny.py": b"code"})
    hub.asked.clear()
    refused = only_result("maker/tiny", mocked)
    assert refused.outcome is Outcome.REFUSED and "--download" in refused.reason
    assert "16.4 GB" in only_result("Qwen3-8B", mocked).reason
    assert hub.asked == []
    fetched = only_result(" https://huggingface.co/maker/tiny\n", mocked, download=True)
    assert fetched.verified and fetched.facts.model.revision == commit_of("maker/tiny", "main")
    assert sorted(hub.fetched("maker/tiny")) == sorted(tiny_files)
    hub.asked.clear()
    assert only_result("maker/tiny", mocked).verified
    assert only_result("maker/tiny", mocked, revision=commit_of("maker/tiny", "main")).verified
    assert hub.asked == []


def test_a_revision_is_resolved_and_sharded_weights_are_read(mocked, hub, tiny_files):
    import safetensors.numpy

    weights = safetensors.numpy.load(tiny_files["model.safetensors"])
    places = {name: f"part-{at % 2}.safetensors" for at, name in enumerate(weights)}
    files = {name: content for name, content in tiny_files.items() if name != "model.safetensors"}
    files |= {
        part: safetensors.numpy.save({n: w for n, w in weights.items() if places[n] == part})
        for part in places.values()
    }
    hub.publish(
        "maker/sharded", files | {"model.safetensors.index.json": json.dumps({"weight_map": places}).encode()}, "v2"
    )
    result = only_result("maker/sharded", mocked, revision="v2", download=True)
    assert result.verified and result.facts.model.revision == commit_of("maker/sharded", "v2")
    assert "no such revision" in only_result("maker/sharded", mocked, revision="v3", download=True).reason
    assert "no public model" in only_result("maker/absent", mocked, download=True).reason


def test_a_model_too_large_is_refused_before_its_weights_are_fetched(mocked, hub, tiny_files):
    huge = PRESETS["qwen3-8b"].config | {"hidden_size": 2**17, "intermediate_size": 2**20, "num_hidden_layers": 8}
    hub.publish("maker/huge", tiny_files | {"config.json": json.dumps(huge).encode()})
    result = only_result("maker/huge", mocked, download=True)
    assert result.outcome is Outcome.REFUSED and "TiB of host memory" in result.reason
    assert hub.fetched("maker/huge") == ["config.json"]


def test_pickled_weights_are_passed_over_for_the_hubs_own_conversion(mocked, hub, tiny_files):
    hub.publish("maker/old", {"config.json": tiny_files["config.json"], "pytorch_model.bin": b"pickle"})
    hub.publish("maker/old", tiny_files, "refs/pr/2")
    hub.pull_requests["maker/old"] = {2: "someone"}
    assert "Pickled weights" in only_result("maker/old", mocked, download=True).reason
    hub.publish("maker/old", tiny_files, "refs/pr/4")
    hub.pull_requests["maker/old"][4] = "SFconvertbot"
    result = only_result("maker/old", mocked, download=True)
    assert result.verified and result.facts.model.revision == commit_of("maker/old", "refs/pr/4")
    assert "pytorch_model.bin" not in hub.fetched("maker/old")
    assert only_result("maker/old", mocked).verified


def test_a_download_that_fails_leaves_no_half_model_and_can_be_taken_up_again(mocked, hub, tiny_files):
    hub.publish("maker/flaky", tiny_files)
    hub.failing.add(("maker/flaky", "model.safetensors"))
    assert "could not be downloaded" in only_result("maker/flaky", mocked, download=True).reason
    assert "not on this machine" in only_result("maker/flaky", mocked).reason
    hub.failing.clear()
    assert only_result("maker/flaky", mocked, download=True).verified
    assert hub.fetched("maker/flaky").count("tokenizer.json") == 1


def test_the_command_tells_the_size_first_and_its_record_verifies(mocked, hub, tiny_files, tmp_path):
    hub.publish("maker/typed", tiny_files)
    words = ["model", "--model", "maker/typed", "--download", "--device", "cpu", "--threads", "1", "--tokens", "8"]
    done = subprocess.run([*COMMAND, *words, "--out", tmp_path / "r.json"], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert done.stderr.splitlines()[:2] == ["Downloading: 0 of 1 MB", "Downloading: 1 of 1 MB"]
    for text in ("Equivalence: maker/typed", "Peak", "tok/s", "sha256:"):
        assert text in done.stdout, done.stdout
    assert sv_gui.verify(tmp_path / "r.json").ok
