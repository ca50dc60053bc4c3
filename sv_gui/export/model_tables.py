"""A model experiment as tables: equivalence first, then speed, then what exactly was run."""

from collections.abc import Sequence
from statistics import median

from sv_gui.evidence.checks import LogitCheck
from sv_gui.evidence.contrast import contrast_of, speed_up_text
from sv_gui.evidence.model_findings import agreement, limits, share_text, worst
from sv_gui.evidence.quantities import duration, memory
from sv_gui.evidence.record import Experiment, Result
from sv_gui.evidence.standing import result_status
from sv_gui.evidence.vocabulary import Clock
from sv_gui.export.model_rows import identity_rows
from sv_gui.export.tables import NOTHING, Cell, Table, format_text, rate_text, results_note
from sv_gui.language import _, retold


def model_tables(experiment: Experiment, results: Sequence[Result]) -> list[Table]:
    return [equivalence_table(results), speed_table(results), identity_table(results)]


def case_name(result: Result) -> str:
    return f"{result.device} {result.runtime} {format_text(result)}"


def _equivalence_cells(result: Result) -> list[Cell]:
    check = result.facts.check(LogitCheck)
    if check is None or not (check.passes and check.simulated):
        return [NOTHING] * 3
    pairs = zip(worst(check.passes), limits(check), strict=True)
    same = _("{agreed} of {count}").format(agreed=agreement(check), count=len(check.choice_gaps))
    return [*(f"{share_text(error)} ({share_text(limit)})" for error, limit in pairs), same]


def equivalence_table(results: Sequence[Result]) -> Table:
    numbers = [_("Error (limit)"), _("Worst logit (limit)"), _("Same token")]
    note = _(
        "Logits against a float64 run on the CPU, on the same tokens and weights, as shares of their spread. "
        "Tokens may differ at near-ties, so their agreement decides nothing."
    )
    return Table(
        _("Equivalence: {model}").format(model=retold(results[0].variant) if results else ""),
        [_("Case"), _("Verdict"), *numbers],
        [[case_name(result), result_status(result), *_equivalence_cells(result)] for result in results],
        note,
        frozenset(numbers),
    )


def _against_cpu(result: Result, results: Sequence[Result]) -> str:
    if result.threads is not None:
        return NOTHING
    if (found := contrast_of(result, results)) and Clock.DEVICE in found.speed_ups:
        return f"{speed_up_text(found.speed_ups[Clock.DEVICE])} ({found.cpu.dtype})"
    return _("lacks its contrast")


def _speed_cells(result: Result) -> list[Cell]:
    about, times = result.facts.model, result.statistics[Clock.DEVICE]
    assert about
    return [
        duration((about.read_s or 0) + (about.place_s or 0)),
        duration(median(about.first_token_ns) / 1e9) if about.first_token_ns else NOTHING,
        duration(times.median_s),
        duration(times.p99_s) if times.p99_s else NOTHING,
        rate_text(result),
        _("unknown") if about.peak_memory_bytes is None else memory(about.peak_memory_bytes),
    ]


def speed_table(results: Sequence[Result]) -> Table:
    """Only what is verified has a speed."""
    timed = [result for result in results if result.rate_per_s is not None and result.facts.model]
    numbers = [_("Load"), _("First token"), _("Per token"), "p99", _("Rate"), _("Peak memory")]
    rows = [[case_name(result), *_speed_cells(result), _against_cpu(result, results)] for result in timed]
    missing = [
        _("No contrast in {dtype}. {reason}").format(dtype=result.dtype, reason=retold(result.reason))
        for result in results
        if result.role == "contrast" and not result.verified
    ]
    note = " ".join([_("Medians, for one sequence at a time."), *missing, results_note(timed)]).strip()
    headings = [_("Case"), *numbers, _("Against the CPU")]
    if all(result.threads for result in timed):
        headings, rows = headings[:-1], [row[:-1] for row in rows]
    return Table(_("Speed"), headings, rows, note, frozenset(numbers))


def identity_table(results: Sequence[Result]) -> Table:
    """Of the case that got furthest."""
    known = [result.facts.model for result in results if result.facts.model and not result.injected_fault]
    about = max(known, key=lambda found: (bool(found.output_tokens), bool(found.weights_digest)), default=None)
    return Table(_("The model"), [_("Fact"), _("Value")], identity_rows(about) if about else [])
