"""What a forced destination names, or why it can take no request."""

from sv_gui.engine.choices import device_named, runtime_named
from sv_gui.engine.plan import matching
from sv_gui.engine.selector.enrolment import Enrolment
from sv_gui.evidence.selection import destination_name
from sv_gui.language import N_


def read_destination(text: object) -> tuple[str | None, str | None]:
    """A device or kind, a runtime, or both, as in cpu/torch. Raises ValueError."""
    parts = [part.strip("\ufeff \t\r\n").lower() for part in str(text).split("/")]
    try:
        if len(parts) == 2:
            return device_named(parts[0]), runtime_named(parts[1])
        (only,) = parts
        try:
            return device_named(only), None
        except ValueError:
            return None, runtime_named(only)
    except ValueError:
        how = N_("Give a device such as gpu0, a runtime, or both, as in cpu/torch.")
        raise ValueError(N_(f"Unknown destination {text!r}. {how}")) from None


def resolve(text: str, enrolment: Enrolment) -> tuple[frozenset[str], dict[str, str]]:
    """The candidates that it names; with none, the causes."""
    name, runtime = read_destination(text)
    inventory, dispatcher = enrolment.inventory, enrolment.dispatcher
    devices = matching(inventory, name) if name else [device for device in inventory.devices if device.computes]
    if not devices:
        found = ", ".join(device.id for device in inventory.devices)
        return frozenset(), {
            name or text: N_(f"No {name} was detected (found: {found}). Nothing was run in its place.")
        }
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
