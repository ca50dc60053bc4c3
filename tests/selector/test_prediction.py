import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from sv_gui.engine.selector.crossover import reigns
from sv_gui.engine.selector.drift import LAPSES_AFTER_NS, WINDOW, DriftWatch
from sv_gui.engine.selector.prediction import Curve, Predictor
from sv_gui.engine.selector.set_up import Accounts, Cores
from sv_gui.evidence.selection import Decision, Spent
from sv_gui.export.selector_tables import misses_table, requests_table
from sv_gui.operations.load import load_of
from tests.selector.calibrated import destination, selection

CPU = destination("cpu/torch", flop_per_ns=100)
GPU = destination("gpu0/torch", flop_per_ns=10_000, latency_ns=200_000, bytes_per_ns=10, warm_up_ns=3 * 10**9)
seeded = settings(derandomize=True, max_examples=60, deadline=None)


def gpu_ns(m, n, k, kept=False):
    return 200_000 + 4 * (m * k + (0 if kept else n * k) + m * n) / 10 + 2 * m * n * k / 10_000


@seeded
@given(st.tuples(*[st.integers(16, 4096)] * 3), st.booleans())
def test_it_predicts_any_shape_from_cubes_alone(shape, kept):
    predicted = Predictor("matmul", "fp32", GPU).request_ns(load_of("matmul", "fp32", shape), kept)
    assert predicted == pytest.approx(gpu_ns(*shape, kept), rel=0.002)


@seeded
@given(st.lists(st.tuples(st.integers(1, 10**9), st.integers(0, 10**9)), min_size=1), st.integers(0, 10**10))
def test_more_is_never_predicted_to_take_less(samples, amount):
    curve = Curve(samples)
    assert -1e-3 <= curve.at(amount) <= curve.at(2 * amount) + 1e-3


@pytest.mark.parametrize("kept", [False, True])
def test_the_crossover_lies_where_the_times_meet(kept):
    meeting = next(n for n in range(16, 4096) if gpu_ns(n, n, n, kept) < 2 * n**3 / 100)
    small, large = reigns(selection(CPU, GPU), kept)
    assert (small.destination, small.first, large.destination, large.last) == (CPU, 16, GPU, 4096)
    assert large.perhaps_from < meeting <= large.first <= large.surely_from < 1.15 * meeting
    saved_ns = 2 * 4096**3 / 100 - gpu_ns(4096, 4096, 4096, kept)
    assert large.repays[4096] == -(-GPU.warm_up_ns // saved_ns)


def test_a_lead_within_the_noise_between_runs_is_not_called_clear():
    (only,) = reigns(selection(CPU, destination("cpu/numpy", flop_per_ns=108)), kept=False)
    assert (only.destination.name, only.surely_from, only.repays) == ("cpu/numpy", None, {})


def test_nor_is_a_lead_within_the_calibrations_own_scatter():
    steady = destination("cpu/numpy", flop_per_ns=150)
    slow = destination("cpu/numpy", flop_per_ns=50)
    points = [
        replace(a, samples=a.samples[:2] + b.samples[:1]) for a, b in zip(steady.points, slow.points, strict=True)
    ]
    assert reigns(selection(CPU, steady), kept=False)[0].surely_from == 16
    assert reigns(selection(CPU, replace(steady, points=tuple(points))), kept=False)[0].surely_from is None


def test_a_miss_names_the_phase_in_which_the_time_went():
    usual, predicted = GPU.points[-2].samples[0], round(gpu_ns(4096, 4096, 4096))
    late = Spent(
        request_ns=usual.request_ns + 10**8,
        upload_ns=usual.upload_ns,
        compute_ns=usual.compute_ns,
        retrieval_ns=usual.retrieval_ns + 10**8,
    )
    decisions = tuple(
        Decision(number=n, shape=(4096,) * 3, predicted_ns=(predicted,), chosen=GPU.name, spent=spent)
        for n, spent in enumerate([usual] * 98 + [late] * 2, 1)
    )
    tried = selection(GPU, decisions=decisions, requests=100)
    assert [(row[0], row[-1]) for row in misses_table(tried).rows] == [
        ("99", "100 ms more in retrieval"),
        ("100", "100 ms more in retrieval"),
    ]
    summary = dict(zip(requests_table(tried).headings, *requests_table(tried).rows, strict=True))
    assert (summary["p50"], summary["p99"], summary["Misses"]) == ("34.1 ms", "134 ms", "2")


def test_a_few_slow_requests_are_no_drift_but_a_lasting_change_is():
    watch = DriftWatch()
    assert not any(watch.note(10**9, 1e6, 10**8 if turn % 3 == 0 else 10**6, 0) for turn in range(5 * WINDOW))
    assert [found for _ in range(2 * WINDOW) if (found := watch.note(10**9, 1e6, 3 * 10**6, 0))] == [3.0]
    assert (watch.factor(10**9, 1), watch.factor(10**6, 1), watch.factor(10**9, LAPSES_AFTER_NS)) == (3, 1, 1)


def test_a_set_up_is_paid_for_once_as_much_has_been_lost():
    accounts = Accounts()
    assert [accounts.has_repaid("weights", 30, 100) for _ in range(4)] == [False, False, False, True]


def test_only_a_recent_threaded_call_makes_another_runtime_wait():
    cores = Cores()
    cores.take("cpu/numpy", 2_000, 10**9)
    assert cores.changeover_ns("cpu/torch", 10**9) == 0
    cores.take("cpu/numpy", 2_000_000, 10**9)
    assert cores.changeover_ns("cpu/torch", 10**9) > 0
    assert cores.changeover_ns("cpu/numpy", 10**9) == cores.changeover_ns("cpu/torch", 2 * 10**9) == 0
