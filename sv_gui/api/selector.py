"""The Selector, for a caller's own arrays."""

import os
import threading
import time
import warnings
import weakref
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np
from msgspec import structs

from sv_gui.api.library import open_library
from sv_gui.api.runs import Run, conduct
from sv_gui.engine.bench import Bench, Listener
from sv_gui.engine.choices import Names
from sv_gui.engine.lab import Lab
from sv_gui.engine.process import WorkerLost
from sv_gui.engine.selector.choices import selector_choices
from sv_gui.engine.selector.dispatch import Candidate, Dispatcher, Refused
from sv_gui.engine.selector.enrolment import Enrolment
from sv_gui.engine.selector.forcing import resolve
from sv_gui.engine.selector.lanes import Weights
from sv_gui.engine.selector.shortcut import Shortcut
from sv_gui.evidence.selection import Decision
from sv_gui.operations.caller_arrays import CallerArrays
from sv_gui.operations.chunks import Array
from sv_gui.operations.load import Load
from sv_gui.store import calibrations
from sv_gui.store.record_file import sealed

__all__ = ["Refused", "Selector", "Weights"]
_FORKED = "This Selector belongs to the process that made it. A forked process must make its own."


class Selector:
    """Computes one operation in one format, each time where it is predicted to finish first.

    Making one verifies every destination, and calibrates those that have no stored calibration that still holds.
    Close it, or use it in a `with` block: that saves its decisions in its record, and ends its workers.
    """

    def __init__(
        self,
        op: str = "matmul",
        dtype: str = "fp32",
        *,
        device: Names = None,
        runtime: Names = None,
        threads: int | None = None,
        seed: int = 0,
        recalibrate: bool = False,
        lab: Lab | None = None,
        listener: Listener | None = None,
    ) -> None:
        choices = selector_choices(op=op, dtype=dtype, device=device, runtime=runtime, threads=threads, seed=seed)
        if lab and lab.host:
            raise ValueError("A Selector takes arrays on this machine only. For another, use select(host=...).")
        with ExitStack() as opened:

            def enrol(bench: Bench) -> None:
                self._enrolment = Enrolment(choices, bench, calibrations.Calibrations(afresh=recalibrate))
                opened.callback(self._enrolment.close)
                self._enrolment.enrol_all()
                self._enrolment.made_up.release()

            run = conduct(enrol, lab or opened.enter_context(Lab()), listener, None)
            self._dispatcher = dispatcher = self._enrolment.dispatcher
            if not dispatcher.candidates:
                causes = " ".join(f"{name}: {cause}" for name, cause in dispatcher.refusals.items())
                raise Refused(f"Nothing is verified for {dispatcher.operation} in {dispatcher.dtype}. {causes}")
            dispatcher.on_lost, self._ledger = _warn, _Ledger(run, dispatcher)
            opened.callback(self._ledger.save)
            self._close = weakref.finalize(self, opened.pop_all().close)
        _OPEN.add(self)
        self._arrays, self._turn = CallerArrays(dispatcher.operation, dispatcher.dtype), threading.Lock()
        self._shortcut, self._closed = Shortcut(dispatcher), ""
        self._forced: dict[str, tuple[frozenset[str], dict[str, str]]] = {}

    def __call__(self, *operands: Any, to: str | None = None) -> Array:
        """A new array with the answer. `to` forces a device, a runtime, or both, as in "cpu/torch".

        Raises Refused, with the cause, if no allowed destination takes the request.
        """
        with self._turn:
            started_ns, weights, forced = time.perf_counter_ns(), None, None
            if self._closed:
                raise ValueError(self._closed)
            if len(operands) == 2 and isinstance(operands[1], Weights):
                weights = operands[1]
                operands = (operands[0], *weights.arrays)
            if to is None and len(operands) == 2:
                small = self._shortcut.answer(operands[0], operands[1], weights is not None, started_ns)
                if small is not None:
                    return small
            given = list(map(np.asarray, operands))
            load, arrays = self._arrays.read(given)
            if to is not None:
                forced = self._resolve(to, load, weights)
            try:
                answer = self._dispatcher.request(load, arrays, weights, forced, started_ns)
            except WorkerLost:
                raise Refused("The request was refused: this Selector's lab has been closed.") from None
            assert isinstance(answer, np.ndarray)
            return self._arrays.like(answer, given[0])

    def _resolve(self, to: str, load: Load, weights: Weights | None) -> frozenset[str]:
        if to not in self._forced:
            self._forced[to] = resolve(to, self._enrolment)
        named, causes = self._forced[to]
        if not named:
            raise self._dispatcher.refuse(load, weights, causes, forced=True)
        return named

    def keep(self, *weights: Any) -> Weights:
        """Copies every operand but the first. Pass the result in their place, and a CUDA GPU gets them once."""
        copies = [np.array(array) for array in weights]
        for array in copies:
            self._arrays.as_stored(array)
            array.flags.writeable = False
        if not copies:
            raise ValueError("Give the arrays to keep.")
        return Weights(copies)

    @property
    def destinations(self) -> tuple[str, ...]:
        """In the order of each decision's predictions."""
        return tuple(candidate.name for candidate in self._dispatcher.candidates)

    @property
    def last(self) -> Decision | None:
        """The latest request's decision."""
        return self._dispatcher.completed(self._dispatcher.decisions[-1]) if self._dispatcher.decisions else None

    def save(self) -> Run:
        """Brings its record up to date with the decisions so far."""
        with self._turn:
            if self._closed == _FORKED:
                raise ValueError(_FORKED)
            return self._ledger.save()

    def close(self) -> None:
        with self._turn:
            self._closed = "This Selector is closed."
            self._close()

    def __enter__(self) -> "Selector":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


_OPEN: weakref.WeakSet[Selector] = weakref.WeakSet()


def _disown() -> None:
    """In a forked child, which would otherwise share the parent's buffer, workers and record."""
    for selector in _OPEN:
        selector._closed, selector._turn = _FORKED, threading.Lock()
        selector._close.detach()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)


def _warn(candidate: Candidate, _load: Load, lost: WorkerLost) -> None:
    warnings.warn(f"{candidate.name} takes no more requests. {lost}", RuntimeWarning, stacklevel=4)


class _Ledger:
    """Apart from the Selector, so that one that is dropped unclosed can still be saved."""

    def __init__(self, run: Run, dispatcher: Dispatcher) -> None:
        self._run, self._dispatcher = run, dispatcher

    def save(self) -> Run:
        for candidate in self._dispatcher.candidates:
            if candidate.drifted:
                calibrations.discard(candidate.lane.case)
        run, (experiment,), selection = self._run, self._run.record.experiments, self._dispatcher.selection()
        if selection == experiment.selection:
            return run
        record = sealed(structs.replace(run.record, experiments=(structs.replace(experiment, selection=selection),)))
        try:
            self._run = replace(run, record=open_library().update(run.path, record) if run.path else record)
        except (OSError, ValueError) as error:
            why = f"The Selector's decisions could not be saved: {getattr(error, 'strerror', error)}"
            warnings.warn(why, RuntimeWarning, stacklevel=3)
            return replace(run, record=record, path=None, save_error=why)
        return self._run
