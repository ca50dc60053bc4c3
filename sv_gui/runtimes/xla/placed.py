"""A compiled program and its buffers on one JAX device."""

from collections.abc import Callable
from typing import Any, SupportsInt

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import Activity, Kernel, UnitEvidence, Witness
from sv_gui.evidence.vocabulary import Unit
from sv_gui.language import N_
from sv_gui.operations.chunks import Array
from sv_gui.operations.problem import Problem
from sv_gui.runtimes.adapter import traced_kernels
from sv_gui.runtimes.base import POISON_BYTE, SAME
from sv_gui.runtimes.host import allocate
from sv_gui.runtimes.nvidia import NvidiaMonitor
from sv_gui.runtimes.queued import QueuedPlaced
from sv_gui.runtimes.unit_rules import unit_from_counters, unit_from_kernels
from sv_gui.runtimes.xla.calls import build_function, dtype_of, precision_for
from sv_gui.runtimes.xla.trace import executed, record_planes


def _first_difference(output: Any, kept: Any) -> Any:
    word = f"uint{8 * output.dtype.itemsize}"
    ours, theirs = (lax.bitcast_convert_type(array, word).ravel() for array in (output, kept))
    first = jnp.where(ours != theirs, jnp.arange(ours.size), ours.size).min()
    return jnp.where(first < ours.size, first, SAME)


def _poison(output: Any) -> Any:
    return jnp.full_like(output, np.full(output.dtype.itemsize, POISON_BYTE, np.uint8).view(output.dtype)[0])


def _in_place(function: Callable[..., Any]) -> Any:
    """The first argument is donated, so XLA writes the result into that very buffer."""
    return jax.jit(function, donate_argnums=0, keep_unused=True)


_poisoned, _compared = _in_place(_poison), jax.jit(_first_difference)


class JaxPlaced(QueuedPlaced):
    _output: Any

    def __init__(self, case: Case, problem: Problem, device: Any, monitor: NvidiaMonitor | None) -> None:
        super().__init__(case, problem)
        self._device, self._monitor = device, monitor
        self._dtype, self._retrieved = dtype_of(problem.output.element), allocate(problem.output)
        self._operands: list[Any] = []
        self.overwrite(self._retrieved)
        name, self._function = build_function(problem)
        self.call_name = N_(f"{name}; XLA compiles it, and its code or a library that it picks computes")
        if self.on_cpu:
            self.call_name += N_(", on as many threads as XLA chooses")

    def _sent(self, array: Array, dtype: Any) -> Any:
        # On the CPU, JAX would otherwise keep using the very array.
        return jax.device_put(array.view(dtype), self._device, may_alias=False)

    def upload(self) -> None:
        self._operands.clear()
        for array, tensor in zip(self.inputs, self.problem.inputs, strict=True):
            self._operands.append(self._sent(array, dtype_of(tensor.element)))
        jax.block_until_ready(self._operands)

    def compile(self) -> None:
        function, dtype = self._function, self._dtype
        program = _in_place(lambda _, *operands: function(*operands).astype(dtype))
        self._program = program.lower(self._output, *self._operands).compile()

    def launch(self, calls: int) -> None:
        for _ in range(calls):
            self._output = self._program(self._output, *self._operands)

    def wait(self) -> None:
        self._output.block_until_ready()

    def fetch(self) -> Array:
        # An array remembers its copy on the host, so a second retrieval would seem to be free.
        fresh = self._output if self.on_cpu else self._output.copy()
        np.copyto(self._retrieved, np.asarray(fresh).view(self._retrieved.dtype))
        return self._retrieved

    def poison(self) -> None:
        self._output = _poisoned(self._output)

    def overwrite(self, output: Array) -> None:
        self._output = self._sent(output.copy(), self._dtype)

    def keep_on_device(self) -> None:
        self._kept = self._output.copy()

    def compare(self) -> SupportsInt:
        return int(_compared(self._output, self._kept))

    def witness(self, run: Callable[[], None]) -> tuple[Witness, UnitEvidence]:
        self.wait()
        device, profile = self._device, record_planes(run)
        events = executed(profile.planes, device.platform, device.local_hardware_id)
        kernels = traced_kernels(events, self.calls_per_sample)
        where = ", ".join(sorted(f"{found.platform}:{found.id}" for found in self._output.devices()))
        detail = N_(
            f"JAX's trace of the timed call. Its {self._output.dtype} output lies on {where}, "
            f"and products were compiled at precision {precision_for(self.case.dtype).name}."
        )
        on_device = self._output.devices() == {device}
        witness = Witness(source="trace", detail=detail, output_on_device=on_device, kernels=kernels)
        if device.platform == "gpu":
            return witness, unit_from_kernels(kernels, amd=self._monitor is None)
        return witness, unit_on_tpu(kernels) if device.platform == "tpu" else UnitEvidence()

    def count_units(self, run: Callable[[], None], named: UnitEvidence) -> UnitEvidence:
        return unit_from_counters(self._monitor.counters(run), named) if self._monitor else named

    def watch(self) -> Callable[[], Activity]:
        return self._monitor.watch() if self._monitor else super().watch()


def unit_on_tpu(kernels: tuple[Kernel, ...]) -> UnitEvidence:
    if not any(kernel.name.startswith("convolution") for kernel in kernels):
        return UnitEvidence()
    why = N_("XLA files the work under convolution, its label for the MXU's; no counter confirms it")
    return UnitEvidence(unit=Unit.MATRIX, name="MXU", basis="inferred", detail=why)
