"""Cases that are held open, to answer one request after another."""

import mmap
import time

import numpy as np
from msgspec import structs

from sv_gui.checks.trials import Trials
from sv_gui.evidence.privacy import describe
from sv_gui.evidence.selection import Spent
from sv_gui.language import N_
from sv_gui.operations.chunks import Array
from sv_gui.operations.copying import copy_all, is_flipped
from sv_gui.operations.problem import Problem
from sv_gui.operations.problems import problem_for
from sv_gui.operations.staging import Mark, Outputs, buffer_bytes, views
from sv_gui.protocol.serving import Drop, Held, Hold, Serve, Served, ServingReply, ServingRequest
from sv_gui.protocol.shared_memory import Address, attach
from sv_gui.runtimes.base import Runtime, Unsupported
from sv_gui.runtimes.host import aligned_bytes
from sv_gui.runtimes.serving import service_for
from sv_gui.worker.channel import Channel

# A request this long is announced, so that it is not taken for a hang.
_LONG_S = 1.0


class _OpenCase:
    def __init__(self, runtime: Runtime, hold: Hold) -> None:
        self._runtime, self._case, self._handle = runtime, hold.case, hold.handle
        self.service = service_for(runtime, hold.handle, hold.case)
        self._address: Address | None = None
        self._buffer: Array = np.empty(0, np.uint8)
        self._trials, self._outputs = Trials(hold.case.operation, hold.case.dtype, hold.case.seed), Outputs()

    def serve(self, request: Serve) -> Served:
        case = structs.replace(self._case, shape=request.shape)
        for number in request.forget:
            self.service.weights.pop(number, None)
        try:
            self._runtime.check_shape(self._handle, case)
            problem = problem_for(case.operation, case.shape, case.dtype)
            return self._serve_shared(problem, request) if request.memory else self._serve_drawn(problem, request)
        except Unsupported as reason:
            return Served(declined=str(reason))
        except Exception as error:
            if not self._runtime.is_out_of_memory(error):
                raise
            if request.weights is not None and len(request.flipped) > 1:
                # The caller takes it that these never arrived.
                self.service.weights.pop(request.weights, None)
            return Served(declined=N_(f"It has too little memory for this size. {describe(error)}"))

    def _use(self, buffer: Array) -> int:
        started, self._buffer, self._address = time.perf_counter_ns(), buffer[:0], None
        self.service.use(buffer)
        self._buffer = buffer
        return time.perf_counter_ns() - started

    def _serve_shared(self, problem: Problem, request: Serve) -> Served:
        assert request.memory is not None
        mapping_ns = 0
        if request.memory != self._address:
            mapping_ns, self._address = self._use(np.frombuffer(attach(request.memory), np.uint8)), request.memory
        *operands, output = views(self._buffer, problem, request.flipped)
        arrivals = Mark(self._buffer, request.number).arrivals()
        spent = self.service.serve_arriving(arrivals, problem, operands, output, request.weights)
        spent.prepare_ns += mapping_ns
        return Served(spent)

    def _serve_drawn(self, problem: Problem, request: Serve) -> Served:
        """The worker plays the caller too, so that no network is inside its clock."""
        drawn = self._trials.draw(problem.shape)
        answer = self._outputs.new(problem.output.shape, problem.output.element.storage, problem.output.size_bytes)
        if self.service.stages:
            spent = self._stage_and_serve(problem, drawn[: len(request.flipped)], answer, request.weights)
        else:
            spent = self.service.serve(problem, drawn, answer, None)
            spent.request_ns = spent.compute_ns
        return Served(spent, checked=self._trials.check(problem.shape, drawn, answer))

    def _stage_and_serve(self, problem: Problem, sent: list[Array], answer: Array, weights: int | None) -> Spent:
        started, mapping_ns = time.perf_counter_ns(), 0
        if (needed := buffer_bytes(problem)) > self._buffer.size:
            mapping_ns = self._use(aligned_bytes(needed, mmap.PAGESIZE))
        *operands, output = views(self._buffer, problem, list(map(is_flipped, sent)))
        copy_all(list(zip(operands, sent, strict=True)))
        staged = time.perf_counter_ns()
        spent = self.service.serve(problem, operands, output, weights)
        served = time.perf_counter_ns()
        copy_all([(answer, output)])
        ended = time.perf_counter_ns()
        spent.prepare_ns += mapping_ns
        spent.copy_in_ns += staged - started - mapping_ns
        spent.copy_out_ns += ended - served
        spent.request_ns = ended - started
        return spent


class Counter:
    def __init__(self, runtime: Runtime, opened_s: float, channel: Channel) -> None:
        self._runtime, self._opened_s, self._channel = runtime, opened_s, channel
        self._open: dict[str, _OpenCase] = {}

    def answer(self, request: ServingRequest) -> ServingReply:
        if isinstance(request, Hold):
            self._open[request.name] = held = _OpenCase(self._runtime, request)
            return Held(self._opened_s, held.service.prepares)
        if request.name not in self._open:
            return Served(forgotten=True)
        if isinstance(request, Drop):
            self._open.pop(request.name).service.use(None)
            return Served()
        if request.expected_s > _LONG_S:
            self._channel.step("", request.expected_s)
        return self._open[request.name].serve(request)
