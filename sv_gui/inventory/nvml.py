"""Asks NVIDIA's management library about its cards. Any one question may fail and costs one field."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from sv_gui.evidence.hardware import Device, Partition, Sighting
from sv_gui.evidence.privacy import anonymous, hashed_id
from sv_gui.evidence.vocabulary import DeviceKind
from sv_gui.inventory import pci
from sv_gui.inventory.cards import in_bus_order, match, numbered, renamed, unmatched_note
from sv_gui.language import N_


def open_nvml() -> Any:
    import pynvml

    pynvml.nvmlInit()
    return pynvml


def failure(error: Exception) -> str:
    return anonymous(str(error)) or type(error).__name__


class _Asker:
    """Keeps the reason for each question that failed."""

    def __init__(self, library: Any) -> None:
        self._library = library
        self.unknown: dict[str, str] = {}

    def __call__(self, function: str, *arguments: Any, field: str | None = None) -> Any:
        try:
            answer = getattr(self._library, function)(*arguments)
        except Exception as error:  # Besides NVMLError, an older binding lacks some functions.
            if field:
                self.unknown[field] = f"NVML: {failure(error)}"
            return None
        return _text(answer) if isinstance(answer, bytes) else answer


def add_nvml(cards: Sequence[Device]) -> list[Device]:
    """The cards with what NVML knows of them, followed by those that only NVML lists."""
    try:
        library = open_nvml()
    except Exception as error:
        return [_noted(card, N_(f"NVIDIA's management library did not start: {failure(error)}.")) for card in cards]
    try:
        return _combine(cards, list(_read_cards(library)))
    finally:
        _Asker(library)("nvmlShutdown")


def sighting_of(card: Device) -> Sighting:
    return Sighting(
        kind=card.kind,
        name=card.name,
        pci_address=card.pci_address,
        hashed_id=card.hashed_id,
        vendor_id=card.vendor_id,
        device_id=card.device_id,
    )


def handles(library: Any) -> Iterator[tuple[Any, Device]]:
    """Each card that this process may open, with only what identifies it."""
    ask = _Asker(library)
    for index in range(ask("nvmlDeviceGetCount") or 0):
        if (handle := ask("nvmlDeviceGetHandleByIndex", index)) is None:
            continue
        bus, uuid = ask("nvmlDeviceGetPciInfo", handle), ask("nvmlDeviceGetUUID", handle)
        yield (
            handle,
            Device(
                id="",
                kind=DeviceKind.GPU,
                name=ask("nvmlDeviceGetName", handle) or "",
                manufacturer="NVIDIA",
                pci_address=pci.normal_address(_text(bus.busId)) if bus else None,
                hashed_id=hashed_id(uuid) if uuid else None,
                vendor_id=pci.NVIDIA,
                # The device id is the upper half, the vendor's the lower.
                device_id=f"{bus.pciDeviceId >> 16:04x}" if bus and bus.pciDeviceId >> 16 else None,
            ),
        )


def serials_and_uuids(library: Any) -> Iterator[tuple[Sighting, tuple[str | None, str | None]]]:
    ask = _Asker(library)
    for handle, card in handles(library):
        yield sighting_of(card), (ask("nvmlDeviceGetSerial", handle), ask("nvmlDeviceGetUUID", handle))


def _read_cards(library: Any) -> Iterator[Device]:
    for handle, card in handles(library):
        ask = _Asker(library)
        memory = ask("nvmlDeviceGetMemoryInfo", handle, field="memory_bytes")
        capability = ask("nvmlDeviceGetCudaComputeCapability", handle, field="architecture")
        mig = ask("nvmlDeviceGetMigMode", handle)
        slices = tuple(_mig_slices(ask, handle)) if mig and mig[0] else None
        notes: tuple[str, ...] = ()
        if slices is not None:
            notes = (
                N_("MIG is on: a runtime gets one slice, not the whole card.")
                if slices
                else N_(
                    "MIG is on, but this process can see no slice. Create one with nvidia-smi mig -cgi, "
                    "or turn MIG off."
                ),
            )
        yield replace(
            card,
            memory_bytes=(memory.total or None) if memory else None,
            architecture=f"sm_{capability[0]}{capability[1]}" if capability else None,
            driver_version=ask("nvmlSystemGetDriverVersion", field="driver_version"),
            # 2 is NVML_GPU_VIRTUALIZATION_MODE_VGPU: a guest's share of a card.
            virtual_function=ask("nvmlDeviceGetVirtualizationMode", handle) == 2,
            partitions=slices or (),
            notes=notes,
            unknown=ask.unknown,
        )


def _mig_slices(ask: _Asker, parent: Any) -> Iterator[Partition]:
    for index in range(ask("nvmlDeviceGetMaxMigDeviceCount", parent) or 0):
        if (handle := ask("nvmlDeviceGetMigDeviceHandleByIndex", parent, index)) is None:
            continue
        uuid, memory = ask("nvmlDeviceGetUUID", handle), ask("nvmlDeviceGetMemoryInfo", handle)
        attributes = ask("nvmlDeviceGetAttributes", handle)
        yield Partition(
            name=ask("nvmlDeviceGetName", handle) or "MIG slice",
            hashed_id=hashed_id(uuid) if uuid else None,
            memory_bytes=memory.total if memory else None,
            compute_units=attributes.multiprocessorCount if attributes else None,
        )


def _combine(scanned: Sequence[Device], listed: Sequence[Device]) -> list[Device]:
    cards, added = list(scanned), []
    places = match(cards, [sighting_of(card) for card in listed])
    unclaimed = [card for position, card in enumerate(cards) if position not in places]
    for place, found in zip(places, listed, strict=True):
        if place is not None:
            cards[place] = _enriched(cards[place], found)
            continue
        card = pci.pci_device(DeviceKind.GPU, pci.NVIDIA, found.device_id or "", found.pci_address, "NVML")
        note = unmatched_note("NVML", found, unclaimed)
        added.append(_enriched(replace(card, device_id=found.device_id, notes=(note,)), found))
    return numbered([*cards, *in_bus_order(added)])


def _enriched(card: Device, found: Device) -> Device:
    card = renamed(card, found.name) if found.name else card
    known = {
        field: getattr(found, field) or getattr(card, field)
        for field in (
            "pci_address",
            "hashed_id",
            "device_id",
            "memory_bytes",
            "architecture",
            "driver_version",
        )
    }
    return replace(
        card,
        **known,
        driver=card.driver or "nvidia",
        driver_bound=True,
        virtual_function=card.virtual_function or found.virtual_function,
        partitions=card.partitions + found.partitions,
        listed_by=tuple(dict.fromkeys((*card.listed_by, "NVML"))),
        notes=card.notes + found.notes,
        unknown={key: why for key, why in (card.unknown | found.unknown).items() if not known.get(key)},
    )


def _noted(card: Device, note: str) -> Device:
    concerned = card.vendor_id == pci.NVIDIA and card.driver_bound
    return replace(card, notes=(*card.notes, note)) if concerned else card


def _text(value: bytes | str) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else value
