"""A worker's life: serve requests until its input closes."""

import sys
import time
from functools import cached_property
from typing import TYPE_CHECKING

from sv_gui.evidence.hardware import RuntimeReport
from sv_gui.evidence.privacy import describe
from sv_gui.protocol import messages
from sv_gui.protocol.models import ModelRequest
from sv_gui.protocol.serving import ServingRequest
from sv_gui.protocol.wire import Reply, Request
from sv_gui.version import VERSION
from sv_gui.worker.channel import Channel

if TYPE_CHECKING:
    from sv_gui.inventory.readings import Sampler
    from sv_gui.runtimes.base import Runtime
    from sv_gui.worker.serving import Counter


class Server:
    """Imports as late as it can, so that the system worker never pays for NumPy."""

    def __init__(self, name: str, channel: Channel) -> None:
        self._name, self._channel = name, channel
        self._samplers: dict[tuple[str, ...], Sampler] = {}
        self._opened_s = 0.0

    @cached_property
    def _runtime(self) -> "Runtime":
        from sv_gui.inventory.scan import cpu_extensions
        from sv_gui.runtimes.registry import load_runtime

        return load_runtime(self._name, cpu_extensions())

    @cached_property
    def _report(self) -> RuntimeReport:
        started = time.perf_counter()
        try:
            return self._runtime.report()
        except Exception as error:
            absent = isinstance(error, ModuleNotFoundError) and error.name == self._name
            return RuntimeReport(runtime=self._name, installed=not absent, error=describe(error))
        finally:
            self._opened_s = time.perf_counter() - started

    @cached_property
    def _counter(self) -> "Counter":
        from sv_gui.worker.serving import Counter

        return Counter(self._runtime, self._opened_s, self._channel)

    def answer(self, request: Request) -> Reply | None:
        match request:
            case messages.Scan():
                from sv_gui.inventory.scan import scan_with_drivers

                return messages.Scanned(scan_with_drivers())
            case messages.Read(devices):
                from sv_gui.inventory.readings import Sampler

                key = tuple(device.id for device in devices)
                if key not in self._samplers:
                    self._samplers[key] = Sampler(devices)
                return messages.Readings(self._samplers[key].read())
            case messages.Identify(devices):
                from sv_gui.inventory.identifiers import read_identifiers
                from sv_gui.inventory.root import Root

                return messages.Identified(read_identifiers(devices, Root()))
            case messages.Expect(case):
                from sv_gui.checks.challenge import expected_for

                return messages.Expected(expected_for(case))
            case messages.Open():
                return messages.Opened(self._report)
            case messages.Run():
                from sv_gui.worker.case_run import run_case

                return run_case(self._runtime, self._report, request, self._channel)
            case messages.Find():
                from sv_gui.worker.search import find_fastest

                return find_fastest(self._runtime, request, self._channel)
            case messages.Release():
                self._runtime.release()
            case _ if isinstance(request, ServingRequest):
                return self._counter.answer(request)
            case _ if isinstance(request, ModelRequest):
                from sv_gui.worker.models.main import answer

                return answer(request, lambda: (self._runtime, self._report), self._channel)
        return None


def main() -> None:
    channel = Channel()
    server = Server(sys.argv[-1], channel)
    channel.send(messages.Hello(VERSION))
    while True:
        request = channel.next_request()
        try:
            reply = server.answer(request)
        except Exception as error:
            reply = messages.Failed(describe(error))
        if reply is not None:
            channel.send(reply)
