"""Whether a model result's facts agree with each other and with its case."""

from sv_gui.evidence.checks import LogitCheck
from sv_gui.evidence.model_facts import MODEL_FORMATS, TOKEN_UNIT, model_title
from sv_gui.evidence.record import Result
from sv_gui.evidence.vocabulary import Clock
from sv_gui.language import N_


def model_inconsistency(result: Result) -> str | None:
    """For a result that has checks. The logits themselves are not stored, so nothing is computed again."""
    facts, about, check = result.facts, result.facts.model, result.facts.check(LogitCheck)
    if result.dtype not in MODEL_FORMATS or len(result.shape) != 1:
        return N_("this version knows no such operation, format or shape")
    if not about or check is None or len(facts.checks) != 1:
        return N_("its checks are not those of a model")
    if result.variant.endswith(model_title("", random_weights=True)) != about.random_weights:
        return N_("its label and its facts disagree on whether the weights were random")
    if result.dtype not in ("int8", about.activations):
        return N_("its arithmetic was in another format than it states")
    if facts.method and (facts.method.work, facts.method.work_unit) != (1, TOKEN_UNIT):
        return N_("the work that it counts does not follow from its shape")
    (tokens,), timed = result.shape, facts.times(Clock.DEVICE)
    if not tokens == len(about.output_tokens) == len(check.choice_gaps):
        return N_("its check does not cover the tokens that it generated")
    passes = len(check.passes) - 1
    if timed and (len(timed.times_ns), len(about.first_token_ns)) != (passes * (tokens - 1), passes):
        return N_("its times are not those of the passes that were checked")
    return None
