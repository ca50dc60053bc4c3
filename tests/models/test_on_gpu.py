"""The presets' architectures on a real GPU, with seeded random weights."""

import pytest

import sv_gui
from sv_gui import Lab
from sv_gui.evidence.vocabulary import Outcome

pytestmark = pytest.mark.gpu
pytest.importorskip("transformers")


def outcomes(run):
    return {(r.runtime, r.dtype, bool(r.injected_fault)): r.outcome for r in run.results if r.role == "test"}


def expected(runtimes, dtypes):
    return {
        (runtime, dtype, corrupted): Outcome.WRONG_RESULT if corrupted else Outcome.PASSED
        for runtime in runtimes
        for dtype in dtypes
        for corrupted in (False, True)
    }


def test_a_recorded_graph_is_verified_in_every_format_and_set_against_the_cpu(lab, gpu):
    run = sv_gui.model(offline=True, device=gpu.id, dtype="all", corrupt=True, tokens=16, lab=lab)
    assert outcomes(run) == expected(["torch"], ["fp32", "bf16", "fp16", "int8"]), run
    first = run.results[0]
    assert "graph" in first.facts.method.call
    assert first.facts.witness.source == "trace"
    assert all(result.verified for result in run.results if result.role == "contrast")
    assert "lacks its contrast" not in repr(run)
    assert run.ok and sv_gui.verify(run.path).ok


def test_the_translation_preset_runs_through_torch_and_jax(lab, gpu):
    if "jax" not in {
        route.runtime for found in lab.inventory().devices if found.id == gpu.id for route in found.routes
    }:
        pytest.skip("JAX cannot use the GPU here")
    options = {"runtime": "torch,jax", "dtype": "fp32,bf16", "corrupt": True, "contrast": False}
    run = sv_gui.model("opus-mt-en-es", offline=True, device=gpu.id, lab=lab, **options)
    assert outcomes(run) == expected(["torch", "jax"], ["fp32", "bf16"]), run


def assert_qwen3_8b_fits(lab, gpu, activations=None, kernel=""):
    run = sv_gui.model("qwen3-8b", offline=True, device=gpu.id, dtype="int8", contrast=False, tokens=8, lab=lab)
    (result,) = run.results
    if result.outcome is Outcome.REFUSED:
        pytest.skip(result.reason)
    assert result.verified, result.reason
    # A T4 offers 15 GiB, of which the driver's context takes a few hundred MiB.
    assert 8e9 < result.facts.model.peak_memory_bytes < 14 * 2**30
    assert activations in (None, result.facts.model.activations) and kernel in result.facts.method.call


def test_qwen3_8b_with_int8_weights_fits_a_16_gb_card(lab, gpu):
    assert_qwen3_8b_fits(lab, gpu)


def test_t5_and_fp16_marian_are_verified(lab, gpu):
    for name, dtypes in (("t5-small", ["fp32", "fp16", "int8"]), ("opus-mt-en-es", ["fp16", "int8"])):
        run = sv_gui.model(name, offline=True, device=gpu.id, dtype=dtypes, contrast=False, tokens=16, lab=lab)
        assert [result.outcome for result in run.results] == [Outcome.PASSED] * len(dtypes), run


def test_int8_weights_also_run_as_they_would_on_a_t4(plant, gpu):
    """A card of that generation has no bf16, and no Triton."""
    plant(
        """
        import torch
        real = torch.cuda.get_device_properties
        class Turing:
            major, minor = 7, 5
            def __init__(self, device=None):
                self._real = real(device)
            def __getattr__(self, name):
                return getattr(self._real, name)
        torch.cuda.get_device_properties = Turing
        torch.cuda.get_arch_list = lambda: ["sm_75"]
        """,
        worker="torch",
    )
    with Lab() as lab:
        assert_qwen3_8b_fits(lab, gpu, "fp16", "widened")
