"""Logits against float64's, in units that mean the same for every model."""

from collections.abc import Sequence

import numpy as np

from sv_gui.evidence.checks import LogitError, Number, storable
from sv_gui.operations.chunks import Array


class ExactLogits:
    """By position, then token. Softmax ignores a constant, so each position's mean is taken out first."""

    def __init__(self, exact: Array) -> None:
        self._exact, self._spreads = exact, exact.std(axis=1)

    def error_of(self, logits: Sequence[Array] | Array, tokens: Sequence[int] = ()) -> LogitError:
        """`tokens` are those that the device returned for these logits."""
        squares, largest = [], []
        with np.errstate(all="ignore"):
            for row, exact, spread in zip(logits, self._exact, self._spreads, strict=True):
                errors = row - exact
                errors -= errors.mean()
                squares.append(np.square(errors).mean() / spread**2)
                largest.append(np.abs(errors).max() / spread)
        misread = sum(
            not (0 <= token < len(row) and row[token] == row.max()) for row, token in zip(logits, tokens, strict=False)
        )
        return LogitError(
            overall=storable(np.sqrt(np.mean(squares))), largest=storable(np.max(largest)), misread_tokens=misread
        )

    def gaps(self, tokens: Sequence[int]) -> tuple[Number, ...]:
        chosen = self._exact[np.arange(len(tokens)), list(tokens)]
        with np.errstate(all="ignore"):
            return tuple(map(storable, (self._exact.max(axis=1) - chosen) / self._spreads))
