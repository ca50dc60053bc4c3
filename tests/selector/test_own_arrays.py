import gc
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec import structs
from threadpoolctl import threadpool_info

import sv_gui
from sv_gui import Lab, Refused, Selector
from sv_gui.engine.selector.drift import WINDOW
from sv_gui.operations import copying
from sv_gui.store.record_file import write_record
from tests.selector.calibrated import rewrite_stored
from tests.support.runs import all_end, beneath_matmul

EVERYWHERE = ("cpu/numpy", "cpu/torch", "sim0/simulated")
RUNTIMES = ("numpy", "torch", "simulated")
MS = 10**6


def whole(*shape, dtype=np.float32, seed=0):
    """Small whole numbers, whose sums and products are exact."""
    return np.random.default_rng([seed, *shape]).integers(-3, 4, shape).astype(dtype)


def selection_of(selector):
    return selector.save().record.experiments[0].selection


@pytest.fixture
def selector(lab):
    with Selector(lab=lab, runtime=RUNTIMES) as made:
        assert made.destinations == EVERYWHERE
        yield made


LAYOUTS = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "strided": lambda array: np.repeat(array, 2, axis=1)[:, ::2],
    "reversed": lambda array: array[::-1].copy()[::-1],
}


def test_every_destination_gives_the_answer_for_any_shape_and_layout(selector):
    @settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.tuples(*[st.integers(1, 70)] * 3), *[st.sampled_from(list(LAYOUTS))] * 2)
    def holds(shape, left, right):
        m, n, k = shape
        a, b = LAYOUTS[left](whole(m, k)), LAYOUTS[right](whole(k, n, seed=1))
        for to in EVERYWHERE:
            for operand in (b, selector.keep(b)):
                np.testing.assert_array_equal(selector(a, operand, to=to), a @ b, strict=True)
                assert selector.last.chosen == to

    holds()


def test_answers_are_the_callers_own_and_no_later_request_changes_them(selector):
    a, b = whole(700, 40), whole(40, 800)
    rows = [selector(a * factor, b, to=to)[1:] for to in EVERYWHERE for factor in (1, 2)]
    gc.collect()
    selector(a * 0, b)
    for found, factor in zip(rows, (1, 2) * 3, strict=True):
        np.testing.assert_array_equal(found, factor * (a @ b)[1:])


def test_kept_weights_are_a_copy_and_serve_any_number_of_rows(selector):
    b = whole(50, 60)
    weights, other, original = selector.keep(b), selector.keep(-b), b.copy()
    b[:] = 0
    for to in EVERYWHERE:
        for rows in (5, 5, 9):
            np.testing.assert_array_equal(selector(whole(rows, 50), weights, to=to), whole(rows, 50) @ original)
            np.testing.assert_array_equal(selector(whole(rows, 50), other, to=to), whole(rows, 50) @ -original)


def test_a_request_larger_than_the_buffer_and_threads_at_once(selector):
    a, b = whole(8000, 1), whole(1, 7000)
    np.testing.assert_array_equal(selector(a, b, to="torch")[-1], a[-1] * b[0])
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda n: selector(whole(n, 9), whole(9, n), to="cpu/torch"), range(1, 40)))
    assert all(np.array_equal(found, whole(n, 9) @ whole(9, n)) for n, found in enumerate(answers, 1))


@pytest.mark.parametrize(
    ("op", "dtype", "operands", "expected"),
    [
        ("add", "int16", [whole(3, 4, 5, dtype=np.int16)] * 2, np.add),
        ("fma", "fp64", [whole(77, dtype=np.float64, seed=n) for n in range(3)], lambda a, b, c: a * b + c),
        ("sum", "fp32", [whole(6, 30)], lambda a: a.sum(1, keepdims=True)),
        ("bmm", "fp32", [whole(3, 4, 5), whole(3, 5, 6)], np.matmul),
    ],
)
def test_other_operations(lab, op, dtype, operands, expected):
    with Selector(op, dtype, lab=lab, device="cpu") as selector:
        for to in ("numpy", "torch"):
            np.testing.assert_array_equal(selector(*operands, to=to), expected(*operands), strict=True)


def test_bf16_comes_back_in_the_type_that_it_came_in(lab):
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    a, b = whole(8, 16), whole(16, 4)
    with Selector(dtype="bf16", lab=lab, device="cpu") as selector:
        found = selector(a.astype(bfloat16), b.astype(bfloat16))
        np.testing.assert_array_equal(found, (a @ b).astype(bfloat16), strict=True)
        with pytest.raises(Refused, match="cpu/numpy: It is not verified for matmul in bf16"):
            selector(a.astype(bfloat16), b.astype(bfloat16), to="numpy")


