"""Verifies each destination for an operation and format, and calibrates those that pass."""

import hashlib
import time
from dataclasses import replace
from datetime import UTC, datetime
from typing import Protocol

import msgspec
from msgspec import structs

from sv_gui.engine.bench import Bench
from sv_gui.engine.choices import Choices
from sv_gui.engine.plan import Planned, asked_for, plan_run, refusal, routes_for
from sv_gui.engine.process import WorkerLost
from sv_gui.engine.selector.calibration import SIDES, Calibrator
from sv_gui.engine.selector.dispatch import Candidate, Dispatcher
from sv_gui.engine.selector.in_process import InProcessLane
from sv_gui.engine.selector.lanes import Declined, Lane, Staging
from sv_gui.engine.selector.made_up import MadeUp, WrongAnswer
from sv_gui.engine.selector.worker_lanes import OnHostLane, SharedMemoryLane
from sv_gui.evidence.case import Case, Shape
from sv_gui.evidence.facts import Ending, Facts
from sv_gui.evidence.hardware import Device, Route
from sv_gui.evidence.record import Asked, Experiment, Result, case_of
from sv_gui.evidence.selection import Destination, destination_name
from sv_gui.evidence.vocabulary import DeviceKind, Outcome, Support
from sv_gui.language import N_
from sv_gui.operations.problems import problem_for
from sv_gui.operations.signatures import SIGNATURES
from sv_gui.operations.staging import buffer_bytes
from sv_gui.protocol.messages import Budget, Step
from sv_gui.protocol.variants import offer_for
from sv_gui.version import VERSION

# Large enough to reach the kernels that large requests use, and small enough to take a moment.
_VERIFIED_SIDE = {"accelerator": 1024, "cpu": 512, "emulated": 128}
_VERIFYING = Budget(measure_s=0.02, counters="never")
Conditions = dict[str, str]


class Shelf(Protocol):
    """Calibrations of earlier runs."""

    def take(self, case: Case, conditions: Conditions) -> Destination | str | None:
        """The calibration; or why it was discarded; or None if there was none."""

    def put(self, case: Case, conditions: Conditions, destination: Destination) -> None: ...


