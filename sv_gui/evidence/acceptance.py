"""Whether a machine is the one that was bought or rented, and in good health."""

import re
from collections.abc import Iterator, Sequence
from statistics import geometric_mean, median

from msgspec import Struct

from sv_gui.evidence.checks import MemoryCheck, SoakCheck
from sv_gui.evidence.hardware import Device
from sv_gui.evidence.peaks import peaks, share_of_stated
from sv_gui.evidence.quantities import duration, memory, percent
from sv_gui.evidence.readings import Sensor
from sv_gui.evidence.record import Experiment, Result
from sv_gui.evidence.soak import sensor_spread
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.evidence.wording import why_no_rate
from sv_gui.language import _, ngettext

SIBLING_GAP = 0.10
# A card sold with 80 GB shows about 79.6 GiB, and less with ECC on.
MEMORY_SHORTFALL = 0.08
# After a model's number, these words make it another product.
_OTHER_MODEL = frozenset({"laptop", "mobile", "ti", "super", "d", "xt", "xtx", "gre"})


class Criterion(Struct, frozen=True):
    title: str
    # None where the machine gives no way to tell.
    met: bool | None
    text: str


def _words(name: str) -> list[str]:
    plain = re.sub(r"(\d)\s+gb\b", r"\1gb", name.lower())
    return re.findall(r"[a-z\d]+", re.sub(r"sxm\d", "sxm", plain))


def is_model(device: Device, model: str) -> bool:
    """By whole words, so that an A10 is neither an A100 nor an A10G."""
    wanted, named = _words(model), _words(device.name)
    if {"h100", "h200"} & set(named) and not {"pcie", "nvl"} & set(named):
        # NVIDIA names only the other forms.
        named.append("sxm")
    spans = {"".join(named[a:b]) for a in range(len(named)) for b in range(a + 1, len(named) + 1)}
    unexpected = [word for word in named if word in _OTHER_MODEL and not any(w.endswith(word) for w in wanted)]
    return bool(wanted) and all(word in spans for word in wanted) and not unexpected


def criteria(experiment: Experiment, devices: Sequence[Device], results: Sequence[Result]) -> list[Criterion]:
    tested = [device for device in devices if device.id in experiment.asked.devices]
    found = list(_as_expected(experiment, tested))
    for device in tested:
        own = [result for result in results if result.device == device.id]
        found += [Criterion(f"{device.id}: {c.title}", c.met, c.text) for c in _health(own)]
    return found + list(_siblings(tested, results))


def _as_expected(experiment: Experiment, tested: Sequence[Device]) -> Iterator[Criterion]:
    expected, names = (
        experiment.expected,
        ", ".join(dict.fromkeys(device.name for device in tested)) or _("none"),
    )
    matching = [device for device in tested if not expected.model or is_model(device, expected.model)]
    if expected.model:
        text = _("Expected {expected}; found {found}.").format(expected=expected.model, found=names)
        yield Criterion(_("Model"), 0 < len(matching) == len(tested), text)
    if expected.count:
        count = sum(device.sockets or 1 for device in matching)
        text = _("Expected {expected}; found {found}.").format(expected=expected.count, found=count)
        if missing := max(0, expected.count - count):
            text += " " + ngettext("{count:,} device missing.", "{count:,} devices missing.", missing).format(
                count=missing
            )
        yield Criterion(_("Count"), not missing, text)
    if expected.memory_gb:
        sizes = [device.memory_bytes or 0 for device in tested] or [0]
        enough = min(sizes) >= (1 - MEMORY_SHORTFALL) * expected.memory_gb * 1e9
        least = memory(min(sizes)) if min(sizes) else _("unknown")
        text = _("Expected {expected:g} GB each; the least is {least}.").format(
            expected=expected.memory_gb, least=least
        )
        yield Criterion(_("Memory size"), enough, text)


