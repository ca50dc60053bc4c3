"""What the Selector found and decided, as tables."""

from collections import Counter
from collections.abc import Sequence
from statistics import median

from sv_gui.engine.selector.crossover import Reign, reigns
from sv_gui.engine.selector.prediction import Predictor
from sv_gui.evidence.contrast import RUN_TO_RUN_MARGIN
from sv_gui.evidence.quantities import duration, percent, whole
from sv_gui.evidence.record import Experiment
from sv_gui.evidence.selection import MISS_FACTOR, MISS_SLACK_NS, PARTS, Decision, Part, Selection, Spent, is_miss
from sv_gui.evidence.standing import Status, Tone
from sv_gui.evidence.statistics import p99_rank
from sv_gui.export.tables import NOTHING, Cell, Table
from sv_gui.language import N_, _, ngettext, retold
from sv_gui.operations.load import load_of
from sv_gui.operations.signatures import SIGNATURES

WAYS = {False: N_("all sent"), True: N_("weights kept")}
_PART_NAMES: dict[Part, str] = {
    "prepare": N_("preparing"),
    "copy_in": N_("copying in"),
    "upload": N_("upload"),
    "compute": N_("compute"),
    "retrieval": N_("retrieval"),
    "copy_out": N_("copying out"),
    "overhead": N_("overhead"),
}
_BASES = {"fastest": N_("lowest prediction"), "forced": N_("forced"), "repays": N_("its set-up is repaid")}
_MOST_MISSES = 10


def selector_tables(experiment: Experiment) -> list[Table]:
    if not (selection := experiment.selection):
        return []
    tables = (reigns_table, calibration_table, requests_table, misses_table, remarks_table)
    return [table(selection) for table in tables]


def _time(time_ns: float) -> str:
    return duration(time_ns / 1e9)


def _size(shape: Sequence[int]) -> str:
    return "×".join(map(str, shape))


def ways_of(selection: Selection) -> list[bool]:
    """Whether weights are kept, for each way that was calibrated."""
    return sorted({point.kept for place in selection.destinations for point in place.points})


def _certainty(reign: Reign) -> str:
    if reign.surely_from is None:
        return _("no clear lead")
    if reign.perhaps_from == reign.surely_from:
        return _("clear throughout")
    return _("starts between {low} and {high}").format(low=reign.perhaps_from, high=reign.surely_from)


def _repaid(reign: Reign) -> str:
    if reign.destination.path == "in_process":
        return NOTHING
    each = [
        ngettext("{count:,} request of {side}", "{count:,} requests of {side}", count).format(count=count, side=side)
        for side, count in reign.repays.items()
    ]
    return "; ".join(each) or NOTHING


def reigns_table(selection: Selection) -> Table:
    rows: list[Sequence[Cell]] = []
    for kept in ways_of(selection):
        found = reigns(selection, kept)
        for reign in found:
            place, sizes = reign.destination, f"{reign.first}–{reign.last}"
            rows.append((_(WAYS[kept]), sizes, place.name, _certainty(reign), _time(place.warm_up_ns), _repaid(reign)))
        rows += [
            (_(WAYS[kept]), _("none"), place.name, _("never the fastest"), _time(place.warm_up_ns), _("never"))
            for place in selection.destinations
            if not any(reign.destination is place for reign in found)
        ]
    note = _(
        "By request time: from the caller's arrays to a new one. Size 1024 stands for {shape}. "
        "A lead is clear above {margin}, by which runs can differ, and above the calibration's own scatter. "
        "Calibration promises nothing about one request."
    )
    signature = SIGNATURES.get(selection.operation)
    return Table(
        _("Where {operation} in {dtype} finishes first").format(operation=selection.operation, dtype=selection.dtype),
        (_("Operands"), _("Sizes"), _("Destination"), _("Certainty"), _("Warm-up"), _("Repaid after")),
        rows,
        note.format(
            shape=_size(signature.from_side(1024)) if signature else NOTHING, margin=percent(RUN_TO_RUN_MARGIN)
        ),
        frozenset({_("Sizes"), _("Warm-up")}),
    )


def calibration_table(selection: Selection) -> Table:
    columns: dict[str, dict[tuple[int, ...], str]] = {}
    for place in selection.destinations:
        for point in place.points:
            name = _("{destination}, kept").format(destination=place.name) if point.kept else place.name
            if point.side:
                columns.setdefault(name, {})[point.shape] = _time(median(s.request_ns for s in point.samples))
    shapes = sorted({point.shape for place in selection.destinations for point in place.points if point.side})
    note = _(
        "Medians, without each size's first request. A destination is not timed past the size at which it grows "
        "slow; larger ones are predicted in proportion. Verifying and calibrating took {time}."
    )
    return Table(
        _("Calibration: request time by size"),
        (_("Size"), *columns),
        [(_size(shape), *(times.get(shape, NOTHING) for times in columns.values())) for shape in shapes],
        note.format(time=_time(selection.calibration_ns)),
        frozenset(columns),
    )


