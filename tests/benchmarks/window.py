"""The window's start, stalls, Stop, memory and effect on a test: python -m tests.benchmarks.window [PART...]"""

import compileall
import itertools
import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

import sv_gui
from sv_gui.evidence.case import Case
from sv_gui.evidence.checks import Window
from sv_gui.evidence.soak import Pulse
from sv_gui.evidence.vocabulary import Clock
from sv_gui.ui.app import show_window
from sv_gui.ui.live_soak import LiveSoak
from tests.benchmarks.common import interleaved, report
from tests.support.window import click, pause, pick, run_with, wait_until

BARE = """
import os
from PySide6 import QtCore, QtWidgets
class Bare(QtWidgets.QWidget):
    def paintEvent(self, event):
        QtCore.QTimer.singleShot(0, lambda: os._exit(0))
app, window = QtWidgets.QApplication([]), Bare()
window.resize(1320, 880)
window.show()
app.exec()
"""
# The real command, ended where it would begin its background work. The CPU's card is filled by then.
OURS = (
    "import os; from sv_gui.ui.window import MainWindow; MainWindow._after_first_paint = lambda _: os._exit(0); "
    "from sv_gui.cli.main import main; main([])"
)


class Stalls:
    def __enter__(self):
        self._ticks, self._timer = [], QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        self._tick()
        return self

    def _tick(self):
        self._ticks.append((time.perf_counter(), time.thread_time()))

    def __exit__(self, *_):
        self._timer.stop()
        self.longest_ms, self.most_work_ms = (
            1e3 * max(later - earlier for earlier, later in itertools.pairwise(clock))
            for clock in zip(*self._ticks, strict=True)
        )


def memory_mb():
    return psutil.Process().memory_info().rss / 1e6


def start(_):
    def launch(code):
        started = time.perf_counter()
        subprocess.run([sys.executable, "-c", code], check=True)
        return time.perf_counter() - started

    # As the set-up and pip leave it, even where Python is told to write no bytecode.
    compileall.compile_dir(Path(sv_gui.__file__).parent, quiet=1)
    report("Start", *interleaved(9, lambda: launch(OURS), lambda: launch(BARE)), "s", "(≤ 2.5)")


def stalls(window):
    with Stalls() as watched:
        run_with(window, window.testing.test_all)
    print(
        f"Test all devices: longest stall {watched.longest_ms:.0f} ms (≤ 50), most CPU time in one "
        f"{watched.most_work_ms:.0f} ms, memory {memory_mb():.0f} MB (≤ 250)"
    )


def stop(window):
    form = window.testing.form
    form.sizes.preset.setCurrentText("Size: 8192")
    click(window.testing.test_chosen)
    wait_until(lambda: "Exact challenge" in window.progress.text.text())
    pause(1)
    started = time.perf_counter()
    click(window.progress.stop)
    wait_until(lambda: not window.testing.running)
    print(f"Stop inside an 8192³ call: {time.perf_counter() - started:.2f} s (≤ 1)")


def latency(window):
    form, cores = window.testing.form, window.testing.inventory.devices[0].default_threads
    form.seconds.setValue(1)
    for side, threads in ((256, 1), (256, cores), (1024, cores)):
        form.sizes.preset.setCurrentText("Size: small" if side == 256 else f"Size: {side}")
        form.threads.setValue(threads)
        ratios = []
        for _ in range(11):
            run_with(window, window.testing.test_chosen)
            pause(0.1)
            # The same worker, while the window's thread is blocked and so draws nothing.
            options = {"device": "cpu", "runtime": "numpy", "op": "matmul", "dtype": "fp32", "seconds": 1}
            headless = sv_gui.run(lab=window.driver._lab, size=side, threads=threads, **options)
            shown, unseen = (r.results[0].statistics[Clock.DEVICE].median_s for r in (window.last_record, headless))
            ratios.append(shown / unseen)
        print(f"Latency with the window against headless, {side}³ on {threads} of {cores} cores: "
              f"{statistics.median(ratios):.3f}× (within 2%)")  # fmt: skip


def replay(window):
    live, before = LiveSoak(window.testing.view), memory_mb()
    live.expect(Case(device="cpu", runtime="numpy", operation="matmul", dtype="fp32", shape=(256,) * 3))
    with Stalls() as watched:
        for number in range(20_000):
            pulse = Window(end_s=(number + 1) / 4, span_s=0.25, calls=490 + number % 21, fastest_ns=1, slowest_ns=2)
            live.add("cpu", Pulse(window=pulse))
            if number % 40 == 0:
                pause(0.01)
    print(f"Replay of 10 million: stall {watched.longest_ms:.0f} ms, memory {before:.0f} → {memory_mb():.0f} MB")


def soak(window):
    window.testing.form.sizes.preset.setCurrentIndex(0)
    window.testing.form.seconds.setValue(600)
    click(window.testing.soak)
    wait_until(lambda: "Soaking" in window.progress.text.text())
    pause(10)
    before = memory_mb()
    with Stalls() as watched:
        wait_until(lambda: not window.testing.running, 700)
    print(f"10-minute soak: longest stall {watched.longest_ms:.0f} ms, memory {before:.0f} → {memory_mb():.0f} MB")
    print(window.last_record.results[0].outcome, window.progress.text.text())


def main(parts):
    if "start" in parts:
        start(None)
    _app, window = QApplication([]), show_window()
    wait_until(lambda: not window.testing.scanning and window.testing.view.plots)
    if "stalls" in parts:
        stalls(window)
    for name, card in window.testing.devices.cards.items():
        card.tick.setChecked(name == "cpu")
    form = window.testing.form
    for choice, name in ((form.operations, "matmul"), (form.formats, "fp32"), (form.runtimes, "numpy")):
        pick(choice, name)
    for part in (stop, latency, replay, soak):
        if part.__name__ in parts:
            part(window)
    window.close()


if __name__ == "__main__":
    main(sys.argv[1:] or ["start", "stalls", "stop", "latency", "replay"])
