"""The stated peak above which a rate can only be a fault in the timing."""

from sv_gui.catalogue.peaks import stated_bandwidth, stated_peak
from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import Ceiling, Facts
from sv_gui.evidence.hardware import Device, Route
from sv_gui.evidence.verdict import emulation
from sv_gui.language import N_
from sv_gui.operations.formats import FORMATS

# Peaks are stated at a nominal boost clock, which cool or overclocked cards pass by up to a quarter.
HEADROOM = 1.35
# With less data than this many caches, enough of it stays in cache to beat the memory's rate.
_CACHES_TO_OVERFLOW = 4


def ceiling_for(device: Device, route: Route, case: Case, facts: Facts) -> Ceiling:
    assert facts.method is not None
    form = FORMATS[case.dtype]
    if case.operation == "transfer":
        return Ceiling(peak_per_s=None, source=N_("the catalogue has no figure for the link"))
    if facts.method.work_unit != "B":
        # A dense format's figure does not hold when another format's instructions did the work.
        other = emulation(facts) is not None and form.arithmetic == form.name
        figure = None if other else stated_peak(device, form.arithmetic, facts.unit.unit, form.sparse)
    elif (figure := stated_bandwidth(device)) and (
        route.cache_bytes is None or facts.method.work < _CACHES_TO_OVERFLOW * route.cache_bytes
    ):
        return Ceiling(peak_per_s=None, source=N_("the data may fit in the cache"))
    if figure is None:
        return Ceiling(peak_per_s=None, source=N_("the catalogue has no figure for this device, unit and format"))
    return Ceiling(peak_per_s=figure.value, headroom=max(HEADROOM, figure.headroom), source=figure.source)
