"""Checks that the Selector's stored decisions follow from what is stored with them."""

from collections.abc import Sequence

from sv_gui.evidence.record import Result
from sv_gui.evidence.selection import Selection
from sv_gui.language import N_
from sv_gui.operations.formats import FORMATS
from sv_gui.operations.signatures import SIGNATURES
from sv_gui.operations.sizes import MAX_DIMENSION


def selection_problems(selection: Selection, results: Sequence[Result]) -> list[str]:
    if not _is_readable(selection):
        return [N_("The Selector's part holds an operation, format, shape or calibration that cannot be.")]
    verified = {(r.id, r.device, r.runtime, r.operation, r.dtype) for r in results if r.verified and not r.failed}
    found = [
        N_(f"The Selector's destination {place.name} has no verified result.")
        for place in selection.destinations
        if (place.result, place.device, place.runtime, selection.operation, selection.dtype) not in verified
    ]
    served = list(selection.served())
    if len(served) < sum(decision.chosen is not None for decision in selection.decisions):
        found.append(N_("The Selector sent a request to a destination that was no candidate."))
    return (
        found
        + [
            N_(f"The Selector's request {decision.number} did not go to the lowest prediction.")
            for decision, predicted, _ in served
            if decision.basis == "fastest" and predicted > min(filter(None, decision.predicted_ns))
        ][:5]
    )


def _is_readable(selection: Selection) -> bool:
    if (signature := SIGNATURES.get(selection.operation)) is None or selection.dtype not in FORMATS:
        return False
    points = [point for place in selection.destinations for point in place.points]
    shapes = {found.shape for found in points} | {found.shape for found in selection.decisions}
    return all(len(shape) == len(signature.dimensions) and max(shape) <= MAX_DIMENSION for shape in shapes) and all(
        any(point.side and not point.kept for point in place.points) for place in selection.destinations
    )
