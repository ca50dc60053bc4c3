"""Host name, serial numbers and UUIDs. They are read only when the user asks to have them in a record."""

import os
import re
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress

from sv_gui.evidence.hardware import Device, Identifiers
from sv_gui.evidence.vocabulary import DeviceKind
from sv_gui.inventory.cards import match
from sv_gui.inventory.linux.pci_bus import BUS
from sv_gui.inventory.nvml import open_nvml, serials_and_uuids
from sv_gui.inventory.optional import program_output
from sv_gui.inventory.platforms import meaningful
from sv_gui.inventory.root import Root, tidy
from sv_gui.language import N_

_ASK_WINDOWS = "Get-CimInstance Win32_ComputerSystemProduct | Format-List IdentifyingNumber, UUID"
_Pair = tuple[str | None, str | None]


def read_identifiers(devices: Sequence[Device], root: Root) -> tuple[Identifiers, ...]:
    """The machine's, and then each card's."""
    why = N_("The firmware does not say, or tells only an administrator.")
    machine = _stated("machine", _of_machine(root), why, tidy(socket.gethostname()))
    return machine, *_of_cards([device for device in devices if device.kind is not DeviceKind.CPU], root)


def _stated(subject: str, pair: _Pair, why: str, host_name: str | None = None) -> Identifiers:
    serial, uuid = (meaningful(tidy(text)) for text in pair)
    unknown = {field: why for field, value in (("serial", serial), ("uuid", uuid)) if value is None}
    return Identifiers(subject=subject, host_name=host_name, serial=serial, uuid=uuid, unknown=unknown)


def _of_machine(root: Root) -> _Pair:
    if sys.platform == "darwin":
        text = program_output("ioreg", "-rd1", "-c", "IOPlatformExpertDevice")
        return _field(text, "IOPlatformSerialNumber"), _field(text, "IOPlatformUUID")
    if sys.platform == "win32":
        powershell = os.path.expandvars(r"%SYSTEMROOT%\System32\WindowsPowerShell\v1.0\powershell.exe")
        text = program_output(powershell, "-NoProfile", "-NonInteractive", "-Command", _ASK_WINDOWS)
        return _field(text, "IdentifyingNumber"), _field(text, "UUID")
    return root.line("sys/class/dmi/id/product_serial"), root.line("sys/class/dmi/id/product_uuid")


def _field(text: str | None, name: str) -> str | None:
    found = re.search(rf'{name}"? *[=:] *"?([^"\r\n]*)', text or "")
    return found[1] if found else None


def _of_cards(cards: Sequence[Device], root: Root) -> Iterator[Identifiers]:
    from_nvml: dict[int | None, _Pair] = {}
    # NVML raises its own errors, and is absent wherever there is no NVIDIA card.
    with suppress(Exception):
        sightings, pairs = zip(*serials_and_uuids(open_nvml()), strict=True)
        from_nvml = dict(zip(match(cards, sightings), pairs, strict=True))
    for place, card in enumerate(cards):
        # These two files are amdgpu's.
        folder = f"{BUS}/{card.pci_address}"
        pair = from_nvml.get(place) or (root.line(f"{folder}/serial_number"), root.line(f"{folder}/unique_id"))
        yield _stated(card.id, pair, N_("Its driver does not say."))
