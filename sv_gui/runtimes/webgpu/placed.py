"""A shader and its buffers on one adapter."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import wgpu
from wgpu.backends import wgpu_native

from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import Kernel, UnitEvidence, Witness
from sv_gui.evidence.vocabulary import Unit
from sv_gui.language import N_
from sv_gui.operations.chunks import Array
from sv_gui.operations.problem import Problem
from sv_gui.operations.signatures import Tensor
from sv_gui.runtimes.base import SAME
from sv_gui.runtimes.host import aligned_bytes, view_as
from sv_gui.runtimes.queued import QueuedPlaced
from sv_gui.runtimes.webgpu.adapters import is_software
from sv_gui.runtimes.webgpu.shaders import Shader, compare_shader, poison_shader, shader_for

_WORD = 4
_USAGE = wgpu.BufferUsage
_STORAGE = _USAGE.STORAGE | _USAGE.COPY_SRC | _USAGE.COPY_DST


@dataclass(frozen=True)
class _Program:
    pipeline: Any
    bindings: Any
    grid: tuple[int, ...]


def _whole_words(tensor: Tensor) -> Array:
    """Buffers are copied in whole words, which an odd number of fp16 values does not fill."""
    return aligned_bytes(-(-tensor.size_bytes // _WORD) * _WORD)


class WgpuPlaced(QueuedPlaced):
    def __init__(self, case: Case, problem: Problem, device: Any) -> None:
        super().__init__(case, problem)
        self._device, self._queue, self._shader = device, device.queue, shader_for(problem)
        self._staged, self._retrieved = list(map(_whole_words, problem.inputs)), _whole_words(problem.output)
        self.inputs = list(map(view_as, self._staged, problem.inputs))
        self._operands = [self._buffer(raw.size) for raw in self._staged]
        self._output, self._kept = self._buffer(self._retrieved.size), self._buffer(self._retrieved.size)
        self._landing = self._buffer(self._retrieved.size, _USAGE.MAP_READ | _USAGE.COPY_DST)
        self._found = self._buffer(_WORD)
        self._ready: Any = None
        self.repeatable = True
        self.call_name = (
            N_(
                f"SV GUI's own {self._shader.name}, compiled by naga and the "
                f"{device.adapter.info['backend_type']} driver: a portable path, not the device's peak"
            )
        ) + N_(", on as many threads as the driver chooses") * self.on_cpu

    def _buffer(self, size: int, usage: int = _STORAGE) -> Any:
        return self._device.create_buffer(size=size, usage=usage)

    def _program(self, shader: Shader, *buffers: Any) -> _Program:
        device = self._device
        stage = {"module": device.create_shader_module(code=shader.code), "entry_point": "main"}
        pipeline = device.create_compute_pipeline(layout="auto", compute=stage)
        entries = [{"binding": at, "resource": {"buffer": buffer}} for at, buffer in enumerate(buffers)]
        bindings = device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)
        return _Program(pipeline, bindings, shader.grid)

    def compile(self) -> None:
        words = self._retrieved.size // _WORD
        self._main = self._program(self._shader, *self._operands, self._output)
        self._poison = self._program(poison_shader(words), self._output)
        self._compare = self._program(compare_shader(words), self._output, self._kept, self._found)

    def _encoded(self, program: _Program, calls: int = 1, timestamps: Any = None) -> Any:
        encoder = self._device.create_command_encoder()
        work = encoder.begin_compute_pass(timestamp_writes=timestamps)
        work.set_pipeline(program.pipeline)
        work.set_bind_group(0, program.bindings)
        for _ in range(calls):
            work.dispatch_workgroups(*program.grid)
        work.end()
        return encoder.finish()

    def _copy(self, source: Any, target: Any) -> None:
        encoder = self._device.create_command_encoder()
        encoder.copy_buffer_to_buffer(source, 0, target, 0, source.size)
        self._queue.submit([encoder.finish()])

    def _write(self, buffer: Any, raw: Array) -> None:
        self._queue.write_buffer(buffer, 0, raw)
        # A write only starts with the next submission.
        self._queue.submit([])

    def upload(self) -> None:
        for operand, raw in zip(self._operands, self._staged, strict=True):
            self._write(operand, raw)

    def launch(self, calls: int) -> None:
        self._queue.submit([self._encoded(self._main, calls)])

    def call(self) -> None:
        ready, self._ready = self._ready, None
        if ready is None:
            super().call()
        else:
            self._queue.submit([ready])

    def wait(self) -> None:
        # The public way to wait goes through a polling thread, whose wake-up would be timed too.
        self._device._poll_wait()

    def fetch(self) -> Array:
        self._copy(self._output, self._landing)
        self._landing.map_sync(wgpu.MapMode.READ)
        np.copyto(self._retrieved, np.frombuffer(self._landing.read_mapped(copy=False), np.uint8))
        self._landing.unmap()
        return view_as(self._retrieved, self.problem.output)

    def poison(self) -> None:
        self._queue.submit([self._encoded(self._poison)])
        # A command buffer serves once, so the next sample's is encoded here, before its clock starts.
        self._ready = self._ready or self._encoded(self._main, self.calls_per_sample)

    def overwrite(self, output: Array) -> None:
        np.copyto(view_as(self._retrieved, self.problem.output), output)
        self._write(self._output, self._retrieved)

    def keep_on_device(self) -> None:
        self._copy(self._output, self._kept)

    def compare(self) -> int:
        self._queue.write_buffer(self._found, 0, bytes(_WORD))
        self._queue.submit([self._encoded(self._compare)])
        found = np.frombuffer(self._queue.read_buffer(self._found), np.uint32)[0]
        return int(~found) * _WORD // self.problem.output.element.size_bytes if found else SAME

    def witness(self, run: Callable[[], None]) -> tuple[Witness, UnitEvidence]:
        info = self._device.adapter.info
        traces = "timestamp-query" in self._device.features
        witness = Witness(
            source="trace" if traces else "statement",
            detail=(
                N_(
                    f"The shader ran in {self.case.dtype} on {info['device']}, a {info['backend_type']} "
                    f"adapter of type {info['adapter_type']}{N_(', which stamped its start and end') * traces}."
                )
            ),
            output_on_device=is_software(info) == self.on_cpu,
            kernels=self._stamped(run) if traces else (),
        )
        name, why = N_("CPU cores") if self.on_cpu else N_("Shader cores"), N_("our shader has no matrix instruction")
        return witness, UnitEvidence(unit=Unit.GENERAL, name=name, basis="inferred", detail=why)

    def _stamped(self, run: Callable[[], None]) -> tuple[Kernel, ...]:
        """The device's own stamps on the compute pass."""
        queries = self._device.create_query_set(type="timestamp", count=2)
        stamps = self._buffer(16, _USAGE.QUERY_RESOLVE | _USAGE.COPY_SRC)
        writes = {"query_set": queries, "beginning_of_pass_write_index": 0, "end_of_pass_write_index": 1}
        self._ready = self._encoded(self._main, self.calls_per_sample, writes)
        run()
        # Resolving a query that was never written would wait for ever.
        if self._ready is not None:
            self._ready = None
            return ()
        encoder = self._device.create_command_encoder()
        encoder.resolve_query_set(queries, 0, 2, stamps, 0)
        self._queue.submit([encoder.finish()])
        start, end = np.frombuffer(self._queue.read_buffer(stamps), np.uint64).tolist()
        # wgpu does not wrap this call, without which ticks are not nanoseconds.
        tick_ns = wgpu_native.lib.wgpuQueueGetTimestampPeriod(self._queue._internal)
        time_s = (end - start) * tick_ns / 1e9 / self.calls_per_sample
        return (Kernel(name=self._shader.name, time_s=time_s),) if 0 < start <= end else ()
