"""One result in plain words: each check, the witness, the clocks, and how to repeat it."""

from collections.abc import Sequence

from sv_gui.evidence.checks import DenseCheck, PrecisionCheck
from sv_gui.evidence.contrast import CLOCK_TITLES, contrast_of, speed_up_text
from sv_gui.evidence.findings import findings
from sv_gui.evidence.model_facts import MODEL
from sv_gui.evidence.quantities import duration, memory, percent
from sv_gui.evidence.record import Result
from sv_gui.evidence.standing import Status, Tone
from sv_gui.evidence.statistics import Statistics
from sv_gui.evidence.verdict import emulation
from sv_gui.evidence.vocabulary import Clock, Outcome, Phase, Timing
from sv_gui.export.model_rows import Rows, cost_rows, equivalence_rows, identity_rows, repeat_command
from sv_gui.language import N_, _, ngettext, retold
from sv_gui.operations.signatures import SIGNATURES
from sv_gui.protocol.variants import STOCK

_BASES = {
    "counter": N_("witnessed by a hardware counter"),
    "kernel_name": N_("witnessed by the kernel's name"),
    "inferred": N_("inferred"),
    "none": N_("no witness"),
}
_STOPS = {
    "settled": N_("the median had settled to ±1% (separate runs differ by more)"),
    "time_budget": N_("its time was up"),
    "sample_limit": N_("it had reached the limit of samples"),
}
_TIMINGS = {
    Timing.VALID: (N_("Timing valid"), Tone.GOOD),
    Timing.DISTURBED: (N_("Timing disturbed"), Tone.DOUBT),
    Timing.INVALID: (N_("Timing invalid"), Tone.BAD),
}
_BEHAVIOURS = {"nearest": N_("nearest"), "truncation": N_("truncation"), "kept": N_("kept"), "flushed": N_("flushed")}


def check_lines(result: Result) -> list[Status]:
    """Empty where nothing was computed."""
    if not result.facts.checks:
        return []
    lines = []
    for found in findings(result, result.facts):
        tone = Tone.GOOD if found.outcome is Outcome.PASSED else Tone.BAD if found.outcome.is_wrong else Tone.NEUTRAL
        lines.append(Status(found.title, tone, found.text))
    if result.timing is not None:
        word, tone = _TIMINGS[result.timing]
        lines.append(Status(_(word), tone, result.timing_reason))
    return lines


def _times_text(times: Statistics) -> str:
    count, batch = times.samples, times.calls_per_sample
    if batch > 1:
        text = ngettext(
            "median {median}, from {count:,} mean of {batch} calls each, so no p99",
            "median {median}, from {count:,} means of {batch} calls each, so no p99",
            count,
        )
    elif times.p99_s:
        text = _("median {median}, p99 {tail}, from {count:,} calls")
    else:
        text = ngettext(
            "median {median}, slowest {tail}, from {count:,} call",
            "median {median}, slowest {tail}, from {count:,} calls",
            count,
        )
    return text.format(
        median=duration(times.median_s), tail=duration(times.p99_s or times.max_s), count=count, batch=batch
    )


def _by(times: str, source: str) -> str:
    return _("{times}; by {source}.").format(times=times, source=retold(source))


