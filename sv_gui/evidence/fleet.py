"""Many nodes' records side by side: which devices failed, are missing, or are slower than their likes."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from statistics import fmean, median
from typing import NamedTuple

from sv_gui.evidence.comparison import showing
from sv_gui.evidence.contrast import RUN_TO_RUN_MARGIN
from sv_gui.evidence.quantities import percent
from sv_gui.evidence.summary import Ended, Measure, Part, Summary, Work, work_of
from sv_gui.evidence.vocabulary import Clock, DeviceKind, Outcome
from sv_gui.language import _, retold

# One case alone is noisier than the mean of all, so it must lag twice as far, and well outside its likes' scatter.
ONE_CASE_MARGIN = 2 * RUN_TO_RUN_MARGIN
_SCATTERS = 4
# Turns a median absolute deviation into a standard deviation.
_MAD_TO_DEVIATION = 1.4826
# A node and its file.
_Name = tuple[str, str]


class Flag(StrEnum):
    """The gravest first."""

    FAILED = "failed"
    DAMAGED = "damaged"
    MISSING = "missing"
    UNVERIFIED = "unverified"
    UNFINISHED = "unfinished"
    SLOW = "slow"
    SHORT = "short"


class Node(NamedTuple):
    name: str
    file: str
    summary: Summary | None
    problem: str = ""


class Skipped(NamedTuple):
    file: str
    why: str


@dataclass
class Member:
    """A device; or, with no device id, something about the node as a whole."""

    node: str
    file: str
    device: str
    model: str
    flag: Flag | None = None
    detail: str = ""
    verified: bool = False
    simulated: bool = False
    # Against the median of its likes, as a geometric mean over the cases; None where it has no rank.
    speed: float | None = None


class Spread(NamedTuple):
    """The rates of like devices in one case."""

    model: str
    work: Work
    runtime: str
    work_unit: str
    devices: int
    slowest_per_s: float
    median_per_s: float
    fastest_per_s: float


@dataclass
class Fleet:
    nodes: int
    # The flagged first, and then the slowest.
    members: list[Member]
    spreads: list[Spread]
    # Files that are no records, and second copies of one.
    skipped: list[Skipped] = field(default_factory=list)

    @property
    def flagged(self) -> list[Member]:
        return [member for member in self.members if member.flag]

    @property
    def unflagged(self) -> list[Member]:
        return [member for member in self.members if not member.flag]

    @property
    def ok(self) -> bool:
        return not self.flagged and any(member.verified and not member.simulated for member in self.members)


class _Case(NamedTuple):
    work: Work
    runtime: str
    threads: int | None
    unit: str


class _Runner(NamedTuple):
    member: Member
    measures: list[Measure]


def fleet_of(nodes: Sequence[Node], expected: int | None = None) -> Fleet:
    members = [
        Member(node.name, node.file, "", "", Flag.DAMAGED, retold(node.problem)) for node in nodes if not node.summary
    ]
    # A node that ran twice must not stand in for one that never did.
    count = len({(n.summary.machine.id, n.summary.machine.label) if n.summary else n.file for n in nodes})
    if expected and expected > count:
        text = _("Records were expected from {expected:,} nodes, and {found:,} came.")
        members.append(Member("", "", "", "", Flag.MISSING, text.format(expected=expected, found=count)))
    # By file too, since two nodes may bear one name.
    read = {(node.name, node.file): node.summary for node in nodes if node.summary}
    likes: dict[tuple[object, ...], list[_Runner]] = defaultdict(list)
    for name, summary in read.items():
        for part in summary.parts:
            if part.kind is not DeviceKind.DISPLAY:
                measures = summary.measures_of(part)
                likes[_likeness(part)].append(_Runner(_member(name, part, measures), measures))
    spreads: list[Spread] = []
    for runners in likes.values():
        _flag_the_untested(runners)
        spreads += _rank([runner for runner in runners if runner.member.verified and not runner.member.simulated])
        members += [runner.member for runner in runners if runner.measures or runner.member.flag]
    members += _missing(read)
    explained = {(member.node, member.file) for member in members if member.flag not in (None, Flag.SLOW)}
    for name, summary in read.items():
        if not summary.complete:
            members.append(Member(*name, "", "", Flag.UNFINISHED, _("The run did not reach its end.")))
        elif name not in explained and summary.ended in (Ended.FAILED, Ended.SHORT):
            members.append(Member(*name, "", "", Flag.SHORT, summary.status.detail))
    order: list[Flag | None] = [*Flag, None]
    members.sort(key=lambda member: (order.index(member.flag), member.speed or math.inf, member.node, member.device))
    return Fleet(count, members, spreads)


def _likeness(part: Part) -> tuple[object, ...]:
    return part.kind, part.title, part.device_id, part.logical_cpus, part.compute_units, part.partitions, part.simulated


def _member(node: _Name, part: Part, measures: Sequence[Measure]) -> Member:
    member = Member(*node, part.id, part.title, simulated=part.simulated)
    if failed := [measure for measure in measures if measure.failed]:
        worst = max(failed, key=lambda measure: measure.outcome.is_wrong)
        member.flag, member.detail = Flag.FAILED, f"{work_of(worst).title}: {retold(worst.problem)}"
    elif any(measure.verified for measure in measures):
        member.verified = True
    elif tried := [m for m in measures if m.outcome is not Outcome.CANCELLED and m.role != "contrast"]:
        member.flag, member.detail = Flag.UNVERIFIED, retold(tried[0].problem)
    return member


def _flag_the_untested(runners: Sequence[_Runner]) -> None:
    if 2 * sum(runner.member.verified for runner in runners) >= len(runners):
        for member in (runner.member for runner in runners if not (runner.member.verified or runner.member.flag)):
            member.flag, member.detail = Flag.UNVERIFIED, _("Its likes were verified, but nothing on this one was.")


class _Lag(NamedTuple):
    # The logarithm of a device's rate over the median of the others'.
    log_speed: float
    alone_is_slow: bool
    work: Work


def _rank(runners: Sequence[_Runner]) -> list[Spread]:
    """Sets each member's speed, and flags the slow."""
    rates: dict[_Case, dict[int, float]] = defaultdict(dict)
    for at, runner in enumerate(runners):
        for case, rate in _rates(runner.measures):
            rates[case][at] = rate
    lags: dict[int, list[_Lag]] = defaultdict(list)
    spreads = []
    for case, found in rates.items():
        ordered = sorted(found.values())
        middle, model = median(ordered), runners[0].member.model
        spreads.append(Spread(model, case.work, case.runtime, case.unit, len(found), ordered[0], middle, ordered[-1]))
        scatter = _MAD_TO_DEVIATION * median(abs(math.log(rate / middle)) for rate in ordered)
        # Two devices scatter by half their gap, whatever it is.
        limit = max(math.log1p(ONE_CASE_MARGIN), _SCATTERS * scatter if len(found) > 2 else 0)
        for at, rate in found.items() if len(found) > 1 else ():
            log_speed = math.log(rate / _median_without(ordered, rate))
            lags[at].append(_Lag(log_speed, log_speed < -limit, case.work))
    for at, runner in enumerate(runners):
        _judge_speed(runner, lags[at])
    return spreads


