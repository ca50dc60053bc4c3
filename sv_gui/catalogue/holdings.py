"""The user's own catalogue: manufacturer, device and configuration, built from their records."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from sv_gui.evidence.quantities import whole
from sv_gui.evidence.standing import Status, Tone
from sv_gui.evidence.summary import Measure, Part, Summary, Work, fullest_copies, work_of
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.language import _, ngettext, retold


class Appearance(NamedTuple):
    """One device in one record."""

    path: Path
    summary: Summary
    part: Part


class Proof(NamedTuple):
    """One case on one software stack, over every experiment that tried it."""

    work: Work
    runtime: str
    version: str
    threads: int | None
    # Each try with the record that holds it, the newest first.
    tries: list[tuple[Measure, Appearance]]

    @property
    def failures(self) -> list[tuple[Measure, Appearance]]:
        return [found for found in self.tries if found[0].failed]

    @property
    def telling(self) -> tuple[Measure, Appearance]:
        """The newest failure; or else the best verified rate; or else the newest try."""
        return max(self.failures or self.tries, key=lambda found: (found[0].verified, found[0].rate() or 0))


@dataclass
class Configuration:
    """One model of device as it was set up: its size, its driver and its platform."""

    manufacturer: str
    device: str
    title: str
    # The newest first.
    appearances: list[Appearance] = field(default_factory=list)

    @property
    def key(self) -> tuple[str, str, str]:
        return self.manufacturer, self.device, self.title

    @cached_property
    def tries(self) -> list[tuple[Measure, Appearance]]:
        return [(measure, seen) for seen in self.appearances for measure in seen.summary.measures_of(seen.part)]

    @property
    def experiments(self) -> dict[str, Appearance]:
        """By id, so that two like cards in one experiment count it once."""
        return {measure.experiment: seen for measure, seen in self.tries}

    @property
    def status(self) -> Status:
        measures = [measure for measure, _seen in self.tries]
        if failed := sum(measure.failed for measure in measures):
            return Status(
                ngettext("{count} case failed", "{count} cases failed", failed).format(count=failed), Tone.BAD
            )
        if any(measure.verified for measure in measures):
            return Status(_("Verified"), Tone.GOOD)
        return Status(_("Not verified") if measures else _("Not tested"), Tone.NEUTRAL)

    @property
    def proofs(self) -> list[Proof]:
        found: dict[tuple[Work, str, str, int | None], list[tuple[Measure, Appearance]]] = defaultdict(list)
        for measure, seen in self.tries:
            if measure.outcome is not Outcome.CANCELLED:
                version = seen.summary.versions.get(measure.runtime, {}).get(measure.runtime, "")
                found[work_of(measure), measure.runtime, version, measure.threads].append((measure, seen))
        proofs = [Proof(*key, tries) for key, tries in found.items()]
        return sorted(proofs, key=lambda proof: (not proof.failures, not proof.telling[0].verified, proof.work))


class Holdings(NamedTuple):
    configurations: list[Configuration]
    # Each once, on however many sheets it appears.
    experiments: int


def holdings(records: Sequence[tuple[Path, Summary]]) -> Holdings:
    """Simulated devices are no hardware, and have no place here."""
    paths = {summary.digest: path for path, summary in records}
    fullest = fullest_copies(summary for _path, summary in records)
    found: dict[tuple[str, str, str], Configuration] = {}
    experiments: set[str] = set()
    for summary in sorted(fullest.values(), key=lambda summary: summary.started, reverse=True):
        path = paths[summary.digest]
        experiments.update(measure.experiment for measure in summary.measures if not measure.simulated)
        for part in summary.parts:
            if not part.simulated:
                key = (part.manufacturer or _("Unknown manufacturer"), retold(part.title), _title(part, summary))
                found.setdefault(key, Configuration(*key)).appearances.append(Appearance(path, summary, part))
    return Holdings([found[key] for key in sorted(found)], len(experiments))


def _title(part: Part, summary: Summary) -> str:
    machine, threads, partitions = summary.machine, part.logical_cpus or 0, part.partitions
    words = (
        threads and ngettext("{count} thread", "{count} threads", threads).format(count=threads),
        # Whole gibibytes, since what the system reserves differs from one start to the next.
        part.memory_bytes and f"{whole(max(1, part.memory_bytes / 2**30))} GiB",
        partitions and ngettext("{count} partition", "{count} partitions", partitions).format(count=partitions),
        part.driver_version and _("driver {version}").format(version=part.driver_version),
        machine.system,
        machine.notebook,
        machine.container,
        machine.hypervisor,
        machine.cloud,
        machine.system_model,
    )
    return ", ".join(dict.fromkeys(str(word) for word in words if word))