def _health(own: Sequence[Result]) -> Iterator[Criterion]:
    tried = [result for result in own if result.outcome is not Outcome.UNSUPPORTED]
    bad = next((result for result in tried if result.failed or not result.verified), None)
    if bad:
        yield Criterion(_("results"), False, f"{bad.operation} {bad.dtype}: {why_no_rate(bad)}")
    else:
        text = ngettext("{count:,} case verified.", "{count:,} cases verified.", len(tried))
        yield Criterion(_("results"), bool(tried), text.format(count=len(tried)))
    if judged := [peak for peak in peaks(own) if peak.is_normal is not None]:
        lowest = min(judged, key=lambda peak: (share_of_stated(peak.burst) or 0) / peak.normal_share)
        share = percent(share_of_stated(lowest.burst) or 0)
        text = _("The lowest is {case}, at {share} of the stated peak.")
        case = f"{lowest.burst.operation} {lowest.burst.dtype}"
        yield Criterion(_("rates"), lowest.is_normal, text.format(case=case, share=share))
    soaked = next((result for result in own if result.role == "soak"), None)
    tested, soak = (soaked and soaked.facts.check(MemoryCheck)), (soaked and soaked.facts.check(SoakCheck))
    if tested:
        yield Criterion(_("memory"), not tested.bad_words, f"{bad_words_text(tested)}.")
    if not soak:
        yield Criterion(_("soak"), False, _("It did not run."))
        return
    if not tested:
        yield Criterion(_("memory"), None, _("This runtime has no memory test."))
    compared = ngettext(
        "{wrong:,} of {count:,} output differed in {time}.",
        "{wrong:,} of {count:,} outputs differed in {time}.",
        soak.calls,
    ).format(wrong=len(soak.mismatches), count=soak.calls, time=duration(soak.span_s))
    yield Criterion(_("soak"), not soak.mismatches, compared)
    if soaked and soaked.threads is None:
        yield _link(soak)
    if errors := sensor_spread(soak, Sensor.ECC_UNCORRECTED):
        text = _("{count:.0f} uncorrected since the driver was loaded.").format(count=errors.high)
        yield Criterion(_("ECC errors"), not errors.high, text)
    else:
        yield Criterion(_("ECC errors"), None, _("There is no counter to read."))


def bad_words_text(tested: MemoryCheck) -> str:
    text = ngettext("{count:,} bad word in {size}", "{count:,} bad words in {size}", tested.bad_words)
    return text.format(count=tested.bad_words, size=memory(tested.size_bytes))


def _link(soak: SoakCheck) -> Criterion:
    """An idle card slows its link down, so only the best seen under load counts."""
    sensors = (Sensor.PCIE_GENERATION, Sensor.PCIE_WIDTH)
    seen = [spread.high for sensor in sensors if (spread := sensor_spread(soak, sensor))]
    most = [soak.limits[sensor] for sensor in sensors if sensor in soak.limits]
    if len(seen) + len(most) < 4:
        return Criterion(_("PCIe link"), None, _("The driver does not report it."))
    text = _("Generation {seen} under load; it can do generation {most}.").format(
        seen="{:.0f} ×{:.0f}".format(*seen), most="{:.0f} ×{:.0f}".format(*most)
    )
    return Criterion(_("PCIe link"), seen[0] >= most[0] and seen[1] >= most[1], text)


def _siblings(tested: Sequence[Device], results: Sequence[Result]) -> Iterator[Criterion]:
    for name in dict.fromkeys(device.name for device in tested):
        alike = {d.id: [result for result in results if result.device == d.id] for d in tested if d.name == name}
        for title, rates_of in ((_("Siblings, burst rates"), _burst_rates), (_("Siblings, soak rates"), _soak_rates)):
            gaps = _gaps({device: rates for device, own in alike.items() if (rates := rates_of(own))})
            slow = [
                _("{device} is {share} below the others").format(device=d, share=percent(gap))
                for d, gap in gaps.items()
                if gap >= SIBLING_GAP
            ]
            if gaps:
                none = _("None of {count} is {share} below the others")
                text = "; ".join(slow) or none.format(count=len(gaps), share=percent(SIBLING_GAP))
                yield Criterion(title, not slow, f"{text}.")


def _gaps(rates: dict[str, dict[str, float]]) -> dict[str, float]:
    """By the geometric mean of the rates that all of them have, which one noisy run cannot tip."""
    shared = set.intersection(*map(set, rates.values())) if len(rates) > 1 else set()
    scores = {device: geometric_mean(found[key] for key in shared) for device, found in rates.items() if shared}
    return {d: 1 - score / median(s for other, s in scores.items() if other != d) for d, score in scores.items()}


def _burst_rates(own: Sequence[Result]) -> dict[str, float]:
    return {f"{r.operation} {r.dtype}": r.rate_per_s for r in (peak.burst for peak in peaks(own)) if r.rate_per_s}


def _soak_rates(own: Sequence[Result]) -> dict[str, float]:
    """By the device's clock, in the second half, when a badly cooled card has slowed down."""
    return {
        result.dtype: method.work / max(1, median(w.fastest_ns for w in soak.windows[len(soak.windows) // 2 :]))
        for result in own
        if result.rate_per_s and (soak := result.facts.check(SoakCheck)) and (method := result.facts.method)
    }
