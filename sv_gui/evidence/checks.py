"""The facts that each check leaves behind. Judging them is the verdict's job."""

import math
from typing import Annotated, Literal

from msgspec import Meta, Struct

from sv_gui.evidence.readings import Sensor

# JSON has no such numbers, so they are spelled out.
Number = float | Literal["nan", "inf", "-inf"]


def storable(value: float) -> Number:
    if math.isnan(value):
        return "nan"
    if math.isinf(value):
        return "inf" if value > 0 else "-inf"
    return float(value)


class Deviation(Struct, frozen=True, kw_only=True):
    """Of many comparisons with float64, the one that came closest to its limit or passed it furthest."""

    compared: int
    error: Number
    limit: Number
    row: int
    column: int

    @property
    def share_of_limit(self) -> float:
        error, limit = float(self.error), float(self.limit)
        if not (math.isfinite(error) and math.isfinite(limit)):
            return math.inf
        return 0.0 if error == 0 else error / limit if limit > 0 else math.inf

    @property
    def holds(self) -> bool:
        return self.compared > 0 and self.share_of_limit <= 1


class ChallengeCheck(Struct, frozen=True, kw_only=True, tag="challenge", tag_field="check"):
    calls: int
    outputs: int
    # Outputs that were not whole numbers within the range that the inputs allow.
    impossible_outputs: int
    projections: tuple[int, ...]
    expected: tuple[int, ...]


class Fingerprint(Struct, frozen=True, kw_only=True):
    """How the arithmetic behaved. None means that this shape or format could not show it."""

    accumulator_bits: int | None = None
    rounding: Literal["nearest", "truncation"] | None = None
    subnormals: Literal["kept", "flushed"] | None = None


class PrecisionCheck(Struct, frozen=True, kw_only=True, tag="precision", tag_field="check"):
    asked_bits: int
    # None when the outputs were no rounding of the inputs at all.
    observed_bits: int | None
    observed_format: str | None
    asked_accumulator_bits: int
    fingerprint: Fingerprint = Fingerprint()


class PatternCheck(Struct, frozen=True, kw_only=True, tag="patterns", tag_field="check"):
    outputs: int
    differing: int
    # Row and column.
    first: tuple[int, int] | None


class DenseCheck(Struct, frozen=True, kw_only=True, tag="dense", tag_field="check"):
    outputs: int
    # Sums over blocks of columns that cover every output; None where `elements` covers them all.
    blocks: Deviation | None
    elements: Deviation
    derivation: str
    typical_output: Number
    relative_error: Number
    smallest_caught: Number
    inputs_changed: bool = False


class ShiftCheck(Struct, frozen=True, kw_only=True, tag="shift", tag_field="check"):
    outputs: int
    differing: int
    # None when nothing differed.
    settled: Deviation | None
    inputs_changed: bool = False


class Mismatch(Struct, frozen=True, kw_only=True):
    call: int
    after_s: float
    row: int
    column: int


class RepeatCheck(Struct, frozen=True, kw_only=True, tag="repeats", tag_field="check"):
    calls: int
    compared: int
    bit_for_bit: bool
    # Outputs of a kernel that is not repeatable, which differed within rounding.
    reordered: int
    mismatches: tuple[Mismatch, ...]


class ClockCheck(Struct, frozen=True, kw_only=True, tag="clock", tag_field="check"):
    """One batch, by the device clock and by the host's clock through to retrieval."""

    calls: int
    device_s: float
    through_retrieval_s: float
    retrieval_s: float


class MemoryCheck(Struct, frozen=True, kw_only=True, tag="memory", tag_field="check"):
    size_bytes: int
    passes: int
    # Of 8 bytes each.
    bad_words: int
    # The first in each block that had any, counted through the tested memory.
    bad_offsets_bytes: tuple[int, ...]


class Spread(Struct, frozen=True, array_like=True):
    low: float
    mean: float
    high: float


class Window(Struct, frozen=True, kw_only=True):
    """A summary of consecutive calls in a soak."""

    end_s: float
    span_s: Annotated[float, Meta(gt=0)]
    calls: int
    fastest_ns: int
    slowest_ns: int
    sensors: dict[Sensor, Spread] = {}
    throttling: tuple[str, ...] = ()


class SoakCheck(Struct, frozen=True, kw_only=True, tag="soak", tag_field="check"):
    """Every one of its calls was compared with the checked output."""

    # Whether other devices were loaded at the same time.
    concurrent: bool
    windows: tuple[Window, ...]
    mismatches: tuple[Mismatch, ...]
    limits: dict[Sensor, float]
    unknown: dict[Sensor, str]

    @property
    def calls(self) -> int:
        return sum(window.calls for window in self.windows)

    @property
    def span_s(self) -> float:
        return sum(window.span_s for window in self.windows)


class LogitError(Struct, frozen=True, kw_only=True):
    """One pass over the tokens against float64. Each position's errors are in units of its logits' spread."""

    # The root mean square over all logits, and the single worst.
    overall: Number
    largest: Number
    # Tokens that were returned although another had a higher logit on the device itself.
    misread_tokens: int = 0


class LogitCheck(Struct, frozen=True, kw_only=True, tag="logits", tag_field="check"):
    vocabulary: int
    # The first pass chose the tokens. The others are the timed ones, which were fed those tokens.
    passes: tuple[LogitError, ...]
    # What rounding alone did to the float64 run, in separate draws. The limits follow from these.
    simulated: tuple[LogitError, ...]
    derivation: str
    # At each position, how far float64 ranks the device's token below its own choice, in spreads.
    choice_gaps: tuple[Number, ...]


Check = (
    ChallengeCheck
    | PrecisionCheck
    | PatternCheck
    | DenseCheck
    | ShiftCheck
    | RepeatCheck
    | ClockCheck
    | MemoryCheck
    | SoakCheck
    | LogitCheck
)
