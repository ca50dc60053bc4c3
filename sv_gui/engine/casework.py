"""Has a worker perform one case. Whatever befalls the worker costs that case alone."""

import threading

from sv_gui.engine.ceiling import ceiling_for
from sv_gui.engine.crew import Crew
from sv_gui.engine.process import WorkerLost
from sv_gui.engine.supervisor import Progress
from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import Ending, Facts
from sv_gui.evidence.hardware import Device, Route
from sv_gui.evidence.soak import SoakLog
from sv_gui.protocol import messages

Job = tuple[Device, Case, messages.Budget]


def route_of(device: Device, case: Case) -> Route:
    return next(route for route in device.routes if route.runtime == case.runtime)


def perform(crew: Crew, job: Job, stop: threading.Event, progress: Progress, lane: int | None = None) -> Facts:
    """A worker that dies leaves the checks that it had finished, and a soak what it had reported."""
    device, case, budget = job
    route, log, facts = route_of(device, case), SoakLog(), Facts(opened=True)

    def hear(news: messages.News) -> None:
        nonlocal facts
        if isinstance(news, messages.SoFar):
            facts = news.facts
        elif isinstance(news, messages.Soaking):
            log.add(news.pulse)
        progress(news)

    try:
        worker = crew.ready_for(case, stop, progress, lane)
        request = messages.Run(case, route.handle, budget, device if case.role == "soak" else None)
        facts = crew.ask(worker, request, messages.Done, stop, hear).facts
        if lane:
            crew.supervisor.discard(worker)
    except WorkerLost as lost:
        facts.ending = Ending(lost.outcome, str(lost))
    if log.windows:
        facts.checks.append(log.check(concurrent=lane is not None))
    if facts.method is not None:
        facts.ceiling = ceiling_for(device, route, case, facts)
    return facts
