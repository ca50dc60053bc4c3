import json
import threading

import pytest

import sv_gui
from sv_gui.evidence.ratios import Difference
from tests.support.runs import beneath_matmul, command

SMALL = {"size": 64, "seconds": 0.005, "threads": 1}


def test_the_sides_take_turns_and_the_saved_record_gives_the_same_verdict(lab, data_folder):
    run = sv_gui.compare_live("cpu:torch", " CPU : NumPy ", lab=lab, runs=6, **SMALL)
    assert run.ok
    assert [result.runtime for result in run.results] == ["torch", "numpy"] * (len(run.results) // 2)
    (match,) = (found := sv_gui.compare(run)).matches
    assert match.runs == len(run.results) // 2 >= 6
    assert match.ratio.low <= match.ratio.value <= match.ratio.high
    assert ("Runtime", "torch", "numpy") in found.conditions
    assert sv_gui.compare(run.path).matches == found.matches
    assert "cpu torch against cpu numpy" in repr(found)
    assert "<table>" in found._repr_html_()
    assert "Runs a side" in sv_gui.export_to(run, data_folder / "report.md", language="en").read_text("utf-8")


def test_a_side_that_is_really_slower_is_called_slower(plant, data_folder):
    plant(beneath_matmul("time.sleep(0.002)"))
    done = command("compare", "numpy", "cpu:torch", "--size", "64", "--seconds", "0.01", "--threads", "1", "--json")
    assert done.returncode == 0, done.stderr
    (case,) = json.loads(done.stdout)["cases"]
    assert (case["difference"], case["a"], case["b"]) == ("slower", "cpu numpy", "cpu torch")
    assert case["high"] < 1 and case["runs"] >= 5


def test_a_wrong_answer_has_no_rank(plant, data_folder):
    plant(beneath_matmul("out[0, 0] += 1"))
    (match,) = (found := sv_gui.compare("cpu:numpy", "cpu:numpy", **SMALL)).matches
    assert (match.difference, match.a.rate_per_s, found.ok) == (Difference.NOT_COMPARABLE, None, False)
    assert "Exact challenge" in match.why_not


@pytest.mark.parametrize(("side", "why"), [("npu7", "No npu7 was detected"), ("sim0", "simulated")])
def test_an_absent_or_simulated_device_is_not_comparable(lab, data_folder, side, why):
    (match,) = (found := sv_gui.compare(side, "cpu:numpy", lab=lab, **SMALL)).matches
    assert match.ratio is None and not found.ok
    assert why in match.why_not
    assert any(condition.name == "Device" for condition in found.conditions) == (side == "sim0")


def test_a_comparison_stopped_before_five_runs_a_side_gives_no_ratio(lab, data_folder):
    stop = threading.Event()

    class StopEarly(sv_gui.Listener):
        def on_result(self, result):
            if result.id == "r7":
                stop.set()

    (match,) = sv_gui.compare("numpy", "numpy", lab=lab, stop=stop, listener=StopEarly(), **SMALL).matches
    assert match.ratio is None and "5 runs" in match.why_not


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"runs": 4}, "from 5 to 100"), ({"clock": "wall"}, "Unknown clock"), ({"runtime": "jax"}, "no option")],
)
def test_bad_options_are_refused_before_anything_runs(data_folder, options, cause):
    with pytest.raises(ValueError, match=cause):
        sv_gui.compare("cpu", "cpu", **options)
    assert not data_folder.exists()
