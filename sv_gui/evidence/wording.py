"""Stored reasons, which are English, in the reader's language."""

from msgspec import structs

from sv_gui.evidence.record import Result
from sv_gui.evidence.verdict import judge
from sv_gui.language import ENGLISH, current_language


def reworded(result: Result) -> Result:
    """For showing, never for saving. Where today's rules give another verdict, the stored words stay."""
    if current_language() == ENGLISH:
        return result
    verdict = judge(result, result.facts)
    if (verdict.outcome, verdict.timing) != (result.outcome, result.timing):
        return result
    return structs.replace(result, reason=verdict.reason, timing_reason=verdict.timing_reason)


def why_no_rate(result: Result) -> str:
    result = reworded(result)
    return result.timing_reason if result.verified else result.reason
