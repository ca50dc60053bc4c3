"""A comparison of two sides as tables."""

from collections import Counter
from collections.abc import Sequence

from sv_gui.evidence.comparison import Comparison, Match, Showing, interleaved_comparison
from sv_gui.evidence.contrast import CLOCK_TITLES, RUN_TO_RUN_MARGIN
from sv_gui.evidence.quantities import percent, rate, whole
from sv_gui.evidence.ratios import CONFIDENCE, SMALLEST_GAP, Difference, Ratio
from sv_gui.evidence.record import Experiment, Result
from sv_gui.evidence.standing import Status, Tone
from sv_gui.export.tables import NOTHING, Cell, Table
from sv_gui.language import N_, _, ngettext, retold

_VERDICTS = {
    Difference.FASTER: N_("A is faster"),
    Difference.SLOWER: N_("A is slower"),
    Difference.UNCLEAR: N_("no clear difference"),
    Difference.NOT_COMPARABLE: N_("not comparable"),
}


def compare_tables(experiment: Experiment, results: Sequence[Result]) -> list[Table]:
    return comparison_tables(interleaved_comparison(experiment, results))


def comparison_tables(comparison: Comparison) -> list[Table]:
    # A script or a command compares in English, whatever the language of its report. Labels are the user's own words.
    rows = [
        [retold(name), *(v if name == "Label" else retold(v) for v in sides)] for name, *sides in comparison.conditions
    ]
    conditions = Table(_("Conditions that differ"), [_("Condition"), "A", "B"], rows)
    return [_match_table(comparison), conditions]


def comparison_headline(comparison: Comparison) -> Status:
    matches = comparison.matches
    counts = Counter(match.difference for match in matches)
    if any(match.failed for match in matches):
        return Status(_("A result failed, so it has no rank"), Tone.BAD)
    if not comparison.ok:
        return Status(_("No case could be compared"), Tone.DOUBT)
    text = ngettext("{verdict}: {count} of {total} case", "{verdict}: {count} of {total} cases", len(matches))
    parts = [
        text.format(verdict=_(word), count=counts[found], total=len(matches))
        for found, word in _VERDICTS.items()
        if counts[found]
    ]
    return Status(" · ".join(parts), Tone.NEUTRAL)


def _sides_text(comparison: Comparison) -> str:
    return _("A is {a}, and B is {b}.").format(a=comparison.a, b=comparison.b)


def _rate_text(side: Showing) -> str:
    return rate(side.rate_per_s, side.measures[0].work_unit) + " *" * side.disturbed if side.rate_per_s else NOTHING


def _ratio_text(ratio: Ratio) -> str:
    value, low, high = (whole(x) if x >= 100 else f"{x:.2f}" if x >= 0.1 else f"{x:.2g}" for x in ratio)
    return _("{ratio}× ({low} to {high})").format(ratio=value, low=low, high=high)


def _verdict(match: Match) -> Cell:
    word = _(_VERDICTS[match.difference])
    return word if match.ratio else Status(word, Tone.BAD if match.failed else Tone.DOUBT, retold(match.why_not))


def _match_table(comparison: Comparison) -> Table:
    matches, live = comparison.matches, comparison.interleaved
    columns: dict[str, Sequence[Cell]] = {
        _("Case"): [match.work.title for match in matches],
        _("Verdict"): [_verdict(match) for match in matches],
        "A ÷ B": [_ratio_text(match.ratio) if match.ratio else NOTHING for match in matches],
        "A": [_rate_text(match.a) for match in matches],
        "B": [_rate_text(match.b) for match in matches],
    }
    if live:
        columns[_("Runs a side")] = [str(match.runs) for match in matches]
        method = _(
            "The sides ran in turns. The interval ({confidence}) comes from the spread between their runs, and a "
            "gap under {gap} counts as none."
        ).format(confidence=percent(CONFIDENCE), gap=percent(SMALLEST_GAP))
    else:
        columns[_("Where")] = [" / ".join(dict.fromkeys(filter(None, (m.a.where, m.b.where)))) for m in matches]
        method = _(
            "These runs were not interleaved, so the interval is a stated margin of {margin}, not a measured one. "
            "A live comparison tells smaller gaps."
        ).format(margin=percent(RUN_TO_RUN_MARGIN))
    if any(match.why_not for match in matches):
        columns[_("Why not")] = [retold(match.why_not) for match in matches]
    note = [
        _sides_text(comparison),
        _("Clock: {clock}.").format(clock=_(CLOCK_TITLES[comparison.clock]).lower()),
        method,
    ]
    if any(side.rate_per_s and side.disturbed for match in matches for side in (match.a, match.b)):
        note.append(_("* The timing was disturbed by other load, throttling or battery power."))
    title = _("{a} against {b}").format(a=comparison.a, b=comparison.b)
    numeric = frozenset("AB")
    return Table(title, list(columns), list(zip(*columns.values(), strict=True)), " ".join(note), numeric)
