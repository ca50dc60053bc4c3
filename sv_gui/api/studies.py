"""A machine's devices, and the studies that test them."""

from functools import partial
from pathlib import Path
from typing import Any

from sv_gui.api.runs import PathLike, Run, conduct_with
from sv_gui.engine.lab import Lab
from sv_gui.evidence.hardware import Device, Inventory
from sv_gui.inventory.merge import merge
from sv_gui.inventory.scan import scan
from sv_gui.store.identity import identified
from sv_gui.studies.catalogue import study_named


def inventory(root: PathLike | None = None) -> Inventory:
    """The machine and its devices. With `root`, from a recorded /proc and /sys, opening no runtime."""
    if root is not None:
        return merge(scan(Path(root)), [])
    with Lab() as lab:
        return identified(lab.inventory())


def devices(root: PathLike | None = None) -> tuple[Device, ...]:
    return inventory(root).devices


def run(**options: Any) -> Run:
    """Tests devices.

    Options: device, runtime, op, dtype, size, threads, seed, seconds, time_limit, contrast.
    Every study also takes `lab` (to keep workers warm), `listener` and `stop` (a threading.Event).
    """
    return _conduct_named("run", options)


def units(**options: Any) -> Run:
    """Compares each matrix unit with the general units. Options: device, op, size, clock, threads, seed."""
    return _conduct_named("units", options)


def selftest(**options: Any) -> Run:
    """Injects faults into real runs. Options: device, runtime, dtype, threads, seed."""
    return _conduct_named("selftest", options)


def peak(**options: Any) -> Run:
    """Finds each format's best verified rate. Options: device, runtime, dtype, seconds, threads, seed."""
    return _conduct_named("peak", options)


def soak(**options: Any) -> Run:
    """Tests memory, then loads devices. Options: those of peak, and op, size, memory_percent."""
    return _conduct_named("soak", options)


def accept(**options: Any) -> Run:
    """Peak, memory test and soak. Options: model, count, memory_gb, device, dtype, seconds, memory_percent."""
    return _conduct_named("accept", options)


def _conduct_named(name: str, options: dict[str, Any]) -> Run:
    return conduct_with(partial(study_named, name), options)
