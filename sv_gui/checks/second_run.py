"""Compares a second output with the checked one, and settles their differences by float64."""

import numpy as np

from sv_gui.checks.deviation import errors_between, worst, worst_of
from sv_gui.evidence.checks import Deviation, ShiftCheck
from sv_gui.operations.chunks import Array, as_rows, as_words, row_slices, spread
from sv_gui.operations.elements import decode
from sv_gui.operations.problem import Inputs, Problem

# Each settled element costs a dot product. Rounding differences are small, so the largest go first.
_SETTLE_TERMS = 2**23
_SETTLE_AT_LEAST = 64


def compare_runs(problem: Problem, inputs: Inputs, first: Array, second: Array, *, shifted: bool) -> ShiftCheck:
    """`inputs` are those of the second run."""
    first, second = as_rows(first), as_rows(second)
    shift, element = problem.shift if shifted else (0, 0, 0), problem.output.element
    pieces = row_slices(problem.rows, problem.columns)
    quota = -(-max(_SETTLE_AT_LEAST, _SETTLE_TERMS // problem.terms) // len(pieces))

    def settle(piece: slice) -> tuple[int, Deviation | None]:
        earlier, later = _moved(first, piece, shift), second[piece].reshape(-1)
        places = np.flatnonzero(as_words(earlier) != as_words(later))
        if not (differing := len(places)):
            return 0, None
        both = np.stack([decode(earlier[places], element), decode(later[places], element)])
        if differing > quota:
            # NaN sorts last, so it is always among them.
            largest = np.argpartition(np.abs(both[0] - both[1]), -quota)[-quota:]
            places, both = places[largest], both[:, largest]
        rows, columns = np.divmod(places + piece.start * problem.columns, problem.columns)
        parts = row_slices(len(places), problem.terms)
        return differing, worst_of(settled(problem, inputs, both[:, p], rows[p], columns[p]) for p in parts)

    found = spread(settle, pieces)
    deviations = [deviation for _, deviation in found if deviation is not None]
    return ShiftCheck(
        outputs=first.size,
        differing=sum(count for count, _ in found),
        settled=worst_of(deviations) if deviations else None,
    )


def settled(problem: Problem, inputs: Inputs, got: Array, rows: Array, columns: Array) -> Deviation:
    """`got` has a row of answers for each run."""
    expected = problem.reference_at(inputs, rows, columns)
    errors = errors_between(got, expected.values, problem.output.element).max(axis=0)
    return worst(errors, problem.tolerance.for_elements(expected.term_squares, expected.values), rows, columns)


def _moved(output: Array, piece: slice, shift: tuple[int, int, int]) -> Array:
    """The elements of the first output that the shift brings to these rows, flat."""
    rows, columns, elements = shift
    width, flat = output.shape[1], output.reshape(-1)
    start, count = ((piece.start - rows) * width - elements) % flat.size, (piece.stop - piece.start) * width
    moved = flat[start : start + count]
    if len(moved) < count:
        moved = np.concatenate([moved, flat[: count - len(moved)]])
    return np.roll(moved.reshape(-1, width), columns, axis=1).reshape(-1) if columns else moved
