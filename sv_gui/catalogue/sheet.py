"""What the catalogue states about a device, laid out for reading."""

from typing import NamedTuple

from sv_gui.catalogue.models import catalogue, find_family, find_model
from sv_gui.catalogue.peaks import FORMATS, StatedFigure, stated_bandwidth, stated_peak
from sv_gui.evidence.hardware import Device
from sv_gui.evidence.quantities import grouped
from sv_gui.evidence.vocabulary import Unit
from sv_gui.language import N_

PEAK_COLUMNS = (N_("Format"), N_("General units"), N_("Matrix unit"), N_("Matrix unit, sparse"))
_NO_FIGURE = N_("no figure")


class Sheet(NamedTuple):
    facts: list[tuple[str, str]]
    # One row to a format, under PEAK_COLUMNS. A number in brackets refers to `sources`.
    peaks: list[tuple[str, ...]]
    sources: list[str]


def stated_sheet(device: Device) -> Sheet:
    family, model = find_family(device), find_model(device)
    if family is None:
        return Sheet([(N_("Catalogue"), N_("No entry for this device"))], [], [])
    sources: list[str] = []

    def cited(text: str, source: str) -> str:
        if source not in sources:
            sources.append(source)
        return f"{text} [{sources.index(source) + 1}]"

    def rate(figure: StatedFigure | None, dtype: str, otherwise: str) -> str:
        if figure is None:
            return otherwise
        return cited(grouped(f"{figure.value / 1e12:,g} {'TOPS' if 'int' in dtype else 'TFLOPS'}"), figure.source)

    facts = [(N_("Design"), family.name), (N_("Matrix unit"), family.matrix_unit or N_("None"))]
    if family.matrix_formats:
        facts.append((N_("Its formats"), ", ".join(family.matrix_formats)))
    if family.note:
        source = str(catalogue().sources[family.source]) if family.source else None
        facts.append((N_("Note"), cited(family.note, source) if source else family.note))
    if model is None:
        facts.append((N_("Peaks"), N_("None listed for this exact model")))
        return Sheet(facts, [], sources)
    facts.append((N_("Catalogue model"), model.name))
    if bandwidth := stated_bandwidth(device):
        facts.append((N_("Memory bandwidth"), cited(grouped(f"{bandwidth.value / 1e9:,g} GB/s"), bandwidth.source)))
    if model.note:
        facts.append((N_("Note"), model.note))
    if device.partitions or device.virtual_function:
        facts.append((N_("Note"), N_("The figures are for the whole card, not for a part of it.")))
    peaks: list[tuple[str, ...]] = []
    for dtype in FORMATS:
        general, matrix = (stated_peak(device, dtype, unit) for unit in (Unit.GENERAL, Unit.MATRIX))
        if general or matrix:
            missing = _NO_FIGURE if dtype in family.matrix_formats else N_("not supported")
            sparse = stated_peak(device, dtype, Unit.MATRIX, sparse=True)
            rates = (
                rate(general, dtype, _NO_FIGURE),
                rate(matrix, dtype, missing),
                rate(sparse, dtype, missing),
            )
            peaks.append((dtype, *rates))
    return Sheet(facts, peaks, sources)


def numbered_sources(sheet: Sheet) -> list[tuple[str, str]]:
    return [(f"[{number}]", source) for number, source in enumerate(sheet.sources, 1)]
