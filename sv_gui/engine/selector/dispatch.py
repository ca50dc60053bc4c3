"""Sends each request to the lowest prediction, and keeps the decision."""

import math
import time
from collections import deque
from collections.abc import Callable, Collection, Sequence

from msgspec import structs

from sv_gui.engine.process import WorkerLost
from sv_gui.engine.selector.choices import MAX_REQUESTS
from sv_gui.engine.selector.drift import DriftWatch
from sv_gui.engine.selector.lanes import Declined, Lane, Weights
from sv_gui.engine.selector.prediction import Predictor
from sv_gui.evidence.checks import Deviation
from sv_gui.evidence.selection import MISS_SLACK_NS, Decision, Destination, Drift, Selection
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.language import N_
from sv_gui.operations.chunks import Array
from sv_gui.operations.load import Load

_MAX_DRIFTS = 1000
_MAX_ACCOUNTS = 4096


class Refused(ValueError):
    """No destination that was allowed would take the request."""


class Candidate:
    def __init__(self, destination: Destination, lane: Lane) -> None:
        self.destination, self.name, self.lane = destination, destination.name, lane
        self.predictor = Predictor(lane.case.operation, lane.case.dtype, destination)
        self.drift, self.drifted = DriftWatch(), False

    def set_up_ns(self, load: Load, weights: Weights | None) -> float:
        """What this request would pay, and later ones like it would not."""
        lane, total = self.lane, 0.0
        if lane.prepares and load.shape not in lane.prepared:
            total = self.predictor.preparing_ns(load)
        return total + self.predictor.placing_weights_ns(load) if weights and lane.lacks(weights) else total


class Dispatcher:
    def __init__(self, operation: str, dtype: str) -> None:
        self.operation, self.dtype = operation, dtype
        self.candidates: list[Candidate] = []
        # What takes no request, with the cause. A candidate that fails joins them.
        self.refusals: dict[str, str] = {}
        self.discarded: dict[str, str] = {}
        self.calibration_ns, self._requests = 0, 0
        self.on_lost: Callable[[Candidate, Load, WorkerLost], None] = lambda *_: None
        self.decisions: deque[Decision] = deque(maxlen=MAX_REQUESTS)
        self._drifts: deque[Drift] = deque(maxlen=_MAX_DRIFTS)
        # What requests of one shape, or with the same weights, have lost for want of a destination's set-up.
        self._forgone_ns: dict[tuple[int, object], float] = {}

    def selection(self) -> Selection:
        return Selection(
            operation=self.operation,
            dtype=self.dtype,
            destinations=tuple(candidate.destination for candidate in self.candidates),
            refusals=dict(self.refusals),
            discarded=dict(self.discarded),
            calibration_ns=self.calibration_ns,
            requests=self._requests,
            decisions=tuple(map(structs.replace, self.decisions)),
            drifts=tuple(self._drifts),
        )

    def _begin(self, load: Load, weights: Weights | None) -> Decision:
        self._requests += 1
        self.decisions.append(decision := Decision(number=self._requests, shape=load.shape, kept=weights is not None))
        return decision

    def refuse(self, load: Load, weights: Weights | None, causes: dict[str, str], *, forced: bool) -> Refused:
        """Puts a request on record that never reached a destination."""
        decision = self._begin(load, weights)
        decision.refusals, decision.basis = causes, "forced" if forced else "fastest"
        return _refused(causes)

    def request(
        self,
        load: Load,
        operands: Sequence[Array],
        weights: Weights | None,
        forced: Collection[str] | None,
        started_ns: int,
    ) -> Array | Deviation:
        """`forced` names the only destinations that may take it. Raises Refused."""
        decision, out = self._begin(load, weights), self.refusals
        while True:
            at, steady_ns = self._choose(decision, load, weights, forced, out, started_ns)
            candidate = self.candidates[at]
            try:
                answer, spent = candidate.lane.serve(load, operands, weights, decision.predicted_ns[at] or 0)
                break
            except Declined as declined:
                cause = str(declined)
            except WorkerLost as lost:
                if lost.outcome is Outcome.CANCELLED:
                    raise
                cause = self.refusals[candidate.name] = N_(f"It failed at request {decision.number:,}. {lost}")
                self.on_lost(candidate, load, lost)
            decision.refusals = (decision.refusals or {}) | {candidate.name: cause}
            out = self.refusals | decision.refusals
        ended_ns = time.perf_counter_ns()
        spent.request_ns = spent.request_ns or ended_ns - started_ns
        decision.chosen, decision.spent = candidate.name, spent
        if steady_ns and max(steady_ns, spent.request_ns) > MISS_SLACK_NS and not decision.refusals:
            self._watch(candidate, load, steady_ns, spent.request_ns, ended_ns)
        return answer

    def _choose(
        self,
        decision: Decision,
        load: Load,
        weights: Weights | None,
        forced: Collection[str] | None,
        out: dict[str, str],
        now_ns: int,
    ) -> tuple[int, float]:
        """The candidate's place, and its calibrated time; 0 for that if the request pays for a set-up too."""
        predicted: list[int | None] = []
        best = steadiest = (math.inf, -1, 0.0, 0.0)
        for at, candidate in enumerate(self.candidates):
            if candidate.name in out:
                predicted.append(None)
                continue
            calibrated = steady = candidate.predictor.request_ns(load, weights is not None) + 1
            if candidate.drift.corrections:
                steady *= candidate.drift.factor(load.work, now_ns)
            set_up = candidate.set_up_ns(load, weights)
            predicted.append(total := math.ceil(steady + set_up))
            if forced is None or candidate.name in forced:
                if total < best[0]:
                    best = (total, at, calibrated, set_up)
                if steady < steadiest[0]:
                    steadiest = (steady, at, calibrated, set_up)
        decision.predicted_ns, decision.basis = tuple(predicted), "fastest" if forced is None else "forced"
        if best[1] < 0:
            decision.refusals = {name: cause for name, cause in out.items() if forced is None or name in forced}
            raise _refused(decision.refusals)
        if steadiest[1] != best[1] and forced is None:
            account = (steadiest[1], weights.number if weights else load.shape)
            if self._has_repaid(account, best[0] - steadiest[0], steadiest[3]):
                best, decision.basis = steadiest, "repays"
        return best[1], 0.0 if best[3] else best[2]

    def _has_repaid(self, account: tuple[int, object], lost_ns: float, set_up_ns: float) -> bool:
        """Waiting until the losses equal the set-up never costs more than twice what foresight would."""
        forgone_ns = self._forgone_ns.pop(account, 0.0) + lost_ns
        if forgone_ns >= set_up_ns:
            return True
        if len(self._forgone_ns) >= _MAX_ACCOUNTS:
            del self._forgone_ns[next(iter(self._forgone_ns))]
        self._forgone_ns[account] = forgone_ns
        return False

    def _watch(self, candidate: Candidate, load: Load, calibrated_ns: float, actual_ns: int, now_ns: int) -> None:
        if factor := candidate.drift.note(load.work, calibrated_ns, actual_ns, now_ns):
            candidate.drifted = True
            self._drifts.append(
                Drift(destination=candidate.name, after_request=self._requests, shape=load.shape, factor=factor)
            )


def _refused(causes: dict[str, str]) -> Refused:
    why = " ".join(f"{name}: {cause}" for name, cause in causes.items())
    return Refused(N_(f"The request was refused. {why}"))
