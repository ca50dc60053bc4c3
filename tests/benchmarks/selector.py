"""The Selector on mixed requests: against hindsight, plain .cuda() and .cpu(), and NumPy in the caller's process.

python -m tests.benchmarks.selector [LARGEST_SIDE [SEED [OPERATION [RUNTIME...]]]]
"""

import statistics
import sys
import time
from collections import Counter
from functools import partial

import numpy as np

import sv_gui
from sv_gui.engine.selector.calibration import SIDES
from tests.benchmarks.common import report

REQUESTS, ROUNDS, SMALL_S = 200, 3, 100e-6


def mixed_requests(operation, largest, seed):
    """Sides spread evenly in their logarithm, each dimension up to twice or half of that, and none calibrated."""
    chance, requests = np.random.default_rng(seed), []
    while len(requests) < REQUESTS:
        side = 12 * (largest / 12) ** chance.random()
        m, n, k = (int(min(largest, side * 2 ** chance.uniform(-1, 1))) for _ in range(3))
        if not {m, n, k} & set(SIDES):
            shapes = ((m, k), (k, n)) if operation == "matmul" else ((m, n), (m, n))
            requests.append([chance.random(shape, np.float32) for shape in shapes])
    return requests


def one_pass(call, requests):
    # Lets the threads of the pass before fall asleep.
    time.sleep(0.3)
    taken = []
    for a, b in requests:
        started = time.perf_counter()
        call(a, b)
        taken.append(time.perf_counter() - started)
    return taken


def plain_gpu(operation):
    import torch

    call = getattr(torch, operation)
    return lambda a, b: call(torch.from_numpy(a).cuda(), torch.from_numpy(b).cuda()).cpu().numpy()


def main(largest=4000, seed=1, operation="matmul", *runtimes):
    requests = mixed_requests(operation, int(largest), int(seed))
    with sv_gui.Lab() as lab:
        started = time.perf_counter()
        lab.inventory(runtimes or ["numpy", "torch"])
        opened = time.perf_counter()
        selector = sv_gui.Selector(operation, runtime=runtimes, recalibrate=True, lab=lab)
        calibrated = time.perf_counter()
        # Another one for the forced requests, so that the first learns nothing from them.
        forced = sv_gui.Selector(operation, runtime=runtimes, lab=lab)
        print(
            f"opening the runtimes {opened - started:.2f} s; verifying and calibrating {calibrated - opened:.2f} s "
            f"(≤ 5); with a stored calibration {time.perf_counter() - calibrated:.2f} s"
        )
        calls = {"selector": selector, **{name: partial(forced, to=name) for name in forced.destinations}}
        calls["numpy"] = getattr(np, operation)
        if "gpu0/torch" in calls:
            calls["plain"] = plain_gpu(operation)
        passes = {name: [] for name in calls}
        for _ in range(ROUNDS):
            for name, call in calls.items():
                passes[name].append(one_pass(call, requests))
        times = {name: np.median(found, axis=0) for name, found in passes.items()}
        for name, found in passes.items():
            print(f"  {name}: " + ", ".join(f"{sum(taken):.3f}" for taken in found) + " s")
        run = selector.save()
        selection = run.record.experiments[0].selection
        print("  chosen:", dict(Counter(decision.chosen for decision in selection.decisions)), run.path)
        # Whole passes for the Selector, so that its own slow requests count.
        ours = statistics.median(map(sum, passes["selector"]))
        hindsight = np.min([times[name] for name in forced.destinations], axis=0).sum()
        report("Selector against hindsight", ours, hindsight, "s", "≤ 1.1")
        if "plain" in times:
            report("plain .cuda()/.cpu() against the Selector", times["plain"].sum(), ours, "s", "≥ 2")
        report("NumPy against the Selector", times["numpy"].sum(), ours, "s")
        lost_us = 1e6 * (times["selector"] - times["numpy"])[times["numpy"] < SMALL_S]
        print(
            f"{len(lost_us)} small requests lose to NumPy: median {np.median(lost_us):.1f} µs, "
            f"p90 {np.percentile(lost_us, 90):.1f} µs, most {lost_us.max():.1f} µs  ≤ 50"
        )
        forced.close()
        selector.close()
    return run, times


if __name__ == "__main__":
    main(*sys.argv[1:])
