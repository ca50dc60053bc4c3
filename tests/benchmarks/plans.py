"""How soon a huge or deeply nested plan is refused, and what a plan adds to a run: python -m tests.benchmarks.plans"""

import tempfile
import time
from pathlib import Path

import sv_gui
from tests.benchmarks.common import interleaved, report
from tests.support.runs import QUICK, command


def seconds(*arguments, status):
    started = time.perf_counter()
    assert command(*arguments).returncode == status
    return time.perf_counter() - started


def main(folder):
    with (huge := folder / "huge.json").open("wb") as file:
        file.truncate(2**30)
    (deep := folder / "deep.json").write_text("[" * 32_000 + "]" * 32_000)
    for path in (huge, deep):
        print(f"sv-gui plan {path.name}: refused in {seconds('plan', path, status=2):.2f} s (≤ 1)")
    options = {name[2:]: value for name, value in zip(QUICK[::2], QUICK[1::2], strict=True)}
    expect = [{"device": "cpu", "at_least": f"{number + 1} FLOP/s"} for number in range(256)]
    plan = sv_gui.save_plan(sv_gui.make_plan(size=64, expect=expect, **options), folder / "plan.json")
    times = interleaved(
        5, lambda: seconds("plan", plan, status=0), lambda: seconds("run", *QUICK, "--size", 64, status=0)
    )
    report("A plan with 256 expectations, against the same run", *times, "s", "")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as place:
        main(Path(place))
