"""What a plan expected, beside what the run found."""

from collections.abc import Sequence

from sv_gui.evidence.expectations import judge_expectations
from sv_gui.evidence.hardware import Device
from sv_gui.evidence.record import Experiment, Result
from sv_gui.evidence.standing import Status, Tone
from sv_gui.export.tables import Cell, Table
from sv_gui.language import _


def expectation_table(
    experiment: Experiment, devices: Sequence[Device], results: Sequence[Result], *, running: bool = False
) -> Table:
    """While the run goes on, nothing is decided: a later result may still meet an expectation, or break it."""
    met, unmet = Status(_("Met"), Tone.GOOD), Status(_("Not met"), Tone.BAD)
    if running:
        met = unmet = Status(_("Still running"), Tone.NEUTRAL)
    rows: list[list[Cell]] = [
        [judged.device, judged.wanted, met if judged.met else unmet, judged.found]
        for judged in judge_expectations(experiment, devices, results)
    ]
    note = _("Only verified results of real devices count. Each operation and format counts at its best rate.")
    return Table(_("Expectations"), [_("Device"), _("Expected"), _("Result"), _("Found")], rows, note)
