"""Kills a run at a given moment, and says what was lost."""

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

_RUN = [*COMMAND, "run", *QUICK, *(f"--size={size}" for size in range(32, 128, 8))]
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


def killed_run(victim, after_s, log, options=(), chance=random):
    """`victim` is the app, its whole group, or a helper. `log` is the file named in the planted SIGN_IN."""
    shutil.rmtree(records_folder(), ignore_errors=True)
    log.write_text("")
    (out := log.with_name("out.json")).unlink(missing_ok=True)
    arguments = [*_RUN, "--out", out, *options]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    after = Aftermath()
    with subprocess.Popen(arguments, **streams, start_new_session=True, encoding="utf-8") as app:
        with suppress(subprocess.TimeoutExpired):
            app.wait(after_s)
        with suppress(IndexError, psutil.NoSuchProcess):
            if app.poll() is None:
                _kill(victim, app, log, chance)
                after.hit = True
        said = app.stderr.read()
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


def whole_run_s(options=()):
    started = time.monotonic()
    subprocess.run([*_RUN, *options], capture_output=True, check=True)
    return time.monotonic() - started
