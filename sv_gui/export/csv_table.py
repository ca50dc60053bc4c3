"""A record as CSV: a row for each result, or for each sample. Names and values are English, and numbers are raw."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from sv_gui.evidence.case import Shape
from sv_gui.evidence.checks import DenseCheck
from sv_gui.evidence.record import Record, Result
from sv_gui.evidence.selection import Selection
from sv_gui.evidence.vocabulary import Clock, Phase
from sv_gui.export.plain_text import lines_of
from sv_gui.language import ENGLISH, speaking

# Where commas are decimal signs, a spreadsheet starts a cell after each semicolon and line break, quoted or not.
_FORMULA = re.compile(r'(^|[;\n])(?=[ "]*[=+\-@＝＋－＠])')
_Column = Callable[[Result], object]


def _statistic(name: str, clock: Clock = Clock.DEVICE) -> _Column:
    """As in the reports, a result that is not verified has no figures of speed."""
    return lambda result: getattr(result.times(clock), name, None) if result.rate_per_s is not None else None


def _field(name: str) -> _Column:
    return lambda result: getattr(result, name)


def _of_method(name: str) -> _Column:
    return lambda result: getattr(result.facts.method, name, None)


_CASE: dict[str, _Column] = {
    "result": _field("id"),
    **{name: _field(name) for name in ("device", "runtime", "operation", "variant", "dtype")},
    "size": lambda result: "x".join(map(str, result.shape)),
    **{name: _field(name) for name in ("threads", "role", "simulated", "injected_fault", "stage", "outcome", "timing")},
}
_SERIES = ("clock", "phase", "calls_per_sample")
_FIGURES: dict[str, _Column] = {
    "rate_per_s": _field("rate_per_s"),
    "work_unit": _of_method("work_unit"),
    **{
        name: _statistic(name)
        for name in ("median_s", "median_low_s", "median_high_s", "min_s", "max_s", "p99_s", "samples")
    },
    "calls_per_sample": _statistic("calls_per_sample"),
    **{f"{clock}_median_s": _statistic("median_s", clock) for clock in Clock if clock is not Clock.DEVICE},
    "unit": lambda result: result.facts.unit.unit,
    "unit_basis": lambda result: result.facts.unit.basis,
    "emulated": _field("emulated"),
    "relative_error": lambda result: getattr(result.facts.check(DenseCheck), "relative_error", None),
    "memory_bytes": _of_method("memory_bytes"),
    **{name: _field(name) for name in ("seed", "reason", "timing_reason")},
}


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return _FORMULA.sub(r"\1'", "\n".join(lines_of(value))) if isinstance(value, str) else value


def _written(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(headings)
    writer.writerows(rows)
    # Without the mark, Excel reads UTF-8 as the local code page.
    return file.getvalue().encode("utf-8-sig")


def csv_bytes(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    return _written(headings, ([_cell(value) for value in row] for row in rows))


@speaking(ENGLISH)
def results_csv(record: Record) -> bytes:
    columns = _CASE | _FIGURES
    names = {device.id: device.title for device in record.devices}
    rows = (
        [
            *(record.id, record.started, record.status, record.machine.label, names.get(result.device)),
            *(column(result) for column in columns.values()),
            record.notes if at == 0 else None,
        ]
        for at, result in enumerate(record.results)
    )
    headings = ["record", "started", "status", "label", "device_name", *columns, "notes"]
    return csv_bytes(headings, rows)


def _series_of_results(record: Record) -> Iterator[tuple[dict[str, object], Sequence[int]]]:
    for result in record.results:
        case = {name: column(result) for name, column in _CASE.items()}
        for series in result.facts.series:
            yield case | {name: getattr(series, name) for name in _SERIES}, series.times_ns


def _series_of_requests(selection: Selection) -> Iterator[tuple[dict[str, object], Sequence[int]]]:
    """A Selector's requests are no results, so they have no verdict."""

    def columns(destination: str, shape: Shape, kept: bool, phase: str) -> dict[str, object]:
        device, _slash, runtime = destination.partition("/")
        case = {"device": device, "runtime": runtime, "operation": selection.operation, "dtype": selection.dtype}
        series = {"clock": Clock.REQUEST, "phase": phase, "calls_per_sample": 1}
        return {**case, **series, "size": "x".join(map(str, shape)), "operands": "kept" if kept else "sent"}

    for destination in selection.destinations:
        for point in destination.points:
            for phase, requests in ((Phase.FIRST_CALL, [point.first]), (Phase.CALIBRATION, point.samples)):
                yield columns(destination.name, point.shape, point.kept, phase), [r.request_ns for r in requests]
    for decision, predicted_ns, spent in selection.served():
        decided = {"request": decision.number, "predicted_ns": predicted_ns}
        yield columns(decision.chosen or "", decision.shape, decision.kept, "dispatch") | decided, [spent.request_ns]


def samples_csv(record: Record) -> bytes:
    selections = [experiment.selection for experiment in record.experiments if experiment.selection]
    names = [*_CASE, *_SERIES, *(("operands", "request", "predicted_ns") if selections else ())]

    def rows() -> Iterator[Sequence[object]]:
        for columns, times_ns in chain(_series_of_results(record), *map(_series_of_requests, selections)):
            start = [_cell(value) for value in (record.id, *map(columns.get, names))]
            yield from ((*start, number, time_ns) for number, time_ns in enumerate(times_ns, 1))

    return _written(["record", *names, "sample", "time_ns"], rows())
