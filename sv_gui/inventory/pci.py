"""Names a PCI device and decides what kind it is, in the same way for every operating system."""

import re
from functools import cache
from pathlib import Path

from msgspec import Struct

from sv_gui.catalogue.models import model_with_id
from sv_gui.catalogue.tables import load_table
from sv_gui.evidence.hardware import Device
from sv_gui.evidence.vocabulary import DeviceKind
from sv_gui.inventory.root import tidy
from sv_gui.language import N_

NVIDIA, AMD, INTEL = "10de", "1002", "8086"

_PCI_IDS = ("/usr/share/hwdata/pci.ids", "/usr/share/misc/pci.ids", "/usr/share/pci.ids")
_ADDRESS = re.compile(r"(?:([0-9a-f]{1,8}):)?([0-9a-f]{2}):([0-9a-f]{2})(?:\.([0-7]))?")


class _Known(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str
    # None for what looks like an accelerator and is none.
    kind: DeviceKind | None
    architecture: str | None = None
    virtual_function: bool = False
    shares_host_memory: bool = False
    note: str | None = None


class _Table(Struct, frozen=True):
    vendors: dict[str, str]
    gpu_vendors: frozenset[str]
    devices: dict[str, _Known]


@cache
def _table() -> _Table:
    return load_table("pci_devices.json", _Table)


def normal_address(text: str | None) -> str | None:
    """The spelling of sysfs. NVML prints eight digits of domain, in capitals."""
    found = _ADDRESS.fullmatch((text or "").strip().lower())
    return f"{int(found[1] or '0', 16):04x}:{found[2]}:{found[3]}.{found[4] or 0}" if found else None


def address_order(address: str | None) -> tuple[bool, int, str]:
    """A sort key under which a five-digit domain follows the four-digit ones, and no address comes last."""
    return address is None, len(address or ""), address or ""


def vendor_name(vendor_id: str) -> str | None:
    return _table().vendors.get(vendor_id) or _system_names(vendor_id).get("")


def classify(vendor_id: str, device_id: str, pci_class: str | None) -> DeviceKind | None:
    """By id first and class second, never by vendor alone. None for what is neither processor nor display."""
    if known := _table().devices.get(f"{vendor_id}:{device_id}"):
        return known.kind
    if pci_class is None:
        return None
    if pci_class.startswith("03") or pci_class == "0001":
        # Anyone else's VGA is a management controller or an emulation; a 3D controller has no other use.
        computes = vendor_id in _table().gpu_vendors or pci_class == "0302"
        return DeviceKind.GPU if computes else DeviceKind.DISPLAY
    if pci_class == "1200":
        return DeviceKind.GPU if vendor_id in (NVIDIA, AMD) else DeviceKind.ACCELERATOR
    # Under "co-processor" Intel files its QuickAssist ciphers, and NVIDIA a part of its old chipsets.
    return DeviceKind.ACCELERATOR if pci_class == "0b40" and vendor_id not in (INTEL, NVIDIA) else None


def pci_device(kind: DeviceKind, vendor_id: str, device_id: str, address: str | None, source: str) -> Device:
    """A card with all that its ids tell. It gets its own id once every card is known."""
    known = _table().devices.get(f"{vendor_id}:{device_id}")
    maker = vendor_name(vendor_id)
    unknown = {} if maker else {"manufacturer": N_(f"vendor id {vendor_id} is in no table")}
    if known:
        name = known.name
    elif listed := _system_names(vendor_id).get(device_id):
        # "TU104GL [Tesla T4]" gives the chip, then the product.
        product = re.search(r"\[(.+)\]", listed)
        name = " ".join(filter(None, (maker, product[1] if product else listed)))
    elif model := model_with_id(vendor_id, device_id):
        # Newer than the system's pci.ids.
        name = f"{maker} {model.name}"
    else:
        name = f"{maker or 'PCI'} device {vendor_id}:{device_id}"
        unknown["name"] = N_("its id is neither in the system's pci.ids nor in this app's table")
    return Device(
        id="",
        kind=kind,
        name=name,
        manufacturer=maker,
        pci_address=address,
        vendor_id=vendor_id,
        device_id=device_id,
        architecture=known.architecture if known else None,
        virtual_function=bool(known and known.virtual_function),
        shares_host_memory=kind is DeviceKind.NPU or bool(known and known.shares_host_memory),
        listed_by=(source,),
        notes=(known.note,) if known and known.note else (),
        unknown=unknown,
    )


@cache
def _pci_ids() -> bytes:
    for path in _PCI_IDS:
        try:
            return Path(path).read_bytes()
        except OSError:
            continue
    return b""


@cache
def _system_names(vendor_id: str) -> dict[str, str]:
    """One vendor's devices by id, and the vendor under "". Parsing the whole file would take 50 ms."""
    start = _pci_ids().find(f"\n{vendor_id}  ".encode())
    if start < 0:
        return {}
    end = re.compile(rb"\n[^\t#\n]").search(_pci_ids(), start + 1)
    section = _pci_ids()[start + 7 : end.start() if end else None].decode(errors="replace")
    names = dict(re.findall(r"\n\t([0-9a-f]{4})  (.+)", section))
    return names | {"": tidy(section.partition("\n")[0]) or vendor_id}
