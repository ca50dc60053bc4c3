"""This end of the connection to another machine. Everything crosses it, so a person logs in once."""

import itertools
import queue
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TypeVar

import msgspec

from sv_gui.engine.duplex import Duplex
from sv_gui.engine.login import Login
from sv_gui.engine.process import STOPPED, Worker, WorkerLost
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.language import N_
from sv_gui.protocol import link
from sv_gui.protocol.wire import Request

AnswerT = TypeVar("AnswerT", bound=link.Answer)
_DECODER = msgspec.json.Decoder(link.Answer)
_POLL_S = 0.05
# For the steward to end its workers and say so, when the link is closed in good order.
_PARTING_S = 2.0


class Link:
    def __init__(self, login: Login, silence_s: float, on_lost: Callable[[str], None]) -> None:
        self._login, self._on_lost, self._closing = login, on_lost, False
        self._numbers = itertools.count()
        self._hearers: dict[int, Callable[[link.Answer], None]] = {}
        # Why it ended. It names no host or user, since it goes into the record.
        self.lost: str | None = None
        source, sink = login.process.stdout, login.process.stdin
        assert source is not None and sink is not None
        self._duplex = Duplex(source, sink, _DECODER, silence_s, self._hear, self._lose)
        self._duplex.start()

    def close(self) -> None:
        self._closing = True
        self._duplex.end(N_("The link to the machine was closed."))

    def _hear(self, answer: link.Answer) -> None:
        if hearer := self._hearers.get(answer.number):
            hearer(answer)

    def _lose(self, how: str) -> None:
        self.lost = how
        for number in list(self._hearers):
            # The network's failure is no verdict on a device.
            self._hear(link.Ended(number, self.lost, Outcome.CANCELLED))
        if not self._closing:
            self._on_lost(self.lost)
        self._login.end(_PARTING_S if self._closing else 0.0)

    def open(self, order: Callable[[int], link.Order], hearer: Callable[[link.Answer], None]) -> int:
        number = next(self._numbers)
        self._hearers[number] = hearer
        if self.lost:
            raise WorkerLost(self.lost, Outcome.CANCELLED)
        self.send(order(number))
        return number

    def send(self, order: link.Order) -> None:
        self._duplex.send(order)

    def end(self, number: int) -> None:
        if self._hearers.pop(number, None):
            self.send(link.End(number))

    def start_worker(self, name: str, environment: Mapping[str, str]) -> Worker:
        return _RemoteWorker(self, name, environment)

    def ask(self, order: Callable[[int], link.Order], kind: type[AnswerT], patience_s: float) -> AnswerT:
        """Raises WorkerLost."""
        answers: queue.SimpleQueue[link.Answer] = queue.SimpleQueue()
        number = self.open(order, answers.put)
        try:
            return _expect(answers.get(timeout=patience_s), kind)
        except queue.Empty:
            raise WorkerLost(N_(f"The machine gave no answer for {patience_s:g} s."), Outcome.TIMEOUT) from None
        finally:
            del self._hearers[number]

    @contextmanager
    def lease(self, stop: threading.Event, on_wait: Callable[[], None]) -> Iterator[None]:
        """That machine's lease, which its own copies of the app take too."""
        answers: queue.SimpleQueue[link.Answer] = queue.SimpleQueue()
        number = self.open(link.Hold, answers.put)
        try:
            while True:
                if stop.is_set():
                    raise WorkerLost(self.lost or STOPPED, Outcome.CANCELLED)
                with suppress(queue.Empty):
                    if _expect(answers.get(timeout=_POLL_S), link.Held).granted:
                        break
                    on_wait()
            yield
        finally:
            self.end(number)


def _expect(answer: link.Answer, kind: type[AnswerT]) -> AnswerT:
    if isinstance(answer, link.Ended):
        raise WorkerLost(answer.cause, answer.outcome)
    if not isinstance(answer, kind):
        raise WorkerLost(N_(f"The machine answered out of turn ({type(answer).__name__})."))
    return answer


class _RemoteWorker(Worker):
    def __init__(self, over: Link, name: str, environment: Mapping[str, str]) -> None:
        super().__init__()
        self._link = over
        self._number = over.open(lambda number: link.Start(number, name, dict(environment)), self._hear)

    def _hear(self, answer: link.Answer) -> None:
        try:
            self._replies.put(_expect(answer, link.Said).reply)
        except WorkerLost as lost:
            self._replies.put(lost)

    def send(self, request: Request) -> None:
        self._link.send(link.Tell(self._number, request))

    def kill(self) -> None:
        self._link.end(self._number)
        self._replies.put(WorkerLost(STOPPED, Outcome.CANCELLED))