def _summary_row(name: str, served: Sequence[tuple[Decision, int, Spent]]) -> Sequence[Cell]:
    times = sorted(spent.request_ns for _decision, _predicted, spent in served)
    tail = p99_rank(len(times), 1)
    return (
        name,
        whole(len(served)),
        _time(sum(predicted for _decision, predicted, _spent in served)),
        _time(sum(times)),
        _time(median(times)),
        NOTHING if tail is None else _time(times[tail]),
        f"{median(spent.request_ns / predicted for _decision, predicted, spent in served):.2f}×",
        whole(sum(is_miss(predicted, spent.request_ns) for _decision, predicted, spent in served)),
    )


def requests_table(selection: Selection) -> Table:
    served = list(selection.served())
    groups = {place.name: [s for s in served if s[0].chosen == place.name] for place in selection.destinations}
    rows = [_summary_row(name, group) for name, group in groups.items() if group]
    figures = (_("Requests"), _("Predicted"), _("Actual"), "p50", "p99", _("Actual/predicted"), _("Misses"))
    note = _(
        "Predicted and actual are totals, and their ratio is the median one. A miss is off by more than {factor}× "
        "plus {slack}, either way. p99 needs 100 requests."
    ).format(factor=MISS_FACTOR, slack=_time(MISS_SLACK_NS))
    if selection.requests > len(selection.decisions):
        latest = _("These are the latest {kept:,} of {count:,}.")
        note = f"{latest.format(kept=len(selection.decisions), count=selection.requests)} {note}"
    return Table(
        _("Requests after calibration"),
        (_("Destination"), *figures),
        [*rows, _summary_row(_("all"), served)] if len(rows) > 1 else rows,
        note,
        frozenset(figures),
    )


def misses_table(selection: Selection, most: int = _MOST_MISSES) -> Table:
    misses = [found for found in selection.served() if is_miss(found[1], found[2].request_ns)]
    misses.sort(key=lambda found: -abs(found[2].request_ns - found[1]))
    operation, dtype, rows = selection.operation, selection.dtype, []
    predictors = {place.name: Predictor(operation, dtype, place) for place in selection.destinations if misses}
    for decision, predicted, spent in misses[:most]:
        usual = predictors[decision.chosen or ""].parts_ns(load_of(operation, dtype, decision.shape), decision.kept)
        late = spent.request_ns > predicted
        gaps = {part: spent.part_ns(part) - usual[part] for part in PARTS}
        part = (max if late else min)(gaps, key=gaps.__getitem__)
        where = _("{time} more in {phase}") if late else _("{time} less in {phase}")
        where = where.format(time=_time(abs(gaps[part])), phase=_(_PART_NAMES[part]))
        times = (_time(predicted), _time(spent.request_ns))
        rows.append((whole(decision.number), _size(decision.shape), decision.chosen or "", *times, where))
    return Table(
        _("The largest misses"),
        (_("Request"), _("Size"), _("Destination"), _("Predicted"), _("Actual"), _("Where it fell")),
        rows,
        _("The phase that differed most from its calibration. That is where the time went, not why."),
        frozenset({_("Request"), _("Predicted"), _("Actual")}),
    )


def remarks_table(selection: Selection) -> Table:
    rows = [(name, _("takes no request"), retold(cause)) for name, cause in selection.refusals.items()]
    rows += [(name, _("old calibration discarded"), retold(why)) for name, why in selection.discarded.items()]
    declined = Counter(
        found
        for decision in selection.decisions
        for found in (decision.refusals or {}).items()
        if selection.refusals.get(found[0]) != found[1]
    )
    for (name, cause), count in declined.most_common(_MOST_MISSES):
        what = ngettext("refused {count:,} request", "refused {count:,} requests", count).format(count=count)
        rows.append((name, what, retold(cause)))
    drifted = _("By request {number:,}, sizes near {size} took {factor:,.2f}× their calibrated time.")
    rows += [
        (d.destination, _("drifted"), drifted.format(number=d.after_request, size=_size(d.shape), factor=d.factor))
        for d in selection.drifts[-_MOST_MISSES:]
    ]
    return Table(_("Refusals and drift"), (_("Destination"), _("What happened"), _("Detail")), rows)


def decisions_table(selection: Selection, latest: int) -> Table:
    names = [place.name for place in selection.destinations]

    def row(decision: Decision) -> Sequence[Cell]:
        predicted = dict(zip(names, decision.predicted_ns, strict=False))
        causes = " ".join(f"{name}: {retold(cause)}" for name, cause in (decision.refusals or {}).items())
        unanswered = Status(_("Refused"), Tone.DOUBT, causes) if causes else Status(_("Cancelled"), Tone.NEUTRAL)
        return (
            whole(decision.number),
            _size(decision.shape),
            _(WAYS[decision.kept]),
            *(_time(time) if (time := predicted.get(name)) else NOTHING for name in names),
            decision.chosen or unanswered,
            _time(decision.spent.request_ns) if decision.spent else NOTHING,
            " · ".join(filter(None, (_(_BASES[decision.basis]), causes))),
        )

    note = _("Under each destination stands its predicted time, with any set-up. The record holds every decision.")
    return Table(
        _("Decisions"),
        (_("Request"), _("Size"), _("Operands"), *names, _("Chosen"), _("Actual"), _("Why")),
        [row(decision) for decision in selection.decisions[-latest:]],
        note,
        frozenset({_("Request"), _("Actual"), *names}),
    )
