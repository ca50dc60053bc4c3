"""Finds a device in the catalogue of matrix units and stated peaks."""

import re
from functools import cache

from msgspec import Struct

from sv_gui.catalogue.tables import load_table
from sv_gui.evidence.hardware import Device
from sv_gui.language import N_


class Source(Struct, frozen=True, forbid_unknown_fields=True):
    citation: str
    # Copied or derived by someone other than the manufacturer.
    secondary: bool

    def __str__(self) -> str:
        return N_(f"{self.citation} (secondary source)") if self.secondary else self.citation


class Family(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A design of matrix unit, shared by several models."""

    name: str
    matrix_unit: str | None
    matrix_formats: tuple[str, ...]
    architectures: tuple[str, ...] = ()
    # A pattern over "vendor:device", for members that have no entry of their own.
    pci_pattern: str | None = None
    cpu_extension: str | None = None
    note: str = ""
    # Of a figure in the note.
    source: str | None = None


class Figures(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What one source states about one model. Peaks are in 10¹² operations a second, by format."""

    source: str
    general: dict[str, float] = {}
    matrix: dict[str, float] = {}
    sparse: dict[str, float] = {}
    bandwidth_gb_s: float | None = None


class Model(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str
    family: str
    pci_ids: tuple[str, ...] = ()
    # Exactly as the driver gives them.
    driver_names: tuple[str, ...] = ()
    # How far above the stated figures a healthy card may run, since they assume one clock.
    headroom: float = 1.15
    figures: tuple[Figures, ...] = ()
    note: str = ""


class Catalogue(Struct, frozen=True, forbid_unknown_fields=True):
    sources: dict[str, Source]
    families: dict[str, Family]
    models: tuple[Model, ...]


@cache
def catalogue() -> Catalogue:
    return load_table("catalogue.json", Catalogue)


def model_with_id(vendor_id: str, device_id: str) -> Model | None:
    return next((model for model in catalogue().models if f"{vendor_id}:{device_id}" in model.pci_ids), None)


def find_model(device: Device) -> Model | None:
    """The exact model, by PCI id; by the driver's name only where the id is unknown."""
    if device.simulated:
        return None
    if device.vendor_id and device.device_id:
        return model_with_id(device.vendor_id, device.device_id)
    return next((model for model in catalogue().models if device.name in model.driver_names), None)


def find_family(device: Device) -> Family | None:
    """The design of the device's matrix unit, which is often known when the exact model is not."""
    if device.simulated:
        return None
    if model := find_model(device):
        return catalogue().families[model.family]
    extensions = device.processor.extensions if device.processor else ()
    for family in catalogue().families.values():
        if family.cpu_extension in extensions or device.architecture in family.architectures:
            return family
        if family.pci_pattern and re.fullmatch(family.pci_pattern, f"{device.vendor_id}:{device.device_id}"):
            return family
    return None
