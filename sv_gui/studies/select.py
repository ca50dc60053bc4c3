"""Calibrates the Selector, then tries it on requests that the calibration has not seen."""

import random
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

from sv_gui.engine.bench import Bench
from sv_gui.engine.choices import Choices, whole_number
from sv_gui.engine.places import place_named
from sv_gui.engine.plan import NO_RUNTIME, matching
from sv_gui.engine.process import WorkerLost
from sv_gui.engine.selector.calibration import SIDES
from sv_gui.engine.selector.choices import MAX_REQUESTS, OPERANDS, USUAL_REQUESTS, selector_choices
from sv_gui.engine.selector.dispatch import Candidate, Refused
from sv_gui.engine.selector.enrolment import Enrolment
from sv_gui.engine.selector.forcing import resolve
from sv_gui.engine.selector.lanes import Declined, Weights
from sv_gui.engine.selector.made_up import WrongAnswer
from sv_gui.evidence.case import Case, Shape
from sv_gui.evidence.quantities import duration
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.language import N_
from sv_gui.operations.formats import FORMATS
from sv_gui.operations.load import Load, load_of
from sv_gui.operations.signatures import SIGNATURES
from sv_gui.operations.sizes import shape_for
from sv_gui.protocol.messages import Step

# A model has few weights, and sends many requests through each.
_WEIGHT_SHAPES = 3
# NumPy in the caller's process cannot be stopped in the middle of a call.
_LONGEST_REQUEST_S = 20.0


@dataclass(frozen=True)
class Trial:
    requests: int
    operands: str
    to: str | None


def select_options(options: dict[str, Any]) -> tuple[Choices, Trial]:
    """Raises ValueError, naming the cause."""
    requests, operands, to = (options.pop(name, None) for name in ("requests", "operands", "to"))
    choices, way = selector_choices(**options), str(operands or "both").strip().lower()
    if any(isinstance(size, str) for size in choices.sizes):
        raise ValueError(N_("Give the requests' sizes as numbers, or none for mixed sizes."))
    if way not in OPERANDS:
        raise ValueError(N_(f"Unknown way of giving operands {operands!r}. Choose from sent, kept and both."))
    if not SIGNATURES[choices.operations[0]].takes_weights:
        if way == "kept":
            raise ValueError(N_(f"{choices.operations[0]} has one operand, so there are no weights to keep."))
        way = "sent"
    if to is not None:
        place_named(to)
    requests = USUAL_REQUESTS if requests is None else requests
    count = whole_number(N_("The number of requests"), requests, 0, MAX_REQUESTS)
    return choices, Trial(count, way, to)


def select_study(choices: Choices, trial: Trial, bench: Bench) -> None:
    with closing(Enrolment(choices, bench)) as enrolment:
        enrolment.enrol_all()
        try:
            # Stop ends it with the decisions made so far.
            with suppress(WorkerLost), bench.lab.leased(bench.stop, bench.progress):
                _TrialRun(choices, trial, enrolment, bench).run()
        finally:
            enrolment.announce()


