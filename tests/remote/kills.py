"""Kills a run at a random moment, and says what was lost."""

import os
import random
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass, field

import psutil

import sv_gui
from sv_gui.api import load_verified
from sv_gui.store.folders import records_folder
from sv_gui.store.journal import recover_interrupted
from tests.support.runs import COMMAND, QUICK, all_end

CASES = 8
_RUN = [*COMMAND, "run", *QUICK, *(f"--size={32 + 8 * case}" for case in range(CASES))]
# About how long the start-up and one case take.
_START_S, _CASE_S = 0.6, 0.05
# For the start of every Python in the run: one whose parent has died can be found no other way.
SIGN_IN = "import os\nwith open({path!r}, 'a') as log: print(os.getpid(), file=log)\n"


@dataclass
class Aftermath:
    # As the run itself announced them, before it was killed.
    finished: int = 0
    # Whether there was anything to kill.
    hit: bool = False
    faults: list[str] = field(default_factory=list)


def _signed_in(log):
    found = []
    for pid in log.read_text().split():
        with suppress(psutil.NoSuchProcess):
            found.append(psutil.Process(int(pid)))
    return found


def _kill(victim, app, log, chance):
    if victim == "group":
        os.killpg(app.pid, signal.SIGKILL)
    elif victim == "app":
        app.kill()
    else:
        # A worker, the steward or ssh.
        others = {*_signed_in(log), *psutil.Process(app.pid).children()} - {psutil.Process(app.pid)}
        chance.choice(sorted(others, key=lambda process: process.pid)).kill()


def killed_run(victim, after_cases, log, options=(), chance=random):
    """`victim` is the app, its whole group, or a helper. `log` is the file named in the planted SIGN_IN.

    The moment is counted from a finished case, so that on a slow machine not every kill falls in the start-up.
    """
    shutil.rmtree(records_folder(), ignore_errors=True)
    log.write_text("")
    (out := log.with_name("out.json")).unlink(missing_ok=True)
    arguments = [*_RUN, "--out", out, *options]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    after = Aftermath()
    with subprocess.Popen(arguments, **streams, start_new_session=True, encoding="utf-8") as app:
        said = "".join(app.stderr.readline() for _ in range(after_cases))
        time.sleep(chance.uniform(0, _CASE_S if after_cases else _START_S))
        with suppress(IndexError, psutil.NoSuchProcess):
            if app.poll() is None:
                _kill(victim, app, log, chance)
                after.hit = True
        said += app.stderr.read()
    after.finished = said.count(": Verified")
    after.faults += ["a traceback"] * ("Traceback" in said)
    recover_interrupted()
    records = [*records_folder().glob("*.json"), *[out] * out.exists()]
    after.faults += [f"{path.name} is left" for path in records_folder().glob("*.journal")]
    after.faults += ["no record"] * bool(after.finished and not records)
    for path in records:
        try:
            kept = sum(result.verified for result in load_verified(path)[0].results)
            after.faults += [f"{kept} of {after.finished} kept"] * (kept < after.finished)
        except sv_gui.RecordError as error:
            after.faults.append(str(error))
    # One that was just being started signs in late.
    time.sleep(0.1)
    after.faults += ["a stray process"] * (not all_end(_signed_in(log)))
    return after
