"""The small things that every adapter over a library needs."""

import platform
import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

import numpy as np

from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import Activity, Kernel
from sv_gui.evidence.hardware import Offer
from sv_gui.evidence.vocabulary import Support
from sv_gui.language import N_
from sv_gui.operations.problem import Problem
from sv_gui.protocol.variants import STOCK
from sv_gui.runtimes.base import Unsupported
from sv_gui.version import VERSION

Offers = dict[str, dict[str, Offer]]
NATIVE = Offer(Support.NATIVE)
WIDENED = Offer(Support.EMULATED, N_("each number is widened to fp32"))
_MAX_NAME = 400


def native_if(condition: object, otherwise: Support, note: str) -> Offer:
    return NATIVE if condition else Offer(otherwise, note)


def software_chain(versions: dict[str, str | None]) -> dict[str, str]:
    """From our adapter down to the driver, less the layers that give no version."""
    ours = {"sv-gui": VERSION, "python": platform.python_version(), "numpy": np.__version__}
    return ours | {name: version for name, version in versions.items() if version}


def require_stock(case: Case) -> None:
    if case.variant != STOCK:
        raise Unsupported(N_(f"{case.runtime} has no variant {case.variant!r} on this device."))


def has_one_answer(problem: Problem) -> bool:
    """Whether the order of the sums, which no compiler promises to keep, cannot change the bits."""
    return problem.form.is_integer or problem.terms <= 2


def unwatched() -> Activity:
    return Activity(note=N_("not attributable: this runtime reports no use for the device"))


def traced_kernels(events: Iterable[tuple[str, bool, float]], calls: int) -> tuple[Kernel, ...]:
    """Time per call, the longest first. An event is a name, whether it was on the device, and seconds."""
    times: Counter[tuple[str, bool]] = Counter()
    for name, on_device, seconds in events:
        times[name, on_device] += round(seconds * 1e9)
    return tuple(
        Kernel(name=name[:_MAX_NAME], kind=_kind(name), on_device=on_device, time_s=total / calls / 1e9)
        for (name, on_device), total in times.most_common()
    )


def _kind(name: str) -> Literal["kernel", "upload", "retrieval", "copy"]:
    if not name.lower().startswith(("memcpy", "memset")):
        return "kernel"
    # Level Zero writes M for host memory that it did not allocate itself.
    if re.search(r"[HM](2|to)D|FromHost", name):
        return "upload"
    return "retrieval" if re.search(r"D(2|to)[HM]|ToHost", name) else "copy"
