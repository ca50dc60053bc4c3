"""Operations in which each output is a dot product of a left row and a right row."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sv_gui.operations import recipes, tolerance
from sv_gui.operations.chunks import CHUNK_ELEMENTS, Array, as_rows, row_slices, spread
from sv_gui.operations.elements import decode, encode
from sv_gui.operations.formats import Element
from sv_gui.operations.problem import ExactProblem, Inputs, Position, Reference, turn
from sv_gui.operations.signatures import CONV_KERNEL, CONV_STRIDE
from sv_gui.operations.tolerance import Tolerance

# Probe terms lie this far apart, so that no single instruction sums them together.
_PROBE_SPACING = 32


class Product(ExactProblem):
    """A matrix product, or a batch of them. Left rows and output rows are numbered through the batch."""

    @property
    def groups(self) -> int:
        return math.prod(self.inputs[0].shape[:-2])

    @property
    def terms(self) -> int:
        return self.inputs[0].shape[-1]

    @property
    def group_rows(self) -> int:
        return self.rows // self.groups

    @property
    def right_element(self) -> Element:
        return self.form.right

    def left(self, inputs: Inputs, rows: slice | Array) -> Array:
        return as_rows(inputs[0])[rows]

    def right(self, inputs: Inputs) -> Array:
        """As groups × output columns × terms."""
        return inputs[1].reshape(self.groups, self.columns, self.terms)

    def row_pieces(self, elements: int) -> list[tuple[int, slice]]:
        """Runs of left rows, each with its group."""
        count = self.group_rows
        return [
            (group, slice(group * count + part.start, group * count + part.stop))
            for group in range(self.groups)
            for part in row_slices(count, max(self.terms, self.columns), elements)
        ]

    def group_runs(self) -> list[slice]:
        """Runs of groups, where each alone is too small to be worth a step; otherwise none."""
        work = self.group_rows * self.columns * self.terms
        return row_slices(self.groups, work) if self.groups > 1 and work <= CHUNK_ELEMENTS else []

    def _tolerance(self) -> Tolerance:
        return tolerance.for_depth(self.form, self.output.element, self.terms)

    def reference_at(self, inputs: Inputs, rows: Array, columns: Array) -> Reference:
        products = decode(self.left(inputs, rows), self.form.left)
        products *= decode(self.right(inputs)[rows // self.group_rows, columns], self.right_element)
        return Reference(products.sum(axis=1), np.einsum("ik,ik->i", products, products))

    @property
    def rotations(self) -> list[int]:
        rows, columns, _ = self.shift
        return [rows * self.terms, (columns + rows // self.group_rows * self.columns) * self.terms]

    @property
    def shift(self) -> tuple[int, int, int]:
        if self.groups > 1:
            return turn(self.groups) * self.group_rows, 0, 0
        return turn(self.rows), turn(self.columns), 0

    @property
    def challenge_bound(self) -> int:
        if self.form.is_integer:
            return min(self.terms, self.output.element.exact_up_to)
        return min(self.terms, self.output.element.exact_up_to, 1 << self.form.accumulator_bits)

    @property
    def challenge_kind(self) -> object:
        return self.challenge_bound, self.form.sparse

    @property
    def _thinned_operand(self) -> int:
        """The one with more rows, which covers every k in fewer calls."""
        return int(self.columns > self.group_rows and not self.form.sparse)

    def challenge(self, seed: int) -> Iterator[list[Array]]:
        signs = [recipes.small_integers(tensor.shape, 1, seed, at) for at, tensor in enumerate(self.inputs)]
        stride = max(-(-self.terms // self.challenge_bound), 2 if self.form.sparse else 1)
        if stride == 1:
            yield signs
            return
        thinned = self._thinned_operand
        rows_a_call = self.columns if thinned else self.group_rows
        for offset in range(0, stride, rows_a_call):
            kept = _every_nth(signs[thinned].reshape(-1, self.terms), stride, offset)
            yield [kept.reshape(full.shape) if at == thinned else full for at, full in enumerate(signs)]

    def project(self, integers: Inputs, weights: Array) -> Array:
        right = self.right(integers)
        if runs := self.group_runs():
            found = spread(lambda run: integers[0][run] @ (weights @ right[run])[..., None], runs)
            return np.concatenate(found).reshape(-1)
        # Long runs, so that the partial sums of a skinny operand stay few.
        parts = row_slices(self.columns, self.terms, max(self.terms * 32, CHUNK_ELEMENTS))

        def folded(piece: tuple[int, slice]) -> Array:
            group, part = piece
            return np.asarray(weights[part] @ right[group, part].astype(np.float64))

        partial = spread(folded, [(group, part) for group in range(self.groups) for part in parts])
        weighted = np.reshape(partial, (self.groups, len(parts), self.terms)).sum(axis=1)
        return np.concatenate(
            spread(
                lambda piece: np.dot(self.left(integers, piece[1]).astype(np.float64), weighted[piece[0]]),
                self.row_pieces(CHUNK_ELEMENTS),
            )
        )

    @property
    def probe_slots(self) -> int:
        return min(self.group_rows, self.columns)

    @property
    def probe_depth(self) -> int:
        return self.terms

    def _own_terms(self, inputs: Inputs) -> tuple[Array, Array]:
        """Views of the terms that belong to one left row alone, and of those that they meet on the right."""
        return inputs[0], inputs[1]

    def level(self, inputs: Inputs, pieces: Sequence[float]) -> None:
        left, right = self._own_terms(inputs)
        left[..., : len(pieces)] = encode(np.array(pieces), self.form.left)
        right[..., : len(pieces)] = encode(1.0, self.right_element)

    def dot(self, inputs: Inputs, slot: int, left: Sequence[float], right: Sequence[float]) -> Position:
        """Arranges zeroed inputs so that one output is the sum of left × right, in that order."""
        places = np.arange(len(left)) * min(_PROBE_SPACING, self.probe_depth // len(left))
        left_row, right_row = (side[(0,) * (side.ndim - 2)][slot] for side in self._own_terms(inputs))
        left_row[places] = encode(np.array(left), self.form.left)
        right_row[places] = encode(np.array(right), self.right_element)
        return slot, slot

    def carry(self, inputs: Inputs, slot: int, side: int, value: float) -> Position:
        if side and not self.right_element.is_integer:
            return self.dot(inputs, slot, [1.0], [value])
        return self.dot(inputs, slot, [value], [1.0])


def _every_nth(rows: Array, stride: int, offset: int) -> Array:
    """Row i keeps the columns that equal i + offset, modulo the stride."""
    kept = np.zeros_like(rows)

    def keep(first: int) -> None:
        part = np.s_[first::stride, (first + offset) % stride :: stride]
        kept[part] = rows[part]

    spread(keep, range(min(stride, len(rows))))
    return kept


class Convolution(Product):
    """Channels last. Each left row is the patch under one output pixel, and each right row a filter."""

    @property
    def groups(self) -> int:
        return 1

    @property
    def terms(self) -> int:
        return math.prod(self.inputs[1].shape[1:])

    def left(self, inputs: Inputs, rows: slice | Array) -> Array:
        numbers = np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows
        windows = sliding_window_view(inputs[0], (CONV_KERNEL, CONV_KERNEL), axis=(1, 2))
        patches = np.moveaxis(windows[:, ::CONV_STRIDE, ::CONV_STRIDE], 3, -1)
        return np.asarray(patches[np.unravel_index(numbers, patches.shape[:3])].reshape(-1, self.terms))

    @property
    def rotations(self) -> list[int]:
        images, *image = self.inputs[0].shape
        return [turn(images) * math.prod(image), turn(self.columns) * self.terms]

    @property
    def shift(self) -> tuple[int, int, int]:
        images, side, _ = self.shape
        return turn(images) * side * side, turn(self.columns), 0

    @property
    def _thinned_operand(self) -> int:
        return 1

    @property
    def probe_slots(self) -> int:
        return min(self.shape[1], self.columns)

    @property
    def probe_depth(self) -> int:
        return self.columns

    def _own_terms(self, inputs: Inputs) -> tuple[Array, Array]:
        # The pixel at the centre of a patch belongs to no other patch.
        return inputs[0][:, 1::CONV_STRIDE, 1::CONV_STRIDE], inputs[1][:, 1, 1]


class RowSum(Product):
    """A product with a row of ones, which is no input."""

    def right(self, inputs: Inputs) -> Array:
        # The challenge's inputs are int8 whatever the format.
        one = np.int8(1) if inputs[0].dtype == np.int8 else encode(1.0, self.form.left)
        return np.broadcast_to(one, (1, 1, self.terms))

    @property
    def rotations(self) -> list[int]:
        return super().rotations[:1]

    @property
    def probe_slots(self) -> int:
        return self.rows

    def level(self, inputs: Inputs, pieces: Sequence[float]) -> None:
        inputs[0][:, : len(pieces)] = encode(np.array(pieces), self.form.left)

    def carry(self, inputs: Inputs, slot: int, side: int, value: float) -> Position:
        inputs[0][slot, 0] = encode(value, self.form.left)
        return slot, 0
