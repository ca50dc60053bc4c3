"""Finds the fastest way to run a format. Nothing here is evidence: the winner is then run and checked."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from msgspec import structs

from sv_gui.evidence.case import Case, Shape
from sv_gui.evidence.facts import Search
from sv_gui.language import N_
from sv_gui.operations.problems import problem_for
from sv_gui.protocol.messages import Find, Found
from sv_gui.protocol.variants import ALGORITHM
from sv_gui.runtimes.base import Course, Runtime, Unsupported
from sv_gui.worker.admission import pilot
from sv_gui.worker.channel import Channel

# Only to open the device.
_OPENING_SHAPE = (256, 256, 256)
# Entrants this far behind the leader are dropped after one try.
_LOSING_BY = 0.1
_FINALISTS = 4
_FINAL_ROUNDS = 3
_REST_S = 0.015
# A call this long has left its launch and its last wave behind, so a longer one only costs time.
_LONGEST_CALL_S = 0.006
# Of two shapes this close, the one with less data is checked sooner.
_TIE = 0.005
_COMPILE_S = 10.0


@dataclass
class _Entrant:
    shape: Shape
    variant: str
    time_call: Callable[[], float]
    rates: list[float] = field(default_factory=list)

    def race(self) -> None:
        self.rates.append(math.prod(self.shape) / self.time_call())

    @property
    def rate(self) -> float:
        return sorted(self.rates)[len(self.rates) // 2]


class _Race:
    def __init__(self, course: Course, channel: Channel) -> None:
        self._course, self._channel = course, channel
        self.trials = 0
        self.notes: list[str] = []

    def best_of(self, entries: Iterable[tuple[Shape, str]]) -> _Entrant:
        leaders: list[_Entrant] = []
        for shape, variant in entries:
            self._channel.step(N_("Searching for the peak"), _COMPILE_S)
            try:
                entrant = _Entrant(shape, variant, self._course.enter(shape, variant))
            except Unsupported as reason:
                if variant.startswith(ALGORITHM):
                    # The first number that the library refuses ends its list.
                    self.notes += [N_(f"No algorithm could be used ({reason}).")] * (not leaders)
                    break
                self.notes.append(N_(f"Passed over {variant}: {reason}."))
                continue
            entrant.race()
            self.trials += 1
            leaders = sorted([*leaders, entrant], key=lambda found: -found.rate)[:_FINALISTS]
            leaders = [found for found in leaders if found.rate >= (1 - _LOSING_BY) * leaders[0].rate]
        if not leaders:
            raise Unsupported(" ".join(self.notes))
        # In turns and after a rest, because the first tries ran into the card's power limit at different times.
        for entrant in leaders if len(leaders) > 1 else ():
            entrant.rates.clear()
        for _ in range(_FINAL_ROUNDS * (len(leaders) > 1)):
            time.sleep(_REST_S)
            for entrant in leaders:
                entrant.race()
        tied = [found for found in leaders if found.rate >= (1 - _TIE) * max(other.rate for other in leaders)]
        return min(tied, key=lambda found: (found.shape[0] + found.shape[1]) * found.shape[2])


def find_fastest(runtime: Runtime, request: Find, channel: Channel) -> Found:
    case = request.case
    if case.threads is not None:
        return _fastest_threads(runtime, request, channel)
    opening = structs.replace(case, shape=_OPENING_SHAPE)
    placed = runtime.place(request.handle, opening, problem_for(case.operation, opening.shape, case.dtype))
    started = time.perf_counter()
    if (course := placed.course()) is None or not course.shapes:
        return Found(case, Search(trials=0, spent_s=0.0, notes=(N_("This runtime offers nothing to choose among."),)))
    race = _Race(course, channel)
    best = race.best_of((course.shapes[0], variant) for variant in course.variants)
    quick = [shape for shape in course.shapes if math.prod(shape) / best.rate <= _LONGEST_CALL_S]
    best = race.best_of((shape, best.variant) for shape in quick or [min(course.shapes, key=math.prod)])
    if len(course.variants) > _FINALISTS and best.shape != course.shapes[0]:
        # Among many algorithms, the best one depends on the shape.
        best = race.best_of([(best.shape, variant) for variant in course.variants])
    search = Search(trials=race.trials, spent_s=time.perf_counter() - started, notes=tuple(dict.fromkeys(race.notes)))
    return Found(structs.replace(case, shape=best.shape, variant=best.variant), search)


def _fastest_threads(runtime: Runtime, request: Find, channel: Channel) -> Found:
    started = time.perf_counter()
    cases: list[Case] = [structs.replace(request.case, threads=count) for count in request.threads]

    def call_s(case: Case) -> float:
        channel.step(N_(f"Trying {case.threads} threads"), _COMPILE_S)
        return pilot(runtime, request.handle, case)

    best = min(cases, key=call_s) if len(cases) > 1 else request.case
    return Found(best, Search(trials=max(1, len(cases)), spent_s=time.perf_counter() - started))