def speed_rows(result: Result, results: Sequence[Result]) -> Rows:
    facts, rows = result.facts, []
    if result.rate_per_s is None or facts.method is None:
        return []
    contrast = contrast_of(result, results)
    for clock, title in CLOCK_TITLES.items():
        if (series := facts.times(clock)) and clock in result.statistics:
            text = _by(_times_text(result.statistics[clock]), series.source)
            if contrast and clock in contrast.speed_ups:
                gain = speed_up_text(contrast.speed_ups[clock])
                text += " " + _("Against the CPU in {dtype}: {gain}.").format(dtype=contrast.cpu.dtype, gain=gain)
            rows.append((_("Per token") if facts.model else _(title), text))
    if facts.model:
        rows += cost_rows(facts.model)
    elif facts.method.in_place:
        rows.append((_("Other clocks"), _("The data starts and ends in the host's memory, so they equal this one.")))
    if first := facts.times(Clock.DEVICE, Phase.FIRST_CALL):
        rows.append((_("First call"), _by(duration(first.times_ns[0] / 1e9), first.source)))
    if search := facts.search:
        text = ngettext(
            "the best of {count:,} trial, in {time}.", "the best of {count:,} trials, in {time}.", search.trials
        )
        text = text.format(count=search.trials, time=duration(search.spent_s))
        rows.append((_("Chosen as"), " ".join((text, *map(retold, search.notes)))))
    if facts.stopped_by:
        rows.append((_("Stopped when"), f"{_(_STOPS[facts.stopped_by])}."))
    if use := facts.activity:
        own = _("not attributable") if use.own_share is None else percent(use.own_share)
        total = _("unknown") if use.total_share is None else percent(use.total_share)
        text = _("this test {own}, in total {total}").format(own=own, total=total)
        rows.append((_("Device use"), text + f" ({retold(use.note)})" * bool(use.note) + "."))
    return rows


def arithmetic_rows(result: Result) -> Rows:
    facts, unit, rows = result.facts, result.facts.unit, equivalence_rows(result)
    if facts.witness and not facts.model:
        rows.append((_("Unit"), f"{retold(unit.name)}; {_(_BASES[unit.basis])}: {retold(unit.detail)}."))
    if why := emulation(facts):
        rows.append((_("Emulated"), f"{retold(why)}."))
    if (precision := facts.check(PrecisionCheck)) and precision.observed_bits:
        found = precision.fingerprint
        traits = {
            _("input bits"): precision.observed_bits,
            _("accumulator bits"): found.accumulator_bits,
            _("rounding"): found.rounding and _(_BEHAVIOURS[found.rounding]),
            _("subnormal inputs"): found.subnormals and _(_BEHAVIOURS[found.subnormals]),
        }
        unshown = _("not shown by this case")
        rows.append(
            (_("Fingerprint"), "; ".join(f"{name}: {value or unshown}" for name, value in traits.items()) + ".")
        )
    if dense := facts.check(DenseCheck):
        rows.append((_("Tolerance"), retold(dense.derivation)))
    return rows


def condition_rows(result: Result) -> Rows:
    facts, method, signature = result.facts, result.facts.method, SIGNATURES.get(result.operation)
    size = result.size + (f" ({'×'.join(signature.dimensions)})" if signature else "")
    if result.operation == MODEL:
        size = _("{count} new tokens").format(count=result.size)
    case = _("{operation}, {size}, {dtype}, on {device}")
    rows = [(_("Case"), case.format(operation=result.operation, size=size, dtype=result.dtype, device=result.device))]
    rows += identity_rows(facts.model) if facts.model else []
    if method:
        held = _("{data} of data, {planned} planned on the device")
        rows += [
            (_("Call"), f"{retold(method.call)}; {retold(method.arithmetic)}"),
            (_("Data"), _("seed {seed}, recipe {recipe}").format(seed=result.seed, recipe=method.recipe)),
            (_("Memory"), held.format(data=memory(method.memory_bytes), planned=memory(method.planned_bytes))),
            (_("Software"), ", ".join(f"{name} {version}" for name, version in method.versions.items())),
        ]
    if result.threads:
        rows.append((_("Threads"), str(result.threads)))
    if result.injected_fault:
        rows.append((_("Injected fault"), result.injected_fault))
    elif method and (command := repeat_command(result, facts.model) if facts.model else _run_command(result)):
        rows.append((_("Repeat with"), command))
    return rows


def _run_command(result: Result) -> str | None:
    # Only a record's own plain names go into something that people will paste into a shell.
    plain = (result.device + result.runtime + result.operation + result.dtype).replace("-", "").isalnum()
    if result.variant != STOCK or result.simulated or not plain:
        return None
    options = f"--device {result.device} --runtime {result.runtime} --op {result.operation} --dtype {result.dtype}"
    options += f" --size {'x'.join(map(str, result.shape))} --seed {result.seed}"
    return f"sv-gui run {options}" + f" --threads {result.threads}" * bool(result.threads)
