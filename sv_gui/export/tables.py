"""A record's tables as plain text cells, shared by the window, the terminal and the report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from sv_gui.evidence.checks import DenseCheck
from sv_gui.evidence.contrast import CLOCK_TITLES, WHOLE_CLOCKS, contrast_of, speed_up_text
from sv_gui.evidence.findings import DATA_MOVERS
from sv_gui.evidence.model_facts import MODEL
from sv_gui.evidence.quantities import duration, memory, rate
from sv_gui.evidence.record import Experiment, Result
from sv_gui.evidence.standing import Status, Tone, result_status, was_caught
from sv_gui.evidence.unit_gains import UnitGain, pairing_title, unit_gains
from sv_gui.evidence.vocabulary import Clock, Outcome, Timing, display_name
from sv_gui.evidence.wording import reworded
from sv_gui.language import N_, _, retold
from sv_gui.operations.formats import FORMATS
from sv_gui.operations.signatures import SIGNATURES
from sv_gui.protocol.faults import DESCRIPTIONS
from sv_gui.protocol.variants import CONTROLS, MATRIX_UNIT, STOCK

Cell = str | Status
NOTHING = "–"


@dataclass(frozen=True)
class Table:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    numeric: frozenset[str] = field(default_factory=frozenset)


def cell_text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else cell.text


def case_title(result: Result) -> str:
    return f"{operation_text(result)} {format_text(result)} {result.size}"


def operation_text(result: Result) -> str:
    return result.operation if result.variant == STOCK else f"{result.operation} ({retold(result.variant)})"


def format_text(result: Result) -> str:
    return _("int8 weights") if (result.operation, result.dtype) == (MODEL, "int8") else result.dtype


def rate_text(result: Result) -> str:
    if result.rate_per_s is None or result.facts.method is None:
        return NOTHING
    return rate(result.rate_per_s, result.facts.method.work_unit) + " *" * (result.timing is Timing.DISTURBED)


def _median_text(result: Result, clock: Clock) -> str:
    times = result.times(clock) if result.rate_per_s is not None else None
    return duration(times.median_s) if times else NOTHING


def _error_text(result: Result) -> str:
    dense = result.facts.check(DenseCheck)
    return NOTHING if dense is None else f"{float(dense.relative_error):.1e}" if dense.relative_error else "0"


def _unit_text(result: Result) -> str:
    unit = result.facts.unit
    if result.operation in DATA_MOVERS or result.facts.model:
        return NOTHING
    text = _("{unit} (inferred)") if unit.basis == "inferred" else "{unit}"
    return text.format(unit=retold(unit.name)) if result.verified else NOTHING


RESULT_COLUMNS: dict[str, Callable[[Result], Cell]] = {
    N_("Device"): lambda result: result.device,
    N_("Runtime"): lambda result: result.runtime,
    N_("Operation"): operation_text,
    N_("Size"): lambda result: result.size,
    N_("Format"): format_text,
    N_("Verdict"): result_status,
    N_("Median"): lambda result: _median_text(result, Clock.DEVICE),
    N_("Rate"): rate_text,
    N_("Unit"): _unit_text,
    N_("Rel. error"): _error_text,
    N_("Memory"): lambda result: memory(result.facts.method.memory_bytes) if result.facts.method else NOTHING,
}
NUMERIC_COLUMNS = frozenset({"Median", "Rate", "Rel. error", "Memory"})


def results_note(results: Sequence[Result]) -> str:
    disturbed = any(result.timing is Timing.DISTURBED for result in results)
    return _("* The timing was disturbed by other load, throttling or battery power.") * disturbed


def results_table(results: Sequence[Result]) -> Table:
    rows = [[cell(result) for cell in RESULT_COLUMNS.values()] for result in results]
    return Table(
        _("Results"), [*map(_, RESULT_COLUMNS)], rows, results_note(results), frozenset(map(_, NUMERIC_COLUMNS))
    )


def contrast_table(results: Sequence[Result]) -> Table:
    rows = [
        [
            found.result.device,
            case_title(found.result),
            f"{_median_text(found.cpu, Clock.DEVICE)} ({found.cpu.runtime} {found.cpu.dtype})",
            *(speed_up_text(found.speed_ups[c]) if c in found.speed_ups else NOTHING for c in WHOLE_CLOCKS),
        ]
        for result in results
        if (found := contrast_of(result, results))
    ]
    headings = [_("Device"), _("Case"), "CPU", *(_(CLOCK_TITLES[clock]) for clock in WHOLE_CLOCKS)]
    note = _("Against the CPU's fastest verified result at the same size. A gap under 15% is within run-to-run noise.")
    return Table(_("Does it beat the CPU?"), headings, rows, note)


def _grid_cell(results: Sequence[Result]) -> Cell:
    if not results:
        return _("not run")
    if failed := next((result for result in results if result.failed), None):
        return Status(_("failed"), Tone.BAD, result_status(failed).detail)
    if verified := [result for result in results if result.verified]:
        best = max(verified, key=lambda result: (not result.emulated, result.rate_per_s or 0))
        detail = _("{rate} at {size}").format(rate=rate_text(best), size=best.size)
        return Status(_("emulated") if best.emulated else _("native"), Tone.GOOD, detail)
    return Status(display_name(results[0].outcome).lower(), result_status(results[0]).tone, retold(results[0].reason))


def grid_table(title: str, results: Sequence[Result]) -> Table:
    """Operation by format, for the results of one device."""
    tried = [result for result in results if result.variant not in CONTROLS and result.outcome is not Outcome.CANCELLED]
    operations = [name for name in SIGNATURES if any(result.operation == name for result in tried)]
    rows = [
        [
            dtype,
            *(_grid_cell([r for r in tried if (r.operation, r.dtype) == (name, dtype)]) for name in operations),
        ]
        for dtype in FORMATS
        if any(result.dtype == dtype for result in tried)
    ]
    return Table(title, [_("Format"), *operations], rows, _("Native and emulated cells are verified."))


def _gain_cells(gain: UnitGain) -> list[Cell]:
    if gain.speed_up is None:
        return [NOTHING, NOTHING, _("no speed-up shown"), retold(gain.note)]
    speed_up = _("{ratio:.2f}× ({low:.2f} to {high:.2f})").format(ratio=gain.speed_up, low=gain.low, high=gain.high)
    return [duration(gain.matrix_s), duration(gain.general_s), speed_up, retold(gain.note)]


def units_table(experiment: Experiment, results: Sequence[Result]) -> Table:
    rows = [
        [gain.pairing.device, pairing_title(gain.pairing), "×".join(map(str, gain.shape)), *_gain_cells(gain)]
        for gain in unit_gains(experiment, results)
    ]
    rows += [
        [result.device, *[NOTHING] * 4, _("no speed-up shown"), retold(result.reason)]
        for result in results
        if result.variant == MATRIX_UNIT
    ]
    headings = [_("Device"), _("Comparison"), _("Size"), _("Matrix"), _("General"), _("Speed-up"), _("Witnessed")]
    note = _(
        "Clock: {clock}. The speed-up is the median of interleaved runs, with their range. "
        "Below 1, the general units are faster."
    ).format(clock=_(CLOCK_TITLES[experiment.clock]).lower())
    return Table(_("Matrix unit against general units"), headings, rows, note, frozenset({_("Matrix"), _("General")}))


def catch_of(result: Result) -> str:
    """The check that caught an injected fault."""
    return reworded(result).reason.partition(":")[0] if result.outcome.is_wrong else _("Clock")


def selftest_table(results: Sequence[Result]) -> Table:
    rows: list[list[Cell]] = []
    for fault, description in DESCRIPTIONS.items():
        tried = [r for r in results if r.injected_fault == fault and r.outcome is not Outcome.CANCELLED]
        caught = [result for result in tried if was_caught(result)]
        missed = [f"{r.device} {r.runtime} {r.dtype}" for r in tried if not was_caught(r)]
        if tried:
            word = _("{caught} of {count} caught").format(caught=len(caught), count=len(tried))
            by = ", ".join(missed or dict.fromkeys(map(catch_of, caught)))
            if missed:
                by = _("Missed: {cases}").format(cases=by)
            elif all(result.simulated for result in tried):
                by = _("{checks} (on a simulated device)").format(checks=by)
            rows.append([fault.value, _(description), Status(word, Tone.BAD if missed else Tone.GOOD), by])
    return Table(_("Injected faults"), [_("Fault"), _("What it does"), _("Result"), _("Caught by")], rows)
