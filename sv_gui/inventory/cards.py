"""Gives cards their ids, and finds the card that a driver or a runtime means."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from sv_gui.evidence.hardware import Device, Sighting
from sv_gui.evidence.vocabulary import DeviceKind
from sv_gui.inventory.pci import address_order, normal_address, vendor_name
from sv_gui.language import N_


def numbered(cards: Iterable[Device]) -> list[Device]:
    """Cards in their order, those without an id given the next free one of their kind."""
    cards = list(cards)
    taken = {card.id for card in cards}
    counts: Counter[str] = Counter()
    for position, card in enumerate(cards):
        stem = "sim" if card.simulated else card.kind.value
        while not cards[position].id:
            if (candidate := f"{stem}{counts[stem]}") not in taken:
                cards[position] = replace(card, id=candidate)
            counts[stem] += 1
    return cards


def in_bus_order(cards: Iterable[Device]) -> list[Device]:
    return sorted(cards, key=lambda card: address_order(card.pci_address))


def renamed(card: Device, name: str) -> Device:
    return replace(card, name=name, unknown={key: why for key, why in card.unknown.items() if key != "name"})


def match(cards: Sequence[Device], sightings: Sequence[Sighting]) -> list[int | None]:
    """For each sighting of one source, the position of its card.

    Never by index or name: runtimes number cards in their own order, and name them as they like.
    """
    by_key: dict[str | None, list[int]] = {}
    for position, card in enumerate(cards):
        keys = {card.pci_address, card.hashed_id}
        keys.update(key for part in card.partitions for key in (part.pci_address, part.hashed_id))
        for key in ["cpu"] if card.kind is DeviceKind.CPU else filter(None, keys):
            by_key.setdefault(key, []).append(position)

    def by_identity(sighting: Sighting) -> int | None:
        if sighting.simulated:
            return None
        if sighting.kind is DeviceKind.CPU:
            return next(iter(by_key.get("cpu", [])), None)
        # A key that several cards share, such as a UUID of zeros, identifies none of them.
        holders = (by_key.get(key, []) for key in (normal_address(sighting.pci_address), sighting.hashed_id))
        return next((positions[0] for positions in holders if len(positions) == 1), None)

    places = [by_identity(sighting) for sighting in sightings]
    claimed = set(places)
    left = [index for index, place in enumerate(places) if place is None and not sightings[index].simulated]
    models = Counter((sightings[index].vendor_id, sightings[index].device_id) for index in left)
    for index in left:
        sighting = sightings[index]
        model = (sighting.vendor_id, sighting.device_id)
        alike = [at for at, card in enumerate(cards) if (card.vendor_id, card.device_id) == model]
        if all(model) and models[model] == 1 and len(alike) == 1 and alike[0] not in claimed:
            # Two addresses that differ are two cards, however alike.
            places[index] = None if sighting.pci_address and cards[alike[0]].pci_address else alike[0]
    for index in left:
        sighting = sightings[index]
        kin = [at for at, card in enumerate(cards) if _same_make(card, sighting)]
        alone = sum((other.kind, other.vendor_id) == (sighting.kind, sighting.vendor_id) for other in sightings) == 1
        if places[index] is None and alone and len(kin) == 1 and not _differ(cards[kin[0]], sighting):
            places[index] = kin[0]
    return places


def _same_make(card: Device, sighting: Sighting) -> bool:
    """A GPU or NPU inside a chip has no address, and often no id, but is the only one of its make."""
    if card.kind is not sighting.kind or not sighting.vendor_id:
        return False
    if card.vendor_id:
        return card.vendor_id == sighting.vendor_id
    return card.manufacturer is not None and card.manufacturer == vendor_name(sighting.vendor_id)


def _differ(card: Device, sighting: Sighting) -> bool:
    pairs = (
        (card.pci_address, normal_address(sighting.pci_address)),
        (card.hashed_id, sighting.hashed_id),
        (card.device_id, sighting.device_id),
    )
    return any(ours and theirs and ours != theirs for ours, theirs in pairs)


def unmatched_note(source: str, card: Device, unclaimed: Iterable[Device]) -> str:
    """What to say on a card that only one source lists."""
    doubles = [
        other.id
        for other in unclaimed
        if other.kind is card.kind
        and not (other.pci_address and card.pci_address)
        and (other.vendor_id == card.vendor_id or not (other.vendor_id and card.vendor_id))
    ]
    if doubles:
        return N_(
            f"Could not be matched: {source} gives no address or id that tells it apart, "
            f"so it may be the same device as {' or '.join(doubles)}."
        )
    return N_(f"Listed by {source} only: it matches no device that the operating system shows.")
