"""What inference runtimes share: a compiled graph, bound to the host's arrays on any device."""

from collections.abc import Callable

from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import Activity
from sv_gui.language import N_
from sv_gui.operations.problem import Problem
from sv_gui.runtimes.adapter import has_one_answer, unwatched
from sv_gui.runtimes.host import HostPlaced


class GraphPlaced(HostPlaced):
    """The output is bound to our own array, so poisoning that array shows a call that did nothing."""

    def __init__(self, case: Case, problem: Problem, extensions: frozenset[str]) -> None:
        super().__init__(case, problem, extensions)
        self.on_cpu = case.threads is not None
        self.repeatable = has_one_answer(problem)
        if not self.on_cpu:
            self.clock_source = N_("the host's clock around the request, with any copies that the runtime makes")

    def watch(self) -> Callable[[], Activity]:
        return super().watch() if self.on_cpu else unwatched


def widening_bytes(case: Case, problem: Problem) -> int:
    """Room for a transposed or widened copy of every operand, and for attention's scores and weights."""
    scores = 16 * problem.rows * problem.terms * (case.operation == "attention")
    return scores + 3 * problem.signature.memory_bytes(case.shape, problem.form)