def test_it_never_converts_and_names_what_is_wrong_with_the_arrays(selector):
    for operands, cause in (
        ((whole(4, 4, dtype=np.float64),) * 2, "takes float32 arrays, not float64"),
        ((whole(4, 5), whole(4, 5)), "takes M×K and K×N, none of them empty, not 4×5 and 4×5"),
        ((whole(0, 5), whole(5, 5)), "none of them empty"),
        ((whole(4, 4),), "not 4×4"),
        ((), "not nothing"),
    ):
        with pytest.raises(ValueError, match=cause):
            selector(*operands)
    assert selector.last is None


def test_a_forced_destination_is_refused_with_the_cause_and_on_record(lab):
    a = whole(4, 4)
    with Selector(lab=lab, device="cpu", runtime="numpy") as selector:
        for to, cause in (("tpu", "No tpu was detected"), (" SIM0 ", "switched off"), ("cpu/torch", "switched off")):
            with pytest.raises(Refused, match=cause):
                selector(a, a, to=to)
        with pytest.raises(ValueError, match="Cannot read 'toaster'"):
            selector(a, a, to="toaster")
        decisions = selection_of(selector).decisions
    assert [(d.chosen, d.basis, *d.refusals) for d in decisions] == [
        (None, "forced", name) for name in ("tpu", "sim0", "cpu/torch")
    ]


def reopened(lab, data_folder, **times):
    """With stored calibrations that say what the test needs."""
    Selector(lab=lab, runtime=list(times)).close()
    for runtime, spent in times.items():
        rewrite_stored(data_folder, runtime, **spent)
    return Selector(lab=lab, runtime=list(times))


def test_the_lowest_request_time_wins_and_not_the_lowest_compute(lab, data_folder):
    a = whole(32, 32)
    for upload_ms, winner in ((1, "sim0/simulated"), (9, "cpu/numpy")):
        fast = {"compute_ns": MS, "upload_ns": upload_ms * MS}
        with reopened(lab, data_folder, numpy={"compute_ns": 5 * MS}, simulated=fast) as selector:
            selector(a, a)
            assert selector.last.chosen == winner
            assert selector.last.predicted_ns == pytest.approx((5 * MS, (1 + upload_ms) * MS), rel=1e-3)


def test_a_shape_is_compiled_once_its_requests_have_repaid_that(lab, data_folder):
    a, compiling = whole(32, 32), {"compute_ns": MS, "prepare_ns": 0}
    with reopened(lab, data_folder, numpy={"compute_ns": 5 * MS}, simulated=compiling) as selector:
        (_, candidate) = selector._dispatcher.candidates
        candidate.predictor.preparing_ns = lambda load: 10 * MS
        for _ in range(4):
            selector(a, a)
        decisions = selection_of(selector).decisions
    assert [(d.chosen[:3], d.basis) for d in decisions] == [
        *[("cpu", "fastest")] * 2,
        ("sim", "repays"),
        ("sim", "fastest"),
    ]


def test_drift_is_recorded_steers_requests_away_and_discards_the_calibration(lab, data_folder):
    a = whole(250, 250)
    with reopened(lab, data_folder, numpy={"compute_ns": 2000}, simulated={"compute_ns": 1000}) as selector:
        chosen = [(selector(a, a), selector.last.chosen)[1] for _ in range(WINDOW + 2)]
        (drift,) = selection_of(selector).drifts
    assert (chosen[0], chosen[-1], drift.destination) == ("sim0/simulated", "cpu/numpy", "sim0/simulated")
    assert [path.name.split("-")[-3] for path in (data_folder / "calibrations").iterdir()] == ["numpy"]


def test_a_calibration_is_reused_until_the_software_changes(lab, data_folder):
    def made(**options):
        with Selector(lab=lab, device="cpu", runtime="numpy", **options) as selector:
            assert selector.save().results[0].verified
            return selection_of(selector)

    first, second = made(), made()
    assert (second.destinations[0].points, second.discarded) == (first.destinations[0].points, {})
    rewrite_stored(data_folder, "numpy", conditions={"numpy": "1.0"})
    third = made()
    assert third.discarded == {"cpu/numpy": f"Changed: numpy, from 1.0 to {np.__version__}."}
    assert third.destinations[0].points != first.destinations[0].points
    next((data_folder / "calibrations").iterdir()).write_text("{")
    assert made().discarded == {"cpu/numpy": "Its file was damaged."}


