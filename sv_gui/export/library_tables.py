"""The history of saved records, and a device's sheet, as plain text cells."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from sv_gui.catalogue.holdings import Appearance, Configuration, Proof
from sv_gui.evidence.entry import Entry
from sv_gui.evidence.quantities import rate
from sv_gui.evidence.standing import Status, Tone
from sv_gui.evidence.summary import Ended, Measure, Summary, work_of
from sv_gui.evidence.vocabulary import Outcome, display_name
from sv_gui.export.plain_text import one_line
from sv_gui.export.tables import NOTHING, Cell, Table
from sv_gui.language import N_, _, retold

HISTORY_COLUMNS = (N_("Started (UTC)"), N_("Study"), N_("Verdict"), N_("Devices"), N_("Machine"), N_("Notes"))
_STUDIES = {
    "run": N_("Test"),
    "units": N_("Units"),
    "selftest": N_("Self-test"),
    "peak": N_("Peak"),
    "soak": N_("Soak"),
    "accept": N_("Acceptance"),
    "select": N_("Selector"),
    "model": N_("Model"),
    "compare": N_("Comparison"),
}


def study_text(summary: Summary) -> str:
    return ", ".join(_(_STUDIES[kind]) for kind in dict.fromkeys(summary.experiments.values()))


def machine_text(summary: Summary) -> str:
    return summary.machine.label or summary.machine.id[:8] or _("unknown")


def entry_status(entry: Entry) -> Status:
    if entry.reading is None:
        return Status(_("Checking…"), Tone.NEUTRAL)
    return (
        entry.summary.status if entry.summary else Status(_("Does not verify"), Tone.BAD, retold(entry.reading.problem))
    )


def history_row(entry: Entry) -> list[Cell]:
    if (summary := entry.summary) is None:
        return [entry.when or NOTHING, NOTHING, entry_status(entry), NOTHING, NOTHING, entry.path.name]
    # The accelerators first: they are what a run is remembered by.
    titles = Counter(retold(part.title) for part in reversed(summary.tested))
    devices = ", ".join(title if count == 1 else f"{count} × {title}" for title, count in titles.items())
    notes = one_line(summary.notes.strip()[:200])
    return [summary.when, study_text(summary), summary.status, devices or NOTHING, machine_text(summary), notes]


def _folded(text: str) -> str:
    """Without case or accents, and with a size written in one way."""
    text = text.casefold().replace("×", "x")
    return text if text.isascii() else re.sub("[\u0300-\u036f\ufeff]", "", unicodedata.normalize("NFKD", text))


def search_text(entry: Entry) -> str:
    words: list[object] = [entry.path.name, entry.when, entry_status(entry).word]
    if summary := entry.summary:
        machine = summary.machine
        words += (summary.id, summary.notes, study_text(summary), *summary.experiments.values(), machine.label)
        words += (summary.status.detail, "fail failed" * (summary.ended is Ended.FAILED))
        words += (machine.id[:8], machine.system, machine.notebook, machine.cloud, machine.system_model)
        words += (word for part in summary.parts for word in (part.id, part.manufacturer, part.title))
        words += (f"{runtime} {versions.get(runtime, '')}" for runtime, versions in summary.versions.items())
        words += (work.title for work in set(map(work_of, summary.measures)))
        words += {"x".join(map(str, measure.shape)) for measure in summary.measures}
    return _folded("\n".join(str(word) for word in words if word))


def holds_words(text: str, search: str) -> bool:
    words = re.sub(r"(?<=\d)\s*x\s*(?=\d)", "x", _folded(search)).split()
    return all(word.strip(",;\"'“”") in text for word in words)


def measure_status(measure: Measure) -> Status:
    if measure.verified:
        return Status(_("Verified, emulated") if measure.emulated else _("Verified"), Tone.GOOD)
    word = _("Invalid timing") if measure.outcome is Outcome.PASSED else display_name(measure.outcome)
    quiet = measure.outcome in (Outcome.UNSUPPORTED, Outcome.CANCELLED)
    return Status(word, Tone.BAD if measure.failed else Tone.NEUTRAL if quiet else Tone.DOUBT, retold(measure.problem))


def proof_table(proofs: Sequence[Proof]) -> Table:
    rows: list[list[Cell]] = []
    for proof in proofs:
        measure, seen = proof.telling
        verified, per_s = sum(tried.verified for tried, _seen in proof.tries), measure.rate()
        rows.append(
            [
                proof.work.title,
                f"{proof.runtime} {proof.version}",
                measure_status(measure),
                rate(per_s, measure.work_unit) + " *" * bool(measure.disturbances) if per_s else NOTHING,
                _("{verified} of {tries}").format(verified=verified, tries=len(proof.tries)),
                "×".join(map(str, measure.shape)),
                str(proof.threads or NOTHING),
                seen.summary.when,
            ]
        )
    headings = [_("Case"), _("Runtime"), _("Verdict"), _("Best rate"), _("Verified")]
    headings += [_("Size"), _("Threads"), _("Record")]
    note = _(
        "Each row holds for that case and software alone. One failure takes its rate away. * marks disturbed timing."
    )
    return Table(_("What was verified"), headings, rows, note, frozenset({_("Best rate"), _("Threads")}))


def experiment_table(configuration: Configuration) -> tuple[Table, list[Appearance]]:
    """With the record of each row."""
    tried: dict[str, list[Measure]] = {}
    for measure, _seen in configuration.tries:
        tried.setdefault(measure.experiment, []).append(measure)
    experiments, rows = configuration.experiments, list[list[Cell]]()
    for experiment, seen in experiments.items():
        measures, summary = tried[experiment], seen.summary
        counts = {"verified": sum(measure.verified for measure in measures), "tries": len(measures)}
        tone = Tone.BAD if any(m.failed for m in measures) else Tone.GOOD if counts["verified"] else Tone.NEUTRAL
        contrast = all(measure.role == "contrast" for measure in measures)
        study = _("Contrast for an accelerator") if contrast else _(_STUDIES[summary.experiments[experiment]])
        verified = Status(_("{verified} of {tries}").format_map(counts), tone)
        rows.append([summary.when, study, verified, machine_text(summary), one_line(summary.notes.strip()[:80])])
    headings = [_("Started (UTC)"), _("Study"), _("Verified"), _("Machine"), _("Notes")]
    return Table(_("Experiments"), headings, rows), list(experiments.values())
