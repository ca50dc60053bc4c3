"""Two devices or runtimes of one machine, run in turns so that both meet the same noise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from msgspec import structs

from sv_gui.engine.bench import Bench
from sv_gui.engine.choices import MAX_SECONDS, Choices, choose
from sv_gui.engine.places import place_named
from sv_gui.engine.plan import Planned, asked_for, matching, plan_run, routes_for
from sv_gui.evidence.comparison import interleaved_match
from sv_gui.evidence.facts import Ending
from sv_gui.evidence.hardware import Inventory
from sv_gui.evidence.ratios import MIN_RUNS
from sv_gui.evidence.record import Experiment
from sv_gui.evidence.summary import measure_of
from sv_gui.evidence.vocabulary import Clock, Outcome
from sv_gui.language import N_
from sv_gui.studies.catalogue import Study, clock_named

OPTIONS = ("op", "dtype", "size", "threads", "seed", "seconds", "runs", "clock")
MAX_RUNS = 100
# While the interval is wide, rounds are added up to this many a side.
MOST_ADDED_RUNS = 30
_Pair = tuple[Planned, Planned]


@dataclass(frozen=True)
class _Duel:
    sides: tuple[Choices, ...]
    runs: int
    clock: Clock


def compare_study(a: str, b: str, options: dict[str, Any]) -> Study:
    """Raises ValueError, naming the cause, before anything is started."""
    if unknown := [option for option in options if option not in OPTIONS]:
        raise ValueError(N_(f"compare has no option {unknown[0]!r}. It takes {', '.join(OPTIONS)}."))
    options = dict(options)
    runs, clock = options.pop("runs", None), clock_named(str(options.pop("clock", "device")))
    if runs is not None and not (isinstance(runs, int) and MIN_RUNS <= runs <= MAX_RUNS):
        raise ValueError(N_(f"The runs a side must be a whole number from {MIN_RUNS} to {MAX_RUNS}, not {runs!r}."))
    shared = choose(**options, contrast=False)
    shared = replace(shared, operations=shared.operations or ("matmul",), dtypes=shared.dtypes or ("fp32",))
    sides = tuple(
        replace(shared, devices=(side.device or "cpu",), runtimes=(side.runtime,) if side.runtime else ())
        for side in map(place_named, (a, b))
    )
    return partial(_compare, _Duel(sides, runs or MIN_RUNS, clock))


def wants_another_round(runs: int, least: int, settled: bool) -> bool:
    return runs < least or (not settled and runs < MOST_ADDED_RUNS)


def _compare(duel: _Duel, bench: Bench) -> None:
    inventory = [bench.open_for(side) for side in duel.sides][-1]
    sides = _with_runtimes(duel.sides, inventory)
    pairs = _pairs(sides, inventory, duel.clock)
    asked = asked_for(replace(sides[0], devices=sides[0].devices + sides[1].devices), inventory)

    def announce(results: int) -> None:
        ids = [f"r{number}" for number in range(1, results + 1)]
        halves = (tuple(ids[::2]), tuple(ids[1::2]))
        bench.announce(Experiment(id="", kind="compare", asked=asked, clock=duel.clock, sides=halves))

    # The sides take strict turns, so every id is known now, and a run that dies can still be judged.
    announce(2 * len(pairs) * max(duel.runs, MOST_ADDED_RUNS))
    for done, pair in enumerate(pairs, 1):
        _take_turns(pair, duel, bench, later=2 * duel.runs * (len(pairs) - done))
    announce(len(bench.results))


def _take_turns(pair: _Pair, duel: _Duel, bench: Bench, later: int) -> None:
    first = len(bench.results)
    bench.run(pair, later=later + 2 * (duel.runs - 1))
    # They have run in time, so a disturbed pilot must not end the turns.
    again = [replace(found, budget=structs.replace(found.budget, limit_s=MAX_SECONDS)) for found in pair]
    while not bench.stop.is_set() and all(result.rate_per_s for result in bench.results[first:]):
        own = [measure_of(result) for result in bench.results[first:]]
        runs, ratio = len(own) // 2, interleaved_match(own[::2], own[1::2], duel.clock).ratio
        if not wants_another_round(runs, duel.runs, ratio is None or ratio.settled):
            return
        bench.run(again * max(1, duel.runs - runs), later=later)


def _with_runtimes(sides: Sequence[Choices], inventory: Inventory) -> list[Choices]:
    """A side that names no runtime takes one that the other side has too, so that only the device differs."""
    able = []
    for side in sides:
        devices = matching(inventory, side.devices[0])
        if len(devices) > 1:
            raise ValueError(N_(f"{side.devices[0]} could be {' or '.join(d.id for d in devices)}. Name one of them."))
        able.append([route.runtime for device in devices for route in routes_for(device, side)])
    named = any(side.runtimes for side in sides)
    shared = [] if named and sides[0].devices == sides[1].devices else [name for name in able[0] if name in able[1]]
    return [
        replace(side, runtimes=side.runtimes or tuple((shared or own)[-1:]))
        for side, own in zip(sides, able, strict=True)
    ]


def _pairs(sides: Sequence[Choices], inventory: Inventory, clock: Clock) -> list[_Pair]:
    pairs: dict[object, _Pair] = {}
    for operation in sides[0].operations:
        for dtype in sides[0].dtypes:
            for size in sides[0].sizes or ("small", "fill"):
                one = (replace(side, operations=(operation,), dtypes=(dtype,), sizes=(size,)) for side in sides)
                a, b = (plan_run(side, inventory)[0] for side in one)
                # Both do the same work: what fills the smaller device.
                shape = min(a.case.shape, b.case.shape)
                pair = (_fixed(a, sides[0], shape, clock), _fixed(b, sides[1], shape, clock))
                pairs.setdefault((operation, dtype, None if a.ending or b.ending else shape), pair)
    return list(pairs.values())


def _fixed(planned: Planned, side: Choices, shape: tuple[int, ...], clock: Clock) -> Planned:
    ending = planned.ending
    if ending and not (side.every_dtype or side.every_operation):
        # It was asked for by name, so the comparison falls short without it.
        ending = Ending(Outcome.REFUSED, ending.message)
    budget = structs.replace(planned.budget, transfers=clock is not Clock.DEVICE, counters="never")
    return Planned(structs.replace(planned.case, shape=shape), budget, ending)
