"""A model's logits, judged against a limit that no device's output has any part in."""

import math
from collections.abc import Sequence

from sv_gui.evidence.checks import LogitCheck, LogitError
from sv_gui.evidence.quantities import percent
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.language import _

# The simulated errors are a few draws from a skewed distribution, and a device's error is one more draw.
MARGIN = 3.0
# Logits unrelated to the right ones are about 1.4 spreads away. A limit near that would let anything pass.
WIDEST_TELLING_LIMIT = 0.5
Judged = tuple[Outcome, str]


def share_text(share: float) -> str:
    return f"{share * 1e6:.3g} ppm" if share < 1e-4 else percent(share)


def _highest(values: Sequence[float]) -> float:
    return max(math.inf if math.isnan(value) else value for value in values)


def worst(errors: Sequence[LogitError]) -> tuple[float, float]:
    """The highest overall error, and the highest error of a single logit."""
    return _highest([float(e.overall) for e in errors]), _highest([float(e.largest) for e in errors])


def limits(check: LogitCheck) -> tuple[float, float]:
    overall, largest = worst(check.simulated)
    return MARGIN * overall, MARGIN * largest


def agreement(check: LogitCheck) -> int:
    """At how many positions the device chose the token that float64 would have."""
    return sum(gap == 0 for gap in check.choice_gaps)


def _compared(check: LogitCheck, errors: Sequence[LogitError]) -> Judged:
    (overall, largest), (overall_limit, largest_limit) = worst(errors), limits(check)
    text = _(
        "Against float64 on the same tokens, as shares of the logits' spread: error {overall} overall, limit "
        "{overall_limit}; {largest} in the worst of {logits:,} logits, limit {largest_limit}."
    ).format(
        overall=share_text(overall),
        overall_limit=share_text(overall_limit),
        largest=share_text(largest),
        largest_limit=share_text(largest_limit),
        logits=check.vocabulary * len(check.choice_gaps),
    )
    if overall > overall_limit or largest > largest_limit:
        return Outcome.WRONG_RESULT, text
    if any(error.misread_tokens for error in errors):
        return Outcome.WRONG_RESULT, _("The device returned a token that is not the one with its highest logit.")
    if not (overall_limit <= WIDEST_TELLING_LIMIT and math.isfinite(largest_limit)):
        why = _("Rounding to this format moves this model's logits too far to tell a fault. Choose a wider format.")
        return Outcome.UNPROVEN, f"{text} {why}"
    return Outcome.PASSED, text


def judge_logits(check: LogitCheck | None) -> Judged | None:
    """None where the evidence is missing."""
    if check is None or not (check.passes and check.simulated and check.choice_gaps):
        return None
    return _compared(check, check.passes[:1])


def judge_timed_passes(check: LogitCheck | None) -> Judged | None:
    if check is None or len(check.passes) < 2 or not check.simulated:
        return None
    outcome, text = _compared(check, check.passes[1:])
    if outcome is Outcome.PASSED:
        text = _("Every logit of every timed pass was held to the same limits. Passes: {count:,}.")
        text = text.format(count=len(check.passes) - 1)
    return outcome, text
