"""One worker process, and the ways in which it can fail."""

import os
import queue
import signal
import subprocess
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO

import msgspec

from sv_gui.evidence.privacy import anonymous, scrub
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.language import N_
from sv_gui.protocol.lines import Unreadable, line_of, message_in
from sv_gui.protocol.messages import MAX_MESSAGE_BYTES, Hello
from sv_gui.protocol.wire import Reply, Request
from sv_gui.version import VERSION

# -P keeps the user's folder off the path, where a stray numpy.py would be imported instead.
_LAUNCH = "import sys; sys.path.append(sys.argv[1]); from sv_gui.worker.main import main; main()"
PACKAGE_PARENT = Path(__file__).parents[2]
_DECODER = msgspec.json.Decoder(Reply)
_EXIT_WAIT_S = 0.3
STOPPED = N_("Stopped by the user.")
# glibc would hand each of the checks' temporaries back to the system, and fault its pages in again.
_KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}


class WorkerLost(Exception):
    def __init__(self, message: str, outcome: Outcome = Outcome.ERROR) -> None:
        super().__init__(scrub(message))
        self.outcome = outcome


class Worker(ABC):
    """A worker on this machine or on another."""

    def __init__(self) -> None:
        self._replies: queue.SimpleQueue[Reply | WorkerLost] = queue.SimpleQueue()
        # Held from a request to its reply, since replies carry no address.
        self.turn = threading.Lock()

    @property
    def alive(self) -> bool:
        """An idle worker has nothing to say, so anything unread is its end."""
        return self._replies.empty()

    @abstractmethod
    def send(self, request: Request) -> None: ...

    @abstractmethod
    def kill(self) -> None: ...

    def receive(self, timeout_s: float | None) -> Reply | None:
        try:
            reply = self._replies.get(timeout=timeout_s)
        except queue.Empty:
            return None
        if isinstance(reply, WorkerLost):
            raise reply
        return reply

    def _relay(self, stream: IO[bytes]) -> WorkerLost | None:
        """Passes on its messages until they end, or until one is damaged."""
        greeted = False
        while line := stream.readline(MAX_MESSAGE_BYTES):
            if line.isspace():
                continue
            try:
                reply = message_in(line, _DECODER)
            except Unreadable:
                # Before the greeting, start-up scripts may print what they like.
                if greeted:
                    rubbish = anonymous(line.strip()[:1000].decode(errors="replace"))[:60]
                    return WorkerLost(N_(f"The worker printed rubbish instead of a message: {rubbish!a}."))
                continue
            if not isinstance(reply, Hello):
                self._replies.put(reply)
            elif reply.version != VERSION:
                return WorkerLost(N_(f"The worker is version {reply.version[:40]}, but this is {VERSION}."))
            greeted = True
        return None


def piped(command: list[str], environment: Mapping[str, str]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


class LastWords:
    """Drains a process's error stream, and keeps the end of it."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._lines: deque[bytes] = deque(maxlen=40)
        self._reader = threading.Thread(target=self._read, args=(process.stderr,), daemon=True)
        self._reader.start()

    def _read(self, stream: IO[bytes]) -> None:
        with stream:
            while line := stream.readline(1000):
                self._lines.append(line)

    def lines(self) -> list[str]:
        """Without what would drive a terminal."""
        self._reader.join(_EXIT_WAIT_S)
        lines = b"".join(self._lines.copy()).decode(errors="replace").strip().splitlines()
        return ["".join(sign if sign.isprintable() else " " for sign in line) for line in lines]


class WorkerProcess(Worker):
    def __init__(self, name: str, environment: Mapping[str, str]) -> None:
        super().__init__()
        command = [sys.executable, "-P", "-c", _LAUNCH, str(PACKAGE_PARENT), name]
        self._process = piped(command, {**_KEEP_FREED_MEMORY, **os.environ, **environment})
        self._last_words = LastWords(self._process)
        threading.Thread(target=self._read_replies, args=(self._process.stdout,), daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None and super().alive

    def send(self, request: Request) -> None:
        assert self._process.stdin is not None
        # A dead worker is reported by receive(), which knows why it died.
        with suppress(OSError, ValueError):
            self._process.stdin.write(line_of(request))
            self._process.stdin.flush()

    def kill(self) -> None:
        self._process.kill()
        assert self._process.stdin is not None
        with suppress(OSError):
            self._process.stdin.close()
        # A process stuck in a driver may outlive even this, and must not hold up the rest.
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_WAIT_S)

    def _read_replies(self, stream: IO[bytes]) -> None:
        with stream:
            self._replies.put(self._relay(stream) or WorkerLost(self._cause_of_death()))
        self._process.wait()

    def _cause_of_death(self) -> str:
        until = time.monotonic() + 2
        while self._process.poll() is None and time.monotonic() < until:
            time.sleep(0.01)
        status = self._process.returncode
        if status is None:
            cause = N_("The worker closed its output.")
        elif status == -9:
            cause = N_("The worker was killed, as the system does to a process when it runs out of memory.")
        elif status < 0:
            cause = N_(f"The worker crashed ({signal.strsignal(-status)}).")
        else:
            cause = N_(f"The worker crashed (exit status {status}).")
        last = anonymous("".join(self._last_words.lines()[-1:]))
        return N_(f"{cause} Its last words: {last[:300]}") if last else cause
