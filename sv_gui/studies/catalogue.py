"""Each study by name, with its options read and checked."""

from collections.abc import Callable
from functools import partial
from typing import Any

from sv_gui.engine.bench import Bench
from sv_gui.engine.choices import choose, expect
from sv_gui.evidence.contrast import WHOLE_CLOCKS
from sv_gui.evidence.vocabulary import Clock
from sv_gui.language import N_
from sv_gui.studies.peak import peak_study
from sv_gui.studies.run import run_study
from sv_gui.studies.selftest import selftest_study
from sv_gui.studies.soak import accept_study, soak_study
from sv_gui.studies.units import units_study

Study = Callable[[Bench], None]
_SHARED = ("device", "threads", "seed")
OPTIONS = {
    "run": (*_SHARED, "runtime", "op", "dtype", "size", "seconds", "time_limit", "contrast"),
    "units": (*_SHARED, "op", "size", "clock"),
    "selftest": (*_SHARED, "runtime", "dtype"),
    "peak": (*_SHARED, "runtime", "dtype", "seconds"),
    "soak": (*_SHARED, "runtime", "op", "dtype", "size", "seconds", "memory_percent"),
    "accept": (*_SHARED, "dtype", "seconds", "memory_percent", "model", "count", "memory_gb"),
    "select": (*_SHARED, "runtime", "op", "dtype", "size", "requests", "operands", "to"),
    "model": (
        *(*_SHARED, "runtime", "dtype", "contrast"),
        *("model", "revision", "download", "offline", "prompt", "tokens", "corrupt"),
    ),
}


def study_named(name: str, options: dict[str, Any]) -> Study:
    """Raises ValueError, naming the cause, before anything is started."""
    if name not in OPTIONS:
        raise ValueError(N_(f"Unknown study {name!r}. Choose from {', '.join(OPTIONS)}."))
    if unknown := [option for option in options if option not in OPTIONS[name]]:
        raise ValueError(N_(f"{name} has no option {unknown[0]!r}. It takes {', '.join(OPTIONS[name])}."))
    options = dict(options)
    if name == "model":
        from sv_gui.studies.model import model_study

        return model_study(options)
    if name == "select":
        # It brings NumPy, which no other study needs in the caller's process.
        from sv_gui.studies.select import select_options, select_study

        return partial(select_study, *select_options(options))
    clock = str(options.pop("clock", "device"))
    expected = expect(*(options.pop(option, None) for option in ("model", "count", "memory_gb")))
    choices = choose(**options)
    if name == "units":
        if set(choices.operations) - {"matmul", "add"}:
            raise ValueError(N_("Units are compared on matmul and add only."))
        return partial(units_study, choices, clock_named(clock))
    if name == "soak" and max(map(len, (choices.operations, choices.dtypes, choices.sizes))) > 1:
        raise ValueError(N_("A soak takes one operation, one format and one size."))
    if name == "accept":
        if choices.memory_share == 0:
            raise ValueError(N_("An acceptance test needs a memory test, so the memory to test must be above 0."))
        return partial(accept_study, choices, expected)
    studies = {"run": run_study, "selftest": selftest_study, "peak": peak_study, "soak": soak_study}
    return partial(studies[name], choices)


def clock_named(text: str) -> Clock:
    name = "_".join(text.lower().replace("-", " ").split())
    if name not in WHOLE_CLOCKS:
        raise ValueError(N_(f"Unknown clock {text!r}. Choose from {', '.join(WHOLE_CLOCKS)}."))
    return Clock(name)