def test_a_device_that_fails_its_checks_gets_no_request(plant):
    plant(beneath_matmul("out[0, 0] += 1"), worker="simulated")
    with Lab(simulated=["sound"]) as lab, Selector(lab=lab, runtime=("numpy", "simulated")) as selector:
        assert selector.destinations == ("cpu/numpy",)
        with pytest.raises(Refused, match="not verified for matmul in fp32"):
            selector(whole(4, 4), whole(4, 4), to="sim0")
        with pytest.raises(Refused, match="Nothing is verified"):
            Selector(lab=lab, device="sim0", runtime="simulated")


def test_a_worker_that_dies_is_withdrawn_and_only_an_unforced_request_goes_elsewhere(plant, data_folder):
    plant(beneath_matmul("if len(out) == 7: os.abort()"), worker="simulated")
    a, b = whole(7, 20), whole(20, 20)
    times = {"numpy": {"compute_ns": 900 * MS}, "simulated": {"compute_ns": MS}}
    with Lab(simulated=["sound"]) as lab, reopened(lab, data_folder, **times) as selector:
        with pytest.warns(RuntimeWarning, match="sim0/simulated takes no more requests"):
            np.testing.assert_array_equal(selector(a, b), a @ b)
        assert (selector.last.chosen, *selector.last.refusals) == ("cpu/numpy", "sim0/simulated")
        with pytest.raises(Refused, match=r"It failed at request 1\. The worker crashed"):
            selector(b, b, to="sim0")
        assert sv_gui.verify(selector.save()).ok


def test_it_carries_on_when_other_work_has_replaced_its_worker():
    a = whole(20, 20)
    with Lab(simulated=["sound"]) as lab, Selector(lab=lab, runtime="simulated") as selector:
        weights = selector.keep(a)
        selector(a, weights)
        lab.forget()
        np.testing.assert_array_equal(selector(2 * a, weights), 2 * a @ a)


def test_closing_saves_the_decisions_keeps_notes_and_ends_the_workers():
    before, a = set(psutil.Process().children()), whole(4, 4)
    with Selector(device="cpu", runtime="numpy") as selector:
        run, workers = selector.save(), set(psutil.Process().children()) - before
        write_record(structs.replace(run.record, notes="mine"), run.path)
        selector(a, a)
    record, _ = sv_gui.load_verified(run.path)
    assert (record.notes, len(record.experiments[0].selection.decisions)) == ("mine", 1)
    assert workers
    assert all_end(workers)
    with pytest.raises(ValueError, match="closed"):
        selector(a, a)


def test_a_script_that_never_closes_it_loses_no_decision(data_folder):
    script = "import sv_gui, numpy; s = sv_gui.Selector('add', 'fp64', runtime='numpy'); s(*numpy.ones((2, 3, 3)))"
    subprocess.run([sys.executable, "-W", "error", "-c", script], check=True)
    (path,) = (data_folder / "records").iterdir()
    assert sv_gui.load(path).experiments[0].selection.requests == 1


@pytest.mark.parametrize("runtime", ["jax", "onnxruntime", "openvino", "wgpu"])
def test_optional_runtimes_take_requests(lab, runtime):
    if runtime not in lab.runtimes or not any(r.runtime == runtime for r in lab.inventory([runtime]).devices[0].routes):
        pytest.skip(f"{runtime} does not reach the CPU here")
    b = whole(21, 13)
    with Selector(lab=lab, device="cpu", runtime=runtime) as selector:
        weights = selector.keep(b)
        for seed, rows in enumerate((5, 5, 1, 2, 3, 4, 5)):
            for operand in (weights, weights, b):
                a = whole(rows, 21, seed=seed)
                np.testing.assert_array_equal(selector(a, operand), a @ b)


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", ["fp32", "fp16", "int8"])
def test_a_gpu_gives_the_answers_and_declines_shapes_that_it_lacks(lab, gpu, dtype):
    storage, wide = {"fp32": (np.float32,) * 2, "fp16": (np.float16,) * 2, "int8": (np.int8, np.int32)}[dtype]
    with Selector(dtype=dtype, lab=lab, runtime=("numpy", "torch")) as selector:
        for layout in LAYOUTS.values():
            a, b = layout(whole(200, 96, dtype=storage)), layout(whole(96, 136, dtype=storage))
            for operand in (b, *[selector.keep(b)] * 2):
                np.testing.assert_array_equal(selector(a, operand, to=gpu.id), a.astype(wide) @ b, strict=True)
        for seed, layout in enumerate(LAYOUTS.values()):
            # Large enough to be uploaded while it is still being copied.
            a, b = (layout(whole(*shape, dtype=storage, seed=seed)) for shape in ((40_000, 400), (400, 2_008)))
            exact = a.astype(np.float32) @ b.astype(np.float32)
            assert np.array_equal(selector(a, b, to=gpu.id), exact)
        if dtype == "int8":
            with pytest.raises(Refused, match="multiple"):
                selector(a[:, :5], b[:5], to=gpu.id)
            selector(a, b, to=gpu.id)


