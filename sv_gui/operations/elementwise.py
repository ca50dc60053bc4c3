"""Operations in which each output depends on one element of each input."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np

from sv_gui.language import N_
from sv_gui.operations import recipes, tolerance
from sv_gui.operations.chunks import CHUNK_ELEMENTS, Array, row_slices, spread
from sv_gui.operations.elements import decode, encode
from sv_gui.operations.problem import DirectProblem, ExactProblem, Inputs, Position, Reference, turn
from sv_gui.operations.tolerance import Tolerance


class Elementwise(DirectProblem, ExactProblem):
    # Bits of each input in the challenge, such that the output fits int8.
    challenge_bits: tuple[int, ...]

    @abstractmethod
    def _terms(self, values: list[Array]) -> list[Array]: ...

    def _reference(self, stored: list[Array]) -> Reference:
        terms = self._terms([decode(part, self.form.left) for part in stored])
        return Reference(sum(terms[1:], terms[0]), sum((t * t for t in terms[1:]), terms[0] * terms[0]))

    def pieces(self) -> list[slice]:
        # Several float64 temporaries must share the cache.
        return row_slices(self.rows, self.columns, CHUNK_ELEMENTS // 4)

    def reference(self, inputs: Inputs, rows: slice) -> Reference:
        return self._reference([operand[rows] for operand in inputs])

    def reference_at(self, inputs: Inputs, rows: Array, columns: Array) -> Reference:
        return self._reference([operand[rows, columns] for operand in inputs])

    @property
    def rotations(self) -> list[int]:
        return [self.shift[2]] * len(self.inputs)

    @property
    def shift(self) -> tuple[int, int, int]:
        return 0, 0, turn(self.rows * self.columns)

    @property
    def terms(self) -> int:
        return min(2, len(self.inputs))

    @property
    def challenge_bound(self) -> int:
        return int(sum(self._terms([np.array((1 << bits) - 1) for bits in self.challenge_bits])))

    def challenge(self, seed: int) -> Iterator[list[Array]]:
        yield [recipes.small_integers(self.shape, bits, seed, at) for at, bits in enumerate(self.challenge_bits)]

    def project(self, integers: Inputs, weights: Array) -> Array:
        def projected(rows: slice) -> Array:
            first, *others = self._terms([operand[rows] for operand in integers])
            return np.asarray(np.dot(sum(others, first).astype(np.float64), weights))

        return np.concatenate(spread(projected, row_slices(self.rows, self.columns)))

    @property
    def probe_slots(self) -> int:
        return self.rows * self.columns

    def level(self, inputs: Inputs, pieces: Sequence[float]) -> None:
        stored = encode(pieces[0], self.form.left)
        spread(lambda rows: np.copyto(inputs[-1][rows], stored), row_slices(self.rows, self.columns))

    def carry(self, inputs: Inputs, slot: int, side: int, value: float) -> Position:
        position = divmod(slot, self.columns)
        inputs[side % len(inputs)][position] = encode(value, self.form.left)
        return position


class Addition(Elementwise):
    challenge_bits = (5, 5)

    def _terms(self, values: list[Array]) -> list[Array]:
        return values

    def _tolerance(self) -> Tolerance:
        return tolerance.for_depth(self.form, self.output.element, 1)


class MultiplyAdd(Elementwise):
    challenge_bits = (3, 3, 6)

    def _terms(self, values: list[Array]) -> list[Array]:
        return [values[0] * values[1], values[2]]

    def _tolerance(self) -> Tolerance:
        element = self.output.element
        why = N_("one rounding of the product, where it is not fused")
        return tolerance.for_depth(self.form, element, 1, extra=element.roundoff / tolerance.MARGIN, why=why)

    def carry(self, inputs: Inputs, slot: int, side: int, value: float) -> Position:
        super().carry(inputs, slot, 1 - side, 1.0)
        return super().carry(inputs, slot, side, value)


class Copy(Elementwise):
    challenge_bits = (3,)

    def _terms(self, values: list[Array]) -> list[Array]:
        return values

    def _tolerance(self) -> Tolerance:
        derivation = N_("A copy does no arithmetic: any other stored number than the input is beyond the limit.")
        return Tolerance(self.output.element, 0.0, derivation)
