"""Each study through the command line, Python and the window, small and large: python -m tests.benchmarks.interfaces"""

import time

from PySide6.QtWidgets import QApplication

import sv_gui
from sv_gui.studies.catalogue import study_named
from sv_gui.studies.compare import compare_study
from sv_gui.ui.app import show_window
from tests.benchmarks.common import median_s
from tests.benchmarks.window import Stalls
from tests.support.runs import command
from tests.support.window import click_tab, pause, wait_until

TABS = {"select": "Selector", "model": "Models", "compare": "Records"}
JOBS = (
    ("run", {"op": "matmul", "dtype": "fp32", "size": "200x300x100"}),
    ("run", {"op": "matmul", "dtype": "fp32", "size": "3000x2500x3500"}),
    ("select", {"op": "bmm", "requests": 100}),
    ("select", {"op": "add", "size": "60x70", "requests": 50_000}),
    ("model", {"model": "t5-small", "offline": True, "tokens": 4}),
    ("model", {"model": "smollm2-135m", "offline": True, "tokens": 200}),
    ("compare", {"size": "150x170x190"}),
    ("compare", {"size": "1500x1300x1700"}),
)
SIDES = ("numpy", "torch")


def by_command(name, options):
    flags = [
        part for key, value in options.items() for part in ([f"--{key}"] if value is True else [f"--{key}", value])
    ]
    assert command(name, *SIDES * (name == "compare"), *flags).returncode == 0


def by_python(name, options):
    run = sv_gui.compare_live(*SIDES, **options) if name == "compare" else getattr(sv_gui, name)(**options)
    assert run.ok


def by_window(window, name, options):
    window.testing.conduct(compare_study(*SIDES, options) if name == "compare" else study_named(name, options))
    wait_until(lambda: not window.testing.running)


def main():
    _app, window = QApplication([]), show_window()
    wait_until(lambda: not window.testing.scanning and window.testing.view.plots)
    for name, options in JOBS:
        cold = [median_s(lambda by=by, job=(name, options): by(*job), 1) for by in (by_command, by_python)]
        click_tab(window.tabs, TABS.get(name, "Test"))
        pause(0.5)
        with Stalls() as watched:
            started = time.perf_counter()
            by_window(window, name, options)
            warm_s = time.perf_counter() - started
            pause(0.2)
        print(
            f"{name} {options}: command {cold[0]:.1f} s, Python {cold[1]:.1f} s, "
            f"window {warm_s:.1f} s (longest stall {watched.longest_ms:.0f} ms)",
            flush=True,
        )
    window.close()


if __name__ == "__main__":
    main()
