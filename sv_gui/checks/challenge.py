"""The exact challenge: every output checked by random projections, with no tolerance.

Rows are projected on random weights, then folded into a few numbers modulo a prime. Weights and errors are
below that prime and never zero, so one wrong element always changes its number.
"""

from collections.abc import Iterable

import numpy as np

from sv_gui.evidence.case import Case
from sv_gui.evidence.checks import ChallengeCheck
from sv_gui.operations.chunks import Array, as_rows, row_slices, spread
from sv_gui.operations.elements import widened
from sv_gui.operations.problem import ExactProblem
from sv_gui.operations.problems import problem_for
from sv_gui.operations.recipes import Purpose, random_below

_PRIME = 2**31 - 1
_FOLDS = 16
# Keeps a row's projection below 2^53, and so exact in float64, for operands of up to 2^37 elements.
_WEIGHT_LIMIT = 2**16
_expected: dict[object, tuple[int, ...]] = {}


class _Folds:
    def __init__(self, seed: int) -> None:
        self._seed, self._calls = seed, 0
        self._totals = np.zeros(_FOLDS, np.int64)

    def add(self, projections: Array) -> None:
        count = len(projections)
        factors = 1 + random_below(count, _PRIME - 1, self._seed, Purpose.WEIGHTS, 1, self._calls)
        terms = projections.astype(np.int64) % _PRIME * factors % _PRIME
        self._totals += np.pad(terms, (0, -count % _FOLDS)).reshape(-1, _FOLDS).sum(axis=0)
        self._totals %= _PRIME
        self._calls += 1

    @property
    def totals(self) -> tuple[int, ...]:
        return tuple(self._totals.tolist())


def _weights(problem: ExactProblem, seed: int) -> Array:
    return 1.0 + random_below(problem.columns, _WEIGHT_LIMIT, seed, Purpose.WEIGHTS, 0)


def expected_projections(problem: ExactProblem, seed: int) -> tuple[int, ...]:
    """From the seed alone, with no device."""
    weights, folds = _weights(problem, seed), _Folds(seed)
    for integers in problem.challenge(seed):
        folds.add(problem.project(integers, weights))
    return folds.totals


def expected_for(case: Case) -> tuple[int, ...] | None:
    problem = problem_for(case.operation, case.shape, case.dtype)
    if not isinstance(problem, ExactProblem):
        return None
    if (key := (case.operation, case.shape, case.seed, problem.challenge_kind)) not in _expected:
        _expected[key] = expected_projections(problem, case.seed)
    return _expected[key]


def run_challenge(problem: ExactProblem, seed: int, answers: Iterable[tuple[list[Array], Array]]) -> ChallengeCheck:
    """Each answer is the int8 inputs of one of the problem's calls, and the device's stored output for them."""
    weights, observed, expected = _weights(problem, seed), _Folds(seed), _Folds(seed)
    calls = impossible = 0
    for integers, output in answers:
        projections, count = _project_output(problem, as_rows(output), weights)
        observed.add(projections)
        expected.add(problem.project(integers, weights))
        calls, impossible = calls + 1, impossible + count
    return ChallengeCheck(
        calls=calls,
        outputs=calls * problem.rows * problem.columns,
        impossible_outputs=impossible,
        projections=observed.totals,
        expected=expected.totals,
    )


def _project_output(problem: ExactProblem, output: Array, weights: Array) -> tuple[Array, int]:
    bound = problem.challenge_bound

    def project(rows: slice) -> tuple[Array, int]:
        values = widened(output[rows], problem.output.element)
        # A projection alone would accept 1e-30 for 0. NaN differs from everything, itself included.
        possible = np.clip(values, -bound, bound)
        if not problem.output.element.is_integer:
            np.rint(possible, out=possible)
        if impossible := int(np.count_nonzero(possible != values)):
            possible = np.nan_to_num(possible)
        # Unlike @, dot releases the GIL even when its output is small.
        return np.dot(possible.astype(np.float64, copy=False), weights), impossible

    parts = spread(project, row_slices(problem.rows, problem.columns))
    return np.concatenate([part[0] for part in parts]), sum(part[1] for part in parts)
