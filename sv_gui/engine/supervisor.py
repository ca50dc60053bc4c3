"""Keeps workers while they are healthy, and ends them when they are not."""

import threading
import time
from collections.abc import Callable, Mapping
from typing import TypeVar

from sv_gui.engine.process import STOPPED, Worker, WorkerLost
from sv_gui.evidence.quantities import duration
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.language import N_
from sv_gui.protocol.messages import Cancel, Done, Failed, News, Release, Run, Step
from sv_gui.protocol.wire import Reply, Request

Answer = TypeVar("Answer", bound=Reply)
Progress = Callable[[News], None]
_Key = tuple[str, tuple[tuple[str, str], ...]]

# A step counts as hung after the patience plus this many times what it should take.
_LATENESS = 10
# A worker between two calls stops within this and stays warm; one inside a long call is killed.
_STOP_GRACE_S = 0.3
_POLL_S = 0.05


class Supervisor:
    def __init__(self, spawn: Callable[[str, Mapping[str, str]], Worker]) -> None:
        self._spawn = spawn
        self._workers: dict[_Key, Worker] = {}
        self._with_buffers: set[Worker] = set()
        self._guard = threading.Lock()
        self._closed = False

    def start(self, name: str, environment: Mapping[str, str]) -> Worker:
        key = (name, tuple(sorted(environment.items())))
        with self._guard:
            if self._closed:
                raise WorkerLost(STOPPED, Outcome.CANCELLED)
            worker = self._workers.get(key)
            if worker is None or _has_ended(worker):
                if worker is not None:
                    worker.kill()
                try:
                    worker = self._workers[key] = self._spawn(name, environment)
                except OSError as error:
                    raise WorkerLost(N_(f"A worker could not be started: {error}.")) from error
            return worker

    def ask(
        self,
        worker: Worker,
        request: Request,
        answer: type[Answer],
        *,
        patience_s: float,
        stop: threading.Event,
        progress: Progress = lambda _: None,
    ) -> Answer:
        """Raises WorkerLost, having ended the worker, if no such answer comes."""
        try:
            with worker.turn:
                worker.send(request)
                reply = self._await(worker, patience_s, stop, progress)
            if isinstance(reply, Failed):
                raise WorkerLost(N_(f"The worker failed. {reply.message}"))
            if not isinstance(reply, answer):
                raise WorkerLost(N_(f"The worker answered out of turn ({type(reply).__name__})."))
        except BaseException as error:
            self.discard(worker)
            if isinstance(error, WorkerLost) and self._closed:
                raise WorkerLost(STOPPED, Outcome.CANCELLED) from error
            raise
        if isinstance(reply, Done) and not reply.healthy:
            self.discard(worker)
        elif isinstance(request, Run):
            self._with_buffers.add(worker)
        return reply

    def _await(self, worker: Worker, patience_s: float, stop: threading.Event, progress: Progress) -> Reply:
        doing, allowed_s, silent_s, stopping_since = "starting", patience_s, 0.0, None
        while True:
            if stop.is_set() and stopping_since is None:
                stopping_since = time.monotonic()
                worker.send(Cancel())
            if stopping_since is not None and time.monotonic() - stopping_since > _STOP_GRACE_S:
                raise WorkerLost(STOPPED, Outcome.CANCELLED)
            reply = worker.receive(_POLL_S)
            # Counted in polls, so that a laptop's sleep is not taken for a hang.
            silent_s = silent_s + _POLL_S if reply is None else 0.0
            if isinstance(reply, Step):
                doing, allowed_s = reply.name.lower() or doing, patience_s + _LATENESS * max(0.0, reply.expected_s)
            if isinstance(reply, News):
                progress(reply)
            elif reply is not None:
                return reply
            elif silent_s > allowed_s:
                raise WorkerLost(N_(f"The worker hung: no word for {duration(allowed_s)} ({doing})."), Outcome.TIMEOUT)

    def discard(self, worker: Worker) -> None:
        with self._guard:
            self._workers = {key: other for key, other in self._workers.items() if other is not worker}
        worker.kill()

    def release_buffers(self) -> None:
        while self._with_buffers:
            self._with_buffers.pop().send(Release())

    def close(self) -> None:
        with self._guard:
            self._closed, workers, self._workers = True, self._workers, {}
        for worker in workers.values():
            worker.kill()


def _has_ended(worker: Worker) -> bool:
    """One that another thread is asking may have a reply waiting, and that thread will hear of its end."""
    if not worker.turn.acquire(blocking=False):
        return False
    try:
        return not worker.alive
    finally:
        worker.turn.release()
