from collections.abc import Sequence

from sv_gui.evidence.record import Experiment, Result
from sv_gui.export.tables import Table


def compare_tables(experiment: Experiment, results: Sequence[Result]) -> list[Table]:
    return []
