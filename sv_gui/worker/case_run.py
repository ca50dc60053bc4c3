"""Every step of one case, in order."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec import structs

from sv_gui.checks.challenge import run_challenge
from sv_gui.checks.dense import check_dense
from sv_gui.checks.integrity import checksums
from sv_gui.checks.patterns import check_patterns
from sv_gui.checks.precision import probe_precision
from sv_gui.checks.second_run import compare_runs
from sv_gui.evidence.checks import Check
from sv_gui.evidence.facts import Facts, Method, Series
from sv_gui.evidence.findings import DATA_MOVERS, WITHOUT_PROBE, findings
from sv_gui.evidence.hardware import RuntimeReport
from sv_gui.evidence.vocabulary import Clock, Phase, Support, Unit
from sv_gui.inventory.memory import available_bytes
from sv_gui.language import N_
from sv_gui.operations.chunks import Array, row_slices, spread
from sv_gui.operations.elements import store_small_integers
from sv_gui.operations.problem import ExactProblem
from sv_gui.operations.problems import problem_for
from sv_gui.operations.recipes import RECIPE
from sv_gui.protocol.faults import Fault
from sv_gui.protocol.messages import Done, Run, SoFar
from sv_gui.protocol.variants import offer_for
from sv_gui.runtimes.base import Placed, Runtime, Unsupported
from sv_gui.worker import admission
from sv_gui.worker.channel import Channel
from sv_gui.worker.endings import Wrong, ended
from sv_gui.worker.timing import Timer
from sv_gui.worker.transfers import time_transfers

# A slow core's rate for the host's passes over the data, to tell a long step from a hang.
_HOST_BYTES_PER_S = 2e8


def run_case(runtime: Runtime, report: RuntimeReport, request: Run, channel: Channel) -> Done:
    run = CaseRun(runtime, report, request, channel)
    return ended(run.perform, run.facts, runtime)


class CaseRun:
    def __init__(self, runtime: Runtime, report: RuntimeReport, request: Run, channel: Channel) -> None:
        self.facts = Facts(opened=True)
        self._runtime, self._report, self._channel = runtime, report, channel
        self._case, self._handle, self._budget = request.case, request.handle, request.budget
        self._problem = problem_for(self._case.operation, self._case.shape, self._case.dtype)
        self._device, self._call_s = request.device, 0.0

    def perform(self) -> None:
        problem, seed = self._problem, self._case.seed
        with self._step(N_("Planning"), "planning"):
            self._placed = placed = self._admit_and_place()
        if isinstance(problem, ExactProblem):
            with self._step(N_("Exact challenge"), "checking"):
                self._add(run_challenge(problem, seed, self._challenge_answers(problem)))
        if self._case.dtype not in WITHOUT_PROBE:
            with self._step(N_("Precision probe"), "checking"):
                self._add(probe_precision(problem, placed.inputs, self._compute))
        with self._step(N_("Stuck bits"), "checking"):
            self._add(check_patterns(problem, placed.inputs, self._compute))
        drawn = self._draw(shifted=False)
        with self._step(N_("Checking against float64"), "checking"):
            self._compute()
            with self._apart("calls"):
                checked = placed.keep()
            dense = check_dense(problem, placed.inputs, checked, seed)
            self._add(structs.replace(dense, inputs_changed=self._checksums() != drawn))
        self._time_and_witness(checked)
        drawn = self._draw(shifted=True)
        with self._step(N_("Shifted run"), "checking"):
            shift = compare_runs(problem, placed.inputs, checked, self._compute(), shifted=True)
            self._add(structs.replace(shift, inputs_changed=self._checksums() != drawn))

    def _draw(self, *, shifted: bool) -> list[int]:
        with self._step(N_("Drawing inputs"), "inputs"):
            self._problem.fill_dense(self._placed.inputs, self._case.seed, shifted=shifted)
            return self._checksums()

    def _checksums(self) -> list[int]:
        """An accelerator works on copies, so the host's own stay as they were."""
        return [] if self._case.threads is None else checksums(self._placed.inputs)

    def _admit_and_place(self) -> Placed:
        runtime, handle, case, problem = self._runtime, self._handle, self._case, self._problem
        routes = (sighting.route for sighting in self._report.sightings if sighting.route)
        offer = offer_for(next(route for route in routes if route.handle == handle), case)
        if offer.support is Support.UNSUPPORTED:
            raise Unsupported(offer.note)
        runtime.check_shape(handle, case)
        emulated = offer.support is Support.EMULATED
        planned_bytes = admission.admit_memory(runtime, handle, case, problem)
        limit_s = self._budget.limit_s or (admission.EMULATED_LIMIT_S if emulated else admission.NATIVE_LIMIT_S)
        self._call_s = admission.admit_time(runtime, handle, case, problem, limit_s)
        if self._call_s:
            self._note_time(Phase.CALIBRATION, N_("a pilot at a smaller size, scaled to this one"), self._call_s)
        placed = runtime.place(handle, case, problem)
        work, work_unit = problem.signature.work(case.shape, problem.form)
        self.facts.method = Method(
            call=placed.call_name,
            recipe=RECIPE,
            arithmetic=problem.form.description,
            emulation=offer.note if emulated else None,
            work=work,
            work_unit=work_unit,
            memory_bytes=problem.signature.memory_bytes(case.shape, problem.form),
            planned_bytes=planned_bytes,
            in_place=placed.in_place,
            versions=self._report.versions,
        )
        if case.injected_fault:
            from sv_gui.worker.injection import Faulty

            return Faulty(placed, problem, Fault(case.injected_fault))
        return placed

    def _time_and_witness(self, checked: Array) -> None:
        timer = Timer(self._placed, self._problem, checked, self._channel, self._call_s)
        try:
            self._time(timer, checked)
            if self._case.role == "soak" and not timer.repeats.mismatches:
                self._soak(timer)
            with self._step(N_("Witness"), "witness"):
                self._witness(timer)
        finally:
            # Whatever ends the case, a mismatch that was seen stays on record.
            self.facts.checks.append(timer.repeats)
        self._end_if_wrong()

    def _time(self, timer: Timer, checked: Array) -> None:
        placed, facts, budget = self._placed, self.facts, self._budget
        with self._step(N_("Timing"), "timing"):
            facts.series.append(timer.warm_up(budget))
            finish_watching = placed.watch()
            measured, facts.stopped_by = timer.measure(budget)
            facts.activity = finish_watching()
            facts.series.append(measured)
            if timer.repeats.mismatches:
                raise Wrong
            self._add(timer.check_clock())
        if budget.transfers and not placed.in_place:
            with self._step(N_("Timing with transfers"), "transfers"):
                facts.series += time_transfers(placed, checked, timer, budget)

    def _soak(self, timer: Timer) -> None:
        from sv_gui.worker.memory_test import test_memory
        from sv_gui.worker.soak import soak

        assert self._device is not None
        if self._budget.memory_share:
            # A runtime with no memory test can still be soaked, and the record shows that it had none.
            with self._step(N_("Memory test"), "memory"), suppress(Unsupported):
                free_bytes = self._runtime.free_bytes(self._handle) or available_bytes() or 0
                size_bytes = int(self._budget.memory_share * free_bytes)
                self._add(test_memory(self._placed, size_bytes, self._case.seed, self._channel))
        with self._step(N_("Soak"), "soak"):
            soak(self._placed, timer, self._device, self._budget.soak_s, self._channel)

    def _witness(self, timer: Timer) -> None:
        placed, facts, calls = self._placed, self.facts, 0

        def run() -> None:
            nonlocal calls
            placed.call()
            placed.wait()
            calls += placed.calls_per_sample

        placed.poison()
        facts.witness, facts.unit = placed.witness(run)
        if calls:
            # The witnessed call must be one that gives the checked answer.
            timer.compare_now(calls)
        wanted = {"always": True, "if_unknown": facts.unit.unit is Unit.UNKNOWN, "never": False}
        if wanted[self._budget.counters] and self._case.operation not in DATA_MOVERS:
            facts.unit = placed.count_units(run, facts.unit)

    def _challenge_answers(self, problem: ExactProblem) -> Iterator[tuple[list[Array], Array]]:
        calls, held = problem.challenge(self._case.seed), list[Array]()
        while True:
            with self._apart("inputs"):
                if (integers := next(calls, None)) is None:
                    return
                for at, values in enumerate(integers):
                    if not held or held[at] is not values:
                        self._store(at, values.reshape(-1))
                held = integers
            yield integers, self._compute()

    def _store(self, operand: int, values: Array) -> None:
        target, element = self._placed.inputs[operand].reshape(-1), self._problem.inputs[operand].element
        spread(lambda part: store_small_integers(target[part], values[part], element), row_slices(values.size, 1))

    def _compute(self) -> Array:
        """The timed path, on the inputs as they stand, into a poisoned output."""
        placed, first = self._placed, self.facts.times(Clock.DEVICE, Phase.FIRST_CALL) is None
        self._channel.step("", self._expected_s())
        with self._apart("calls"):
            placed.upload()
            placed.wait()
            prepared = time.perf_counter()
            if first:
                placed.prepare()
            placed.poison()
            started = time.perf_counter()
            placed.call()
            placed.wait()
            self._call_s = time.perf_counter() - started
            if first:
                source = N_("the host's clock, with loading, compiling and recording the call")
                self._note_time(Phase.FIRST_CALL, source, time.perf_counter() - prepared)
            return placed.fetch()

    def _note_time(self, phase: Phase, source: str, seconds: float) -> None:
        self.facts.series.append(
            Series(clock=Clock.DEVICE, phase=phase, source=source, times_ns=(round(seconds * 1e9),))
        )

    def _add(self, check: Check) -> None:
        self.facts.checks.append(check)
        self._channel.send(SoFar(self.facts))
        self._end_if_wrong()

    def _end_if_wrong(self) -> None:
        if any(found.outcome.is_wrong for found in findings(self._case, self.facts)):
            raise Wrong

    def _expected_s(self) -> float:
        data_bytes = self._problem.signature.memory_bytes(self._case.shape, self._problem.form)
        work, _ = self._problem.signature.work(self._case.shape, self._problem.form)
        # Attention's reference is the whole operation in float64, and a product's 1/64 of it.
        reference_s = work / (2e9 if self._case.operation == "attention" else 1e11)
        # Each head is a piece of work of its own, however short.
        reference_s += 1e-4 * self._case.shape[0] * (self._case.operation == "attention")
        return 3 * self._call_s + data_bytes / _HOST_BYTES_PER_S + reference_s

    @contextmanager
    def _step(self, name: str, account: str) -> Iterator[None]:
        self._channel.step(name, self._expected_s())
        with self._apart(account):
            yield

    @contextmanager
    def _apart(self, account: str) -> Iterator[None]:
        """Books the time to this account, less what nested spans book to theirs."""
        spent = self.facts.spent_s
        started, booked = time.perf_counter(), sum(spent.values())
        try:
            yield
        finally:
            own_s = time.perf_counter() - started - (sum(spent.values()) - booked)
            spent[account] = round(spent.get(account, 0.0) + own_s, 6)
