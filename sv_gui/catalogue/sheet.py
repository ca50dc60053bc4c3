"""What the catalogue states about a device, laid out for reading."""

from typing import NamedTuple

from sv_gui.catalogue.models import catalogue, find_family, find_model
from sv_gui.catalogue.peaks import FORMATS, StatedFigure, stated_bandwidth, stated_peak
from sv_gui.evidence.hardware import Device
from sv_gui.evidence.quantities import grouped
from sv_gui.evidence.vocabulary import Unit
from sv_gui.language import N_, _, retold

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
        return Sheet([(_("Catalogue"), _("No entry for this device"))], [], [])
    sources: list[str] = []

    def cited(text: str, source: str) -> str:
        if source not in sources:
            sources.append(source)
        return f"{text} [{sources.index(source) + 1}]"

    def rate(figure: StatedFigure | None, dtype: str, otherwise: str) -> str:
        if figure is None:
            return otherwise
        return cited(grouped(f"{figure.value / 1e12:,g} {'TOPS' if 'int' in dtype else 'TFLOPS'}"), figure.source)

    facts = [(_("Design"), family.name), (_("Matrix unit"), retold(family.matrix_unit or N_("None")))]
    if family.matrix_formats:
        facts.append((_("Its formats"), ", ".join(family.matrix_formats)))
    if family.note:
        source = str(catalogue().sources[family.source]) if family.source else None
        facts.append((_("Note"), cited(retold(family.note), source) if source else retold(family.note)))
    if model is None:
        facts.append((_("Peaks"), _("None listed for this exact model")))
        return Sheet(facts, [], sources)
    facts.append((_("Catalogue model"), model.name))
    if bandwidth := stated_bandwidth(device):
        facts.append((_("Memory bandwidth"), cited(grouped(f"{bandwidth.value / 1e9:,g} GB/s"), bandwidth.source)))
    if model.note:
        facts.append((_("Note"), retold(model.note)))
    if device.partitions or device.virtual_function:
        facts.append((_("Note"), _("The figures are for the whole card, not for a part of it.")))
    peaks: list[tuple[str, ...]] = []
    for dtype in FORMATS:
        general, matrix = (stated_peak(device, dtype, unit) for unit in (Unit.GENERAL, Unit.MATRIX))
        if general or matrix:
            missing = _(_NO_FIGURE) if dtype in family.matrix_formats else _("not supported")
            sparse = stated_peak(device, dtype, Unit.MATRIX, sparse=True)
            rates = (
                rate(general, dtype, _(_NO_FIGURE)),
                rate(matrix, dtype, missing),
                rate(sparse, dtype, missing),
            )
            peaks.append((dtype, *rates))
    return Sheet(facts, peaks, sources)


def numbered_sources(sheet: Sheet) -> list[tuple[str, str]]:
    return [(f"[{number}]", retold(source)) for number, source in enumerate(sheet.sources, 1)]
