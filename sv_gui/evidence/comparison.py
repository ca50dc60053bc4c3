"""Two sides, case by case: interleaved runs from one record, or runs that were stored apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from sv_gui.evidence.conditions import Condition, device_conditions, differing, machine_conditions, run_conditions
from sv_gui.evidence.ratios import MIN_RUNS, Difference, Ratio, ratio_of_runs, ratio_with_margin
from sv_gui.evidence.record import Experiment, Result
from sv_gui.evidence.summary import Measure, Part, Summary, Work, measure_of, versions_of, work_of
from sv_gui.evidence.vocabulary import Clock, Outcome
from sv_gui.language import _, retold


@dataclass(frozen=True)
class Showing:
    """What one side did in one case."""

    measures: Sequence[Measure]
    # The median of its runs; None if it has no rank.
    rate_per_s: float | None
    why_not: str = ""

    @property
    def where(self) -> str:
        return f"{self.measures[0].device} {self.measures[0].runtime}" if self.measures else ""

    @property
    def failed(self) -> bool:
        return any(measure.failed for measure in self.measures)

    @property
    def disturbed(self) -> bool:
        return any(measure.disturbances for measure in self.measures)


@dataclass(frozen=True)
class Match:
    work: Work
    a: Showing
    b: Showing
    ratio: Ratio | None
    why_not: str

    @property
    def failed(self) -> bool:
        return self.a.failed or self.b.failed

    @property
    def runs(self) -> int:
        return min(len(self.a.measures), len(self.b.measures))

    @property
    def difference(self) -> Difference:
        """Of side A from side B."""
        return self.ratio.difference if self.ratio else Difference.NOT_COMPARABLE


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    interleaved: bool
    clock: Clock
    matches: Sequence[Match]
    conditions: Sequence[Condition]

    @property
    def ok(self) -> bool:
        """Something could be compared, and no result on either side failed. Being slower is no failure."""
        return any(match.ratio for match in self.matches) and not any(match.failed for match in self.matches)


class StoredSide(NamedTuple):
    name: str
    summary: Summary
    # None stands for every device that was tested, or for any runtime.
    device: str | None = None
    runtime: str | None = None


def showing(measures: Sequence[Measure], clock: Clock) -> Showing:
    """One run that is wrong or in doubt takes the rank from all of them."""
    finished = [measure for measure in measures if measure.outcome is not Outcome.CANCELLED] or measures
    if not finished:
        return Showing((), None, _("It did not run this case."))
    if unverified := [measure for measure in finished if not measure.verified]:
        worst = max(unverified, key=lambda measure: measure.failed)
        return Showing(finished, None, retold(worst.problem))
    if finished[0].simulated:
        return Showing(finished, None, _("A simulated device has no real speed."))
    rates = [rate for measure in finished if (rate := measure.rate(clock))]
    if len(rates) < len(finished):
        return Showing(finished, None, _("It has no rate to compare by this clock."))
    return Showing(finished, median(rates))


def _match(work: Work, a: Showing, b: Showing, ratio: Ratio | None) -> Match:
    reasons = [f"{name}: {side.why_not}" for name, side in (("A", a), ("B", b)) if side.why_not]
    too_few = _("It ended before each side had {count} runs.").format(count=MIN_RUNS)
    return Match(work, a, b, ratio, "" if ratio else " ".join(reasons) or too_few)


def _run_conditions(matches: Sequence[Match], *versions: dict[str, dict[str, str]]) -> list[Condition]:
    compared = [match for match in matches if match.ratio] or matches
    a = run_conditions([measure for match in compared for measure in match.a.measures], versions[0])
    return differing(a, run_conditions([measure for match in compared for measure in match.b.measures], versions[1]))


def interleaved_match(a: Sequence[Measure], b: Sequence[Measure], clock: Clock) -> Match:
    """Each side's runs of one case, in the order taken."""
    sides = [showing(side, clock) for side in (a, b)]
    rates = [[rate for m in side.measures if side.rate_per_s and (rate := m.rate(clock))] for side in sides]
    return _match(work_of([*a, *b][0]), sides[0], sides[1], ratio_of_runs(rates[0], rates[1]))


