"""Turns Plug and Play's list into cards."""

import re
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from sv_gui.evidence.hardware import Device
from sv_gui.evidence.vocabulary import DeviceKind
from sv_gui.inventory import pci
from sv_gui.inventory.cards import renamed
from sv_gui.inventory.root import tidy
from sv_gui.inventory.windows.replies import COMPUTE_ACCELERATOR_CLASS, DISPLAY_CLASS, Replies
from sv_gui.language import N_

_DRIVER_KEYS = r"SYSTEM\CurrentControlSet\Control\Class"


class _Entry(msgspec.Struct, rename="pascal"):
    # Holds a serial number on some buses, so it is never kept.
    instance: str = msgspec.field(name="PNPDeviceID", default="")
    compatible: list[str] | None = msgspec.field(name="CompatibleID", default=None)
    name: str | None = None
    manufacturer: str | None = None
    class_guid: str | None = None
    service: str | None = None
    config_manager_error_code: int | None = None
    bus_number: int | None = None
    address: int | None = None
    driver: str | None = None
    driver_version: str | None = None


def read_devices(replies: Replies) -> tuple[list[Device], tuple[str, ...]]:
    try:
        rows = msgspec.json.decode(replies.devices_json() or "", type=list[object])
    except msgspec.DecodeError:
        return [], (N_("PowerShell did not list Windows' devices, so accelerators may be missing here."),)
    entries = list(_entries(rows))
    notes = (N_("One of Windows' device entries could not be read."),) if len(entries) < len(rows) else ()
    return [card for entry in entries if (card := _card(entry, replies))], notes


def _entries(rows: list[object]) -> Iterator[_Entry]:
    for row in rows:
        try:
            yield msgspec.convert(row, _Entry, strict=False)
        except msgspec.ValidationError:
            continue


def _card(entry: _Entry, replies: Replies) -> Device | None:
    card = _pci_card(entry) if entry.instance.upper().startswith("PCI\\") else _other_card(entry)
    if card is None:
        return None
    # Windows' stand-in driver shows a picture, computes nothing, and gives every card its own name.
    stand_in = (entry.service or "").lower() == "basicdisplay"
    bound = bool(entry.service) and not stand_in and not entry.config_manager_error_code
    if bound and (name := tidy(entry.name)) and (card.kind is DeviceKind.GPU or "name" in card.unknown):
        card = renamed(card, name)
    if entry.config_manager_error_code:
        problem = N_(f"Device Manager shows problem code {entry.config_manager_error_code} for it.")
        card = replace(card, notes=(*card.notes, problem))
    return replace(
        card,
        driver=tidy(entry.service),
        driver_bound=bound,
        driver_version=tidy(entry.driver_version),
        memory_bytes=_memory_bytes(entry, replies) if bound else None,
    )


def _pci_card(entry: _Entry) -> Device | None:
    ids = re.search(r"ven_([0-9a-f]{4})&dev_([0-9a-f]{4})", entry.instance.lower())
    if ids is None:
        return None
    code = re.search(r"cc_([0-9a-f]{4})", " ".join(entry.compatible or ()).lower())
    class_guid = (entry.class_guid or "").lower()
    pci_class = code[1] if code else "0300" if class_guid == DISPLAY_CLASS else None
    kind = pci.classify(ids[1], ids[2], pci_class)
    if class_guid == COMPUTE_ACCELERATOR_CLASS and kind in (None, DeviceKind.ACCELERATOR):
        kind = DeviceKind.NPU if _is_npu(entry) else DeviceKind.ACCELERATOR
    if kind is None:
        return None
    address = None
    if entry.bus_number is not None and entry.address is not None:
        # The bus number carries the domain above its low byte; the address is slot and function.
        (domain, bus), (slot, function) = divmod(entry.bus_number, 1 << 8), divmod(entry.address, 1 << 16)
        address = pci.normal_address(f"{domain:04x}:{bus:02x}:{slot:02x}.{function}")
    return pci.pci_device(kind, ids[1], ids[2], address, "Windows")


def _other_card(entry: _Entry) -> Device | None:
    """Snapdragon's GPU and NPU are ACPI devices. Other displays off the PCI bus are remote or virtual."""
    class_guid, on_chip = (entry.class_guid or "").lower(), entry.instance.upper().startswith("ACPI\\")
    if class_guid not in (DISPLAY_CLASS, COMPUTE_ACCELERATOR_CLASS):
        return None
    if _is_npu(entry):
        kind = DeviceKind.NPU
    elif class_guid == COMPUTE_ACCELERATOR_CLASS:
        kind = DeviceKind.ACCELERATOR
    else:
        kind = DeviceKind.GPU if on_chip else DeviceKind.DISPLAY
    return Device(
        id="",
        kind=kind,
        name=tidy(entry.name) or N_("Unnamed device"),
        manufacturer="Qualcomm" if "QCOM" in entry.instance.upper() else tidy(entry.manufacturer),
        shares_host_memory=on_chip,
        listed_by=("Windows",),
    )


def _is_npu(entry: _Entry) -> bool:
    return bool(re.search(r"\b(NPU|AI Boost|Hexagon)\b", entry.name or ""))


def _memory_bytes(entry: _Entry, replies: Replies) -> int | None:
    """From the driver's 64-bit value. WMI's AdapterRAM has 32 bits, and so stops at 4 GiB."""
    if not entry.driver:
        return None
    size = replies.registry(rf"{_DRIVER_KEYS}\{entry.driver}").get("HardwareInformation.qwMemorySize")
    if isinstance(size, bytes) and len(size) == 8:
        size = int.from_bytes(size, "little")
    return size if isinstance(size, int) and size > 0 else None
