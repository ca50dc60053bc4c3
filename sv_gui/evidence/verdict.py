"""The one pure function that turns a case's facts into its verdict."""

from msgspec import Struct

from sv_gui.evidence.case import Case
from sv_gui.evidence.checks import ClockCheck, PrecisionCheck
from sv_gui.evidence.facts import Facts
from sv_gui.evidence.findings import Finding, findings
from sv_gui.evidence.model_facts import MODEL
from sv_gui.evidence.quantities import duration, rate
from sv_gui.evidence.statistics import Statistics, summarise
from sv_gui.evidence.vocabulary import Clock, Outcome, Phase, Stage, Timing
from sv_gui.language import _, retold

RULES_VERSION = 1
# A missing synchronisation hides nearly all of a batch; scheduling noise hides far less.
CLOCK_FACTOR = 2.0
CLOCK_SLACK_S = 1e-3


class Verdict(Struct, frozen=True, kw_only=True):
    stage: Stage
    outcome: Outcome
    reason: str
    # None when nothing was timed.
    timing: Timing | None
    timing_reason: str
    emulated: bool
    statistics: dict[Clock, Statistics]
    # Only a verified result with possible timing has a rate.
    rate_per_s: float | None


def judge(case: Case, facts: Facts) -> Verdict:
    outcome, reason = _outcome(findings(case, facts), facts)
    statistics = {
        series.clock: summarise(series)
        for series in facts.series
        if series.phase is Phase.MEASUREMENT and series.times_ns
    }
    timing, timing_reason = _timing(case, facts, statistics.get(Clock.DEVICE))
    rate_per_s = None
    if outcome is Outcome.PASSED and facts.method and timing in (Timing.VALID, Timing.DISTURBED):
        rate_per_s = facts.method.work / statistics[Clock.DEVICE].median_s
    return Verdict(
        stage=_stage(outcome, facts),
        outcome=outcome,
        reason=reason,
        timing=timing,
        timing_reason=timing_reason,
        emulated=emulation(facts) is not None,
        statistics=statistics,
        rate_per_s=rate_per_s,
    )


def emulation(facts: Facts) -> str | None:
    """Why the format was not native, or None."""
    precision = facts.check(PrecisionCheck)
    if precision and precision.observed_bits and precision.observed_bits > precision.asked_bits:
        return _("the library chose {format} arithmetic for this shape").format(format=precision.observed_format)
    return facts.method.emulation if facts.method else None


def clock_holds(check: ClockCheck) -> bool:
    accounted_s = check.device_s + check.retrieval_s
    return check.through_retrieval_s <= CLOCK_FACTOR * accounted_s + CLOCK_SLACK_S


def _outcome(found: list[Finding], facts: Facts) -> tuple[Outcome, str]:
    # In the order of the checks, so that a lower precision names the dense error that it causes.
    if wrong := next((finding for finding in found if finding.outcome.is_wrong), None):
        return wrong.outcome, f"{wrong.title}: {wrong.text}"
    if facts.ending is not None and facts.ending.outcome is not Outcome.PASSED:
        return facts.ending.outcome, retold(facts.ending.message)
    if missing := next((finding for finding in found if finding.outcome is not Outcome.PASSED), None):
        return Outcome.UNPROVEN, f"{missing.title}: {missing.text}"
    if facts.method is None:
        return Outcome.UNPROVEN, _("How the call was made is not recorded.")
    return Outcome.PASSED, _("The output is right, and a witness places the work on this device.")


def _stage(outcome: Outcome, facts: Facts) -> Stage:
    if outcome is Outcome.PASSED:
        return Stage.VERIFIED
    if facts.checks:
        return Stage.EXECUTED
    return Stage.EXPOSED if facts.opened else Stage.DETECTED


def _timing(case: Case, facts: Facts, device: Statistics | None) -> tuple[Timing | None, str]:
    # A model's every sample ends with its token on the host, so its clock cannot miss a synchronisation.
    clock, through_retrieval = facts.check(ClockCheck), case.operation == MODEL
    if device is None or facts.method is None or (clock is None and facts.ending is not None):
        return None, _("Not timed.")
    if clock is None and not through_retrieval:
        return Timing.INVALID, _("The clock was never held against a batch timed through to retrieval.")
    if device.median_s <= 0:
        return Timing.INVALID, _("The clock measured no time at all.")
    if clock and not clock_holds(clock):
        return Timing.INVALID, _(
            "The device clock gave {device} for a batch whose result took {whole} to arrive: "
            "it does not wait for the work."
        ).format(device=duration(clock.device_s), whole=duration(clock.through_retrieval_s))
    sentences = [
        _("Each token was timed until the host held it.")
        if through_retrieval
        else _("The clock agrees with a batch timed through to retrieval.")
    ]
    if facts.ceiling and facts.ceiling.peak_per_s is None:
        sentences.append(_("Not held against a stated peak: {reason}.").format(reason=retold(facts.ceiling.source)))
    elif facts.ceiling and facts.ceiling.peak_per_s:
        measured, unit = facts.method.work / device.median_s, facts.method.work_unit
        stated = rate(facts.ceiling.peak_per_s, unit)
        if measured > facts.ceiling.peak_per_s * facts.ceiling.headroom:
            text = _("{rate} is impossible: the stated peak is {peak}.")
            return Timing.INVALID, text.format(rate=rate(measured, unit), peak=stated)
        sentences.append(_("The rate is possible for the stated peak of {peak}.").format(peak=stated))
    if facts.activity and facts.activity.disturbances:
        causes = f" {_('and')} ".join(map(retold, facts.activity.disturbances))
        return Timing.DISTURBED, " ".join([_("Disturbed by {causes}.").format(causes=causes), *sentences])
    return Timing.VALID, " ".join(sentences)
