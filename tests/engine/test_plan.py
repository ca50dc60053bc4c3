import pytest
from msgspec import structs

from sv_gui.engine.choices import choose
from sv_gui.engine.plan import plan_run
from sv_gui.evidence.contrast import contrast_of
from sv_gui.evidence.vocabulary import Clock, Outcome
from tests.support.runs import quick_run


def test_names_are_read_as_people_type_them():
    clean = choose(device="gpu0", op=["matmul", "add"], dtype="bf16", size=4096, runtime="torch")
    assert (
        choose(device=" GPU:0", op="MatMul, Addition", dtype="BFloat16\r\n", size="4,096", runtime="PyTorch") == clean
    )


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"device": "banana"}, "banana"),
        ({"device": 0}, "device"),
        ({"seconds": "soon"}, "measure"),
        ({"op": "divide"}, "divide"),
        ({"dtype": "fp33"}, "fp33"),
        ({"runtime": "cobol"}, "cobol"),
        ({"size": 0}, "dimension"),
        ({"size": 1.5}, "1.5"),
        ({"threads": 0}, "threads"),
        ({"seed": -1}, "seed"),
        ({"seconds": float("nan")}, "measure"),
    ],
)
def test_bad_choices_are_named(options, named):
    with pytest.raises(ValueError, match=named):
        choose(**options)


def test_a_size_beyond_the_cpu_gets_a_smaller_pair_for_its_contrast(lab):
    inventory = lab.inventory(["numpy", "simulated"])
    laptop = structs.replace(inventory.devices[0], default_threads=2)
    inventory = structs.replace(inventory, devices=(laptop, *inventory.devices[1:]))
    cases = [found.case for found in plan_run(choose(device="sim0", op="matmul", dtype="fp32", size=16384), inventory)]
    assert {(case.device, case.shape[0], case.role) for case in cases} == {
        ("sim0", 16384, "test"),
        ("sim0", 2048, "test"),
        ("cpu", 2048, "contrast"),
    }


def test_an_accelerator_has_three_clocks_and_a_cpu_contrast(lab):
    run = quick_run(lab, device="sim0", runtime=None)
    accelerator = run.results[0]
    assert run.ok and accelerator.simulated and set(accelerator.statistics) == set(Clock)
    assert {result.role for result in run.results[1:]} == {"contrast"}
    assert len(contrast_of(accelerator, run.results).speed_ups) == 3
    assert len(run.record.experiments) == 1


def test_a_format_that_was_asked_for_and_is_unsupported_falls_short(lab):
    run = quick_run(lab, runtime=None, dtype=["fp32", "tf32"])
    assert run.results[-1].outcome is Outcome.UNSUPPORTED and not run.results[-1].failed
    assert not run.ok and "tf32" in run.shortfalls[0]
    assert quick_run(lab, dtype="all").ok


def test_nothing_that_was_named_is_passed_over(lab):
    assert not quick_run(lab, op=["matmul", "attention"], dtype="all").ok
    assert "simulated" in quick_run(lab, runtime=["numpy", "simulated"]).shortfalls[0]


def test_a_tuple_is_one_shape_and_a_list_is_several_sizes():
    assert choose(size=(64, 32, 16)).sizes == ((64, 32, 16),)
    assert choose(size=[64, 32]).sizes == ((64,), (32,))
