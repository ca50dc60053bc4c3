"""Each check's facts, judged and put in plain words."""

from msgspec import Struct

from sv_gui.evidence.case import Case
from sv_gui.evidence.checks import (
    ChallengeCheck,
    DenseCheck,
    Deviation,
    LogitCheck,
    MemoryCheck,
    Mismatch,
    PatternCheck,
    PrecisionCheck,
    RepeatCheck,
    ShiftCheck,
    SoakCheck,
)
from sv_gui.evidence.facts import Facts, Witness
from sv_gui.evidence.model_facts import MODEL
from sv_gui.evidence.model_findings import Judged, judge_logits, judge_timed_passes
from sv_gui.evidence.quantities import duration, memory, percent
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.language import _, ngettext, retold

# Softmax has no exact arithmetic, so every output is compared with float64 instead.
WITHOUT_CHALLENGE = frozenset({"attention"})
# Integers have no rounding to probe, and their dense check is exact over the whole range.
WITHOUT_PROBE = frozenset({"int16", "int8", "int4", "int8-sparse"})
# Their work is a copy, so a copy in the trace is their witness.
DATA_MOVERS = frozenset({"copy", "transfer"})


class Finding(Struct, frozen=True):
    title: str
    # PASSED, a wrong_* outcome, or UNPROVEN where the evidence is missing.
    outcome: Outcome
    text: str


def findings(case: Case, facts: Facts) -> list[Finding]:
    """One finding for each piece of evidence that the case needs, whether it is there or not."""
    judged = _of_model(facts) if case.operation == MODEL else _of_operation(case, facts)
    judged[_("Witness")] = _witness(case.operation, facts.witness)
    if tested := facts.check(MemoryCheck):
        judged[_("Memory test")] = _memory(tested)
    if case.role == "soak":
        judged[_("Soak")] = _soak(facts.check(SoakCheck))
    return [Finding(title, *(found or (Outcome.UNPROVEN, _("Not done.")))) for title, found in judged.items()]


def _of_model(facts: Facts) -> dict[str, Judged | None]:
    # Logits say nothing unless the record tells which weights they came from.
    check = facts.check(LogitCheck) if facts.model and facts.model.weights_digest else None
    return {_("Logits"): judge_logits(check), _("Repeats"): judge_timed_passes(check)}


def _of_operation(case: Case, facts: Facts) -> dict[str, Judged | None]:
    """Each check gives None where its evidence is missing."""
    judged = {}
    if case.operation not in WITHOUT_CHALLENGE:
        judged[_("Exact challenge")] = _challenge(facts.check(ChallengeCheck))
    if case.dtype not in WITHOUT_PROBE:
        judged[_("Precision probe")] = _precision(case.dtype, facts)
    return judged | {
        _("Stuck bits"): _patterns(facts.check(PatternCheck)),
        _("Dense output"): _dense(facts.check(DenseCheck)),
        _("Shifted run"): _shift(facts.check(ShiftCheck)),
        _("Repeats"): _repeats(facts.check(RepeatCheck)),
    }


def _spoiled() -> Judged:
    return Outcome.WRONG_RESULT, _("The call changed its own inputs.")


def _outputs(count: int) -> str:
    return ngettext("{count:,} output", "{count:,} outputs", count).format(count=count)


def _challenge(check: ChallengeCheck | None) -> Judged | None:
    if check is None or not check.expected:
        return None
    outcome = Outcome.WRONG_RESULT
    if check.impossible_outputs:
        text = _("{wrong:,} of {outputs} were not whole numbers that the inputs could give.")
    elif check.projections != check.expected:
        text = _("At least one of {outputs} differs from the exact answer.")
    else:
        outcome, text = Outcome.PASSED, _("{outputs} from small whole numbers matched exactly: error 0, limit 0.")
    return outcome, text.format(wrong=check.impossible_outputs, outputs=_outputs(check.outputs))


def _precision(dtype: str, facts: Facts) -> Judged | None:
    check, dense = facts.check(PrecisionCheck), _dense(facts.check(DenseCheck))
    if check is None:
        return None
    if check.observed_bits is None:
        return Outcome.WRONG_RESULT, _("Crafted inputs came back as other numbers altogether.")
    bits = {"dtype": dtype, "asked": check.asked_bits, "kept": check.observed_bits}
    if check.observed_bits < check.asked_bits:
        text = _("Asked for {dtype} ({asked} significant bits), but only {kept} were kept, as in {observed}.")
        return Outcome.WRONG_PRECISION, text.format(observed=check.observed_format, **bits)
    summed = check.fingerprint.accumulator_bits
    # The order of a sum can hide or mimic a narrow accumulator, so alone it only names a failure.
    if summed and summed < check.asked_accumulator_bits and dense and dense[0].is_wrong:
        text = _("Sums kept {kept} significant bits, where {dtype} needs {asked}.")
        return Outcome.WRONG_PRECISION, text.format(kept=summed, dtype=dtype, asked=check.asked_accumulator_bits)
    return Outcome.PASSED, _("Inputs kept {kept} significant bits; {dtype} has {asked}.").format(**bits)


def _patterns(check: PatternCheck | None) -> Judged | None:
    if check is None:
        return None
    if not check.differing:
        return Outcome.PASSED, _("Every output took two opposite bit patterns exactly.")
    text = (
        _("{outputs} missed a set bit pattern, first at row {row}, column {column}.")
        if check.first
        else _("{outputs} missed a set bit pattern.")
    )
    row, column = check.first or (None, None)
    return Outcome.WRONG_RESULT, text.format(outputs=_outputs(check.differing), row=row, column=column)


