"""Made-up requests, laid out as a caller's would be, and a spot check of each answer."""

import math

import numpy as np

from sv_gui.checks.second_run import settled
from sv_gui.evidence.case import Shape
from sv_gui.evidence.checks import Deviation
from sv_gui.operations import recipes
from sv_gui.operations.caller_arrays import PRODUCTS
from sv_gui.operations.chunks import Array, as_rows
from sv_gui.operations.elements import decode
from sv_gui.operations.formats import FORMATS
from sv_gui.operations.problem import Inputs
from sv_gui.operations.problems import problem_for

# The device has had the full checks. These show a fault of the path: a wrong layout, a stale or partial copy.
_SPOTS = 48
# Requests start at different places in one pool of numbers, so that no two in a row have the same answer.
_STARTS, _STEP = 61, 64
_SLACK = _STARTS * _STEP


class Trials:
    def __init__(self, operation: str, dtype: str, seed: int) -> None:
        self._operation, self._dtype, self._seed = operation, dtype, seed
        self._pools: dict[int, Array] = {}
        self._random, self._turn = np.random.default_rng(seed), 0

    def draw(self, shape: Shape) -> list[Array]:
        """Only the first operand differs from one call to the next, so that the rest can serve as weights."""
        self._turn += 1
        operands = []
        for at, tensor in enumerate(problem_for(self._operation, shape, self._dtype).inputs):
            count, start = math.prod(tensor.shape), 0 if at else self._turn % _STARTS * _STEP
            numbers = self._pool(at, count)[start : start + count]
            if at and self._operation in PRODUCTS:
                operands.append(numbers.reshape(*tensor.shape[:-2], tensor.shape[-1], -1).mT)
            else:
                operands.append(numbers.reshape(tensor.shape))
        return operands

    def _pool(self, operand: int, count: int) -> Array:
        if operand not in self._pools or self._pools[operand].size < count + _SLACK:
            element = FORMATS[self._dtype].left
            self._pools[operand] = pool = np.empty(_SLACK + (1 << (count - 1).bit_length()), element.storage)
            recipes.fill_dense(pool, element, self._seed, operand, 0)
        return self._pools[operand]

    def check(self, shape: Shape, operands: Inputs, output: Array) -> Deviation:
        """The first and last elements, and others at random."""
        problem = problem_for(self._operation, shape, self._dtype)
        places = np.append(self._random.integers(output.size, size=_SPOTS - 2), (0, output.size - 1))
        rows, columns = np.divmod(places, problem.columns)
        with np.errstate(all="ignore"):
            got = decode(as_rows(output)[rows, columns], problem.output.element)
            return settled(problem, operands, got[None], rows, columns)

    def release(self) -> None:
        self._pools.clear()
