import threading

import pytest
from msgspec import structs

import sv_gui
from sv_gui import Lab
from sv_gui.engine.selector.choices import OPERATIONS
from sv_gui.store.record_file import sealed
from tests.support.runs import beneath_matmul, command

BOTH = ("numpy", "simulated")


def selection_of(run):
    return run.record.experiments[0].selection


def test_it_calibrates_both_ways_and_keeps_the_later_requests_apart(lab, tmp_path):
    run = sv_gui.select(lab=lab, runtime=BOTH, requests=120)
    found = selection_of(run)
    assert run.ok
    assert sv_gui.verify(run.path).ok
    assert {point.kept for point in found.destinations[1].points} == {False, True}
    calibrated = {point.shape for place in found.destinations for point in place.points}
    assert len(found.decisions) == 120
    assert {decision.kept for decision in found.decisions} == {False, True}
    for decision in found.decisions:
        assert decision.shape not in calibrated
        assert len(decision.predicted_ns) == 2
        assert decision.spent.request_ns >= decision.spent.compute_ns > 0
    sv_gui.export_to(run, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    for title in ("finishes first", "Requests after calibration", "Time with transfers by size, weights kept"):
        assert title in page


@pytest.mark.parametrize("op", OPERATIONS[1:])
def test_every_operation_is_checked_through_a_worker(lab, op):
    run = sv_gui.select(lab=lab, op=op, device="cpu", runtime="torch", requests=12)
    assert run.ok, run.shortfalls
    assert {decision.chosen for decision in selection_of(run).decisions} == {"cpu/torch"}


def test_a_forced_destination_that_is_absent_fails_the_command(tmp_path):
    done = command("select", "--op", "Add", "--runtime", "numpy", "--to", "TPU", "--out", tmp_path / "r.json")
    assert done.returncode == 1
    assert "No tpu was detected" in done.stdout
    record, _ = sv_gui.load_verified(tmp_path / "r.json")
    assert [(r.device, r.outcome) for r in record.results] == [("cpu", "passed"), ("tpu", "refused")]
    assert [decision.chosen for decision in record.experiments[0].selection.decisions] == [None]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"op": "add,sum"}, "one operation in one format"),
        ({"dtype": "fp4"}, "does not take fp4"),
        ({"size": "fill"}, "as numbers"),
        ({"requests": 10**6}, "from 0 to 50,000"),
        ({"op": "sum", "operands": "kept"}, "no weights to keep"),
        ({"to": "cpu/toaster"}, "Cannot read 'cpu/toaster' as one device"),
    ],
)
def test_bad_options_are_named_before_anything_runs(options, cause, data_folder):
    with pytest.raises(ValueError, match=cause):
        sv_gui.select(**options)
    assert not data_folder.exists()


def test_a_request_that_is_far_too_large_is_refused_and_the_others_go_on(lab):
    run = sv_gui.select(lab=lab, device="cpu", runtime="numpy", size=["48 × 48 × 48", 10**6], requests=6)
    assert [decision.chosen for decision in selection_of(run).decisions] == ["cpu/numpy", None, *["cpu/numpy"] * 2]
    assert "is predicted to take" in run.shortfalls[0]


@pytest.mark.parametrize("rows", [64, 48], ids=["in calibration", "in a later request"])
def test_a_wrong_answer_after_verification_fails_the_device(plant, rows):
    plant(beneath_matmul(f"if len(out) == {rows}: out[-1, -1] += 1"), worker="simulated")
    with Lab(simulated=["sound"]) as lab:
        run = sv_gui.select(lab=lab, runtime=BOTH, size=48, to="sim0", requests=3)
    assert [result.outcome for result in run.results if result.device == "sim0"][:2] == ["passed", "wrong_result"]
    assert "is off by 1" in selection_of(run).refusals["sim0/simulated"]
    assert sum(decision.chosen is not None for decision in selection_of(run).decisions) == (rows == 48)
    assert sv_gui.verify(run).ok


def test_stop_keeps_what_was_calibrated(lab):
    stop = threading.Event()

    class Stopping(sv_gui.Listener):
        def on_step(self, name):
            if name == "Calibrating sim0/simulated":
                stop.set()

    run = sv_gui.select(lab=lab, runtime=BOTH, listener=Stopping(), stop=stop)
    assert run.record.status == "stopped"
    assert [place.name for place in selection_of(run).destinations] == ["cpu/numpy"]


def test_verify_finds_decisions_that_do_not_follow(lab):
    run = sv_gui.select(lab=lab, runtime=BOTH, size=32, requests=1, operands="sent")
    (experiment,), found = run.record.experiments, selection_of(run)
    (decision,), (cpu, other) = found.decisions, found.destinations
    for changes, problem in (
        ({"decisions": (structs.replace(decision, chosen=cpu.name, predicted_ns=(9, 1)),)}, "lowest prediction"),
        ({"decisions": (structs.replace(decision, chosen="gpu7/torch"),)}, "no candidate"),
        ({"destinations": (cpu, structs.replace(other, result=cpu.result))}, "no verified result"),
        ({"decisions": (structs.replace(decision, shape=(3,)),)}, "cannot be"),
    ):
        forged = structs.replace(experiment, selection=structs.replace(found, **changes))
        assert problem in sv_gui.verify(sealed(structs.replace(run.record, experiments=(forged,)))).problems[0]


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("op", "dtype"), [("matmul", "fp8"), ("matmul", "tf32"), ("attention", "bf16"), ("sum", "fp32")]
)
def test_a_gpu_answers_checked_requests(lab, gpu, op, dtype):
    run = sv_gui.select(lab=lab, op=op, dtype=dtype, device=gpu.id, requests=40)
    assert run.ok, run.shortfalls
    assert {decision.chosen for decision in selection_of(run).decisions} == {f"{gpu.id}/torch"}


def test_a_passing_disturbance_does_not_end_or_spoil_a_calibration(plant):
    disturbed = "if len(out) == 64 and len(pauses) < 3: pauses.append(time.sleep(0.5))"
    plant(beneath_matmul(disturbed) + "pauses = []", worker="simulated")
    with Lab(simulated=["sound"]) as lab:
        (place,) = selection_of(sv_gui.select(lab=lab, runtime="simulated", device="sim0", requests=0)).destinations
    assert not [sample for point in place.points for sample in point.samples if sample.compute_ns >= 5e8]