class Enrolment:
    def __init__(self, choices: Choices, bench: Bench, shelf: Shelf | None = None) -> None:
        """`choices` holds one operation and one format."""
        self._choices, self._bench, self._shelf = choices, bench, shelf
        (operation,), (dtype,) = choices.operations, choices.dtypes
        self.inventory = bench.open_for(choices)
        self.enabled = asked_for(choices, self.inventory).devices
        self.dispatcher = Dispatcher(operation, dtype)
        self.made_up = MadeUp(operation, dtype, choices.seed, elsewhere=bench.lab.host is not None)
        self._staging = Staging(buffer_bytes(problem_for(operation, SIGNATURES[operation].from_side(SIDES[-1]), dtype)))
        self._lanes: list[Lane] = []

    def experiment(self) -> Experiment:
        # Unless it was named, a device that lacks the format is passed over, and no shortfall.
        usable = tuple(dict.fromkeys(candidate.destination.device for candidate in self.dispatcher.candidates))
        asked = Asked(
            devices=self.enabled if self._choices.devices or not usable else usable,
            operations=self._choices.operations,
            dtypes=self._choices.dtypes,
        )
        return Experiment(id="", kind="select", asked=asked, selection=self.dispatcher.selection())

    def announce(self) -> None:
        self._bench.announce(self.experiment())

    def enrol_all(self) -> None:
        started, devices = time.perf_counter_ns(), {device.id: device for device in self.inventory.devices}
        self.announce()
        routes: list[tuple[Device, Route]] = []
        for name in self.enabled:
            if refused := refusal(name, self._choices, self.inventory):
                self._refuse_device(name, refused[0])
            else:
                routes += [(devices[name], route) for route in routes_for(devices[name], self._choices)]
        for runtime in self._choices.runtimes:
            if routes and not any(route.runtime == runtime for _, route in routes):
                only = replace(self._choices, runtimes=(runtime,))
                self._refuse_device(runtime, refusal(self.enabled[0], only, self.inventory)[0])
        for done, (device, route) in enumerate(routes):
            if not self._bench.stop.is_set():
                self._enrol(device, route, later=len(routes) - done - 1)
                self.dispatcher.calibration_ns = time.perf_counter_ns() - started
                self.announce()
        # Calibration says nothing of whether the caller's own requests will need an accelerator.
        self._staging.feeding_until_ns = 0
        self.announce()

    def _refuse_device(self, name: str, planned: Planned) -> None:
        assert planned.ending is not None
        self.dispatcher.refusals[name] = planned.ending.message
        if self._choices.devices or name in self._choices.runtimes:
            self._bench.run([planned])

    def record_ending(self, case: Case, shape: Shape, outcome: Outcome, message: str) -> None:
        """What goes wrong in a request counts against the device, like any other case."""
        case = structs.replace(case, shape=shape)
        self._bench.begin(case, len(self._bench.results) + 1, 0)
        opened = any(device.id == case.device and device.routes for device in self.inventory.devices)
        self._bench.conclude(case, Facts(opened=opened, ending=Ending(outcome, message)))

    def _enrol(self, device: Device, route: Route, later: int) -> None:
        name, refusals = destination_name(device.id, route.runtime), self.dispatcher.refusals
        holders = [found.destination for found in self.dispatcher.candidates if found.destination.device == device.id]
        if holders and device.kind is not DeviceKind.CPU:
            refusals[name] = N_(f"Only one runtime at a time can hold an accelerator, and {holders[0].runtime} does.")
            return
        started = time.perf_counter_ns()
        if (result := self._verify(device, route, later)) is None:
            return
        if not result.verified or result.failed:
            why = result.timing_reason if result.verified else result.reason
            refusals[name] = N_(f"It is not verified for {result.operation} in {result.dtype}. {why}")
            return
        lane = self._lane(case_of(result), route)
        try:
            self._bench.progress(Step(N_(f"Calibrating {name}"), 0))
            with self._bench.lab.leased(self._bench.stop, self._bench.progress):
                destination = self._calibrate(device, result, lane, started)
        except Declined as declined:
            refusals[name] = str(declined)
        except WrongAnswer as wrong:
            refusals[name] = str(wrong)
            self.record_ending(lane.case, wrong.shape, Outcome.WRONG_RESULT, str(wrong))
        except WorkerLost as lost:
            refusals[name] = str(lost)
            self.record_ending(lane.case, lane.case.shape, lost.outcome, str(lost))
        else:
            self.dispatcher.candidates.append(Candidate(destination, lane))

    def _verify(self, device: Device, route: Route, later: int) -> Result | None:
        def planned_at(side: int) -> Planned:
            one = replace(self._choices, devices=(device.id,), runtimes=(route.runtime,), sizes=((side,),))
            return plan_run(one, self.inventory)[0]

        on_cpu = device.kind is DeviceKind.CPU or device.simulated
        planned = planned_at(_VERIFIED_SIDE["cpu" if on_cpu else "accelerator"])
        if offer_for(route, planned.case).support is Support.EMULATED:
            planned = planned_at(_VERIFIED_SIDE["emulated"])
        before = len(self._bench.results)
        self._bench.run([replace(planned, budget=_VERIFYING)], later=later)
        return next(iter(self._bench.results[before:]), None)

    def _versions(self, runtime: str) -> dict[str, str]:
        return next(report.versions for report in self.inventory.runtimes if report.runtime == runtime)

    def _lane(self, case: Case, route: Route) -> Lane:
        lab, stop, versions = self._bench.lab, self._bench.stop, self._versions(case.runtime)
        lane: Lane
        if lab.host:
            lane = OnHostLane(case, route.handle, versions, lab, stop)
        elif case.runtime == "numpy":
            lane = InProcessLane(case, self._staging, self._choices.threads)
        else:
            lane = SharedMemoryLane(case, route.handle, versions, lab, stop, self._staging)
        self._lanes.append(lane)
        return lane

    def _conditions(self, device: Device, lane: Lane) -> Conditions:
        machine = self.inventory.machine
        stated = {
            N_("the device"): device.name,
            N_("its identity"): f"{device.pci_address} {device.hashed_id}",
            N_("its memory"): device.memory_bytes,
            N_("its driver"): device.driver_version,
            N_("the host's CPU"): self.inventory.devices[0].name,
            N_("the number of threads"): lane.threads(),
            N_("the kernel"): machine.kernel,
            "SV GUI": VERSION,
        }
        return (
            {name: str(value) for name, value in stated.items()} | self._versions(lane.case.runtime) | machine.variables
        )

    def _calibrate(self, device: Device, result: Result, lane: Lane, started_ns: int) -> Destination:
        calibrator, conditions = Calibrator(lane, self.made_up, self._bench.stop), self._conditions(device, lane)
        first = calibrator.request(result.shape)
        # The caller has NumPy open already.
        warm_up_ns = first.request_ns if lane.path == "in_process" else time.perf_counter_ns() - started_ns
        stored = self._shelf.take(lane.case, conditions) if self._shelf else None
        if isinstance(stored, str):
            self.dispatcher.discarded[destination_name(device.id, result.runtime)] = stored
        reused = stored if isinstance(stored, Destination) else None
        destination = Destination(
            device=device.id,
            runtime=result.runtime,
            result=result.id,
            path=lane.path,
            prepares=lane.prepares,
            warm_up_ns=warm_up_ns + round(lane.opened_s * 1e9),
            fingerprint=hashlib.sha256(msgspec.json.encode(conditions, order="sorted")).hexdigest()[:16],
            calibrated=reused.calibrated if reused else datetime.now(UTC).isoformat(timespec="seconds"),
            points=reused.points if reused else tuple(calibrator.points()),
        )
        if self._shelf and not reused:
            self._shelf.put(lane.case, conditions, destination)
        return destination

    def close(self) -> None:
        """Gives back the devices' memory and the host's."""
        for lane in self._lanes:
            lane.close()
        self._staging.close()
        self.made_up.release()
