"""A machine's devices, and the studies that test them."""

from functools import partial
from pathlib import Path
from typing import Any

from sv_gui.api.runs import PathLike, Run, conduct_with
from sv_gui.engine.host import Host
from sv_gui.engine.lab import Lab
from sv_gui.evidence.hardware import Device, Inventory
from sv_gui.inventory.merge import merge
from sv_gui.inventory.scan import scan
from sv_gui.store.identity import identified
from sv_gui.studies.catalogue import study_named


def inventory(root: PathLike | None = None, *, host: Host | str | None = None) -> Inventory:
    """This machine and its devices, or `host`'s. With `root`, from a recorded /proc and /sys, opening no runtime."""
    if root is not None:
        if host is not None:
            raise ValueError("Give a recorded root or a host, not both.")
        return merge(scan(Path(root)), [])
    with Lab(host=host) as lab:
        return identified(lab.inventory())


def devices(root: PathLike | None = None, *, host: Host | str | None = None) -> tuple[Device, ...]:
    return inventory(root, host=host).devices


def run(**options: Any) -> Run:
    """Tests devices.

    Options: device, runtime, op, dtype, size, threads, seed, seconds, time_limit, contrast.
    Every study also takes `lab` (to keep workers warm) or `host` (another machine, as "user@name:port"),
    `listener`, `stop` (a threading.Event), `label` (for the machine, in this record), and `identify`
    (to add the host name, serial numbers and UUIDs).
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


def select(**options: Any) -> Run:
    """Calibrates the Selector, and tries it on made-up requests.

    Options: op, dtype, device, runtime, requests, size, operands, to, threads, seed.
    """
    return _conduct_named("select", options)


def _conduct_named(name: str, options: dict[str, Any]) -> Run:
    return conduct_with(partial(study_named, name), options)
