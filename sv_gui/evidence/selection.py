"""What the Selector measured and decided. Calibration and later requests are kept apart."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct

from sv_gui.evidence.case import Shape

Part = Literal["prepare", "copy_in", "upload", "compute", "retrieval", "copy_out", "overhead"]
PARTS: tuple[Part, ...] = ("prepare", "copy_in", "upload", "compute", "retrieval", "copy_out", "overhead")
Path = Literal["in_process", "shared_memory", "on_host"]
# Single requests scatter far more than the medians that predict them.
MISS_FACTOR = 1.5
MISS_SLACK_NS = 100_000


class Spent(Struct, kw_only=True, omit_defaults=True, gc=False):
    """Where one request's time went."""

    request_ns: int = 0
    # Compiling a call for a new shape, or mapping a larger buffer.
    prepare_ns: int = 0
    # Between the caller's arrays and the transfer buffer, less what the upload overlapped.
    copy_in_ns: int = 0
    upload_ns: int = 0
    compute_ns: int = 0
    retrieval_ns: int = 0
    copy_out_ns: int = 0

    @property
    def overhead_ns(self) -> int:
        """What remains: deciding, messages and waking."""
        return max(0, self.request_ns - sum(self.part_ns(part) for part in PARTS[:-1]))

    def part_ns(self, part: Part) -> int:
        return int(getattr(self, f"{part}_ns"))


class Point(Struct, frozen=True, kw_only=True):
    """Calibration requests of one shape. The first is checked against float64, and timed apart."""

    shape: Shape
    # The size that the shape stands for; None for the thin product that prices memory traffic.
    side: Annotated[int, Meta(ge=1, le=2**31)] | None
    # Whether all operands but the first were on the device already.
    kept: bool
    first: Spent
    samples: Annotated[tuple[Spent, ...], Meta(min_length=1)]


class Destination(Struct, frozen=True, kw_only=True):
    """A device and runtime that are verified for the operation and format, with their calibration."""

    device: str
    runtime: str
    # The id of the result that verifies it.
    result: str
    path: Path
    # Whether each new shape is compiled before it is computed.
    prepares: bool
    # Opening the runtime, verifying it, and the first request.
    warm_up_ns: int
    # A digest of the device, driver, libraries and settings, for which alone the calibration holds.
    fingerprint: str
    # When it was calibrated, in ISO 8601.
    calibrated: str
    points: Annotated[tuple[Point, ...], Meta(min_length=1)]

    @property
    def name(self) -> str:
        return destination_name(self.device, self.runtime)

    def samples_by_side(self, kept: bool) -> dict[int, tuple[Spent, ...]]:
        """In the caller's own process nothing is sent, so one calibration serves both ways."""
        sized = [(point.side, point) for point in self.points if point.side]
        own = [(side, point) for side, point in sized if point.kept == kept]
        return {side: point.samples for side, point in own or sized}


def destination_name(device: str, runtime: str) -> str:
    return f"{device}/{runtime}"


class Decision(Struct, kw_only=True, omit_defaults=True, gc=False):
    """One request after calibration."""

    number: int
    shape: Shape
    kept: bool = False
    # For each destination, in order; None where it was no candidate.
    predicted_ns: tuple[int | None, ...] = ()
    # The destination's name; None if the request was refused.
    chosen: str | None = None
    # `repays` is a destination whose one-off cost earlier requests like this one would have repaid by now.
    basis: Literal["fastest", "forced", "repays"] = "fastest"
    spent: Spent | None = None
    # Destinations that would not take this request, with the cause.
    refusals: dict[str, str] | None = None


class Drift(Struct, frozen=True, kw_only=True):
    """Requests of about one size have kept missing their predictions to the same side."""

    destination: str
    after_request: int
    shape: Shape
    # Their median time over the calibrated one.
    factor: float


class Selection(Struct, frozen=True, kw_only=True):
    operation: str
    dtype: str
    destinations: tuple[Destination, ...]
    # What takes no request, by device or destination, with the cause.
    refusals: dict[str, str]
    # Stored calibrations that no longer held, by destination, with the cause.
    discarded: dict[str, str] = {}
    calibration_ns: int = 0
    # Above len(decisions) once the oldest have been dropped.
    requests: int = 0
    decisions: tuple[Decision, ...] = ()
    drifts: tuple[Drift, ...] = ()

    def served(self) -> Iterator[tuple[Decision, int, Spent]]:
        """Each request that was answered, with its predicted time and its actual one."""
        places = {destination.name: at for at, destination in enumerate(self.destinations)}
        for decision in self.decisions:
            at = places.get(decision.chosen or "", len(decision.predicted_ns))
            if decision.spent and at < len(decision.predicted_ns) and (predicted := decision.predicted_ns[at]):
                yield decision, predicted, decision.spent


def is_miss(predicted_ns: float, actual_ns: float) -> bool:
    low, high = sorted((predicted_ns, actual_ns))
    return high > MISS_FACTOR * low + MISS_SLACK_NS
