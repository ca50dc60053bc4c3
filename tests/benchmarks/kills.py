"""Kills runs at random moments. From the repository's root: python -m tests.benchmarks.kills [KILLS] [SEED]

First KILLS (200) of the app or its whole process group; then a quarter as many each of a worker, of the app while
it works on a host, and of ssh, the steward or a worker there. The host is an sshd on loopback that this starts.
"""

import os
import random
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from sv_gui.store.folders import DATA_VARIABLE
from tests.remote.kills import CASES, SIGN_IN, killed_run
from tests.remote.rig import ALIAS, Server


def series(title, victims, count, options, log, chance):
    # The start-up and the sealing of the record get extra turns.
    moments, kills = [0, 0, *range(CASES + 1), CASES], []
    # A moment after the run's end kills nothing, and does not count.
    while sum(kill.hit for kill in kills) < count:
        kills.append(killed_run(chance.choice(victims), chance.choice(moments), log, options, chance))
    hits, faults = [kill for kill in kills if kill.hit], [fault for kill in kills for fault in kill.faults]
    print(
        f"{title}: {count} kills; {sum(kill.finished > 0 for kill in hits)} of those "
        f"runs had finished cases, {sum(kill.finished for kill in hits)} in all; faults: {faults or 'none'}",
        flush=True,
    )
    return len(faults)


def main(count=200, seed=0):
    with tempfile.TemporaryDirectory() as folder, closing(Server(Path(folder))) as server:
        log, chance, there = Path(folder, "pids"), random.Random(seed), ("--host", ALIAS)
        server.plant(SIGN_IN.format(path=str(log)), worker=None)
        # Each kill empties the records' folder, so it must be this script's own.
        os.environ.update({DATA_VARIABLE: f"{folder}/here", "PATH": server.path, "PYTHONPATH": str(server.planted)})
        return sum(
            series(*kind, log, chance)
            for kind in (
                ("The app", ("app", "group"), count, ()),
                ("A worker", ("helper",), count // 4, ()),
                ("The app, on a host", ("app", "group"), count // 4, there),
                ("ssh, the steward or a worker there", ("helper",), count // 4, there),
            )
        )


if __name__ == "__main__":
    sys.exit(bool(main(*map(int, sys.argv[1:]))))
