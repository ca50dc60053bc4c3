"""What ssh starts on another machine. It runs that machine's workers, and ends with them when the link does."""

import importlib
import os
import queue
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import msgspec
from msgspec import structs

from sv_gui.engine.duplex import Duplex
from sv_gui.engine.lease import lease
from sv_gui.engine.process import WorkerLost, WorkerProcess
from sv_gui.evidence.hardware import Inventory, Machine
from sv_gui.evidence.privacy import describe
from sv_gui.inventory.lacking import lacking
from sv_gui.inventory.merge import merge
from sv_gui.inventory.scan import scan
from sv_gui.protocol import link
from sv_gui.protocol.runtimes import TPU_CONSENT, installed_runtimes
from sv_gui.store.identity import identified, set_label
from sv_gui.worker.channel import take_standard_streams


class Steward:
    """It reads its workers at their own pace, so a slow network never holds one up."""

    def __init__(self, silence_s: float) -> None:
        source, sink = take_standard_streams()
        self._orders: queue.SimpleQueue[link.Order | None] = queue.SimpleQueue()
        # Each with a thread that writes to it, since one that has frozen no longer reads.
        self._workers: dict[int, tuple[WorkerProcess, ThreadPoolExecutor]] = {}
        self._leases: dict[int, threading.Event] = {}
        decoder = msgspec.json.Decoder(link.Order)
        self._duplex = Duplex(source, sink, decoder, silence_s, self._orders.put, lambda _: self._orders.put(None))
        sink.write(b"\nsv-gui:ready\n")
        sink.flush()

    def serve(self) -> None:
        self._duplex.start()
        while order := self._orders.get():
            self._reporting_failure(order.number, self._obey, order)
        for worker, _ in self._workers.values():
            worker.kill()

    def _reporting_failure(self, number: int, job: Callable[..., None], *arguments: object) -> None:
        try:
            job(*arguments)
        except WorkerLost as lost:
            self._duplex.send(link.Ended(number, str(lost), lost.outcome))
        except Exception as error:
            self._duplex.send(link.Ended(number, describe(error)))

    def _aside(self, job: Callable[..., None], number: int, subject: object) -> None:
        threading.Thread(target=self._reporting_failure, args=(number, job, number, subject), daemon=True).start()

    def _obey(self, order: link.Order) -> None:
        match order:
            case link.Start(number, name, environment):
                self._workers[number] = (worker := WorkerProcess(name, environment)), ThreadPoolExecutor(1)
                self._aside(self._forward, number, worker)
            case link.Tell(number, request) if number in self._workers:
                worker, writer = self._workers[number]
                writer.submit(worker.send, request)
            case link.Hold(number):
                self._aside(self._hold, number, self._leases.setdefault(number, threading.Event()))
            case link.End(number) if number in self._workers:
                worker, writer = self._workers.pop(number)
                worker.kill()
                writer.shutdown(wait=False)
            case link.End(number) if number in self._leases:
                self._leases.pop(number).set()
            case link.Introduce():
                self._duplex.send(_introduce(order))
            case link.Survey(number, scanned, reports):
                self._duplex.send(link.Surveyed(number, _seen_from_elsewhere(merge(scanned or scan(), reports))))

    def _forward(self, number: int, worker: WorkerProcess) -> None:
        while reply := worker.receive(None):
            self._duplex.send(link.Said(number, reply))

    def _hold(self, number: int, given_back: threading.Event) -> None:
        with suppress(WorkerLost), lease(given_back, lambda: self._duplex.send(link.Held(number, False))):
            self._duplex.send(link.Held(number, True))
            given_back.wait()


def _introduce(order: link.Introduce) -> link.Introduced:
    if order.label is not None:
        set_label(order.label)
    if order.enable_tpu:
        os.environ[TPU_CONSENT] = "1"
    # Python remembers which packages a folder held.
    importlib.invalidate_caches()
    machine = identified(Inventory(machine=Machine(), devices=())).machine
    return link.Introduced(order.number, machine.id, installed_runtimes())


def _seen_from_elsewhere(inventory: Inventory) -> Inventory:
    # A scan that came back from the other end carries the label of that time.
    machine = structs.replace(inventory.machine, id="")
    return identified(structs.replace(inventory, machine=machine, elsewhere=lacking(inventory)))


def main() -> None:
    try:
        Steward(float(sys.argv[1])).serve()
    finally:
        # Its threads may be stuck writing to a link that is gone.
        os._exit(0)
