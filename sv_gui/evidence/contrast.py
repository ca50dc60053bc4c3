"""Whether an accelerator beats the CPU, by each clock."""

from collections.abc import Sequence

from msgspec import Struct

from sv_gui.evidence.quantities import whole
from sv_gui.evidence.record import Result
from sv_gui.evidence.vocabulary import Clock
from sv_gui.language import N_, _

# Single runs of one case differ by up to about this much, so a smaller gap is no difference.
RUN_TO_RUN_MARGIN = 0.15
CLOCK_TITLES = {
    Clock.DEVICE: N_("On the device"),
    Clock.WITH_TRANSFERS: N_("With transfers"),
    Clock.REQUEST: N_("Whole request"),
    Clock.UPLOAD: N_("Upload"),
    Clock.RETRIEVAL: N_("Retrieval"),
}
WHOLE_CLOCKS = (Clock.DEVICE, Clock.WITH_TRANSFERS, Clock.REQUEST)


class Contrast(Struct, frozen=True):
    result: Result
    cpu: Result
    speed_ups: dict[Clock, float]


def contrast_of(result: Result, results: Sequence[Result]) -> Contrast | None:
    """Against the CPU's fastest verified result for the same work, in the same format or else in fp32."""
    if result.threads is not None or result.rate_per_s is None or result.injected_fault:
        return None
    rivals = [
        rival
        for rival in results
        if rival.threads is not None
        and rival.rate_per_s is not None
        and (rival.operation, rival.shape) == (result.operation, result.shape)
        and rival.dtype in (result.dtype, "fp32")
    ]
    if not rivals:
        return None
    cpu = min(rivals, key=lambda r: (r.dtype != result.dtype, r.statistics[Clock.DEVICE].median_s))
    cpu_s = cpu.statistics[Clock.DEVICE].median_s
    timed = {clock: result.times(clock) for clock in WHOLE_CLOCKS}
    return Contrast(result, cpu, {c: cpu_s / t.median_s for c, t in timed.items() if t and t.median_s})


def speed_up_text(ratio: float) -> str:
    factor = max(ratio, 1 / ratio)
    if factor < 1 + RUN_TO_RUN_MARGIN:
        return _("no clear difference")
    text = _("{factor}× faster") if ratio > 1 else _("{factor}× slower")
    return text.format(factor=whole(factor) if factor >= 20 else f"{factor:.1f}")