def _deviation(found: Deviation) -> str:
    text = (
        _("worst error {error:.3g}, limit {limit:.3g}")
        if found.holds
        else _("worst error {error:.3g} at row {row}, column {column}, limit {limit:.3g}")
    )
    return text.format(error=float(found.error), limit=float(found.limit), row=found.row, column=found.column)


def _dense(check: DenseCheck | None) -> Judged | None:
    if check is None or (check.blocks is None and check.elements.compared < check.outputs):
        return None
    if check.inputs_changed:
        return _spoiled()
    first = _("{outputs} against float64: {deviation}.")
    sentences = [first.format(outputs=_outputs(check.elements.compared), deviation=_deviation(check.elements))]
    if check.blocks is not None:
        blocks = _("All {count:,} in blocks of columns: {deviation}.")
        sentences.append(blocks.format(count=check.outputs, deviation=_deviation(check.blocks)))
    if not check.elements.holds or (check.blocks is not None and not check.blocks.holds):
        return Outcome.WRONG_RESULT, " ".join(sentences)
    smallest, typical = float(check.smallest_caught), float(check.typical_output)
    if smallest and typical:
        caught = _("One error of {share} of a typical output would have been caught.")
        sentences.append(caught.format(share=percent(smallest / typical)))
    return Outcome.PASSED, " ".join(sentences)


def _shift(check: ShiftCheck | None) -> Judged | None:
    if check is None or (check.differing and check.settled is None):
        return None
    if check.inputs_changed:
        return _spoiled()
    if check.settled is None:
        return Outcome.PASSED, _("With rows and columns rotated, every output came out the same.")
    return Outcome.PASSED if check.settled.holds else Outcome.WRONG_RESULT, _(
        "With rows and columns rotated, {differing:,} of {outputs} changed. "
        "Both runs against float64, where they differ most: {deviation}."
    ).format(differing=check.differing, outputs=_outputs(check.outputs), deviation=_deviation(check.settled))


def _repeats(check: RepeatCheck | None) -> Judged | None:
    if check is None or not check.compared:
        return None
    calls = ngettext("{count:,} later call", "{count:,} later calls", check.calls).format(count=check.calls)
    counts = {"compared": check.compared, "calls": calls}
    if check.mismatches:
        text = _("{compared:,} of {calls} were compared, and {differences}.")
        return Outcome.WRONG_RESULT, text.format(differences=_differed(check.mismatches), **counts)
    text = (
        _("{compared:,} of {calls} were compared; {reordered:,} differed, within rounding.")
        if check.reordered
        else _("{compared:,} of {calls} were compared with the checked output, and matched bit for bit.")
    )
    return Outcome.PASSED, text.format(reordered=check.reordered, **counts)


def _differed(mismatches: tuple[Mismatch, ...]) -> str:
    first = mismatches[0]
    return _("{count:,} differed: first call {call:,}, after {time}, near row {row}, column {column}").format(
        count=len(mismatches), call=first.call, time=duration(first.after_s), row=first.row, column=first.column
    )


def _memory(check: MemoryCheck) -> Judged | None:
    tested = {"size": memory(check.size_bytes), "passes": check.passes}
    if check.bad_words:
        return Outcome.WRONG_RESULT, ngettext(
            "{size} were filled with seeded patterns and read back {passes} times: {count:,} word had changed.",
            "{size} were filled with seeded patterns and read back {passes} times: {count:,} words had changed.",
            check.bad_words,
        ).format(count=check.bad_words, **tested)
    text = _("{size} were filled with seeded patterns and read back {passes} times, unchanged.")
    return (Outcome.PASSED, text.format(**tested)) if check.size_bytes else None


def _soak(check: SoakCheck | None) -> Judged | None:
    if check is None or not check.calls:
        return None
    compared = {"outputs": _outputs(check.calls), "time": duration(check.span_s)}
    if check.mismatches:
        text = _("All {outputs} of {time} were compared, and {differences}.")
        return Outcome.WRONG_RESULT, text.format(differences=_differed(check.mismatches), **compared)
    return Outcome.PASSED, _("All {outputs} of {time} were compared, and none was wrong.").format(**compared)


def _witness(operation: str, witness: Witness | None) -> Judged | None:
    if witness is None:
        return None
    detail = retold(witness.detail)
    if not witness.output_on_device or not all(kernel.on_device for kernel in witness.kernels):
        return Outcome.WRONG_DEVICE, _("The work ran on another device. {detail}").format(detail=detail)
    if witness.source != "trace":
        return Outcome.PASSED, detail
    if not witness.kernels:
        return Outcome.UNPROVEN, _("The trace is empty, so the device is unknown. {detail}").format(detail=detail)
    kinds = {kernel.kind for kernel in witness.kernels}
    if operation == "transfer":
        if not kinds >= {"upload", "retrieval"}:
            return Outcome.WRONG_DEVICE, _("The trace shows no copy to the device and back.")
    elif not kinds & ({"kernel", "copy"} if operation in DATA_MOVERS else {"kernel"}):
        return Outcome.WRONG_DEVICE, _("The trace shows copies, but no computation on this device.")
    # A model's step ends by handing its token back to the host.
    elif "retrieval" in kinds and operation != MODEL:
        return Outcome.UNPROVEN, _("Data left the device during the call, so the host may have done the work.")
    longest = max(witness.kernels, key=lambda kernel: kernel.time_s)
    text = _("{detail} Longest: {kernel} ({time}).")
    return Outcome.PASSED, text.format(detail=detail, kernel=longest.name[:160], time=duration(longest.time_s))
