"""1,000 records of 200 KB each: python -m tests.benchmarks.library [fleet] [varied_fleet] [start] [tab]"""

import os
import random
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtWidgets import QApplication

from sv_gui import Lab
from sv_gui.evidence.record import case_of
from sv_gui.store.folders import DATA_VARIABLE, data_folder, records_folder
from sv_gui.store.record_file import sealed
from sv_gui.ui.app import show_window
from tests.benchmarks.common import interleaved, median_s, report
from tests.benchmarks.window import OURS, Stalls
from tests.support.records import gone_wrong, node, save, with_challenge
from tests.support.runs import command
from tests.support.window import click_tab, pause, wait_until

COUNT = 1000


def fill():
    """Healthy nodes are up to 6% apart; one in a hundred is 20% slower, and one in two hundred is wrong."""
    if not records_folder().exists():
        for number in range(COUNT):
            slower = (1.25 if number % 100 == 7 else 1) * random.Random(number).uniform(1, 1.06)
            save(node(number, slower=slower, **{"first": gone_wrong} if number % 200 == 9 else {}), records_folder())


def fleet():
    taken_s = median_s(lambda: print(command("compare", records_folder()).stdout.splitlines()[-1]), 3)
    print(f"Comparing {COUNT:,} nodes, 15 of them faulty, with every check of verify: {taken_s:.2f} s (≤ 10)")


def varied_fleet():
    """Each node's peak search may end on another shape, and so on another challenge. Here 8 seeds stand for that."""
    folder = data_folder() / "varied"
    if not folder.exists():
        with Lab() as lab:
            answer = cache(lab.expected_projections)
            for number in range(COUNT):
                record, results = node(number), []
                for result in record.results:
                    right = answer(case_of(result, seed=number % 8))
                    results.append(with_challenge(replace(result, seed=number % 8), projections=right, expected=right))
                save(sealed(replace(record, results=tuple(results))), folder)
    taken_s = median_s(lambda: print(command("compare", folder).stdout.splitlines()[-1]), 3)
    print(f"The same with 8 different challenges for each case: {taken_s:.2f} s (≤ 10)")


def start():
    def launch(folder):
        started = time.perf_counter()
        subprocess.run([sys.executable, "-c", OURS], check=True, env=os.environ | {DATA_VARIABLE: str(folder)})
        return time.perf_counter() - started

    full, empty = interleaved(15, lambda: launch(data_folder()), lambda: launch(data_folder() / "empty"))
    report(f"Start with {COUNT:,} records against none", full, empty, "s", "(no slower)")


def tab():
    """Each in a new process, so that the tab's imports count."""
    (data_folder() / "records.index").unlink(missing_ok=True)
    for state in ("never seen", "seen before", "seen before", "seen before"):
        print(f"Records {state}: ", end="", flush=True)
        subprocess.run([sys.executable, "-m", __spec__.name, "one_tab"], check=True, cwd=Path(__file__).parents[2])


def one_tab():
    app, window = QApplication([]), show_window()
    wait_until(lambda: not window.testing.scanning and window.testing.view.plots)
    started = time.perf_counter()

    def until(condition):
        while not condition():
            pause(0.002)
        app.processEvents()
        return time.perf_counter() - started

    click_tab(window.tabs, "Records")
    page = window.records.page
    listed_s = until(lambda: len(page.history.shown) == COUNT)
    with Stalls() as watched:
        screen_s = until(lambda: all(entry.reading for entry in page.history.shown[:30]))
        wait_until(lambda: not page.shelf.unread)
        all_s = until(lambda: True)
        pause(0.05)
    first, second = (median_s(lambda text=text: page.history.search.setText(text), 1) for text in ("node01", "h100"))
    catalogue_s = median_s(lambda: (click_tab(page, "Catalogue"), app.processEvents()), 1)
    print(
        f"every row in {listed_s:.3f} s (≤ 0.3), the first screen's verdicts in {screen_s:.2f} s, all in {all_s:.2f} s "
        f"(longest stall {watched.longest_ms:.0f} ms); search {first:.3f} s, then {second:.3f} s; "
        f"catalogue {catalogue_s:.3f} s"
    )
    window.close()


if __name__ == "__main__":
    fill()
    for part in sys.argv[1:] or ("fleet", "varied_fleet", "start", "tab"):
        globals()[part]()