def _rates(measures: Sequence[Measure]) -> Iterator[tuple[_Case, float]]:
    repeats: dict[_Case, list[Measure]] = defaultdict(list)
    for measure in measures:
        work = work_of(measure)
        # A peak chooses its own number of threads.
        threads = measure.threads if work.shape else None
        repeats[_Case(work, measure.runtime, threads, measure.work_unit)].append(measure)
    return ((case, rate) for case, runs in repeats.items() if (rate := showing(runs, Clock.DEVICE).rate_per_s))


def _median_without(ordered: Sequence[float], own: float) -> float:
    place, others = bisect_left(ordered, own), len(ordered) - 1
    return fmean(ordered[at + (at >= place)] for at in ((others - 1) // 2, others // 2))


def _judge_speed(runner: _Runner, lags: Sequence[_Lag]) -> None:
    member = runner.member
    if not lags:
        member.detail = _("No like device ran the same cases, so its speed is not judged.")
        return
    member.speed = math.exp(fmean(lag.log_speed for lag in lags))
    if member.speed < 1 / (1 + RUN_TO_RUN_MARGIN):
        text = _("Its rates are {gap} below those of its likes.").format(gap=percent(1 - member.speed))
    elif slow := min((lag for lag in lags if lag.alone_is_slow), default=None):
        gap = percent(1 - math.exp(slow.log_speed))
        text = _("In {case} it is {gap} below its likes.").format(case=slow.work.title, gap=gap)
    else:
        return
    if cause := next((cause for measure in runner.measures for cause in measure.disturbances), None):
        text += " " + _("Its timing was disturbed by {cause}.").format(cause=retold(cause))
    member.flag, member.detail = Flag.SLOW, text


def _missing(read: dict[_Name, Summary]) -> Iterator[Member]:
    """Among nodes with the same CPU. One that has only other accelerators is another kind of node."""
    groups: dict[str, dict[_Name, Counter[str]]] = defaultdict(dict)
    for name, summary in read.items():
        cpu = next((part.title for part in summary.parts if part.kind is DeviceKind.CPU), "")
        cards = (p.title for p in summary.parts if p.kind not in (DeviceKind.CPU, DeviceKind.DISPLAY))
        groups[cpu][name] = Counter(cards)
    for group in groups.values():
        # What every node has, such as built-in graphics, does not make any of them another kind.
        shared = set.intersection(*map(set, group.values()))
        for model in dict.fromkeys(model for cards in group.values() for model in cards):
            counts = {name: cards[model] for name, cards in group.items() if model in cards}
            usual = max(Counter(counts.values()).items(), key=lambda seen: (seen[1], seen[0]))[0]
            without = [name for name, cards in group.items() if model not in cards and cards.keys() <= shared]
            # Where most nodes have none, they were built that way.
            counts |= dict.fromkeys(without if len(without) <= len(counts) else (), 0)
            for name, count in counts.items():
                if count < usual:
                    text = _("This node has {count}, where its likes have {usual}.").format(count=count, usual=usual)
                    yield Member(*name, "", model, Flag.MISSING, text)
