"""Requests with seeded operands, for calibration and trials. Every answer can be checked."""

from collections.abc import Sequence

from sv_gui.checks.trials import Trials
from sv_gui.engine.selector.lanes import require_memory
from sv_gui.evidence.checks import Deviation
from sv_gui.language import N_
from sv_gui.operations.chunks import Array
from sv_gui.operations.load import Load

# The pools of numbers, the transfer buffer and the output may each be up to twice a request's size.
_COPIES = 5
_ALWAYS_FITS_BYTES = 2**26


class WrongAnswer(Exception):
    def __init__(self, load: Load, found: Deviation) -> None:
        self.shape = load.shape
        place, error, limit = f"({found.row}, {found.column})", float(found.error), float(found.limit)
        super().__init__(N_(f"A request's output at {place} is off by {error:.3g}, above the limit of {limit:.3g}."))


class MadeUp:
    def __init__(self, operation: str, dtype: str, seed: int, *, elsewhere: bool) -> None:
        self._trials, self._elsewhere = Trials(operation, dtype, seed), elsewhere
        self._largest_bytes = _ALWAYS_FITS_BYTES

    def operands(self, load: Load) -> list[Array]:
        """Empty for another machine, whose worker draws its own. Raises Declined."""
        if self._elsewhere:
            return []
        if (size_bytes := load.input_bytes + load.output_bytes) > self._largest_bytes:
            require_memory(_COPIES * size_bytes)
            self._largest_bytes = size_bytes
        return self._trials.draw(load.shape)

    def check(self, load: Load, operands: Sequence[Array], answer: Array | Deviation) -> None:
        found = answer if isinstance(answer, Deviation) else self._trials.check(load.shape, operands, answer)
        if not found.holds:
            raise WrongAnswer(load, found)

    def release(self) -> None:
        self._trials.release()
