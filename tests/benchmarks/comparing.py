"""How often a real live comparison is right: python -m tests.benchmarks.comparing [COMPARISONS] [SIDE] [THREADS]

The gap is made by real work. Every matmul of side B's worker is followed by a wait of a fifth of its time.
"""

import os
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import sv_gui
import tests.benchmarks.common  # noqa: F401

# Both sides are one NumPy worker on one device. The study's runs alternate, and a file says whose turn it is.
PLANTED = """
import os, sys, time
if sys.argv[-1] == "numpy":
    import mmap, numpy
    with open({flag!r}, "rb") as file:
        slow = mmap.mmap(file.fileno(), 1, access=mmap.ACCESS_READ)
    real = numpy.matmul
    def matmul(*operands, **options):
        started = time.perf_counter()
        out = real(*operands, **options)
        until = started + (time.perf_counter() - started) * 1.2
        while slow[0] and time.perf_counter() < until:
            pass
        return out
    numpy.matmul = matmul
"""


class SlowSideB(sv_gui.Listener):
    def __init__(self, flag):
        self._flag = flag

    def on_case(self, case, number, total, remaining_s):
        with self._flag.open("r+b") as file:
            file.write(bytes([number % 2 == 0]))


def tally(what, count, **options):
    verdicts, runs, ratios, started = Counter(), [], [], time.perf_counter()
    with sv_gui.Lab() as lab:
        for seed in range(count):
            (match,) = sv_gui.compare("cpu:numpy", "cpu:numpy", seed=seed, lab=lab, **options).matches
            verdicts[match.difference.value] += 1
            runs.append(match.runs)
            ratios.append(match.ratio.value)
    print(
        f"{what}, matmul fp32 {options['size']}³: {dict(verdicts)}; median ratio {statistics.median(ratios):.3f}, "
        f"{statistics.fmean(runs):.1f} runs a side, {(time.perf_counter() - started) / count:.1f} s each",
        flush=True,
    )


def main(count=100, side=512, threads=None):
    tally("Identical sides (95 in 100 unclear)", count, size=side, threads=threads)
    with tempfile.TemporaryDirectory() as folder:
        (flag := Path(folder, "flag")).write_bytes(b"\0")
        Path(folder, "sitecustomize.py").write_text(PLANTED.format(flag=str(flag)))
        os.environ["PYTHONPATH"] = folder
        tally("B takes 20% longer", count, size=side, threads=threads, listener=SlowSideB(flag))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
