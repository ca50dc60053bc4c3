"""What NVML can add about a GPU while it is tested. Each reading may be missing by itself."""

import time
from collections.abc import Callable
from typing import Any

import pynvml

from sv_gui.evidence.facts import Activity
from sv_gui.language import N_
from sv_gui.runtimes.host_activity import on_battery

# The counters still show the load before for about this long, and need two samples over 100 ms apart.
_LEAD_IN_S, _WINDOW_S = 0.3, 0.12
# Ids of NVML's GPM metrics.
_METRICS = {"multiprocessors": 2, "tensor": 5, "fp64": 11, "fp32": 12}
_POWER_CAP = N_("the power limit")
_THROTTLES = {
    0x4: _POWER_CAP,
    0x8: N_("a hardware slowdown"),
    0x20 | 0x40: N_("thermal throttling"),
    0x80: N_("the power brake"),
}


def _ask(function: str, *arguments: object) -> Any:
    try:
        return getattr(pynvml, function)(*arguments)
    except pynvml.NVMLError:
        return None


def driver_version() -> str | None:
    _ask("nvmlInit")
    version: str | None = _ask("nvmlSystemGetDriverVersion")
    return version


class NvidiaMonitor:
    def __init__(self, uuid: str | None) -> None:
        self._handle = uuid and driver_version() and _ask("nvmlDeviceGetHandleByUUID", uuid)

    def counters(self, run: Callable[[], None]) -> dict[str, float]:
        """Empty before Hopper, and where the driver withholds them."""
        support = self._handle and _ask("nvmlGpmQueryDeviceSupport", self._handle)
        if not support or not support.isSupportedDevice:
            return {}
        query = pynvml.c_nvmlGpmMetricsGet_t(version=pynvml.NVML_GPM_METRICS_GET_VERSION, numMetrics=len(_METRICS))
        samples = [pynvml.nvmlGpmSampleAlloc() for _ in range(2)]
        try:
            for sample, span_s in zip(samples, (_LEAD_IN_S, _WINDOW_S), strict=True):
                until = time.perf_counter() + span_s
                while time.perf_counter() < until:
                    run()
                pynvml.nvmlGpmSampleGet(self._handle, sample)
            query.sample1, query.sample2 = samples
            for slot, metric in enumerate(_METRICS.values()):
                query.metrics[slot].metricId = metric
            pynvml.nvmlGpmMetricsGet(query)
        except pynvml.NVMLError:
            return {}
        finally:
            for sample in samples:
                pynvml.nvmlGpmSampleFree(sample)
        answers = dict(zip(_METRICS, query.metrics, strict=False))
        found = {name: round(a.value, 3) for name, a in answers.items() if a.nvmlReturn == 0 and 0 <= a.value <= 100}
        return found if "tensor" in found else {}

    def throttling(self) -> tuple[str, ...]:
        reasons = self._handle and _ask("nvmlDeviceGetCurrentClocksEventReasons", self._handle)
        return tuple(cause for mask, cause in _THROTTLES.items() if (reasons or 0) & mask)

    def watch(self) -> Callable[[], Activity]:
        if not self._handle:
            return lambda: Activity(note=N_("not attributable: the driver reports no use for this device"))
        return self._activity

    def _activity(self) -> Activity:
        causes = self.throttling()
        # Every large product reaches the power limit: that is the card's own pace, not a disturbance.
        disturbances = [cause for cause in causes if cause != _POWER_CAP] + list(on_battery())
        # Process ids are another namespace's inside a container, so only their number can be trusted.
        processes = _ask("nvmlDeviceGetComputeRunningProcesses", self._handle)
        use = _ask("nvmlDeviceGetUtilizationRates", self._handle)
        total = use.gpu / 100 if use else None
        alone = processes is not None and len(processes) == 1
        if processes and not alone:
            disturbances.append(N_("other processes that hold this GPU"))
        notes = [N_("the driver's average over up to a second") if alone else N_("own use is not attributable")]
        if _POWER_CAP in causes:
            notes.append(N_("clocks were held at the power limit"))
        return Activity(
            own_share=total if alone else None,
            total_share=total,
            note="; ".join(notes),
            disturbances=tuple(disturbances),
        )
