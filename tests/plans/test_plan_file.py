"""Plan files, as the app writes them and as people and editors leave them."""

import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sv_gui
from sv_gui.engine.expecting import rate_parts, read_rate
from sv_gui.evidence.record import LeastRate
from sv_gui.studies.catalogue import OPTIONS

PLAN = {
    "format": "sv-gui-plan",
    "version": 1,
    "study": "run",
    "options": {"device": ["cpu", "gpu0"], "op": "matmul", "size": ["64×32×16", 128], "time_limit": 5},
    "expect": [{"device": "gpu"}, {"device": "cpu", "op": "matmul", "dtype": "fp32", "at_least": "1.5 GFLOP/s"}],
}
seeded = settings(derandomize=True, deadline=None, max_examples=150)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("plans") / "plan.json"

    def loaded(content):
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return sv_gui.load_plan(path)

    return loaded


def shuffled(value, random):
    if isinstance(value, dict):
        return {key: shuffled(value[key], random) for key in random.sample(list(value), len(value))}
    return [shuffled(item, random) for item in value] if isinstance(value, list) else value


@seeded
@given(
    st.randoms(),
    st.sampled_from([None, 0, 2, 4, "\t"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.booleans(),
)
def test_a_plan_that_an_editor_saved_again_reads_the_same(load, random, indent, newline, encoding, escaped):
    text = json.dumps(shuffled(PLAN, random), indent=indent, ensure_ascii=escaped) + "\n"
    assert load(text.replace("\n", newline).encode(encoding)) == load(PLAN)


def test_keys_and_values_as_people_type_them(load):
    typed = {
        "Format": " SV-GUI-Plan",
        "VERSION": "1",
        "study": "Run ",
        "Options": {"Device": ["cpu", "gpu0"], "op": "matmul", "size": ["64×32×16", 128], "--time-limit": 5},
        "expect": [{"device": "GPU"}, {"Device": "cpu 0", "op": "MatMul", "dtype": "FP32", "at least": "1,5 gflops"}],
    }
    assert load(typed) == load(PLAN)


@pytest.mark.parametrize(
    ("text", "per_s", "unit"),
    [
        ("600 TFLOP/s", 6e14, "FLOP"),
        (">= 600tflops", 6e14, "FLOP"),
        ("1,500 TOPS", 1.5e15, "OP"),
        ("0,500 TB/s", 5e11, "B"),
        ("40 GiB/s", 40 * 2**30, "B"),
        ("0.5 tokens/s", 0.5, "tok"),
        ("2e9 FLOP/s", 2e9, "FLOP"),
    ],
)
def test_rates(text, per_s, unit):
    assert read_rate(text) == LeastRate(per_s, unit)


@seeded
@given(st.floats(0.01, 9e20), st.sampled_from(["FLOP", "OP", "B", "tok"]))
def test_saving_never_rounds_a_rate(per_s, unit):
    assert read_rate(" ".join(rate_parts(least := LeastRate(per_s, unit)))) == least


def test_what_python_can_say_survives_a_file(tmp_path):
    sizes = [np.int64(64), (8, 16, 32), [4, 4, 4], "fill"]
    made = sv_gui.make_plan(" Run", size=sizes, op={"matmul"}, dtype=(), seconds=np.float32(0.5), contrast=False)
    assert made.options == {
        "size": [64, "8x16x32", "4x4x4", "fill"],
        "op": ["matmul"],
        "seconds": 0.5,
        "contrast": False,
    }
    assert sv_gui.load_plan(sv_gui.save_plan(made, tmp_path / "plan.json")) == made


def test_a_plan_too_large_to_read_back_is_not_written(tmp_path):
    with pytest.raises(ValueError, match="at most 64"):
        sv_gui.save_plan(sv_gui.make_plan("accept", model="x" * 70_000), tmp_path / "plan.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "Upgrade"),
        ({"format": "sv-gui-record"}, 'lacks "format"'),
        ({"expects": []}, "no key 'expects'"),
        ({"study": "walk"}, "Unknown study 'walk'"),
        ({"options": {"sise": 1}}, "no option 'sise'"),
        ({"options": {"host": "elsewhere"}}, "no option 'host'"),
        ({"options": {"size": [[1]]}}, "nested too deeply"),
        ({"options": {"seed": 1, "Seed": 2}}, "given twice"),
        ({"study": "accept", "options": {"model": "\ud800"}}, "not UTF-8"),
        ({"expect": [{"op": "add"}]}, "needs a device"),
        ({"expect": [{"device": "cpu", "at_least": 600}]}, "Cannot read the rate"),
        ({"expect": [{"device": "cpu", "op": "add", "at_least": "1 GFLOP/s"}]}, "measured in B/s"),
        ({"expect": [{"device": "cpu"}] * 257}, "at most 256"),
    ],
)
def test_a_mistake_is_named(load, change, cause):
    with pytest.raises(ValueError, match=rf"plan\.json.*{re.escape(cause)}"):
        load(PLAN | change)


def test_a_huge_or_deeply_nested_file_is_refused(load, tmp_path):
    with (huge := tmp_path / "huge.json").open("wb") as file:
        file.truncate(2**30)
    with pytest.raises(ValueError, match=r"1\.00 GiB, and a plan has at most 64"):
        sv_gui.load_plan(huge)
    with pytest.raises(ValueError, match="nested too deeply"):
        load(b"[" * 30_000 + b"]" * 30_000)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from(["cpu", "all", "1", "nan"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["device", "op", "at_least"]), inner),
    max_leaves=5,
)


def is_read_or_refused(load, content):
    try:
        assert isinstance(load(content), sv_gui.Plan)
    except ValueError as error:
        assert re.search(r"plan\.json.* \w+", str(error))


@settings(seeded, max_examples=500)
@given(st.sampled_from([(study, name) for study, names in OPTIONS.items() for name in names]), VALUES)
def test_any_value_of_any_option_is_read_or_refused_by_name(load, option, value):
    is_read_or_refused(load, PLAN | {"study": option[0], "options": {option[1]: value}})


@seeded
@given(st.sampled_from(list(PLAN)), VALUES)
def test_any_value_of_any_key_is_read_or_refused_by_name(load, key, value):
    is_read_or_refused(load, PLAN | {key: value})


@seeded
@given(st.integers(0, 280), st.integers(0, 9), st.binary(max_size=3))
def test_damaged_bytes_are_read_or_refused_by_name(load, at, lost, added):
    whole = json.dumps(PLAN).encode()
    is_read_or_refused(load, whole[:at] + added + whole[at + lost :])