def interleaved_comparison(experiment: Experiment, results: Sequence[Result], parts: Sequence[Part] = ()) -> Comparison:
    """From the record alone. `sides` may name results that an interrupted run never reached."""
    sides = experiment.sides if experiment.sides and len(experiment.sides) == 2 else ((), ())
    a, b = ([result for result in results if result.id in ids] for ids in map(set, sides))
    runs: dict[Work, tuple[list[Measure], list[Measure]]] = {}
    for at, side in enumerate((a, b)):
        for measure in map(measure_of, side):
            runs.setdefault(work_of(measure), ([], []))[at].append(measure)
    matches = [interleaved_match(*found, experiment.clock) for found in runs.values()]
    names = [f"{side[0].device} {side[0].runtime}" if side else _("nothing yet") for side in (a, b)]
    conditions: list[Condition] = []
    # A side that computed nothing has no conditions.
    if all(versions := (versions_of(a), versions_of(b))):
        devices = (device_conditions([part for part in parts if part.id == side[0].device]) for side in (a, b))
        conditions = [*differing(*devices), *_run_conditions(matches, *versions)]
    return Comparison(names[0], names[1], True, experiment.clock, matches, conditions)


def stored_comparison(a: StoredSide, b: StoredSide, clock: Clock = Clock.DEVICE) -> Comparison:
    pairs = _paired_devices(a, b)
    matches = [match for first, second in pairs for match in _stored_matches(_own(a, first), _own(b, second), clock)]
    both = [(first, second) for first, second in pairs if first and second]
    conditions = [
        *differing(device_conditions([pair[0] for pair in both]), device_conditions([pair[1] for pair in both])),
        *_run_conditions(matches, a.summary.versions, b.summary.versions),
        *differing(*({_("Started (UTC)"): s.summary.when, **machine_conditions(s.summary.machine)} for s in (a, b))),
    ]
    names = [" ".join(filter(None, (side.name, side.device, side.runtime))) for side in (a, b)]
    matches.sort(key=lambda match: (not match.failed, match.ratio is None))
    return Comparison(names[0], names[1], False, clock, matches, conditions)


def _paired_devices(a: StoredSide, b: StoredSide) -> list[tuple[Part | None, Part | None]]:
    """By id, unless each side comes down to one device."""
    first, second = ({p.id: p for p in side.summary.tested if side.device in (None, p.id)} for side in (a, b))
    if len(first) == len(second) == 1:
        return list(zip(first.values(), second.values(), strict=True))
    return [(first.get(name), second.get(name)) for name in first | second]


_ByRuntime = dict[str, list[Measure]]


def _own(side: StoredSide, part: Part | None) -> dict[Work, _ByRuntime]:
    found: dict[Work, _ByRuntime] = {}
    for measure in side.summary.measures_of(part) if part else ():
        if side.runtime in (None, measure.runtime) and measure.outcome is not Outcome.UNSUPPORTED:
            found.setdefault(work_of(measure), {}).setdefault(measure.runtime, []).append(measure)
    return found


def _stored_matches(a: dict[Work, _ByRuntime], b: dict[Work, _ByRuntime], clock: Clock) -> list[Match]:
    """Runtime against the same runtime; where the sides share none, each one's fastest."""
    matches = []
    for work in a | b:
        first, second = ({name: showing(runs, clock) for name, runs in s.get(work, {}).items()} for s in (a, b))
        shared = [name for name in first if name in second]
        nothing = showing((), clock)
        if work.subject:
            nothing = Showing((), None, _("It did not run this case with these weights and this prompt."))
        pairs = [(first[name], second[name]) for name in shared] or [
            (max(first.values(), key=_speed, default=nothing), max(second.values(), key=_speed, default=nothing))
        ]
        # A failure must not go unseen because the other side lacks its runtime.
        pairs += [(x, nothing) for x in first.values() if x.failed and all(x is not pair[0] for pair in pairs)]
        pairs += [(nothing, y) for y in second.values() if y.failed and all(y is not pair[1] for pair in pairs)]
        matches += [_stored_match(work, x, y) for x, y in pairs]
    return matches


def _stored_match(work: Work, a: Showing, b: Showing) -> Match:
    ratio = ratio_with_margin(a.rate_per_s, b.rate_per_s) if a.rate_per_s and b.rate_per_s else None
    if ratio and ratio.difference is not Difference.UNCLEAR:
        # A disturbance only ever slows, and by any amount, so the margin does not cover it.
        name, slower = ("B", b) if ratio.value > 1 else ("A", a)
        if cause := next((cause for measure in slower.measures for cause in measure.disturbances), None):
            why = _("{side} was slower, but its timing was disturbed by {cause}.")
            return Match(work, a, b, None, why.format(side=name, cause=retold(cause)))
    return _match(work, a, b, ratio)


def _speed(side: Showing) -> float:
    return side.rate_per_s or 0.0