def test_copies_on_many_threads_reach_the_worker_whole(selector, monkeypatch):
    monkeypatch.setattr(copying, "COPY_THREADS", 4)
    for seed, layout in enumerate([*LAYOUTS.values()] * 2):
        a, b = layout(whole(901, 403, seed=seed)), layout(whole(403, 707, seed=seed))
        np.testing.assert_array_equal(selector(a, b, to=EVERYWHERE[1 + seed // 4]), a @ b)


def test_small_requests_stay_in_the_process_and_are_on_record_like_any_other(lab, data_folder):
    threads = [library["num_threads"] for library in threadpool_info()]
    with reopened(lab, data_folder, numpy={"compute_ns": 1000}, simulated={"compute_ns": MS}) as selector:
        selector(whole(900, 900), whole(900, 900), to="sim0")
        for a, b in ((whole(3, 4), whole(4, 5)), (whole(90, 80), whole(80, 70).T.copy().T)):
            np.testing.assert_array_equal(selector(a, b), a @ b, strict=True)
            np.testing.assert_array_equal(selector(a, selector.keep(b)), a @ b, strict=True)
        run = selector.save()
    small = run.record.experiments[0].selection.decisions[1:]
    assert [(d.number, d.shape, d.kept) for d in small[:2]] == [(2, (3, 5, 4), False), (3, (3, 5, 4), True)]
    assert {(d.chosen, d.predicted_ns) for d in small} == {("cpu/numpy", (1001, MS + 1))}
    assert sv_gui.verify(run).ok
    assert [library["num_threads"] for library in threadpool_info()] == threads


def test_two_selectors_can_share_a_lab_from_two_threads(lab):
    def all_right(selector, side):
        requests = [whole(side, side, seed=seed) for seed in range(150)]
        return all(np.array_equal(selector(a, a), a @ a) for a in requests)

    first, second = (Selector(lab=lab, runtime="torch", device="cpu") for _ in range(2))
    with first, second, ThreadPoolExecutor(2) as pool:
        assert list(pool.map(all_right, (first, second), (200, 16))) == [True, True]


def test_weights_from_another_process_are_not_taken_for_ones_here(selector):
    a = whole(8, 8)
    here, foreign = selector.keep(3 * a), selector.keep(2 * a)
    foreign.number = here.number
    selector(a, here, to="torch")
    np.testing.assert_array_equal(selector(a, pickle.loads(pickle.dumps(foreign)), to="torch"), 2 * a @ a)


def test_a_long_row_sums_alike_in_either_layout(lab):
    tenths = np.full((4, 3_000_000), 0.1, np.float32, order="F")
    with Selector("sum", lab=lab, device="cpu", runtime="numpy") as selector:
        assert selector(tenths).ravel() == pytest.approx([300_000] * 4, rel=1e-6)


FORKING = """
import os, sys, numpy, sv_gui
from sv_gui.engine.selector import calibration
from sv_gui.operations import copying
calibration.SIDES, copying.COPY_THREADS, a = (16, 64), 2, numpy.ones((900, 900), "f")
def made():
    return sv_gui.Selector("add", runtime="simulated", lab=sv_gui.Lab(simulated=["sound"]))
selector, (told, tell) = made(), os.pipe()
selector(a, a)
if (child := os.fork()) == 0:
    os.read(told, 1)
    try:
        selector(a, a)
    except ValueError as error:
        print(error, made()(a, a).min())
    sys.exit()
selector(a, a)
path = selector.save().path
os.write(tell, b"!")
os.waitpid(child, 0)
print(sv_gui.load(path).experiments[0].selection.requests, selector(a, a).min())
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system does not fork")
def test_a_forked_child_makes_its_own_and_leaves_the_parents_alone():
    done = subprocess.run([sys.executable, "-c", FORKING], capture_output=True, text=True, check=True)
    assert done.stdout.endswith("A forked process must make its own. 2.0\n2 2.0\n")
