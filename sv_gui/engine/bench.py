"""Runs planned cases one after another, and tells whoever is listening."""

import threading
import time
from collections.abc import Sequence

from msgspec import UNSET, structs

from sv_gui.engine import sizing
from sv_gui.engine.choices import Choices
from sv_gui.engine.lab import Lab
from sv_gui.engine.plan import Planned, asked_for
from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import Facts
from sv_gui.evidence.hardware import Device, Inventory
from sv_gui.evidence.record import Expectation, Experiment, Result, conclude
from sv_gui.evidence.soak import Pulse
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.protocol.messages import News, Samples, Soaking, Step
from sv_gui.protocol.runtimes import CORE


class Listener:
    """Override what you need. It is called on the thread that runs the study."""

    def on_experiment(self, experiment: Experiment, inventory: Inventory) -> None:
        """Before the first case, and again when more of the machine is known."""

    def on_case(self, case: Case, number: int, total: int, remaining_s: float) -> None:
        pass

    def on_step(self, name: str) -> None:
        pass

    def on_samples(self, samples: Samples) -> None:
        pass

    def on_pulse(self, device: str, pulse: Pulse) -> None:
        """In a soak of several devices, each one's news comes on a thread of its own."""

    def on_result(self, result: Result) -> None:
        pass


def rough_seconds(planned: Sequence[Planned]) -> float:
    return sum(
        sizing.rough_seconds(found.case, found.budget.measure_s / (1 if found.budget.stop_when_settled else 0.6))
        for found in planned
        if found.ending is None
    )


class Bench:
    """What a study works with: one lab, for the length of one record."""

    def __init__(self, lab: Lab, record_id: str, listeners: Sequence[Listener], stop: threading.Event) -> None:
        self.lab, self.stop = lab, stop
        self._record_id, self._listeners = record_id, listeners
        self._inventory: Inventory | None = None
        self._count = 0
        self.results: list[Result] = []
        # A plan's, which go on record with whatever the study announces.
        self.expectations: tuple[Expectation, ...] = ()

    def open(self, runtimes: Sequence[str] | None = None) -> Inventory:
        wanted = [name for name in self.lab.runtimes if name in (runtimes or [name])]
        if unopened := [name for name in wanted if not self.lab.has_opened(name)]:
            self.progress(Step(f"Opening {' and '.join(unopened)}", 0))
        self._inventory = self.lab.inventory(wanted, self.stop)
        return self._inventory

    def open_for(self, choices: Choices) -> Inventory:
        """Optional runtimes cost their import only when named, or when a device needs one."""
        inventory = self.open(choices.runtimes or (*CORE, "simulated"))
        reached = {device.id for device in inventory.devices if device.routes}
        if choices.runtimes or reached.issuperset(asked_for(choices, inventory).devices):
            return inventory
        return self.open()

    def announce(self, experiment: Experiment) -> None:
        assert self._inventory is not None
        announced = structs.replace(experiment, id=f"{self._record_id}-1", expectations=self.expectations or UNSET)
        for listener in self._listeners:
            listener.on_experiment(announced, self._inventory)

    def run(self, planned: Sequence[Planned], *, later: int = 0) -> None:
        """`later` is how many cases the study expects to add."""
        total, started = self._count + len(planned) + later, time.monotonic()
        costs = [rough_seconds([found]) for found in planned]
        whole_s, done_s = sum(costs), 0.0
        for found, cost_s in zip(planned, costs, strict=True):
            if self.stop.is_set():
                return
            # The machine's pace so far corrects the estimate, slowly at first.
            remaining_s = (whole_s - done_s) * (time.monotonic() - started + 2) / (done_s + 2)
            self.begin(found.case, total, remaining_s)
            self.conclude(*self._perform(found))
            done_s += cost_s

    def begin(self, case: Case, total: int, remaining_s: float) -> None:
        """A study that performs a case in its own way calls this, and then conclude()."""
        self._count += 1
        for listener in self._listeners:
            listener.on_case(case, self._count, total, remaining_s)

    def run_together(self, planned: Sequence[Planned]) -> None:
        """One case on each of several devices, at the same time."""
        if self.stop.is_set() or not planned:
            return
        jobs = [(device, found.case, found.budget) for found in planned if (device := self._device(found.case))]
        for listener in self._listeners:
            for found in planned:
                listener.on_case(found.case, self._count + 1, self._count + len(planned), found.budget.soak_s)
        for found, facts in zip(planned, self.lab.run_together(jobs, self.stop, self.progress), strict=True):
            self._count += 1
            self.conclude(found.case, facts)

    def _device(self, case: Case) -> Device | None:
        assert self._inventory is not None
        return next((device for device in self._inventory.devices if device.id == case.device), None)

    def _perform(self, planned: Planned) -> tuple[Case, Facts]:
        case, device, search = planned.case, self._device(planned.case), None
        if planned.ending or device is None:
            return case, Facts(opened=bool(device and device.routes), ending=planned.ending)
        if planned.search:
            found = self.lab.find_fastest(device, case, self.stop, self.progress)
            case, search = found.case, found.search
        while True:
            facts = self.lab.run_case(device, case, planned.budget, self.stop, self.progress)
            facts.search = search
            too_large = facts.ending is not None and facts.ending.outcome is Outcome.REFUSED
            if not (planned.flexible and too_large and max(case.shape) > 2 * sizing.SMALL_SIDE):
                return case, facts
            case = structs.replace(case, shape=sizing.halved(case.shape))

    def conclude(self, case: Case, facts: Facts) -> Result:
        device = self._device(case)
        self.results.append(conclude(f"r{self._count}", case, facts, simulated=bool(device and device.simulated)))
        for listener in self._listeners:
            listener.on_result(self.results[-1])
        return self.results[-1]

    def progress(self, news: News) -> None:
        for listener in self._listeners:
            if isinstance(news, Samples):
                listener.on_samples(news)
            elif isinstance(news, Soaking):
                listener.on_pulse(news.device, news.pulse)
            elif isinstance(news, Step) and news.name:
                listener.on_step(news.name)
