"""The checks on their own, given answers that are right but for one small flaw."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sv_gui.checks.challenge import expected_for, expected_projections, run_challenge
from sv_gui.checks.dense import check_dense
from sv_gui.checks.second_run import compare_runs
from sv_gui.operations.elements import decode, encode
from sv_gui.operations.formats import FORMATS
from sv_gui.operations.problems import problem_for
from tests.support.runs import cpu_case

LARGE = (640, 600, 2100)


def answered(dtype, shape=LARGE, shifted=False):
    problem = problem_for("matmul", shape, dtype)
    inputs = [np.empty(tensor.shape, tensor.element.storage) for tensor in problem.inputs]
    problem.fill_dense(inputs, 5, shifted=shifted)
    a, b = (decode(operand, problem.form.left) for operand in inputs)
    return problem, inputs, encode(a @ b.T, problem.output.element)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.tuples(*[st.integers(1, 60)] * 3), st.integers(0, 10**6), st.sampled_from([1, -1, 2, 1e-5, 0.5, 1e30]))
def test_any_one_wrong_element_fails_the_challenge(shape, place, error):
    def answer(integers, error):
        output = integers[0].astype(float) @ integers[1].T
        output.flat[place % output.size] += error
        return output

    problem = problem_for("matmul", shape, "fp64")
    right, wrong = (
        run_challenge(problem, 1, [(found, answer(found, e)) for found in problem.challenge(1)]) for e in (0, error)
    )
    assert right.projections == right.expected and not right.impossible_outputs
    assert wrong.projections != wrong.expected or wrong.impossible_outputs


@pytest.mark.parametrize("dtype", ["fp64", "fp32", "fp16", "bf16"])
def test_an_error_of_twice_the_stated_smallest_is_caught_anywhere(dtype):
    problem, inputs, output = answered(dtype)
    healthy = check_dense(problem, inputs, output, 5)
    assert healthy.blocks.holds and healthy.elements.holds
    for place in [(0, 0), (333, 599), (639, 64), (17, 301)]:
        flawed = output.copy()
        value = decode(output[place[0]], problem.output.element)[place[1]]
        flawed[place] = encode(value + 2 * healthy.smallest_caught, problem.output.element)
        found = check_dense(problem, inputs, flawed, 5).blocks
        assert not found.holds
        assert (found.row, found.column) == (place[0], place[1] // 64 * 64)


def test_the_shifted_run_finds_a_last_place_error_that_blocks_hide():
    problem, inputs, first = answered("bf16")
    _, shifted_inputs, second = answered("bf16", shifted=True)
    assert compare_runs(problem, shifted_inputs, first, second, shifted=True).differing == 0
    column = int(np.abs(decode(first[333], problem.output.element)).argmax())
    first[333, column] ^= 2
    assert check_dense(problem, inputs, first, 5).blocks.holds
    assert not compare_runs(problem, shifted_inputs, first, second, shifted=True).settled.holds


@pytest.mark.parametrize(("operation", "shape"), [("matmul", (9, 7, 2100)), ("conv2d", (1, 3, 40)), ("sum", (5, 300))])
def test_formats_share_a_challenges_answer_only_where_it_is_the_same(operation, shape):
    for dtype in FORMATS:
        case = cpu_case(operation=operation, shape=shape, dtype=dtype)
        assert expected_for(case) == expected_projections(problem_for(operation, shape, dtype), case.seed)
