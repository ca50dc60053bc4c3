"""Whether a run met what its plan expected. Missing evidence never meets anything."""

from collections.abc import Sequence

from msgspec import Struct

from sv_gui.evidence.hardware import Device
from sv_gui.evidence.quantities import rate
from sv_gui.evidence.record import Expectation, Experiment, LeastRate, Result
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.language import _, ngettext, retold

# Runs far apart differ by up to 12% on a healthy device.
MARGIN = 0.15


class Judged(Struct, frozen=True):
    """One expectation on one device."""

    expectation: Expectation
    device: str
    met: bool
    found: str

    @property
    def wanted(self) -> str:
        expected = self.expectation
        case = " ".join(filter(None, (expected.operation, expected.dtype)))
        if expected.rate is None:
            return _("{case} verified").format(case=case) if case else _("Verified")
        least = rate(expected.rate.per_s, expected.rate.unit)
        text = _("{case} at {rate} or more") if case else _("{rate} or more")
        return text.format(case=case, rate=least)


def judge_expectations(experiment: Experiment, devices: Sequence[Device], results: Sequence[Result]) -> list[Judged]:
    """An expectation of a kind, such as gpu, holds for every device of that kind, and needs at least one."""
    by_device: dict[str, list[Result]] = {}
    for result in results:
        if not result.injected_fault:
            by_device.setdefault(result.device, []).append(result)
    judged = []
    for expected in experiment.expectations or ():
        named = [device for device in devices if expected.device in (device.id, device.kind)]
        judged += [Judged(expected, d.id, *_judge(expected, d, by_device.get(d.id, []))) for d in named]
        if not named:
            judged.append(Judged(expected, expected.device, False, _("No such device was detected.")))
    return judged


def _judge(expected: Expectation, device: Device, results: Sequence[Result]) -> tuple[bool, str]:
    own = [r for r in results if expected.operation in (None, r.operation) and expected.dtype in (None, r.dtype)]
    if device.simulated or any(result.simulated for result in own):
        return False, _("The device is simulated.")
    if not own:
        return False, _("Nothing measured it.")
    doubted = next((result for result in own if result.failed or result.outcome is Outcome.UNPROVEN), None)
    verified = [result for result in own if result.verified]
    if doubted or not verified:
        worst = doubted or own[0]
        return False, f"{_title(worst)}: {retold(worst.timing_reason if worst.verified else worst.reason)}"
    if expected.rate is None:
        text = ngettext("{count} case verified.", "{count} cases verified.", len(verified))
        return True, text.format(count=len(verified))
    return _fast_enough(expected.rate.per_s, expected.rate.unit, verified)


def _fast_enough(least_per_s: float, unit: str, verified: Sequence[Result]) -> tuple[bool, str]:
    """Each operation and format has to reach it at its best, so that fp8's rate never speaks for fp32's."""
    best = [(found.per_s, _title(result)) for result, found in _best_rates(verified) if found.unit == unit]
    if not best:
        return False, _("No verified result has a rate in {unit}/s.").format(unit=unit)
    reached, case = min(best)
    return reached >= least_per_s, _("{rate} in {case}.").format(case=case, rate=rate(reached, unit))


def _best_rates(results: Sequence[Result]) -> list[tuple[Result, LeastRate]]:
    """Of each device, operation and format. Only a verified result has a rate."""
    best: dict[tuple[str, str, str], tuple[Result, LeastRate]] = {}
    for result in results:
        key = (result.device, result.operation, result.dtype)
        if result.rate_per_s and result.facts.method and (key not in best or result.rate_per_s > best[key][1].per_s):
            best[key] = result, LeastRate(result.rate_per_s, result.facts.method.work_unit)
    return list(best.values())


def expectations_like(results: Sequence[Result]) -> list[Expectation]:
    """What a machine as good as the one that gave these results would meet."""
    real = [r for r in results if not (r.simulated or r.injected_fault or r.role == "contrast")]
    return [
        Expectation(
            device=result.device,
            operation=result.operation,
            dtype=result.dtype,
            rate=LeastRate(float(f"{(1 - MARGIN) * best.per_s:.3g}"), best.unit),
        )
        for result, best in _best_rates(real)
    ]


def _title(result: Result) -> str:
    return f"{result.operation} {result.dtype} {result.size}"
