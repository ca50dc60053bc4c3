"""Exports and refusals, each as a whole command and from Python: `python -m tests.benchmarks.exports`."""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

from msgspec import structs

import sv_gui
from sv_gui.store.record_file import sealed
from tests.benchmarks.common import median_s
from tests.support.runs import COMMAND

RELEASED = Path(__file__).parents[1] / "records/v1-h100-accept.json"
EXPORTS = [
    (".html", False),
    (".pdf", False),
    (".md", False),
    (".csv", False),
    (".csv", True),
    (".png", False),
    (".svg", False),
]


def command(*arguments, status=0):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True)
    assert done.returncode == status, done.stderr


def tenfold(record):
    results = tuple(structs.replace(result, id=f"r{at}") for at, result in enumerate(record.results * 10, 1))
    experiment = structs.replace(record.experiments[0], results=tuple(result.id for result in results))
    return sealed(structs.replace(record, results=results, experiments=(experiment,)))


def exports(title, record, folder):
    source = sv_gui.export_to(record, folder / "record.json")
    print(f"{title}, {len(record.results)} results: command in English, in Spanish; Python, from memory")
    for suffix, samples in EXPORTS:
        out, flags = folder / f"out{suffix}", ["--samples"] * samples
        calls = [partial(command, "export", source, "--out", out, "--language", code, *flags) for code in ("en", "es")]
        calls.append(partial(sv_gui.export_to, record, out, samples=samples, language="en"))
        print(f"  {' '.join([suffix, *flags]):15}", *(f"{median_s(call, 3):.2f} s" for call in calls), flush=True)


def refusals(folder):
    with (folder / "1 GB").open("wb") as file:
        file.truncate(10**9)
    (folder / "nested 100,000 deep").write_bytes(b"[" * 100_000)
    (folder / "250 MB of nesting").write_bytes(b'{"a":' * 50_000_000)
    for name in ("1 GB", "nested 100,000 deep", "250 MB of nesting"):
        print(f"Refusing {name}: {median_s(partial(command, 'verify', folder / name, status=2), 3):.2f} s  ≤ 1 s")


if __name__ == "__main__":
    usual = sv_gui.run().record
    with tempfile.TemporaryDirectory() as name:
        exports("A usual run (≤ 1 s)", usual, Path(name))
        exports("Ten times as many", tenfold(usual), Path(name))
        exports("An H100's acceptance test", sv_gui.load(RELEASED), Path(name))
        refusals(Path(name))
