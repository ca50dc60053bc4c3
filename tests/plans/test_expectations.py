"""What a plan expects decides the verdict and the exit status, on real runs."""

import math

import pytest
from msgspec import structs

import sv_gui
from sv_gui.evidence.expectations import expectations_like, judge_expectations
from sv_gui.evidence.record import Expectation, LeastRate
from sv_gui.evidence.standing import record_headline
from tests.support.runs import beneath_matmul, command, quick_run

SMALL = {"device": "cpu", "runtime": "numpy", "op": "matmul", "dtype": "fp32", "size": 64, "seconds": 0.01}


def plan_expecting(*expect, **options):
    return sv_gui.make_plan(expect=expect, **SMALL | options)


@pytest.mark.parametrize(
    ("expected", "why_not"),
    [
        ({"device": "cpu"}, None),
        ({"device": "cpu", "op": "matmul", "dtype": "fp32", "at_least": "1 MFLOP/s"}, None),
        ({"device": "cpu", "at_least": "900 PFLOP/s"}, "FLOP/s in matmul fp32 64×64×64"),
        ({"device": "cpu", "at_least": "1 B/s"}, "No verified result has a rate in B/s"),
        ({"device": "cpu", "dtype": "fp64"}, "Nothing measured it"),
        ({"device": "tpu"}, "No such device"),
    ],
)
def test_an_expectation_decides_the_run_and_stays_on_record(lab, expected, why_not):
    run = sv_gui.run_plan(plan_expecting(expected), lab=lab)
    assert run.results[0].verified and run.ok is (why_not is None)
    assert [why_not in line for line in run.shortfalls] == [True] * bool(why_not)
    assert sv_gui.verify(run.path).ok
    assert record_headline(sv_gui.load(run.path)).word.startswith("Fail: 1 of 1" if why_not else "Pass")


def test_a_simulated_device_meets_nothing(lab):
    run = sv_gui.run_plan(plan_expecting({"device": "sim0"}, device="sim0", runtime=None, contrast=False), lab=lab)
    assert run.results[0].verified and "simulated" in run.shortfalls[0]


@pytest.fixture(scope="module")
def record(lab):
    return quick_run(lab, dtype=["fp32", "fp64"], size=[32, 96]).record


def meets(record, *expectations):
    experiment = structs.replace(record.experiments[0], expectations=expectations)
    return [judged.met for judged in judge_expectations(experiment, record.devices, record.results)]


def test_each_format_must_reach_the_rate_at_its_best_size(record):
    slower = min(max(r.rate_per_s for r in record.results if r.dtype == dtype) for dtype in ("fp32", "fp64"))
    rates = (LeastRate(per_s, "FLOP") for per_s in (slower, math.nextafter(slower, math.inf)))
    assert meets(record, *(Expectation(device="cpu", rate=rate) for rate in rates)) == [True, False]


def test_a_run_meets_what_is_expected_of_its_like(record):
    assert meets(record, *expectations_like(record.results)) == [True, True]


def test_one_wrong_size_breaks_an_expectation_that_another_would_meet(plant):
    plant(beneath_matmul("out[3, 3] += len(a) == 32"))
    run = sv_gui.run_plan(plan_expecting({"device": "cpu", "at_least": "1 FLOP/s"}, size=[32, 64]))
    assert [result.verified for result in run.results] == [False, True]
    assert record_headline(run.record).word == "Fail: 1 of 1 expectation not met"


def test_the_exit_status(tmp_path):
    plan, report = tmp_path / "plan.json", tmp_path / "report.md"
    sv_gui.save_plan(plan_expecting({"device": "cpu", "at_least": "1 MFLOP/s"}, device="gpu7"), plan)
    assert command("plan", plan).returncode == 1
    passed = command("plan", plan, "--device", "cpu", "--out", report)
    assert passed.returncode == 0 and "Pass: every expectation is met" in passed.stdout
    assert all("or more" in text for text in (passed.stdout, report.read_text("utf-8")))
    kept = plan.read_bytes()
    assert command("plan", plan, "--out", plan).returncode == 2 and plan.read_bytes() == kept
    plan.write_bytes(kept[:-20])
    broken = command("plan", plan)
    assert broken.returncode == 2 and "broken in line" in broken.stderr
