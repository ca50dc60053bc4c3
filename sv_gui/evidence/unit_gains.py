"""How much faster the matrix unit was than the general units, from a comparison's interleaved runs."""

from collections.abc import Sequence
from statistics import median

from msgspec import Struct

from sv_gui.evidence.case import Shape
from sv_gui.evidence.record import Experiment, Pairing, Result, Side
from sv_gui.evidence.vocabulary import Clock, Unit
from sv_gui.evidence.wording import why_no_rate
from sv_gui.language import N_, _, retold

_SIDES = {Unit.MATRIX: N_("The matrix side"), Unit.GENERAL: N_("The general side")}


class UnitGain(Struct, frozen=True, kw_only=True):
    pairing: Pairing
    shape: Shape
    # None unless both sides were verified, and witnessed on their units.
    speed_up: float | None = None
    # The range over the rounds.
    low: float = 0.0
    high: float = 0.0
    matrix_s: float = 0.0
    general_s: float = 0.0
    note: str


def pairing_title(pairing: Pairing) -> str:
    matrix, general = pairing.matrix.dtype, pairing.general.dtype
    if matrix == general:
        title = _("{operation}, {matrix} on both")
    elif (matrix, general) == ("tf32", "fp32"):
        title = _("{operation}, {matrix} against {general} (same data)")
    else:
        title = _("{operation}, {matrix} against {general}")
    return title.format(operation=pairing.operation, matrix=matrix, general=general)


def unit_gains(experiment: Experiment, results: Sequence[Result]) -> list[UnitGain]:
    gains = []
    for pairing in experiment.pairings:
        own = [r for r in results if (r.device, r.operation) == (pairing.device, pairing.operation)]
        for shape in dict.fromkeys(result.shape for result in own):
            matrix, general = (
                [r for r in own if r.shape == shape and Side(r.dtype, r.variant) == side]
                for side in (pairing.matrix, pairing.general)
            )
            gains.append(_gain(pairing, shape, matrix, general, experiment.clock))
    return gains


def _gain(pairing: Pairing, shape: Shape, matrix: list[Result], general: list[Result], clock: Clock) -> UnitGain:
    if doubt := _doubt(matrix, Unit.MATRIX, clock) or _doubt(general, Unit.GENERAL, clock):
        return UnitGain(pairing=pairing, shape=shape, note=doubt)
    matrix_s, general_s = ([t.median_s for r in side if (t := r.times(clock))] for side in (matrix, general))
    ratios = [slow / fast for fast, slow in zip(matrix_s, general_s, strict=False)]
    return UnitGain(
        pairing=pairing,
        shape=shape,
        speed_up=median(ratios),
        low=min(ratios),
        high=max(ratios),
        matrix_s=median(matrix_s),
        general_s=median(general_s),
        note=_("{matrix} against {general}").format(
            matrix=retold(matrix[0].facts.unit.name), general=retold(general[0].facts.unit.name)
        ),
    )


def _doubt(side: list[Result], unit: Unit, clock: Clock) -> str | None:
    if not side:
        return _("{side} was not run.").format(side=_(_SIDES[unit]))
    for result in side:
        if result.rate_per_s is None or result.times(clock) is None:
            return _("{side} has no verified time. {why}").format(side=_(_SIDES[unit]), why=why_no_rate(result))
        if result.facts.unit.unit is not unit:
            text = _("{side} was not witnessed on that unit: {detail}.")
            return text.format(side=_(_SIDES[unit]), detail=retold(result.facts.unit.detail))
    return None
