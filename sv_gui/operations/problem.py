"""What every operation gives the checks: inputs, a reference and a tolerance."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from sv_gui.evidence.case import Shape
from sv_gui.operations import recipes
from sv_gui.operations.chunks import Array, as_rows
from sv_gui.operations.formats import Format
from sv_gui.operations.signatures import Signature
from sv_gui.operations.tolerance import Tolerance

Inputs = Sequence[Array]
Position = tuple[int, int]


@dataclass(frozen=True)
class Reference:
    """The float64 answer for some outputs, with the sum of the squares of each one's terms."""

    values: Array
    term_squares: Array


class Problem(ABC):
    """One operation at one shape and format. Its output is always seen as rows and columns."""

    def __init__(self, signature: Signature, shape: Shape, form: Format) -> None:
        self.signature, self.shape, self.form = signature, shape, form
        self.inputs, self.output = signature.tensors(shape, form)
        self.rows, self.columns = math.prod(self.output.shape[:-1]), self.output.shape[-1]

    @cached_property
    def tolerance(self) -> Tolerance:
        return self._tolerance()

    def fill_dense(self, inputs: Inputs, seed: int, *, shifted: bool = False) -> None:
        rotations = self.rotations if shifted else [0] * len(inputs)
        for operand, (target, tensor) in enumerate(zip(inputs, self.inputs, strict=True)):
            recipes.fill_dense(target, tensor.element, seed, operand, rotations[operand])
        if self.form.sparse:
            recipes.keep_two_of_four(as_rows(inputs[0]), rotations[0] // inputs[0].shape[-1])

    @abstractmethod
    def _tolerance(self) -> Tolerance: ...

    @property
    @abstractmethod
    def rotations(self) -> list[int]:
        """By how many elements the shifted run rotates each input."""

    @property
    @abstractmethod
    def shift(self) -> tuple[int, int, int]:
        """How that moves the output: by rows, by columns, and then by elements across the ends of rows."""

    @abstractmethod
    def reference_at(self, inputs: Inputs, rows: Array, columns: Array) -> Reference: ...

    @property
    @abstractmethod
    def terms(self) -> int:
        """How many terms make one output."""

    @property
    @abstractmethod
    def probe_slots(self) -> int:
        """How many independent probes one call can carry."""

    @property
    def probe_depth(self) -> int:
        """How many terms a probe can place in one output."""
        return 1

    @abstractmethod
    def level(self, inputs: Inputs, pieces: Sequence[float]) -> None:
        """Arranges zeroed inputs so that every output is the sum of `pieces`."""

    @abstractmethod
    def carry(self, inputs: Inputs, slot: int, side: int, value: float) -> Position:
        """Arranges zeroed inputs so that one output equals `value`, passed through operand `side`."""


class ExactProblem(Problem):
    """An operation that small whole numbers pass through without rounding."""

    @property
    @abstractmethod
    def challenge_bound(self) -> int:
        """No output of the challenge can be larger."""

    @property
    def challenge_kind(self) -> object:
        """Formats that agree in this get the same challenge."""
        return self.form

    @abstractmethod
    def challenge(self, seed: int) -> Iterator[list[Array]]:
        """The int8 inputs of each call. An input that does not change is the same object each time."""

    @abstractmethod
    def project(self, integers: Inputs, weights: Array) -> Array:
        """The exact output times `weights`, one number a row, without computing the output."""


class DirectProblem(Problem):
    """An operation whose whole reference is cheap enough to compute."""

    @abstractmethod
    def pieces(self) -> list[slice]:
        """Runs of output rows, each a fitting amount of work for one thread."""

    @abstractmethod
    def reference(self, inputs: Inputs, rows: slice) -> Reference: ...


def turn(count: int) -> int:
    """An odd rotation of about a third, so that each element changes both its tile and its place in it."""
    return ((count // 3) | 1) % count
