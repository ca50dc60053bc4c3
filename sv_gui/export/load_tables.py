"""The tables of a peak search, a soak and an acceptance test."""

from collections.abc import Sequence

from sv_gui.evidence.acceptance import bad_words_text, criteria
from sv_gui.evidence.checks import MemoryCheck, SoakCheck
from sv_gui.evidence.contrast import CLOCK_TITLES
from sv_gui.evidence.hardware import Device
from sv_gui.evidence.peaks import Peak, peaks, share_of_stated
from sv_gui.evidence.quantities import duration, energy, percent, rate
from sv_gui.evidence.readings import Sensor
from sv_gui.evidence.record import Experiment, Result
from sv_gui.evidence.soak import calls_per_s, sensor_spread, throttled_shares
from sv_gui.evidence.standing import Status, Tone, result_status
from sv_gui.evidence.vocabulary import Clock
from sv_gui.export.tables import NOTHING, Cell, Table, case_title, operation_text, rate_text
from sv_gui.language import N_, _, ngettext, retold


def _with_share(result: Result | None) -> str:
    share = share_of_stated(result)
    return NOTHING if result is None else rate_text(result) + (f" ({percent(share)})" if share else "")


def _normal(peak: Peak) -> Cell:
    if failed := next((r for r in (peak.burst, peak.sustained) if r and r.rate_per_s is None), None):
        return result_status(failed)
    if peak.is_normal is None:
        return _("no stated peak to go by")
    if peak.is_normal:
        return _("yes")
    return Status(_("No: under {share} of its peak").format(share=percent(peak.normal_share)), Tone.DOUBT)


def peak_table(results: Sequence[Result]) -> Table:
    rows: list[list[Cell]] = []
    for peak in peaks(results):
        best = peak.burst
        threads = best.threads and ngettext("{count} thread", "{count} threads", best.threads).format(
            count=best.threads
        )
        call = ", ".join(filter(None, (best.runtime, best.size, threads or "")))
        rows.append(
            [
                best.device,
                operation_text(best),
                best.dtype,
                _with_share(best),
                _with_share(peak.sustained),
                _normal(peak),
                call,
            ]
        )
        if best.operation == "copy" and best.rate_per_s and best.facts.method:
            for clock in (Clock.UPLOAD, Clock.RETRIEVAL):
                if times := best.times(clock):
                    speed = rate(best.facts.method.work / 2 / times.median_s, "B")
                    rows.append(
                        [
                            best.device,
                            _(CLOCK_TITLES[clock]).lower(),
                            best.dtype,
                            speed,
                            NOTHING,
                            NOTHING,
                            _("from and to reused buffers"),
                        ]
                    )
    headings = [
        _("Device"),
        _("Operation"),
        _("Format"),
        _("Burst"),
        _("Sustained"),
        _("Is this normal?"),
        _("Found at"),
    ]
    note = _("In brackets, the share of the stated peak: dense against dense, and sparse against sparse.")
    return Table(_("Peak rates, verified"), headings, rows, note, frozenset({_("Burst"), _("Sustained")}))


def _soak_facts(result: Result, soak: SoakCheck) -> dict[str, Cell]:
    def spread(sensor: Sensor, scale: float, unit: str) -> str:
        if found := sensor_spread(soak, sensor):
            text = _("{mean:,.0f} {unit} ({low:,.0f} to {high:,.0f})")
            return text.format(mean=found.mean / scale, unit=unit, low=found.low / scale, high=found.high / scale)
        return _("unknown: {reason}").format(reason=retold(soak.unknown.get(sensor, N_("no sensor"))))

    def errors(sensor: Sensor) -> str:
        if found := sensor_spread(soak, sensor):
            return _("{new:.0f} new, {before:.0f} before").format(new=found.high - found.low, before=found.low)
        return spread(sensor, 1, "")

    method, power, tested = (
        result.facts.method,
        sensor_spread(soak, Sensor.POWER),
        result.facts.check(MemoryCheck),
    )
    per_s = calls_per_s(soak) * method.work if method and result.rate_per_s else None
    unit = method.work_unit if method else ""
    throttled = [
        _("{cause}, {share} of the time").format(cause=_(cause), share=percent(share))
        for cause, share in throttled_shares(soak).items()
    ]
    load = _("{case} for {time}, concurrent with others") if soak.concurrent else _("{case} for {time}")
    no_energy = _("unknown: there is no power reading") if per_s else _("unknown: there is no verified rate")
    return {
        _("Verdict"): result_status(result),
        _("Load"): load.format(case=case_title(result), time=duration(soak.span_s)),
        _("Outputs"): _("{compared:,} compared, {wrong:,} wrong").format(
            compared=soak.calls, wrong=len(soak.mismatches)
        ),
        _("Rate, comparing included"): rate(per_s, unit) if per_s else NOTHING,
        _("Energy"): f"{energy(power.mean / per_s)}/{unit}" if per_s and power else no_energy,
        _("Clock"): spread(Sensor.CLOCK, 1e6, "MHz"),
        _("Temperature"): spread(Sensor.TEMPERATURE, 1, "°C"),
        _("Power"): spread(Sensor.POWER, 1, "W"),
        _("Held back by"): "; ".join(throttled) or _("nothing that the driver reports"),
        _("Corrected ECC errors"): errors(Sensor.ECC_CORRECTED),
        _("Uncorrected ECC errors"): errors(Sensor.ECC_UNCORRECTED),
        _("Memory test"): bad_words_text(tested) if tested else _("not run"),
    }


def soak_table(results: Sequence[Result]) -> Table:
    rows = [
        [result.device, name, value]
        for result in results
        if (soak := result.facts.check(SoakCheck))
        for name, value in _soak_facts(result, soak).items()
    ]
    return Table(_("Soak"), [_("Device"), _("What"), _("Found")], rows)


def mismatch_table(results: Sequence[Result], most: int = 50) -> Table:
    found = [(r.device, m) for r in results if (soak := r.facts.check(SoakCheck)) for m in soak.mismatches]
    rows = [[device, duration(m.after_s), str(m.row), str(m.column)] for device, m in found[:most]]
    note = _("The first {shown} of {count:,}. The record holds them all.").format(shown=most, count=len(found))
    return Table(
        _("Mismatches"), [_("Device"), _("After"), _("Row"), _("Column")], rows, note if len(found) > most else ""
    )


def acceptance_table(experiment: Experiment, devices: Sequence[Device], results: Sequence[Result]) -> Table:
    words: dict[bool | None, Cell] = {False: Status(_("Fail"), Tone.BAD), True: _("pass"), None: _("cannot tell")}
    found = sorted(criteria(experiment, devices, results), key=lambda criterion: criterion.met is not False)
    return Table(
        _("Acceptance"), [_("Criterion"), _("Result"), _("Found")], [[c.title, words[c.met], c.text] for c in found]
    )
