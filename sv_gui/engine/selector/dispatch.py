"""Sends each request to the lowest prediction, and keeps the decision."""

import math
import time
from collections import deque
from collections.abc import Callable, Collection, Hashable, Sequence

from sv_gui.engine.process import WorkerLost
from sv_gui.engine.selector.choices import MAX_REQUESTS
from sv_gui.engine.selector.drift import DriftWatch
from sv_gui.engine.selector.lanes import Declined, Lane, Weights
from sv_gui.engine.selector.prediction import Predictor
from sv_gui.engine.selector.set_up import Accounts, Cores
from sv_gui.evidence.checks import Deviation
from sv_gui.evidence.selection import MISS_SLACK_NS, Decision, Destination, Drift, Selection
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.language import N_
from sv_gui.operations.chunks import Array
from sv_gui.operations.load import Load, load_of
from sv_gui.operations.signatures import SIGNATURES

_MAX_DRIFTS = 1000
# The account of requests that would have been quicker in another CPU runtime, but for the changeover.
_CHANGEOVER = "changeover"


class Refused(ValueError):
    """No destination that was allowed would take the request."""


class Candidate:
    def __init__(self, destination: Destination, lane: Lane) -> None:
        self.destination, self.name, self.lane, case = destination, destination.name, lane, lane.case
        self.predictor = Predictor(case.operation, case.dtype, destination)
        self.drift, self.drifted = DriftWatch(), False
        # The number of the request at which it was withdrawn.
        self.failed_at = math.inf
        # Small requests belong to NumPy, so it never waits for another runtime's threads to sleep.
        self.waits_for_cores = case.threads is not None and case.runtime != "numpy"
        self.takes_cores = self.waits_for_cores or (case.runtime == "numpy" and SIGNATURES[case.operation].is_product)

    def set_up_ns(self, load: Load, weights: Weights | None) -> float:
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
        self.calibration_ns, self.requests = 0, 0
        self.on_lost: Callable[[Candidate, Load, WorkerLost], None] = lambda *_: None
        self.decisions: deque[Decision] = deque(maxlen=MAX_REQUESTS)
        self._drifts: deque[Drift] = deque(maxlen=_MAX_DRIFTS)
        self.cores, self._accounts = Cores(), Accounts()

    def selection(self) -> Selection:
        return Selection(
            operation=self.operation,
            dtype=self.dtype,
            destinations=tuple(candidate.destination for candidate in self.candidates),
            refusals=dict(self.refusals),
            discarded=dict(self.discarded),
            calibration_ns=self.calibration_ns,
            requests=self.requests,
            decisions=tuple(map(self.completed, self.decisions)),
            drifts=tuple(self._drifts),
        )

    def completed(self, decision: Decision) -> Decision:
        """With its predictions, which a request that took the shortcut still lacks."""
        if decision.chosen and not decision.predicted_ns:
            load = load_of(self.operation, self.dtype, decision.shape)
            decision.predicted_ns = tuple(
                None if decision.number > found.failed_at else int(found.predictor.request_ns(load, decision.kept)) + 1
                for found in self.candidates
            )
        return decision

    def _begin(self, load: Load, weights: Weights | None, forced: bool) -> Decision:
        self.requests += 1
        decision = Decision(
            number=self.requests, shape=load.shape, kept=weights is not None, basis="forced" if forced else "fastest"
        )
        self.decisions.append(decision)
        return decision

    def refuse(self, load: Load, weights: Weights | None, causes: dict[str, str], *, forced: bool) -> Refused:
        """Puts a request on record that never reached a destination."""
        self._begin(load, weights, forced).refusals = causes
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
        decision, out = self._begin(load, weights, forced is not None), self.refusals
        while True:
            candidate, predicted_ns, calibrated_ns, is_best = self._choose(decision, load, weights, forced, out)
            try:
                answer, spent = candidate.lane.serve(load, operands, weights, predicted_ns)
                break
            except Declined as declined:
                cause = str(declined)
            except WorkerLost as lost:
                if lost.outcome is Outcome.CANCELLED:
                    raise
                cause = self.refusals[candidate.name] = N_(f"It failed at request {decision.number:,}. {lost}")
                candidate.failed_at = decision.number
                self.on_lost(candidate, load, lost)
            decision.refusals = (decision.refusals or {}) | {candidate.name: cause}
            out = self.refusals | decision.refusals
        ended_ns = time.perf_counter_ns()
        spent.request_ns = spent.request_ns or ended_ns - started_ns
        decision.chosen, decision.spent = candidate.name, spent
        if candidate.takes_cores and self.cores.take(candidate.name, spent.compute_ns, ended_ns) and is_best:
            self._accounts.close(_CHANGEOVER)
        if calibrated_ns and max(calibrated_ns, spent.request_ns) > MISS_SLACK_NS and not decision.refusals:
            self._watch(candidate, load, calibrated_ns, spent.request_ns, ended_ns)
        return answer

    def _choose(
        self,
        decision: Decision,
        load: Load,
        weights: Weights | None,
        forced: Collection[str] | None,
        out: dict[str, str],
    ) -> tuple[Candidate, float, float, bool]:
        """With its predicted time; its calibrated time, or 0 if it pays for a set-up; and whether none is quicker."""
        predicted: list[int | None] = []
        now_ns, kept = time.perf_counter_ns(), weights is not None
        chosen = steadiest = None
        cpu_factor = 1.0
        lowest_ns = lowest_steady_ns = math.inf
        for candidate in self.candidates:
            if candidate.name in out:
                predicted.append(None)
                continue
            calibrated = steady = candidate.predictor.request_ns(load, kept) * candidate.lane.slowing(load, now_ns)
            factor = candidate.drift.factor(load.work, now_ns) if candidate.drift.corrections else 1.0
            if candidate.waits_for_cores:
                # NumPy comes first, and whatever has slowed it down would meet another CPU runtime too.
                factor = max(factor, cpu_factor) if cpu_factor > 1 else factor
            elif candidate.lane.case.runtime == "numpy":
                cpu_factor = factor
            steady *= factor
            set_up = candidate.set_up_ns(load, weights)
            if candidate.waits_for_cores:
                set_up += self.cores.changeover_ns(candidate.name, now_ns)
            predicted.append(total := int(steady + set_up) + 1)
            if forced is None or candidate.name in forced:
                if total < lowest_ns:
                    lowest_ns, chosen = total, (candidate, total, calibrated, set_up)
                if steady < lowest_steady_ns:
                    lowest_steady_ns, steadiest = steady, (candidate, total, calibrated, set_up)
        decision.predicted_ns = tuple(predicted)
        if chosen is None or steadiest is None:
            decision.refusals = {name: cause for name, cause in out.items() if forced is None or name in forced}
            raise _refused(decision.refusals)
        if forced is None and steadiest[0] is not chosen[0]:
            account = _account(steadiest[0], load, weights)
            if self._accounts.has_repaid(account, lowest_ns - lowest_steady_ns, steadiest[3]):
                chosen, decision.basis = steadiest, "repays"
        return chosen[0], chosen[1], 0.0 if chosen[3] else chosen[2], chosen[0] is steadiest[0]

    def _watch(self, candidate: Candidate, load: Load, calibrated_ns: float, actual_ns: int, now_ns: int) -> None:
        if factor := candidate.drift.note(load.work, calibrated_ns, actual_ns, now_ns):
            candidate.drifted = True
            self._drifts.append(
                Drift(destination=candidate.name, after_request=self.requests, shape=load.shape, factor=factor)
            )


def _account(candidate: Candidate, load: Load, weights: Weights | None) -> Hashable:
    if weights and candidate.lane.lacks(weights):
        return candidate.name, weights.number
    return (candidate.name, load.shape) if candidate.set_up_ns(load, weights) else _CHANGEOVER


def _refused(causes: dict[str, str]) -> Refused:
    why = " ".join(f"{name}: {cause}" for name, cause in causes.items())
    return Refused(N_(f"The request was refused. {why}"))
