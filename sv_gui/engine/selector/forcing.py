"""What a forced destination names, or why it can take no request."""

from sv_gui.engine.places import place_named
from sv_gui.engine.plan import matching, why_absent
from sv_gui.engine.selector.enrolment import Enrolment
from sv_gui.evidence.selection import destination_name
from sv_gui.language import N_


def resolve(text: str, enrolment: Enrolment) -> tuple[frozenset[str], dict[str, str]]:
    """The candidates that it names; with none, the causes."""
    name, runtime = place_named(text)
    inventory, dispatcher = enrolment.inventory, enrolment.dispatcher
    devices = matching(inventory, name) if name else [device for device in inventory.devices if device.computes]
    if not devices:
        return frozenset(), {name or text: why_absent(name or text, inventory)}
    candidates, causes = {candidate.name for candidate in dispatcher.candidates}, {}
    named: set[str] = set()
    for device in devices:
        routes = [route.runtime for route in device.routes if runtime in (None, route.runtime)]
        places = [destination_name(device.id, found) for found in routes]
        named.update(candidates.intersection(places))
        if device.id not in enrolment.enabled:
            causes[device.id] = N_("It is switched off: it is not among the chosen devices.")
        elif device.id in dispatcher.refusals:
            causes[device.id] = dispatcher.refusals[device.id]
        elif refused := {place: dispatcher.refusals[place] for place in places if place in dispatcher.refusals}:
            causes |= refused
        else:
            off = N_("It is switched off: that runtime is not among the chosen ones, or cannot reach it.")
            causes[destination_name(device.id, runtime) if runtime else device.id] = dispatcher.refusals.get(
                runtime or "", off
            )
    return frozenset(named), {} if named else causes
