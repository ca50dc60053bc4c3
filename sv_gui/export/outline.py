"""What a report says, and in which order. HTML, PDF and Markdown each set it in their own way."""

import dataclasses
from collections.abc import Iterator, Sequence

from sv_gui.evidence.hardware import Device
from sv_gui.evidence.record import Record, Result
from sv_gui.evidence.standing import (
    LIMIT_OF_VERIFY,
    device_status,
    record_headline,
    result_status,
    results_of,
    shortfalls,
)
from sv_gui.evidence.vocabulary import Clock, Outcome, Stage
from sv_gui.evidence.wording import reworded
from sv_gui.export import explanation, tables
from sv_gui.export.blocks import Block, Bullets, Card, Cards, Facts, Figures, Fold, Grid, Heading, Outline, Paragraph
from sv_gui.export.chart_data import trace_of
from sv_gui.export.figures import chart_figure, latency_figure, split_figures
from sv_gui.export.study_charts import study_charts
from sv_gui.export.study_tables import study_tables
from sv_gui.inventory.describe import facts, platform_facts
from sv_gui.language import N_, _, ngettext, translation_notice

_ENDINGS = {"complete": N_("run complete"), "stopped": N_("run stopped"), "interrupted": N_("run interrupted")}
_STRIP_HEIGHT = 110


def report_outline(record: Record) -> Outline:
    record = reworded(record)
    attempted = _attempted(record)
    blocks = [
        *_verdicts(record),
        *_studies(record),
        *_charts(record),
        *_titled(tables.results_table(attempted), linked=True),
        *_coverage(record),
        *([Heading(_("Evidence and conditions for each result"))] if attempted else []),
        *(_evidence(result, at, record.results) for at, result in enumerate(attempted)),
        *_machine(record),
        *_provenance(record),
    ]
    return Outline(_byline(record), record_headline(record), blocks)


def summary_outline(record: Record) -> Outline:
    """The verdicts and the tables alone."""
    record = reworded(record)
    blocks = [*_verdicts(record), *_studies(record), *_titled(tables.results_table(_attempted(record)))]
    return Outline(_byline(record), record_headline(record), [*blocks, *_unsupported(record)])


def _attempted(record: Record) -> list[Result]:
    return [result for result in record.results if result.outcome is not Outcome.UNSUPPORTED]


def _byline(record: Record) -> str:
    parts = [_("SV GUI report"), record.started.replace("T", " ").replace("+00:00", " UTC"), _(_ENDINGS[record.status])]
    if record.machine.label:
        parts.append(_("“{label}” (the user's statement)").format(label=record.machine.label))
    return " · ".join([*parts, *translation_notice()])


def _titled(table: tables.Table, level: int = 2, *, linked: bool = False) -> list[Block]:
    note = [Paragraph(table.note, quiet=True)] if table.note else []
    return [Heading(table.title, level), Grid(table, linked), *note] if table.rows else []


def _verdicts(record: Record) -> Iterator[Block]:
    def cards(devices: Sequence[Device]) -> Cards:
        return Cards([Card(device.title, device.id, device_status(device, record.results)) for device in devices])

    yield Paragraph(
        _(
            "Verified means that the device's output was checked and found right, and that a witness places the "
            "work on that device."
        )
    )
    yield cards([device for device in record.devices if device.stage is not Stage.DETECTED])
    if detected := [device for device in record.devices if device.stage is Stage.DETECTED]:
        yield Heading(_("Detected only"))
        yield Paragraph(
            _(
                "The system lists these devices. Nothing was computed on them, so this report says nothing of "
                "whether they work."
            )
        )
        yield cards(detected)
    if lines := shortfalls(record):
        yield from (Heading(_("What fell short")), Bullets(lines))
    if record.notes.strip():
        yield from (Heading(_("Notes")), Paragraph(record.notes))


def _studies(record: Record) -> Iterator[Block]:
    for experiment in record.experiments:
        for table in study_tables(experiment, record.devices, record.results):
            yield from _titled(table)


def _charts(record: Record) -> Iterator[Block]:
    moved = [result for result in record.results if result.threads is None and result.times(Clock.UPLOAD)]
    if figures := [*map(chart_figure, study_charts(record)), *split_figures(moved)]:
        yield Figures(figures, _("Charts"))


def _coverage(record: Record) -> Iterator[Block]:
    grids = [tables.grid_table(f"{d.title} ({d.id})", results_of(d, record.results)) for d in record.devices]
    if blocks := [block for grid in grids if len(grid.headings) > 1 for block in _titled(grid, 3)]:
        yield from (Heading(_("Operations and formats")), *blocks)
    yield from _unsupported(record)


def _unsupported(record: Record) -> Iterator[Block]:
    lines = [
        f"{result.device}, {result.operation} {result.dtype}: {result.reason}"
        for result in record.results
        if result.outcome is Outcome.UNSUPPORTED
    ]
    if count := len(lines):
        title = ngettext("Why {count} case is unsupported", "Why {count} cases are unsupported", count)
        yield Fold(title.format(count=count), None, [Bullets(lines)])


def _evidence(result: Result, at: int, results: Sequence[Result]) -> Fold:
    blocks: list[Block] = [Paragraph(result.reason)]
    if checks := explanation.check_lines(result):
        blocks.append(Facts([(line, line.detail) for line in checks]))
    if result.rate_per_s is not None and (trace := trace_of(result)):
        strip = dataclasses.replace(latency_figure(trace, _STRIP_HEIGHT), caption=_("Latency of each sample"))
        blocks.append(Figures([strip]))
    rows = explanation.speed_rows(result, results) + explanation.arithmetic_rows(result)
    blocks.append(Facts(rows + explanation.condition_rows(result)))
    title = f"{result.id} · {result.device} · {result.runtime} · {tables.case_title(result)}"
    return Fold(title, result_status(result), blocks, at, open=at == 0 or (result.failed and not result.injected_fault))


def _machine(record: Record) -> Iterator[Block]:
    yield from (Heading(_("The machine")), Facts(platform_facts(record.machine)))
    used = {result.device for result in record.results if result.facts.checks or result.verified}
    for device in record.devices:
        title = _("{name} ({id}): used") if device.id in used else _("{name} ({id}): visible, not used")
        yield from (Heading(title.format(name=device.title, id=device.id), 3), Facts(facts(device)))
    rows = [
        (report.runtime, " ".join([", ".join(map(" ".join, report.versions.items())), report.error or ""]).strip())
        for report in record.runtimes
    ]
    if rows:
        yield from (Heading(_("Runtimes"), 3), Facts(rows))


def _provenance(record: Record) -> Iterator[Block]:
    maker = _("SV GUI {version}, rules {rules}, format {format}").format(
        version=record.app_version, rules=record.rules_version, format=record.schema_version
    )
    yield Heading(_("This record"))
    yield Facts([(_("Id"), record.id), (_("Digest"), record.digest), (_("Made by"), maker)])
    yield Paragraph(_(LIMIT_OF_VERIFY), quiet=True)
