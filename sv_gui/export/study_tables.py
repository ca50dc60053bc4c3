"""The tables that answer each kind of experiment's own question."""

from collections.abc import Sequence

from sv_gui.evidence.hardware import Device
from sv_gui.evidence.record import Experiment, Result
from sv_gui.export import load_tables, tables
from sv_gui.export.compare_tables import compare_tables
from sv_gui.export.expectation_table import expectation_table
from sv_gui.export.model_tables import model_tables
from sv_gui.export.selector_tables import selector_tables


def study_tables(experiment: Experiment, devices: Sequence[Device], results: Sequence[Result]) -> list[tables.Table]:
    """The most telling first, and none that is empty."""
    if experiment.kind == "run":
        found = [tables.contrast_table(results)]
    elif experiment.kind == "units":
        found = [tables.units_table(experiment, results)]
    elif experiment.kind == "selftest":
        found = [tables.selftest_table(results)]
    elif experiment.kind == "select":
        found = selector_tables(experiment)
    elif experiment.kind == "model":
        found = model_tables(experiment, results)
    elif experiment.kind == "compare":
        found = compare_tables(experiment, results)
    else:
        found = [load_tables.acceptance_table(experiment, devices, results)] if experiment.kind == "accept" else []
        found += [
            load_tables.peak_table(results),
            load_tables.soak_table(results),
            load_tables.mismatch_table(results),
        ]
    if experiment.expectations:
        found.insert(0, expectation_table(experiment, devices, results))
    return [table for table in found if table.rows]
