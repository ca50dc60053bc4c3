"""What a set of results says about each device, and about the run as a whole."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import product

from msgspec import Struct

from sv_gui.evidence.acceptance import criteria
from sv_gui.evidence.expectations import Judged, judge_expectations
from sv_gui.evidence.hardware import Device
from sv_gui.evidence.record import Record, Result
from sv_gui.evidence.vocabulary import Outcome, Stage, Timing, display_name
from sv_gui.language import N_, _, ngettext, retold

LIMIT_OF_VERIFY = N_(
    "Verifying shows that a record is consistent and undamaged, not that a device ran: "
    "the expected answers follow from the seed, so anyone can forge one."
)


class Tone(StrEnum):
    """GOOD is for verified and nothing else."""

    GOOD = "good"
    BAD = "bad"
    DOUBT = "doubt"
    NEUTRAL = "neutral"


class Status(Struct, frozen=True):
    word: str
    tone: Tone
    detail: str = ""

    @property
    def text(self) -> str:
        return f"{_ICONS[self.tone]} {self.word}"


_ICONS = {Tone.GOOD: "✓", Tone.BAD: "✗", Tone.DOUBT: "!", Tone.NEUTRAL: "○"}


def result_status(result: Result) -> Status:
    marks = [
        mark
        for mark, applies in (
            (_("emulated"), result.emulated and result.verified),
            (_("simulated"), result.simulated),
            (_("injected fault"), result.injected_fault is not None),
        )
        if applies
    ]
    if result.verified and result.timing is Timing.INVALID:
        word, tone, detail = _("Invalid timing"), Tone.BAD, result.timing_reason
    elif result.verified:
        word, tone, detail = _("Verified"), Tone.GOOD, result.reason
    else:
        word, detail = display_name(result.outcome), result.reason
        quiet = result.outcome in (Outcome.UNSUPPORTED, Outcome.CANCELLED)
        tone = Tone.BAD if result.failed else Tone.NEUTRAL if quiet else Tone.DOUBT
    return Status(", ".join([word, *marks]), tone, retold(detail))


def results_of(device: Device, results: Sequence[Result]) -> list[Result]:
    """An injected fault says nothing about the device that it was injected into."""
    return [result for result in results if result.device == device.id and not result.injected_fault]


def device_status(device: Device, results: Sequence[Result]) -> Status:
    own = results_of(device, results)
    verified = sum(result.verified for result in own)
    if failed := [result for result in own if result.failed]:
        worst = next((result for result in failed if result.outcome.is_wrong), failed[0])
        detail = ngettext("{failed} of {count:,} case failed.", "{failed} of {count:,} cases failed.", len(own))
        return Status(result_status(worst).word, Tone.BAD, detail.format(failed=len(failed), count=len(own)))
    if verified:
        word = _("Verified, simulated") if device.simulated else _("Verified")
        detail = ngettext("{verified} of {count:,} case verified.", "{verified} of {count:,} cases verified.", len(own))
        return Status(word, Tone.GOOD, detail.format(verified=verified, count=len(own)))
    if unproven := next((result for result in own if result.outcome is Outcome.UNPROVEN), None):
        return Status(_("Unproven"), Tone.DOUBT, retold(unproven.reason))
    if not device.computes:
        return Status(_("Display only"), Tone.NEUTRAL, _("It cannot compute."))
    if device.stage is Stage.DETECTED:
        why = " ".join(f"{retold(obstacle.cause)} {retold(obstacle.fix)}" for obstacle in device.obstacles)
        return Status(_("Detected only"), Tone.NEUTRAL, why or _("No runtime has opened it."))
    return Status(_("Exposed, not tested"), Tone.NEUTRAL, retold(own[-1].reason) if own else _("Nothing was computed."))


def headline(devices: Sequence[Device], results: Sequence[Result]) -> Status:
    real = [device for device in devices if device.computes and not device.simulated]
    # A simulated device can fail a run, but never adds to its successes.
    counted_devices = real + [d for d in devices if d.simulated and device_status(d, results).tone is Tone.BAD]
    tones = [device_status(device, results).tone for device in counted_devices]
    counts = {"verified": tones.count(Tone.GOOD), "failed": tones.count(Tone.BAD), "count": len(tones)}
    if Tone.BAD in tones:
        word = ngettext(
            "{verified} of {count:,} device verified, {failed} failed",
            "{verified} of {count:,} devices verified, {failed} failed",
            len(tones),
        )
        return Status(word.format_map(counts), Tone.BAD)
    word = ngettext("{verified} of {count:,} device verified", "{verified} of {count:,} devices verified", len(tones))
    return Status(word.format_map(counts), Tone.GOOD if set(tones) == {Tone.GOOD} else Tone.NEUTRAL)


def was_caught(result: Result) -> bool:
    """An error or a timeout is no catch: it is not the checks that stopped it."""
    return result.outcome.is_wrong or result.timing is Timing.INVALID


def _expectations(record: Record) -> list[Judged]:
    return [j for found in record.experiments for j in judge_expectations(found, record.devices, record.results)]


def _how_it_ended(record: Record) -> str:
    return _("The run was stopped.") if record.status == "stopped" else _("The run was interrupted.")


def shortfalls(record: Record) -> list[str]:
    """Why the run is no success; empty when it is one."""
    real = [result for result in record.results if not result.injected_fault]
    found = [] if record.status == "complete" else [_how_it_ended(record)]
    found += [
        f"{result.device}: {result.operation} {result.dtype} {result.size}: {result_status(result).detail}"
        for result in real
        if result.failed or (result.role != "contrast" and result.outcome in (Outcome.REFUSED, Outcome.UNPROVEN))
    ]
    found += [
        _("{device}: the fault {fault} was not caught in {dtype}.").format(
            device=result.device, fault=result.injected_fault, dtype=result.dtype
        )
        for result in record.results
        if result.injected_fault and not was_caught(result)
    ]
    found += [
        f"{criterion.title}: {criterion.text}"
        for experiment in record.experiments
        if experiment.kind == "accept"
        for criterion in criteria(experiment, record.devices, record.results)
        if criterion.met is False
    ]
    found += [
        _("{device}: an expectation is not met: {wanted}. {found}").format(
            device=judged.device, wanted=judged.wanted, found=judged.found
        )
        for judged in _expectations(record)
        if not judged.met
    ]
    for asked in (experiment.asked for experiment in record.experiments):
        for device, operation, dtype in product(asked.devices, asked.operations or [""], asked.dtypes or [""]):
            tried = [
                result
                for result in real
                if result.device == device and operation in ("", result.operation) and dtype in ("", result.dtype)
            ]
            if not any(r.verified or r.failed or r.outcome is Outcome.REFUSED for r in tried):
                case = " ".join(filter(None, (operation, dtype)))
                text = _("{device}: {case} was not verified.") if case else _("{device}: nothing was verified.")
                why = f" {retold(tried[0].reason)}" if tried else ""
                found.append(text.format(device=device, case=case) + why)
    return found


def is_decisive(record: Record) -> bool:
    """Whether it ends in a pass or a fail: an acceptance test, or a plan with expectations."""
    return any(experiment.kind == "accept" or experiment.expectations for experiment in record.experiments)


def record_headline(record: Record) -> Status:
    kinds = {experiment.kind for experiment in record.experiments}
    if not is_decisive(record):
        # A plain run speaks for the machine; a study, for the devices that it was about.
        asked = {device for experiment in record.experiments for device in experiment.asked.devices}
        studied = [device for device in record.devices if device.id in asked]
        status = headline(record.devices if "run" in kinds or not studied else studied, record.results)
        if status.tone is Tone.GOOD and (problems := shortfalls(record)):
            return Status(_("{headline}, but the run fell short").format(headline=status.word), Tone.DOUBT, problems[0])
        return status
    if record.status != "complete" and not any(result.failed for result in record.results):
        return Status(_("Not finished: no decision"), Tone.DOUBT, _how_it_ended(record))
    if "accept" not in kinds:
        return _plan_headline(record)
    if problems := shortfalls(record):
        return Status(_("Fail: do not accept this machine"), Tone.BAD, problems[0])
    simulated = any(result.simulated for result in record.results)
    return Status(_("Pass, on simulated devices") if simulated else _("Pass: accept this machine"), Tone.GOOD)


def _plan_headline(record: Record) -> Status:
    met = [judged.met for judged in _expectations(record)]
    if not (problems := shortfalls(record)):
        return Status(_("Pass: every expectation is met"), Tone.GOOD)
    if all(met):
        return Status(_("Fail: the expectations are met, but the run fell short"), Tone.BAD, problems[0])
    word = ngettext(
        "Fail: {unmet} of {count} expectation not met", "Fail: {unmet} of {count} expectations not met", len(met)
    )
    return Status(word.format(unmet=met.count(False), count=len(met)), Tone.BAD, problems[0])
