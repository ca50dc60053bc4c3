"""softmax(Q·Kᵀ/√width)·V for each head."""

import math
from collections.abc import Sequence

import numpy as np

from sv_gui.language import N_
from sv_gui.operations import tolerance
from sv_gui.operations.chunks import Array, as_rows, row_slices
from sv_gui.operations.elements import decode, encode
from sv_gui.operations.problem import DirectProblem, Inputs, Position, Reference, turn
from sv_gui.operations.tolerance import Tolerance


class Attention(DirectProblem):
    def _tolerance(self) -> Tolerance:
        width, element = self.columns, self.output.element
        scores = tolerance.for_depth(self.form, element, width).epsilon
        # An absolute error in a score is a relative error in its weight, and scores reach about 8.
        extra = 8 * scores + 2 * element.roundoff
        why = N_(f"8 times the error of a score of {width} terms, and two roundings of each weight")
        return tolerance.for_depth(self.form, element, self.terms, extra=extra, why=why)

    @property
    def terms(self) -> int:
        return self.shape[1]

    def pieces(self) -> list[slice]:
        heads, length, _ = self.shape
        # At least 128 queries, or decoding the keys and values again would cost more than the products.
        parts = row_slices(length, length, max(1 << 18, 128 * length))
        return [slice(h * length + part.start, h * length + part.stop) for h in range(heads) for part in parts]

    def _attend(self, inputs: Inputs, head: int, rows: slice | Array) -> Reference:
        stored = (as_rows(inputs[0])[rows], inputs[1][head], inputs[2][head])
        queries, keys, values = (decode(part, self.form.left) for part in stored)
        weights = (queries / math.sqrt(self.columns)) @ keys.T
        weights -= weights.max(axis=1, keepdims=True)
        np.exp(weights, out=weights)
        total = weights.sum(axis=1, keepdims=True)
        squares = np.square(weights, dtype=np.float32) @ np.square(values, dtype=np.float32)
        return Reference(weights @ values / total, squares / total**2)

    def reference(self, inputs: Inputs, rows: slice) -> Reference:
        return self._attend(inputs, rows.start // self.terms, rows)

    def reference_at(self, inputs: Inputs, rows: Array, columns: Array) -> Reference:
        found = Reference(np.empty(len(rows)), np.empty(len(rows)))
        for head in np.unique(rows // self.terms):
            chosen = np.flatnonzero(rows // self.terms == head)
            whole, at = self._attend(inputs, head, rows[chosen]), (np.arange(len(chosen)), columns[chosen])
            found.values[chosen], found.term_squares[chosen] = whole.values[at], whole.term_squares[at]
        return found

    @property
    def rotations(self) -> list[int]:
        elements = self.shift[0] * self.columns
        return [elements] * 3 if self.shape[0] > 1 else [elements, 0, 0]

    @property
    def shift(self) -> tuple[int, int, int]:
        heads, length, _ = self.shape
        return turn(heads) * length if heads > 1 else turn(length), 0, 0

    @property
    def probe_slots(self) -> int:
        return self.columns

    def _attend_to_first_key(self, inputs: Inputs) -> None:
        """It scores 0, and the others so far below that their weights are exactly 0."""
        inputs[0][..., 0] = encode(128.0, self.form.left)
        inputs[1][:, 1:, 0] = encode(-128.0, self.form.left)

    def level(self, inputs: Inputs, pieces: Sequence[float]) -> None:
        self._attend_to_first_key(inputs)
        inputs[2][:, 0] = encode(pieces[0], self.form.left)

    def carry(self, inputs: Inputs, slot: int, side: int, value: float) -> Position:
        self._attend_to_first_key(inputs)
        inputs[2][0, 0, slot] = encode(value, self.form.left)
        return 0, slot
