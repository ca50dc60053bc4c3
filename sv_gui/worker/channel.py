"""The worker's end of its standard streams."""

import faulthandler
import os
import queue
import signal
import threading
import time
from typing import IO

import msgspec

from sv_gui.protocol.lines import Unreadable, line_of, message_in
from sv_gui.protocol.messages import Cancel, Step
from sv_gui.protocol.wire import Reply, Request

# A native call that hangs while holding the GIL would keep the reader from seeing the input close.
_FROZEN_S = 120


class Cancelled(Exception):
    pass


def take_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Libraries print from native code, so the real input and output are moved out of their way."""
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return source, sink


class Channel:
    def __init__(self) -> None:
        source, self._sink = take_standard_streams()
        # Ctrl-C reaches the whole process group, and stopping is the engine's decision.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        self._requests: queue.SimpleQueue[Request] = queue.SimpleQueue()
        self._cancelled = threading.Event()

        def read() -> None:
            try:
                decoder = msgspec.json.Decoder(Request)
                for line in source:
                    if not line.isspace():
                        self._take(message_in(line, decoder))
            except Unreadable as error:
                os.write(2, f"\nIt cannot read a request ({error}). Is it of the same version?\n".encode())
                os._exit(1)
            finally:
                os._exit(0)

        threading.Thread(target=read, daemon=True).start()
        threading.Thread(target=_exit_if_frozen, daemon=True).start()

    def _take(self, request: Request) -> None:
        if isinstance(request, Cancel):
            self._cancelled.set()
        else:
            self._cancelled.clear()
            self._requests.put(request)

    def next_request(self) -> Request:
        return self._requests.get()

    def send(self, reply: Reply) -> None:
        self._sink.write(line_of(reply))
        self._sink.flush()

    def step(self, name: str, expected_s: float) -> None:
        self.raise_if_cancelled()
        self.send(Step(name, expected_s))

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def raise_if_cancelled(self) -> None:
        if self.cancelled:
            raise Cancelled


def _exit_if_frozen() -> None:
    while True:
        faulthandler.dump_traceback_later(_FROZEN_S, exit=True)
        time.sleep(_FROZEN_S / 8)
