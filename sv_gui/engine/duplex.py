"""One end of a link: messages both ways as JSON lines, and a watch on the other end's silence."""

import os
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

import msgspec

from sv_gui.language import N_
from sv_gui.protocol.lines import Unreadable, line_of, message_in
from sv_gui.protocol.link import Frame
from sv_gui.protocol.messages import MAX_MESSAGE_BYTES

# An idle end sends this many empty lines in the time after which the other would give it up.
_BEATS = 10


class Duplex:
    """Sending never waits for the network. `on_end` is called once, with how the link ended."""

    def __init__(
        self,
        source: IO[bytes],
        sink: IO[bytes],
        decoder: msgspec.json.Decoder[Any],
        silence_s: float,
        on_frame: Callable[[Any], None],
        on_end: Callable[[str], None],
    ) -> None:
        self._source, self._sink, self._decoder = source, sink, decoder
        self._silence_s, self._on_frame, self._on_end = silence_s, on_frame, on_end
        self._outgoing: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._ended, self._ending, self._quiet_beats = threading.Event(), threading.Lock(), 0

    def start(self) -> None:
        for job in (self._read, self._write, self._watch):
            threading.Thread(target=job, daemon=True).start()

    def send(self, frame: Frame) -> None:
        if not self._ended.is_set():
            self._outgoing.put(line_of(frame))

    def end(self, how: str) -> None:
        if self._ending.acquire(blocking=False):
            self._ended.set()
            self._outgoing.put(None)
            self._on_end(how)

    def _read(self) -> None:
        pending, how = bytearray(), N_("The link to the machine was dropped.")
        try:
            # In pieces, so that a long message on a slow link is not taken for silence.
            while piece := os.read(self._source.fileno(), 2**16):
                self._quiet_beats = 0
                *finishing, rest = piece.split(b"\n")
                for part in finishing:
                    if line := pending + part:
                        self._on_frame(message_in(line, self._decoder))
                    pending.clear()
                pending += rest
                if len(pending) > MAX_MESSAGE_BYTES + 2**10:
                    raise Unreadable(N_("it is too long"))
        except Unreadable:
            how = N_("The link to the machine carried a damaged message.")
        except OSError:
            pass
        finally:
            self._source.close()
            self.end(how)

    def _write(self) -> None:
        with suppress(OSError), self._sink:
            while (line := self._outgoing.get()) is not None:
                self._sink.write(line)
                self._sink.flush()

    def _watch(self) -> None:
        # Counted in beats, so that this machine's own sleep is not taken for the other's silence.
        while not self._ended.wait(self._silence_s / _BEATS):
            self._outgoing.put(b"\n")
            self._quiet_beats += 1
            if self._quiet_beats > _BEATS:
                self.end(N_(f"The link to the machine was silent for {self._silence_s:g} s."))