class _TrialRun:
    def __init__(self, choices: Choices, trial: Trial, enrolment: Enrolment, bench: Bench) -> None:
        self._choices, self._trial, self._enrolment, self._bench = choices, trial, enrolment, bench
        self._dispatcher, self._signature = enrolment.dispatcher, SIGNATURES[choices.operations[0]]
        self._dispatcher.on_lost = self._on_lost
        self._weights: dict[Shape, Weights] = {}
        self._refused: set[Shape] = set()
        self._forced: frozenset[str] | None = None
        self._causes: dict[str, str] = {}
        if trial.to:
            self._forced, self._causes = resolve(trial.to, enrolment)

    def run(self) -> None:
        if self._causes:
            load = self._load(self._signature.from_side(SIDES[0]))
            self._record_refusal(load, self._dispatcher.refuse(load, None, self._causes, forced=True))
            return
        # Each announcement is saved whole, so they grow rarer.
        started, shown_after_s, told_s = time.monotonic(), 0.5, -1.0
        for number, (shape, kept) in enumerate(self._requests() if self._dispatcher.candidates else ()):
            if self._bench.stop.is_set():
                return
            if (elapsed_s := time.monotonic() - started) > told_s + 0.25:
                told_s = elapsed_s
                self._bench.progress(Step(N_(f"Request {number + 1:,} of {self._trial.requests:,}"), 0))
            if shape not in self._refused:
                self._request(self._load(shape), self._weights.setdefault(shape, Weights(())) if kept else None)
            if elapsed_s > shown_after_s:
                shown_after_s = 2 * elapsed_s
                self._enrolment.announce()

    def _load(self, shape: Shape) -> Load:
        return load_of(self._dispatcher.operation, self._dispatcher.dtype, shape)

    def _requests(self) -> Iterator[tuple[Shape, bool]]:
        chance, trial = random.Random(self._choices.seed), self._trial
        given = [shape_for(self._signature, size) for size in self._choices.sizes if isinstance(size, tuple)]
        reached = max(point.side or 0 for found in self._dispatcher.candidates for point in found.destination.points)
        # Products of single bytes take only multiples of 16.
        largest, grain = max(SIDES[1], reached), 16 if FORMATS[self._dispatcher.dtype].left.size_bytes == 1 else 8

        def mixed() -> Shape:
            side = SIDES[0] * (largest / SIDES[0]) ** chance.random()
            sizes = [min(largest, side * 2 ** chance.uniform(-0.5, 0.5)) for _ in range(3)]
            # Odd multiples, which calibration has not seen.
            sides = tuple(grain * max(3, int(size / grain - 0.5) | 1) for size in sizes)
            free = self._signature.name not in ("bmm", "conv2d", "attention")
            return shape_for(self._signature, sides if free else sides[:1])

        with_weights = given or [mixed() for _ in range(_WEIGHT_SHAPES)]
        for number in range(trial.requests):
            kept = trial.operands == "kept" or (trial.operands == "both" and chance.random() < 1 / 3)
            yield given[number % len(given)] if given else chance.choice(with_weights) if kept else mixed(), kept

    def _request(self, load: Load, weights: Weights | None) -> None:
        dispatcher, made_up = self._dispatcher, self._enrolment.made_up
        try:
            try:
                self._require_time(load)
                operands = made_up.operands(load)
            except Declined as declined:
                causes = dict.fromkeys((candidate.name for candidate in self._allowed()), str(declined))
                raise dispatcher.refuse(load, weights, causes, forced=self._forced is not None) from None
            made_up.check(
                load, operands, dispatcher.request(load, operands, weights, self._forced, time.perf_counter_ns())
            )
        except Refused as refused:
            self._record_refusal(load, refused)
        except WrongAnswer as wrong:
            culprit = next(found for found in dispatcher.candidates if found.name == dispatcher.decisions[-1].chosen)
            dispatcher.refusals[culprit.name] = str(wrong)
            self._enrolment.record_ending(culprit.lane.case, load.shape, Outcome.WRONG_RESULT, str(wrong))

    def _allowed(self) -> list[Candidate]:
        return [found for found in self._dispatcher.candidates if found.name in (self._forced or [found.name])]

    def _require_time(self, load: Load) -> None:
        seconds = min(found.predictor.request_ns(load, kept=False) for found in self._allowed()) / 1e9
        if seconds > _LONGEST_REQUEST_S:
            predicted, limit = duration(seconds), duration(_LONGEST_REQUEST_S)
            raise Declined(N_(f"One request of this size is predicted to take {predicted}; a trial allows {limit}."))

    def _on_lost(self, candidate: Candidate, load: Load, lost: WorkerLost) -> None:
        self._enrolment.record_ending(candidate.lane.case, load.shape, lost.outcome, str(lost))

    def _record_refusal(self, load: Load, refused: Refused) -> None:
        """One result says so, however many more requests would meet the same end."""
        first, self._refused = not self._refused, self._refused | {load.shape}
        if first:
            name, runtime = place_named(self._trial.to) if self._trial.to else (None, None)
            named = matching(self._enrolment.inventory, name) if name else []
            case = Case(
                device=named[0].id if named else name or self._enrolment.enabled[0],
                runtime=runtime or NO_RUNTIME,
                operation=self._dispatcher.operation,
                dtype=self._dispatcher.dtype,
                shape=load.shape,
            )
            self._enrolment.record_ending(case, load.shape, Outcome.REFUSED, str(refused))
