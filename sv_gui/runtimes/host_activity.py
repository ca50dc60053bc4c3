"""This process's use of the CPU, apart from everyone else's."""

import time
from collections.abc import Callable

from sv_gui.evidence.facts import Activity
from sv_gui.language import N_

# The system counts CPU time in ticks of up to 16 ms, which say little about a shorter span.
_SHORTEST_S = 0.1
# Other work disturbs once it needs this much of a core more than the test leaves free.
_DISTURBING_CORES = 0.3


def watch_cpu(threads: int) -> Callable[[], Activity]:
    try:
        import psutil

        cores, before = psutil.cpu_count() or 1, psutil.cpu_times()
    except (ImportError, OSError, NotImplementedError):
        return lambda: Activity(note=N_("not attributable: the system's CPU times cannot be read"))
    started, own_before = time.perf_counter(), time.process_time()

    def finish() -> Activity:
        span, own = time.perf_counter() - started, time.process_time() - own_before
        if span < _SHORTEST_S:
            return Activity(own_share=min(1.0, own / span / cores), note=N_("too short to read the total use"))
        after = psutil.cpu_times()
        idle = sum(getattr(after, kind, 0) - getattr(before, kind, 0) for kind in ("idle", "iowait"))
        total = max(own, span * cores - idle)
        others = (total - own) / span
        crowded = others > cores - threads + _DISTURBING_CORES
        return Activity(
            own_share=min(1.0, own / span / cores),
            total_share=min(1.0, total / span / cores),
            disturbances=(N_(f"other work on {others:.1f} cores"),) * crowded + on_battery(),
        )

    return finish


def on_battery() -> tuple[str, ...]:
    try:
        import psutil

        battery = psutil.sensors_battery()
    except (ImportError, OSError, NotImplementedError, AttributeError):
        return ()
    return (N_("battery power"),) if battery and battery.power_plugged is False else ()
