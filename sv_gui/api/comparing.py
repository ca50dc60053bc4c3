"""Comparing two runs, two devices, or a fleet."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

from sv_gui.api.reading import Reader, as_paths, encodable, record_files
from sv_gui.api.records import record_of
from sv_gui.api.runs import PathLike, Run, conduct_with
from sv_gui.engine.lab import Lab
from sv_gui.engine.places import place_named
from sv_gui.evidence.comparison import Comparison, StoredSide, interleaved_comparison, stored_comparison
from sv_gui.evidence.fleet import Fleet, Node, Skipped, fleet_of
from sv_gui.evidence.record import Record
from sv_gui.evidence.summary import Summary, fullest_copies, summary_of
from sv_gui.language import N_, _, speaking
from sv_gui.store.folders import write_atomically
from sv_gui.studies.catalogue import clock_named
from sv_gui.studies.compare import compare_study

Source = Run | Record | PathLike
MAX_NODES = 100_000


class _Printable:
    """Tables at a prompt and in a notebook. The classes themselves lie in a layer that knows of none."""

    def __repr__(self) -> str:
        from sv_gui.export.comparison_report import print_compared
        from sv_gui.export.terminal import printed

        assert isinstance(self, Comparison | Fleet)
        return printed(lambda console: print_compared(console, self))

    def _repr_html_(self) -> str:
        from sv_gui.export.comparison_report import outline_of
        from sv_gui.export.html import render_template

        assert isinstance(self, Comparison | Fleet)
        return render_template("notebook.html.j2", outline=outline_of(self))


class _PrintableComparison(_Printable, Comparison):
    pass


class _PrintableFleet(_Printable, Fleet):
    pass


def names_a_device(source: Source) -> bool:
    """A file of that name comes first."""
    try:
        return isinstance(source, str) and not os.path.exists(source) and bool(place_named(source))
    except ValueError:
        return False


def compare_live(a: str, b: str, **options: Any) -> Run:
    """Runs two sides, such as "gpu0" and "cpu/numpy", in turns. `compare(run)` then gives the verdicts.

    Options: op, dtype, size, threads, seed, seconds, runs, clock.
    """
    return conduct_with(partial(compare_study, a, b), options)


def compare(
    a: Source, b: Source | None = None, *, device: str | Sequence[str] = (), clock: str | None = None, **options: Any
) -> Comparison:
    """Two devices, run now with the options of `compare_live`; two records; or two sides of one record.

    `device` picks from records: one for both sides or one for each, such as "gpu0" or "cpu/numpy".
    Raises RecordError for a record that does not verify.
    """
    devices = [device] if isinstance(device, str) else list(device)
    if b is not None and names_a_device(a) and names_a_device(b) and not devices:
        return compare(compare_live(str(a), str(b), clock=clock or "device", **options))
    if options:
        raise ValueError(f"{next(iter(options))} is for a live comparison, of two devices such as gpu0 and cpu/numpy.")
    return _PrintableComparison(**vars(_compare_stored([a] if b is None else [a, b], devices, clock)))


def _compare_stored(sources: Sequence[Source], devices: list[str], clock: str | None) -> Comparison:
    by = clock_named(str(clock or "device"))
    if len(devices) > 2:
        raise ValueError(N_(f"A comparison has two sides, so it takes one device or two, not {len(devices)}."))
    records = _verified(sources)
    summaries, names = list(map(summary_of, records)), _names(sources, records)
    if len(records) == 1 and not devices:
        for experiment in (found for found in records[0].experiments if found.kind == "compare"):
            if clock and by is not experiment.clock:
                raise ValueError(N_(f"This live comparison was made by the clock {experiment.clock}, not {by}."))
            return interleaved_comparison(experiment, records[0].results, summaries[0].parts)
    if len(records) == 1 and len(devices := devices or _own_sides(summaries[0])) != 2:
        tested = ", ".join(part.id for part in summaries[0].tested) or N_("no device")
        raise ValueError(N_(f"Give a second record, or name two devices or runtimes of this one. It tested {tested}."))
    devices = devices or [""]
    first, second = (_side(names[at], summaries[at], devices[at]) for at in (0, -1))
    return stored_comparison(first, second, by)


def _own_sides(summary: Summary) -> list[str]:
    """Its devices, the accelerator first; or its runtimes, if it tested one device."""
    if len(summary.tested) == 1:
        return list(summary.versions)
    return [part.id for part in reversed(summary.tested)]


def _verified(sources: Sequence[Source]) -> list[Record]:
    reader = Reader()
    with Lab() as lab:
        return [
            source.record
            if isinstance(source, Run)
            else reader.verified(record_of(source), N_("The record") if isinstance(source, Record) else source, lab)
            for source in sources
        ]


def _names(sources: Sequence[Source], records: Sequence[Record]) -> list[str]:
    """The plainest that tell the records apart."""
    paths = as_paths(source for source in sources if not isinstance(source, Run | Record))
    labels = [record.machine.label or "" for record in records]
    files = _short_names(paths) if len(paths) == len(sources) else []
    # The app's own file names are long, and say no more than the start does.
    own = any(record.id in name or record.digest[-16:] in name for record, name in zip(records, files, strict=False))
    starts = [record.started[:19].replace("T", " ") for record in records]
    for names in ([] if own else files, labels, starts, files):
        if all(names) and len(set(names)) == len(records):
            return names
    return [record.id[:8] for record in records]


def _short_names(paths: Sequence[Path]) -> list[str]:
    """Without the folder that they share."""
    parts = [Path(os.path.normpath(path.absolute())).parts for path in paths]
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*(p[:-1] for p in parts), strict=False))))
    return [encodable("/".join(found[shared:])) for found in parts]


def _side(name: str, summary: Summary, wanted: str) -> StoredSide:
    if not wanted:
        return StoredSide(name, summary)
    device, runtime = place_named(wanted)
    parts = [part for part in summary.tested if device in (None, part.id, part.kind)]
    if not parts or (device and len(parts) > 1):
        tested = ", ".join(part.id for part in summary.tested) or N_("no device")
        if parts:
            raise ValueError(N_(f"{name} has no results for one {wanted}. It tested {tested}."))
        raise ValueError(N_(f"{name} has no results for {wanted}. It tested {tested}."))
    if runtime and not any(measure.runtime == runtime for part in parts for measure in summary.measures_of(part)):
        raise ValueError(
            N_(f"{name} has no results for {wanted}. It used {', '.join(summary.versions) or 'no runtime'}.")
        )
    return StoredSide(name, summary, device and parts[0].id, runtime)


def fleet(*paths: PathLike, nodes: int | None = None) -> Fleet:
    """One record a node, given as files or folders. A record that does not verify is flagged, and stops nothing.

    `nodes` is how many there should be, so that one that wrote nothing is missed.
    """
    given = as_paths(paths)
    if nodes is not None and not (isinstance(nodes, int) and 1 <= nodes <= MAX_NODES):
        raise ValueError(N_(f"The number of nodes must be a whole number from 1 to {MAX_NODES:,}, not {nodes!r}."))
    if missing := next((path for path in given if not path.exists()), None):
        raise ValueError(N_(f"{missing} is missing."))
    found, skipped = _nodes(record_files(given))
    if not found:
        raise ValueError(N_(f"There is no SV GUI record in {', '.join(map(str, given[:3])) or 'what was given'}."))
    return _PrintableFleet(**vars(replace(fleet_of(found, nodes), skipped=skipped)))


def _nodes(files: Sequence[Path]) -> tuple[list[Node], list[Skipped]]:
    readings = Reader().readings(files)
    # A run's report, or its journal, may lie beside its record.
    fullest = fullest_copies(reading.summary for reading in readings if reading.summary)
    labels = Counter(summary.machine.label for summary in fullest.values())
    nodes, skipped, seen = [], [], set()
    for path, name, reading in zip(files, _short_names(files), readings, strict=True):
        file = encodable(str(path))
        if reading.foreign:
            skipped.append(Skipped(name, _("It is no record.")))
        elif (summary := reading.summary) is None:
            nodes.append(Node(name, file, None, reading.problem.replace(file, name)))
        elif summary.digest in seen or summary.extent < fullest[summary.id].extent:
            skipped.append(Skipped(name, _("Another file holds the same run.")))
        else:
            label = summary.machine.label
            nodes.append(Node(label if label and labels[label] == 1 else name, file, summary))
            seen.add(summary.digest)
    return nodes, skipped


def export_comparison(found: Comparison | Fleet, out: PathLike, *, language: str | None = None) -> Path:
    """Writes a report (.html, .pdf, .md) or the figures (.csv, .json). It never replaces a record."""
    from sv_gui.export.comparison_report import rendered, suffix_of

    suffix = suffix_of((path := as_paths([out])[0]).name)
    if suffix in (".json", ".html") and path.is_file() and not Reader().readings([path])[0].foreign:
        raise ValueError(N_(f"{path} seems to hold a record, which would be lost. Choose another name."))
    with speaking(language):
        write_atomically(path, rendered(found, suffix))
    return path
